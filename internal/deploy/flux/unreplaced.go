package flux

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/gitops"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// reference captures a variable's name, and the ":=" with which Flux's manual gives a default.
var reference = regexp.MustCompile(`(?:^|[^$])\$\{(\w+)(:=)?`)

// unreplaced returns a node that finds the first of Flux's variables in the objects of a Kustomization that substitutes nothing.
// It is deferred, since it must know the variables that the cluster's other Kustomizations set.
func (d declaration) unreplaced(built []document.Document) *deploy.Node {
	return &deploy.Node{IsDeferred: true, Render: func(context.Context, *cluster.Target) deploy.Output {
		for _, doc := range built {
			// A Kustomization's patches are substituted with what it builds. A Secret's values must not appear in a finding.
			if doc.Class != document.Object || optsOut(doc) || gitops.KindOf(doc) == gitops.Kustomization || doc.Kind() == "Secret" {
				continue
			}

			for _, path := range fieldpath.Where(doc.Value, func(_, value *ast.Term) bool { return strings.Contains(terms.Text(value), "${") }) {
				at := gitops.FieldOf(doc).Below(path)
				if name := d.meantForFlux(at); name != "" {
					postBuild := d.At("spec", "postBuild")
					reason := fmt.Sprintf("%s uses ${%s}, but this Kustomization sets no variable", doc.Title(), name)
					notes := document.Notes{GitOps: document.GitOpsNotes{Unreplaced: &document.Oversight{Reason: reason, Path: postBuild.Path}}}
					places := append(postBuild.Places(), gitops.Noted(at.Places(), "where the variable is used")...)

					return deploy.Output{Documents: []document.Document{document.NewRemark(notes, d.Scope(), places...)}}
				}
			}
		}

		return deploy.Output{}
	}}
}

// meantForFlux returns a variable that Flux sets elsewhere in the cluster, or that has a default in a single word, which is no script.
// It passes over one that the object also names without "${", as a script or a container does that sets it.
func (d declaration) meantForFlux(at gitops.Field) string {
	for _, match := range reference.FindAllStringSubmatch(at.Text(), -1) {
		name := match[1]
		if _, isSet := d.Cluster.Variables.Load(name); !isSet && (match[2] == "" || strings.ContainsAny(at.Text(), " \n")) {
			continue
		}

		if !regexp.MustCompile(`("|\\n|[ ;])` + name + `["=]`).MatchString(at.Doc.Value.String()) {
			return name
		}
	}

	return ""
}
