package main

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/fleetvet/fleetvet/internal/chart"
	"github.com/fleetvet/fleetvet/internal/check"
	"github.com/fleetvet/fleetvet/internal/manifest"
	"github.com/fleetvet/fleetvet/internal/render"
)

func addChartFlags(command *cobra.Command) checkHook {
	var (
		release chart.Release
		files   []string
		limit   time.Duration
	)

	flags := command.Flags()
	flags.StringSliceVarP(&files, "values", "f", nil, "values `file` for the named charts (repeatable)")
	flags.StringArrayVar(&release.Set, "set", nil, "`key=value` for the named charts, as in Helm (repeatable)")
	flags.StringVar(&release.Name, "release-name", chart.DefaultReleaseName, "release `name` that charts are rendered with")
	flags.StringVar(&release.Namespace, "release-namespace", chart.DefaultReleaseNamespace, "`namespace` that charts are rendered for")
	flags.DurationVar(&limit, "max-render-time", render.DefaultTimeLimit, "processor time for one render of a chart or a KUDO package")

	return func(_ context.Context, options *check.Options, run func() (*check.Result, error)) (*check.Result, error) {
		if limit <= 0 {
			return nil, errors.New("--max-render-time must be above 0")
		}

		options.Input.Release, options.Input.MaxRenderTime = release, limit

		for _, file := range files {
			data, err := manifest.ReadFile(file, manifest.MaxFileSize)
			if err == nil {
				err = options.Input.Release.AddValues(filepath.Clean(file), data)
			}

			if err != nil {
				return nil, err
			}
		}

		if err := release.Validate(); err != nil {
			return nil, err
		}

		return run()
	}
}
