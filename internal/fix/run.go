package fix

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/fleetvet/fleetvet/internal/check"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/triage"
)

// Options say what to do with the edits.
type Options struct {
	// Diff, if set, receives them as a patch, and no file is written.
	Diff func(patch []byte) error
	// Log receives a line for each file.
	Log func(line string)
}

// Run checks, fixes what quotes can fix, and returns what is left.
func Run(ctx context.Context, checking check.Options, options Options) (*triage.Result, error) {
	if err := requireFiles(checking.Input); err != nil {
		return nil, err
	}

	result, err := check.Run(ctx, checking)
	if err != nil {
		return nil, err
	}

	edits, problems := Plan(result.Findings)
	for _, problem := range problems {
		options.Log(problem.Error())
	}

	if options.Diff != nil {
		var patch []byte
		for _, edit := range edits {
			patch = append(patch, edit.Diff()...)
		}

		return result, options.Diff(patch)
	}

	if err := writeAll(ctx, edits, options.Log); err != nil || len(edits) == 0 {
		return result, err
	}

	return check.Run(ctx, checking)
}

func requireFiles(input deploy.Input) error {
	if input.Tree.Overlay != nil {
		return errors.New("--fix and --diff need files, and --stdin-filename names a stream")
	}

	for _, path := range input.Paths {
		if info, err := input.Tree.Stat(path); path == deploy.Stdin || err == nil && !info.IsDir() && !info.Mode().IsRegular() {
			return fmt.Errorf("--fix and --diff need files, and %s is a stream", path)
		}
	}

	return nil
}

// writeAll lets an interrupt through only between files, so that it leaves no temporary one.
func writeAll(ctx context.Context, edits []Edit, log func(string)) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()

	for _, edit := range edits {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}

		if err := edit.Write(); err != nil {
			return err
		}

		log(fmt.Sprintf("fixed %s (values quoted: %d)", edit.File, edit.Quoted))
	}

	return nil
}
