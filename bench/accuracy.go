package main

import (
	"errors"
	"fmt"
	"os/exec"
	"slices"

	"github.com/fleetvet/fleetvet/internal/corpus"
)

var agonesGroups = []string{"metadata", "numbers", "agones", "pod"}

// accuracy counts the corpus' Agones faults that fleetvet and kubeconform find.
func (b *bench) accuracy() error {
	schemaFlag := b.schemas(*crds)

	cases, err := corpus.Unpack(b.path("corpus"))
	if err := errors.Join(err, b.err); err != nil {
		return err
	}

	cases = slices.DeleteFunc(cases, func(c corpus.Case) bool { return !slices.Contains(agonesGroups, c.Group()) })

	fmt.Println()

	// A tool has found a fault if it fails the file, at whatever field. Only a fault may be found by a warning.
	return errors.Join(
		score("fleetvet", cases, func(c corpus.Case) *exec.Cmd {
			return exec.CommandContext(b.ctx, *fleetvet, "check", fmt.Sprint("--fail-on-warn=", c.Expect == corpus.ExpectFinding), c.Path)
		}),
		score("kubeconform", cases, func(c corpus.Case) *exec.Cmd {
			return exec.CommandContext(b.ctx, "kubeconform", schemaFlag, "-strict", "-ignore-missing-schemas", c.Path)
		}),
	)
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
