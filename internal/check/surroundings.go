package check

import (
	"cmp"
	"slices"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/gitops"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// noteHoles records a build of which a node's output lacks some objects, or may. The caller holds the mutex.
func (r *run) noteHoles(node *deploy.Node, output deploy.Output) {
	scope := node.Scope
	if len(output.Documents) > 0 {
		scope = cmp.Or(scope, output.Documents[0].Origin.Scope())
	}

	_, isDeclared := r.graph.Declarations[scope]
	r.deploysOwnFiles = r.deploysOwnFiles || isDeclared && output.IsMade

	if node.Kind != deploy.Part && !output.IsMade || slices.ContainsFunc(output.Unchecked, finding.Unchecked.Fails) ||
		slices.ContainsFunc(output.Documents, func(doc document.Document) bool { return doc.Class == document.Unreadable }) {
		r.hasHoles[r.buildOf(scope)] = true
	}
}

func (r *run) buildOf(scope string) string {
	if by := r.graph.Declarations[scope]; gitops.KindOf(by.Doc) == gitops.HelmRelease {
		return cmp.Or(by.Doc.Origin.Scope(), scope)
	}

	return scope
}

// surround completes the subjects, once every node is checked.
func (r *run) surround(subjects []checker.Subject) []checker.Subject {
	for i, one := range subjects {
		file, build := one.File, r.buildOf(one.Scope)

		// What a declaration deploys is switched off with its root.
		if by, isDeclared := r.graph.Declarations[one.Scope]; isDeclared {
			file = r.graph.Declarations[by.Lineage[0]].Doc.File
		}

		subjects[i].Surroundings = checker.Surroundings{
			Build: build, IsBuildWhole: build != "" && !r.hasHoles[build] && !r.graph.IsPartial,
			IsInputWhole: r.deploysOwnFiles && !r.graph.IsPartial, LeftOutBy: r.graph.LeftOutBy[file],
		}
	}

	return subjects
}
