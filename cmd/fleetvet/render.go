package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/fleetvet/fleetvet/internal/check"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/printable"
	"github.com/fleetvet/fleetvet/internal/render"
	"github.com/fleetvet/fleetvet/internal/secret"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

type renderFlags struct {
	config  configFlags
	maxSize byteSize
	sources check.SourceOptions
	fetch   fetchFlags
	pods    bool
}

func newRenderCommand() *cobra.Command {
	flags := &renderFlags{maxSize: yamlread.MaxDocumentSize, sources: check.SourceOptions{BuildsNamed: true}}

	command := &cobra.Command{
		Use:   "render PATH... | -",
		Short: "Print the objects that would be deployed",
		Example: `  fleetvet render overlays/eu
  fleetvet render charts/lobby -f values-prod.yaml
  fleetvet render --pods fleet.yaml`,
		RunE: flags.run,
	}

	flags.config.addFile(command)
	flags.config.addVersions(command)
	command.Flags().Var(&flags.maxSize, "max-document-size", "refuse a larger document; also lifts the limits on values and on a file")
	command.Flags().BoolVar(&flags.pods, "pods", false, "print the Pods that the objects' controllers would make")
	flags.fetch.add(command)
	addSourceFlags(command, &flags.sources)

	return command
}

func (f *renderFlags) run(command *cobra.Command, paths []string) error {
	if len(paths) == 0 {
		return errors.New("name a file or a folder to render, or - for standard input")
	}

	collectLessOften()

	cfg, err := f.config.load(command)
	if err != nil {
		return err
	}

	options := check.Options{
		Input: deploy.Input{Paths: paths, Stdin: command.InOrStdin(), MaxDocumentSize: int64(f.maxSize)}, Sources: f.sources, Config: cfg,
	}

	done := f.fetch.open(command, &options)
	loaded, err := check.Load(command.Context(), options)

	done()

	if err = cmp.Or(err, loaded.Undownloaded); err != nil {
		return err
	}

	output, target := render.Of(loaded.Output), loaded.Target
	if len(output.Objects)+len(output.Failures)+len(output.Omissions) == 0 {
		return errors.New("nothing to render: found no Kubernetes object, chart or KUDO package")
	}

	if output.Objects = render.AsApplied(output.Objects, target); f.pods {
		if output.Objects, err = render.Pods(command.Context(), cfg.Assuming(target.Profile), output.Objects); err != nil {
			return err
		}

		if len(output.Objects)+len(output.Failures)+len(output.Omissions) == 0 {
			return errors.New("nothing to render: no object makes a Pod")
		}
	}

	if err := render.Write(command.OutOrStdout(), output.Objects); err != nil {
		return err
	}

	for _, omission := range output.Omissions {
		fmt.Fprintln(command.ErrOrStderr(), "not rendered:", printable.Text(secret.Scrub(omission, nil)))
	}

	for _, failure := range output.Failures {
		fmt.Fprintln(command.ErrOrStderr(), "error:", printable.Text(failure))
	}

	if len(output.Failures) > 0 {
		return exitCode(1)
	}

	return nil
}
