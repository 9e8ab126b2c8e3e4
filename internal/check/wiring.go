package check

import (
	"cmp"
	"time"

	"github.com/fleetvet/fleetvet/internal/checker/load"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/file"
	"github.com/fleetvet/fleetvet/internal/deploy/gitops"
	"github.com/fleetvet/fleetvet/internal/deploy/helm"
	"github.com/fleetvet/fleetvet/internal/deploy/kudo"
	"github.com/fleetvet/fleetvet/internal/deploy/kustomize"
	"github.com/fleetvet/fleetvet/internal/deploy/sandbox"
	"github.com/fleetvet/fleetvet/internal/deploy/valuetrace"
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
func (o Options) sources() []deploy.Source {
	limit := sandbox.Terms{Limit: cmp.Or(o.Sources.RenderTime, valuetrace.DefaultTimeLimit), Abort: o.Sources.abort}
	deployments := &helm.Deployments{}
	hasRego := load.Rego(o.Policies) != nil
	builder := &kustomize.Builder{Sandbox: limit, NoBuild: o.Sources.NoBuild || o.PoliciesOnly && hasRego, BuildsNamed: o.Sources.BuildsNamed}

	return []deploy.Source{
		gitops.Source{Builder: builder, Charts: deployments, Sandbox: limit},
		builder,
		helm.Source{Flags: o.Sources.Helm, Deployments: deployments, Environments: o.Config.Environments, Sandbox: limit},
		kudo.Source{Sandbox: limit},
		file.Source{ForPolicies: hasRego, ParsesAnyName: o.Sources.ParsesAnyName},
	}
}
