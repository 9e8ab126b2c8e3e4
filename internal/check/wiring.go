package check

import (
	"cmp"
	"context"
	"time"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/conftest"
	"github.com/fleetvet/fleetvet/internal/checker/rules"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/source"
	"github.com/fleetvet/fleetvet/internal/source/file"
	"github.com/fleetvet/fleetvet/internal/source/helm"
	"github.com/fleetvet/fleetvet/internal/source/kudo"
	"github.com/fleetvet/fleetvet/internal/source/kustomize"
	"github.com/fleetvet/fleetvet/internal/source/valuetrace"
)

// SourceOptions are what the sources need beside the input.
type SourceOptions struct {
	Helm helm.Flags
	// RenderTime is the processor time for one render of a chart or a package. 0 means the default.
	RenderTime time.Duration
	// NoBuild checks files as they are written, and runs no kustomize, Flux or Argo CD.
	NoBuild bool
}

// sources lists every source, in the order in which they claim files.
func (o Options) sources() []source.Source {
	limit := cmp.Or(o.Sources.RenderTime, valuetrace.DefaultTimeLimit)
	deployments := &helm.Deployments{}
	builder := &kustomize.Builder{TimeLimit: limit, NoBuild: o.Sources.NoBuild || o.PoliciesOnly}

	return []source.Source{
		builder,
		helm.Source{Flags: o.Sources.Helm, Deployments: deployments, TimeLimit: limit},
		kudo.Source{TimeLimit: limit},
		file.Source{ForPolicies: len(o.Policies) > 0},
	}
}

// LoadPolicies returns a checker for each kind of policy at the user's paths.
func LoadPolicies(ctx context.Context, options conftest.Options) ([]checker.Checker, error) {
	if len(options.Policies) == 0 {
		return nil, nil
	}

	policies, err := conftest.Load(ctx, options)
	if err != nil {
		return nil, err
	}

	return []checker.Checker{policies}, nil
}

// Checkers returns all that Run would use: the built-in rules, and then the user's policies.
func Checkers(ctx context.Context, cfg *config.Config, options conftest.Options) ([]checker.Checker, error) {
	builtIn, err := rules.New(cfg)
	if err != nil {
		return nil, err
	}

	policies, err := LoadPolicies(ctx, options)

	return append([]checker.Checker{builtIn}, policies...), err
}
