package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/fleetvet/fleetvet/internal/check"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/printable"
	"github.com/fleetvet/fleetvet/internal/revision"
)

// openBase adds the earlier revision to the options, if one is named. The caller must call done.
func (f *checkFlags) openBase(command *cobra.Command, options *check.Options) (done func(), err error) {
	if !command.Flags().Changed("base") {
		return func() {}, nil
	}

	// An interrupted run must still remove what it exported. A second signal ends it at once.
	ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	context.AfterFunc(ctx, stop)
	command.SetContext(ctx)

	note := func(err error) {
		if err != nil {
			fmt.Fprintln(command.ErrOrStderr(), "fleetvet: --base:", printable.Text(err.Error()))
		}
	}

	earlier, err := revision.Open(ctx, f.base, options.Input)
	if err != nil {
		stop()

		return nil, fmt.Errorf("--base: %w", err)
	}

	options.Base = &check.Base{Copy: earlier, ComparesGaps: f.strictness.FailOnUnchecked}

	// The change may be the one that fixes the configuration.
	if options.Base.Config, err = f.configOf(earlier); err != nil {
		note(fmt.Errorf("the base is built with the present configuration, since its own is not valid: %w", err))
	}

	return sync.OnceFunc(func() { note(earlier.Close()); stop() }), nil
}

// configOf returns the earlier form of the configuration, or nil.
func (f *checkFlags) configOf(earlier *revision.Copy) (*config.Config, error) {
	name, err := config.Find(*f.config)
	if name == "" || !earlier.Has(name) {
		return nil, err
	}

	data, err := files.ReadRegular(earlier.Tree, earlier.Earlier(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}

	parse := config.Parse
	if *f.config == "" {
		parse = config.ParseFound
	}

	cfg, err := parse(name, data, f.policies.paths()...)
	if err != nil {
		return nil, err
	}

	cfg.Override(f.versions)

	return cfg, nil
}
