package main

import (
	"fmt"
	"sync"

	"github.com/spf13/cobra"

	"github.com/fleetvet/fleetvet/internal/check"
	"github.com/fleetvet/fleetvet/internal/printable"
	"github.com/fleetvet/fleetvet/internal/revision"
)

// openBase adds the earlier revision to the options, if one is named. The caller must call done.
func openBase(command *cobra.Command, name string, config configFlags, options *check.Options, policies ...string) (done func(), err error) {
	if !command.Flags().Changed("base") {
		return func() {}, nil
	}

	// An interrupted run must still remove what it exported.
	stop := cancelOnSignal(command)

	note := func(err error) {
		if err != nil {
			fmt.Fprintln(command.ErrOrStderr(), "fleetvet: --base:", printable.Text(err.Error()))
		}
	}

	earlier, err := revision.Open(command.Context(), name, options.Input, append(options.Sources.Helm.Files(), config.file)...)
	if err != nil {
		stop()

		return nil, fmt.Errorf("--base: %w", err)
	}

	options.Base = &check.Base{Copy: earlier}

	// The change may be the one that fixes the configuration.
	if options.Base.Config, err = earlier.Config(config.file, policies...); err != nil {
		note(fmt.Errorf("the base is built with the present configuration, since its own is not valid: %w", err))
	} else if options.Base.Config != nil {
		options.Base.Config.Override(config.versions)
	}

	return sync.OnceFunc(func() { note(earlier.Close()); stop() }), nil
}
