package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/fleetvet/fleetvet/bench/fleets"
)

// largeObjects times one valid Fleet with many of some part.
func (b *bench) largeObjects() error {
	const (
		volumes = "          volumes:\n"
		mounts  = "            volumeMounts:\n"
	)

	fleet := strings.NewReplacer("          containers:\n", volumes+"          containers:\n", env, mounts+env).Replace(string(fleets.YAML(0)))

	grow := func(part string, text func(size int) string) error {
		// A Fleet this large draws a warning about client-side apply.
		return b.grow("One Fleet with many "+part, 2000, 10, `(?m)^0 errors and`, text)
	}

	return errors.Join(
		grow("env entries", func(size int) string { return insert(fleet, env, "- {name: V%d, value: x}", size) }),
		grow("ports", func(size int) string {
			return insert(fleet, "      ports:\n", "- {name: p%[1]d, portPolicy: Static, containerPort: %[1]d, hostPort: %[1]d}", size)
		}),
		grow("volumes", func(size int) string {
			return insert(insert(fleet, volumes, "- {name: v%d, emptyDir: {}}", size), mounts, "- {name: v%[1]d, mountPath: /v%[1]d}", size)
		}),
		grow("labels", func(size int) string { return insert(fleet, "      labels:\n", "  l%d: x", size) }),
	)
}

// manyFindings times the inputs whose findings all lie in one object or one stream.
func (b *bench) manyFindings() error {
	const anySummary = `(?m)^\d+ errors? and`

	fleet := string(fleets.YAML(0))
	repeated := fmt.Sprintf("---\n%s---\n%s---\n%s", replicas.ReplaceAllString(fleet, ""), referrer(autoscaler, 0), referrer(quota, 0))

	return errors.Join(
		b.grow("One Fleet with many misspelt fields", 1000, 4, anySummary, func(size int) string {
			return insert(fleet, env, "- {name: V%d, vaule: x}", size)
		}),
		b.grow("One stream that repeats a Fleet, an autoscaler and a quota", 200, 4, anySummary, func(size int) string {
			return strings.Repeat(repeated, size)
		}),
		b.grow("A ConfigMap with many values like 1.10", 1200, 10, anySummary, func(size int) string {
			return insert("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n", "data:\n", "  v%[1]d: 1.%[1]d0", size)
		}),
	)
}

// grow compares a file of a size with one that is larger by a factor.
func (b *bench) grow(title string, size, factor int, want string, text func(size int) string) error {
	sized := func(size int) job {
		return job{name: fmt.Sprint(size), args: []string{*fleetvet, "check", b.write(fmt.Sprint(size, ".yaml"), []byte(text(size)))}, want: want}
	}

	return b.compare(title, min(*rounds, 3), sized(size), sized(factor*size).aiming(float64(factor)*tenfold/10))
}

const env = "            env:\n"

// insert adds lines after the first that equals key, with its indentation. The format takes a number from 10000 up.
func insert(text, key, format string, count int) string {
	lines, indent := []byte(key), strings.TrimSuffix(key, strings.TrimLeft(key, " "))
	for i := range count {
		lines = fmt.Appendf(lines, indent+format+"\n", 10_000+i)
	}

	return strings.Replace(text, key, string(lines), 1)
}
