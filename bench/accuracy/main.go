// Command accuracy counts the corpus' Agones faults that fleetvet and kubeconform find.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/fleetvet/fleetvet/bench/schemas"
	"github.com/fleetvet/fleetvet/internal/corpus"
)

var agonesGroups = []string{"metadata", "numbers", "agones", "pod"}

func main() {
	fleetvet := flag.String("fleetvet", "bin/fleetvet", "the binary to check")
	crds := flag.String("crds", "", "a file with Agones' CRDs, for kubeconform")

	flag.Parse()

	if err := compare(*fleetvet, *crds); err != nil {
		log.Fatal(err)
	}
}

func compare(fleetvet, crds string) (err error) {
	dir, err := os.MkdirTemp("", "fleetvet-accuracy")
	if err != nil {
		return err
	}

	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()

	schemaFlags, err := schemas.Write(crds, dir)
	if err != nil {
		return err
	}

	cases, err := corpus.Unpack(filepath.Join(dir, "corpus"))
	if err != nil {
		return err
	}

	cases = slices.DeleteFunc(cases, func(c corpus.Case) bool { return !slices.Contains(agonesGroups, c.Group()) })

	// A tool has found a fault if it fails the file, at whatever field. Only a fault may be found by a warning.
	if err := score("fleetvet", cases, func(c corpus.Case) *exec.Cmd {
		return exec.Command(fleetvet, "check", fmt.Sprint("--fail-on-warn=", c.Expect == corpus.ExpectFinding), c.Path)
	}); err != nil {
		return err
	}

	return score("kubeconform", cases, func(c corpus.Case) *exec.Cmd {
		return exec.Command("kubeconform", slices.Concat(schemaFlags, []string{"-strict", "-ignore-missing-schemas", c.Path})...)
	})
}

func score(name string, cases []corpus.Case, command func(corpus.Case) *exec.Cmd) error {
	var faults, found, clean, falseErrors int

	for _, c := range cases {
		failed := 0

		err := command(c).Run()
		if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() <= 2 {
			failed = 1
		} else if err != nil {
			return fmt.Errorf("%s on %s: %w", name, c.Name, err)
		}

		if c.Expect == corpus.ExpectClean {
			clean, falseErrors = clean+1, falseErrors+failed
		} else {
			faults, found = faults+1, found+failed
		}
	}

	fmt.Printf("%-12s finds %d of %d faults, and fails %d of %d valid files\n", name, found, faults, falseErrors, clean)

	return nil
}
