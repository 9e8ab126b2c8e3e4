// Command bench measures fleetvet beside the tools that people run today, and prints the figures in docs/performance.md
// and docs/accuracy.md. It fails if a tool gives a wrong result, or if the webhook misses a target.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

var (
	fleetvet = flag.String("fleetvet", "bin/fleetvet", "the `program` to measure")
	baseline = flag.String("baseline", "", "another build's `program`, whose webhook is measured in the same run")
	crds     = flag.String("crds", "", "a `file` with Agones' CRDs, for kubeconform")
	only     = flag.String("only", "", "run only these `groups`, such as fleets,overlays")
	keep     = flag.Bool("keep", false, "keep the inputs, to profile a run on them")

	fleetCount = flag.Int("fleets", 10_000, "the number of Fleets to check; more-fleets takes ten times as many")
	rounds     = flag.Int("rounds", 5, "runs of each command, of which the median counts")

	requests     = flag.Int("requests", 3000, "distinct Fleets to send to each server")
	clients      = flag.Int("clients", 8, "connections that send at once")
	soakRequests = flag.Int("soak", 100_000, "mixed requests to send to fleetvet")
	overloadTime = flag.Duration("overload", 10*time.Second, "how long to offer three times the best rate")
)

type group struct {
	name string
	run  func(*bench) error
}

var groups = []group{
	{"one", (*bench).oneFleet},
	{"fleets", (*bench).manyFleets},
	{"overlays", (*bench).overlays},
	{"resources", (*bench).customResources},
	{"releases", (*bench).releases},
	{"change", (*bench).changedRelease},
	{"base", (*bench).amongSources},
	{"eval", (*bench).eval},
	{"more-releases", (*bench).moreReleases},
	{"more-waivers", (*bench).moreWaivers},
	{"more-unlisted", (*bench).moreUnlisted},
	{"more-policies", (*bench).morePolicies},
	{"more-fleets", (*bench).moreFleets},
	{"more-overlays", (*bench).moreOverlays},
	{"large", (*bench).largeObjects},
	{"growth", (*bench).manyFindings},
	{"accuracy", (*bench).accuracy},
	{"serve", (*bench).serve},
	{"soak", (*bench).soak},
	{"overload", (*bench).overload},
}

func main() {
	if flag.Parse(); min(*rounds, *clients, *requests-*rounds+1, *soakRequests/stretches) < 1 || *overloadTime <= 0 {
		log.Fatal("too few rounds, clients, requests or seconds")
	}

	fmt.Printf("%d cores, median of %d runs; each ratio is to the first line of its group\n", runtime.NumCPU(), *rounds)

	// Some jobs run in a directory of their own.
	program, err := exec.LookPath(*fleetvet)
	if err == nil {
		*fleetvet, err = filepath.Abs(program)
	}

	for name := range strings.SplitSeq(*only, ",") {
		if name != "" && !slices.ContainsFunc(groups, func(one group) bool { return one.name == name }) {
			err = fmt.Errorf("there is no group %q", name)
		}
	}

	if err != nil {
		log.Fatal(err)
	}

	for _, group := range groups {
		if *only == "" || slices.Contains(strings.Split(*only, ","), group.name) {
			err = errors.Join(err, run(group.run))
		}

		if errors.Is(err, context.Canceled) {
			break
		}
	}

	if err != nil {
		log.Fatal(err)
	}
}

// bench is what one group works with. Its files, servers and connections last until the group ends.
type bench struct {
	ctx     context.Context
	dir     string
	servers sync.WaitGroup
	// err is the first failure to prepare an input. Nothing is measured after it.
	err error
}

func run(group func(*bench) error) error {
	dir, err := os.MkdirTemp("", "fleetvet-bench")
	if err != nil {
		return err
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	b := &bench{ctx: ctx, dir: dir}
	err = errors.Join(group(b), ctx.Err())

	stop()
	b.servers.Wait()

	if *keep {
		fmt.Println("  the inputs are in", dir)

		return err
	}

	return errors.Join(err, os.RemoveAll(dir))
}

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

// write returns the path of the new file.
func (b *bench) write(name string, data []byte) string {
	path := b.path(name)
	if b.err == nil {
		b.err = errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, data, 0o600))
	}

	return path
}

// portableEdition exports the rules for stock conftest and OPA, and returns their folder.
func (b *bench) portableEdition() string {
	b.prepare(*fleetvet, "export", "conftest", "--config", b.write("config.yaml", nil), b.path("policy"))

	return b.path("policy")
}

// prepare runs a command that makes an input.
func (b *bench) prepare(program string, args ...string) {
	command := exec.CommandContext(b.ctx, program, args...)
	if output, err := command.CombinedOutput(); err != nil {
		b.err = fmt.Errorf("%v: %w\n%s", command, err, output)
	}
}
