package main

import (
	"bytes"
	"fmt"
	"path/filepath"

	"github.com/fleetvet/fleetvet/bench/fleets"
)

// commit makes a git repository of a directory.
func (b *bench) commit(dir string) {
	for _, args := range [][]string{{"init"}, {"add", "."}, {"commit", "--no-gpg-sign", "-m", "Base"}} {
		b.prepare("git", append([]string{"-C", b.path(dir), "-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"}, args...)...)
	}
}

// amongSources times one changed manifest in a repository that is mostly a program's source.
func (b *bench) amongSources() error {
	const sources = 15_000

	for i := range sources {
		b.write(fmt.Sprintf("game/src/%d/%d.cpp", i/50, i), bytes.Repeat(fmt.Appendf(nil, "int value%d = 0;\n", i), 800))
	}

	b.write("game/deploy/fleet.yaml", fleets.YAML(0))
	b.commit("game")
	b.write("game/deploy/fleet.yaml", replicas.ReplaceAll(fleets.YAML(0), []byte("  replicas: 77\n")))

	plain := check("fleetvet check", "deploy/fleet.yaml", 0).in(b.path("game"))
	based := check("fleetvet check --base", "deploy/fleet.yaml", 0).in(b.path("game"), "--base", "HEAD")

	return b.compare(fmt.Sprintf("One manifest among %d other files", sources), *rounds, plain, based.aiming(4))
}

func configMap(number int, value string) []byte {
	return fmt.Appendf(nil, "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: app-%d}\ndata: {mode: %s}\n", number, value)
}

// tenTimes compares a repository of a size with one of ten times that. Write fills the directory, and returns the job.
func (b *bench) tenTimes(what string, size int, write func(dir string, size int) job) error {
	sized := func(size int) job {
		dir := filepath.Join(what, fmt.Sprint(size))
		one := write(dir, size)
		one.name = fmt.Sprint(size)

		return one.in(b.path(dir))
	}

	return b.compare("Ten times the "+what, min(*rounds, 3), sized(size), sized(10*size).aiming(tenfold))
}

func (b *bench) moreWaivers() error {
	return b.tenTimes("waivers with paths, one for each finding", 300, func(dir string, size int) job {
		config := []byte("version: 1\nwaivers:\n")

		for i := range size {
			b.write(fmt.Sprintf("%s/apps/%d/map.yaml", dir, i), configMap(i, "1"))
			config = fmt.Appendf(config, "- {rule: schema, paths: [apps/%d/map.yaml], reason: It is old.}\n", i)
		}

		b.write(dir+"/.fleetvet.yaml", config)

		return job{args: []string{*fleetvet, "check", "."}, want: fmt.Sprintf(`^0 errors and 0 warnings .* %d findings waived`, size)}
	})
}

func (b *bench) moreUnlisted() error {
	return b.tenTimes("unlisted files, beside a kustomization of a few apps", 120, func(dir string, size int) job {
		root := []byte("resources:\n")

		for i := range size {
			b.write(fmt.Sprintf("%s/apps/%d/kustomization.yaml", dir, i), []byte("resources: [map.yaml]\n"))
			b.write(fmt.Sprintf("%s/apps/%d/map.yaml", dir, i), configMap(i, "ranked"))
			b.write(fmt.Sprintf("%s/apps/%d/old.yaml", dir, i), configMap(size+i, "casual"))
			root = fmt.Appendf(root, "- apps/%d\n", i)
		}

		b.write(dir+"/kustomization.yaml", root)

		return job{args: []string{*fleetvet, "check", "."}, want: fmt.Sprintf(`(?m)^0 errors and \d+ warnings in %d objects`, 2*size)}
	})
}

func (b *bench) morePolicies() error {
	const policy = "package main\n\ndeny contains \"app-%[1]d is retired\" if {\n\tinput.kind == \"ConfigMap\"\n\tinput.metadata.name == \"app-%[1]d\"\n}\n"

	return b.tenTimes("policies, on 500 objects", 30, func(dir string, size int) job {
		for i := range 500 {
			b.write(fmt.Sprintf("%s/apps/%d.yaml", dir, i), configMap(i, "ranked"))
		}

		for i := range size {
			b.write(fmt.Sprintf("%s/policy/%d.rego", dir, i), fmt.Appendf(nil, policy, i))
		}

		return check("", "apps", size).in("", "--policy", "policy")
	})
}
