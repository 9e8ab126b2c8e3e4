package main

import (
	"github.com/spf13/cobra"

	"github.com/fleetvet/fleetvet/internal/check"
	"github.com/fleetvet/fleetvet/internal/deploy/helm"
	"github.com/fleetvet/fleetvet/internal/deploy/valuetrace"
)

// addSourceFlags adds Helm's flags, --no-build and the limit on rendering.
func addSourceFlags(command *cobra.Command, options *check.SourceOptions) {
	flags, release := command.Flags(), &options.Helm

	flags.StringSliceVarP(&release.ValueFiles, "values", "f", nil, "values `file` for the named charts (repeatable)")
	flags.StringArrayVar(&release.Set, "set", nil, "`key=value` for the named charts, as in Helm (repeatable)")
	flags.StringArrayVar(&release.SetString, "set-string", nil, "`key=text` for the named charts, as in Helm (repeatable)")
	flags.StringArrayVar(&release.SetJSON, "set-json", nil, "`key=json` for the named charts, as in Helm (repeatable)")
	flags.StringArrayVar(&release.SetFile, "set-file", nil, "`key=file` for the named charts, as in Helm (repeatable)")
	flags.StringSliceVar(&release.APIVersions, "api-versions", nil, "more API `versions` for charts' .Capabilities (repeatable)")
	flags.StringVar(&release.Name, "release-name", helm.DefaultReleaseName, "release `name` that charts are rendered with")
	flags.StringVar(&release.Namespace, "release-namespace", helm.DefaultReleaseNamespace, "`namespace` that charts are rendered for")

	flags.BoolVar(&options.NoBuild, "no-build", false, "check files as they are written; run no kustomize, Flux or Argo CD")

	options.RenderTime = valuetrace.DefaultTimeLimit
	flags.Var((*timeLimit)(&options.RenderTime), "max-render-time", "processor time for one render of a chart or a KUDO package")
}
