package check

import (
	"cmp"
	"context"
	"time"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/rules"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/source"
	"github.com/fleetvet/fleetvet/internal/source/file"
	"github.com/fleetvet/fleetvet/internal/source/gitops"
	"github.com/fleetvet/fleetvet/internal/source/helm"
	"github.com/fleetvet/fleetvet/internal/source/kudo"
	"github.com/fleetvet/fleetvet/internal/source/kustomize"
	"github.com/fleetvet/fleetvet/internal/source/sandbox"
	"github.com/fleetvet/fleetvet/internal/source/valuetrace"
)

// SourceOptions are what the sources need beside the input.
type SourceOptions struct {
	Helm helm.Flags
	// RenderTime is the processor time for one render of a chart or a package. 0 means the default.
	RenderTime time.Duration
	// NoBuild checks files as they are written, and runs no kustomize, Flux or Argo CD.
	NoBuild bool
	// BuildsNamed builds a named kustomization by itself, even if an overlay includes it.
	BuildsNamed bool
	// ParsesAnyName reads a named file as YAML or JSON even if conftest would take its name for another format.
	ParsesAnyName bool

	abort func(error)
}

// sources lists every source, in the order in which they claim files.
func (o Options) sources() []source.Source {
	limit := sandbox.Terms{Limit: cmp.Or(o.Sources.RenderTime, valuetrace.DefaultTimeLimit), Abort: o.Sources.abort}
	deployments := &helm.Deployments{}
	hasRego := Rego(o.Policies) != nil
	builder := &kustomize.Builder{Sandbox: limit, NoBuild: o.Sources.NoBuild || o.PoliciesOnly && hasRego, BuildsNamed: o.Sources.BuildsNamed}

	return []source.Source{
		gitops.Source{Builder: builder, Charts: deployments, Sandbox: limit},
		builder,
		helm.Source{Flags: o.Sources.Helm, Deployments: deployments, Environments: o.Config.Environments, Sandbox: limit},
		kudo.Source{Sandbox: limit},
		file.Source{ForPolicies: hasRego, ParsesAnyName: o.Sources.ParsesAnyName},
	}
}

// Checkers returns all that Run would use: the built-in rules, and then the user's policies.
func Checkers(ctx context.Context, cfg *config.Config, options checker.PolicyOptions) ([]checker.Checker, error) {
	builtIn, err := rules.New(cfg)
	if err != nil {
		return nil, err
	}

	policies, err := LoadPolicies(ctx, options.Under(cfg))

	return append([]checker.Checker{builtIn}, policies...), err
}
