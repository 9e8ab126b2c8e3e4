package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fleetvet/fleetvet/internal/check"
	"github.com/fleetvet/fleetvet/internal/checker/access"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/printable"
	"github.com/fleetvet/fleetvet/internal/remote"
	"github.com/fleetvet/fleetvet/internal/report"
)

// fetchFlags say whether remote sources are downloaded, and where they are kept.
type fetchFlags struct {
	isOn     bool
	cacheDir string
	hosts    access.Hosts

	store    *remote.Store
	progress *report.Progress
}

func (f *fetchFlags) addCache(command *cobra.Command) {
	command.Flags().StringVar(&f.cacheDir, "cache-dir", "", "`folder` of fetched sources (default $FLEETVET_CACHE, or fleetvet in your cache directory)")

	// Under check, the one flag serves the user's policies too.
	const usage = "let a download reach this `HOST[:PORT]` at a private address or without TLS"

	if flag := command.Flags().Lookup("allow-host"); flag != nil {
		flag.Usage = usage + ", and let your policies call it (repeatable)"
	} else {
		command.Flags().Func("allow-host", usage+" (repeatable)", f.hosts.Add)
	}
}

func (f *fetchFlags) add(command *cobra.Command) {
	command.Flags().BoolVar(&f.isOn, "fetch", false, "download remote charts and bases; without it, only the cache is used")
	f.addCache(command)
}

// open gives the options their store. The caller must call done before it prints.
func (f *fetchFlags) open(command *cobra.Command, options *check.Options) (done func()) {
	settings := remote.Options{Dir: cmp.Or(f.cacheDir, remote.DefaultDir()), Fetch: f.isOn, AllowsHost: f.hosts.Allows}
	if f.progress = report.NewProgress(os.Stderr); isTerminal(os.Stderr) {
		settings.Progress = f.progress.Fetching
	}

	f.store = remote.New(settings)
	options.Sources.Store = f.store

	// git runs in a process group of its own, so a signal must reach it through the context.
	stop := func() {}
	if f.isOn {
		stop = cancelOnSignal(command)
	}

	return func() { f.progress.Clear(); stop() }
}

// list says what each source has resolved to.
func (f *fetchFlags) list(command *cobra.Command) {
	for _, one := range f.store.Resolved() {
		state := map[bool]string{true: "downloaded", false: "cached"}[one.Downloaded]
		fmt.Fprintln(command.ErrOrStderr(), printable.Text(fmt.Sprintf("%s: %s is %s", state, one.Source, strings.TrimSpace(one.Version+" "+one.Digest))))
	}
}

func newFetchCommand() *cobra.Command {
	var (
		config  configFlags
		fetch   = fetchFlags{isOn: true}
		verbose bool
	)

	command := &cobra.Command{
		Use:     "fetch [PATH...]",
		Short:   "Download the remote charts and bases that the input names into the cache",
		Example: "  fleetvet fetch .\n  fleetvet check .",
		RunE: func(command *cobra.Command, paths []string) error {
			cfg, err := config.load(command)
			if err != nil {
				return err
			}

			options := check.Options{Input: deploy.Input{Paths: orWorkDir(paths), Stdin: command.InOrStdin()}, Config: cfg}
			done := fetch.open(command, &options)
			loaded, err := check.Load(command.Context(), options)

			if done(); err != nil {
				return err
			}

			if verbose {
				fetch.list(command)
			}

			fmt.Fprintln(command.OutOrStdout(), report.Fetched(fetch.store.Resolved()))

			if loaded.Absent != nil {
				printError(loaded.Absent)

				return cmp.Or(loaded.Undownloaded, error(exitCode(1)))
			}

			return loaded.Undownloaded
		},
	}

	config.add(command)
	fetch.addCache(command)
	command.Flags().BoolVar(&verbose, "verbose", false, "say what each source has resolved to")

	return command
}
