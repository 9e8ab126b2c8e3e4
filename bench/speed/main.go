// Command speed times whole processes side by side: fleetvet, kubeconform and stock conftest.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/fleetvet/fleetvet/bench/fleets"
	"github.com/fleetvet/fleetvet/bench/schemas"
)

type bench struct {
	fleetvet, crds, dir string
	count, rounds       int
	only                string
}

func main() {
	var b bench

	flag.StringVar(&b.fleetvet, "fleetvet", "bin/fleetvet", "the binary to time")
	flag.StringVar(&b.crds, "crds", "", "a file with Agones' CRDs, for kubeconform")
	flag.IntVar(&b.count, "fleets", 10_000, "the number of Fleets; the scaling run takes ten times as many")
	flag.IntVar(&b.rounds, "rounds", 5, "runs of each command, of which the median counts")
	flag.StringVar(&b.only, "only", "", "run only the groups whose names are in this list, such as fleets,overlays")
	flag.Parse()

	if err := b.run(); err != nil {
		log.Fatal(err)
	}
}

func (b bench) run() (err error) {
	if b.dir, err = os.MkdirTemp("", "fleetvet-speed"); err != nil {
		return err
	}

	defer func() { err = errors.Join(err, os.RemoveAll(b.dir)) }()

	fmt.Printf("%d cores, median of %d runs; each ratio is to the first line of its group\n", runtime.NumCPU(), b.rounds)

	for _, group := range []struct {
		name string
		run  func() error
	}{
		{"one", b.oneFleet},
		{"fleets", b.manyFleets},
		{"overlays", b.overlays},
		{"resources", b.customResources},
		{"more-fleets", b.scaling},
		{"more-overlays", b.manyOverlays},
		{"large", b.largeObjects},
		{"growth", b.growth},
	} {
		if b.only != "" && !slices.Contains(strings.Split(b.only, ","), group.name) {
			continue
		}

		if err := group.run(); err != nil {
			return err
		}
	}

	return nil
}

func (b bench) path(name string) string { return filepath.Join(b.dir, name) }

// check returns a job that fails unless fleetvet finds just the faults that were planted.
func (b bench) check(name, path string, faults int) job {
	return job{name: name, args: []string{b.fleetvet, "check", path}, want: fmt.Sprintf(`(?m)^%d errors? and 0 warnings in`, faults)}
}

func (b bench) kubeconform(schemaFlags []string, dir string) job {
	return job{
		name: "kubeconform, a file each",
		args: slices.Concat([]string{"kubeconform", "-summary"}, schemaFlags, []string{dir}),
		want: fmt.Sprintf(`%d resources found .* Errors: 0, Skipped: 0`, b.count),
	}
}

func (b bench) manyFleets() error {
	schemaFlags, err := schemas.Write(b.crds, b.dir)
	if err != nil {
		return err
	}

	if err := errors.Join(
		writeFiles(b.path("files"), b.count), writeStream(b.path("stream.yaml"), b.count), writeList(b.path("list.yaml"), b.count),
	); err != nil {
		return err
	}

	faults := b.count / fleets.FaultEvery
	stream := b.check("fleetvet, one stream on standard input", "-", faults)
	stream.stdin = b.path("stream.yaml")

	return compare(fmt.Sprintf("%d Fleets", b.count), b.rounds,
		b.check("fleetvet, a file each", b.path("files"), faults),
		b.kubeconform(schemaFlags, b.path("files")),
		stream,
		b.check("fleetvet, one List", b.path("list.yaml"), faults),
	)
}

func (b bench) oneFleet() error {
	if output, err := exec.Command(b.fleetvet, "export", "conftest", b.path("policy")).CombinedOutput(); err != nil {
		return fmt.Errorf("export: %w: %s", err, output)
	}

	if err := os.WriteFile(b.path("fleet.yaml"), fleets.YAML(0), 0o644); err != nil {
		return err
	}

	return compare("One Fleet", 2*b.rounds+1,
		job{name: "fleetvet version", args: []string{b.fleetvet, "version"}, want: "^fleetvet "},
		b.check("fleetvet check", b.path("fleet.yaml"), 0),
		job{name: "conftest, portable edition", args: []string{"conftest", "test", "-p", b.path("policy"), b.path("fleet.yaml")}, want: ` 0 failures`},
	)
}

func (b bench) scaling() error {
	var jobs []job

	for _, count := range []int{b.count, 10 * b.count} {
		dir := b.path(fmt.Sprint("scale", count))
		if err := errors.Join(writeFiles(dir, count), writeReferrers(dir, count)); err != nil {
			return err
		}

		jobs = append(jobs, b.check(fmt.Sprintf("%d Fleets", count), dir, count/fleets.FaultEvery))
	}

	return compare("Ten times the Fleets, with autoscalers, allocations and quotas among them", min(b.rounds, 3), jobs...)
}

func (b bench) largeObjects() error {
	for _, part := range parts {
		var jobs []job

		for _, size := range []int{2_000, 20_000} {
			path := b.path(fmt.Sprint(part.name, size, ".yaml"))
			if err := os.WriteFile(path, part.fleet(size), 0o644); err != nil {
				return err
			}

			// A Fleet this large draws a warning about client-side apply.
			jobs = append(jobs, job{name: fmt.Sprint(size), args: []string{b.fleetvet, "check", path}, want: `(?m)^0 errors and`})
		}

		if err := compare("One Fleet with many "+part.name, min(b.rounds, 3), jobs...); err != nil {
			return err
		}
	}

	return nil
}
