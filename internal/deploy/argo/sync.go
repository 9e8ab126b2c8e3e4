package argo

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/gitops"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// apply returns an object as the Application applies it.
func (s source) apply(doc document.Document) document.Document {
	own := words(doc, "argocd.argoproj.io/sync-options")
	has := func(option string) bool { return slices.Contains(own, option) || s.hasOption(option) }

	// Force=true is read only from the object.
	doc.Notes.Applied = document.Applied{Tool: document.ArgoCD, Method: document.ClientSide, Forced: slices.Contains(own, "Force=true")}

	doc.Notes.Applied.Heals = s.heals(doc.Kind())

	if project := s.At("spec", "project").Known(); project != "" && project != "default" {
		doc.Notes.Applied.Project, doc.Notes.Applied.Namespace = project, s.At("spec", "destination", "namespace").Text()
	}

	switch {
	case has("Replace=true"):
		doc.Notes.Applied.Method = document.Replace
	case has("ServerSideApply=true") && !slices.Contains(own, "ServerSideApply=false"):
		doc.Notes.Applied.Method = document.ServerSide
	case s.MayBePatched || s.At("spec", "syncPolicy").IsUnknown():
		doc.Notes.Applied.Method = ""
	}

	if doc.Class == document.Object && isNeverApplied(doc) {
		doc.Class = document.Other
	}

	destination := s.At("spec", "destination")

	name := cmp.Or(destination.At("name").Text(), destination.At("server").Text())
	if name == "https://kubernetes.default.svc" {
		name = "in-cluster"
	}

	return gitops.Apply(doc, s.Cluster.Name+" "+name, destination.At("namespace"))
}

func (s source) heals(kind string) bool {
	automated := s.At("spec", "syncPolicy", "automated")

	return automated.At("selfHeal").IsTrue() && (automated.At("enabled").IsTrue() || !automated.At("enabled").Exists()) &&
		!slices.ContainsFunc(s.At("spec", "ignoreDifferences").Items(), func(ignored gitops.Field) bool {
			return ignored.At("kind").Text() == kind || ignored.At("kind").Text() == "*"
		})
}

func (s source) hasOption(option string) bool {
	return slices.ContainsFunc(s.At("spec", "syncPolicy", "syncOptions").Items(), func(given gitops.Field) bool { return given.Text() == option })
}

// words returns the items of an annotation's list.
func words(doc document.Document, key string) []string {
	return strings.FieldsFunc(doc.Text("metadata", "annotations", key), func(r rune) bool { return r == ',' || r == ' ' })
}

// isNeverApplied reports whether an object is a hook to skip, or one of Helm's for an event that Argo CD does not have, such as a test.
func isNeverApplied(doc document.Document) bool {
	if own := words(doc, "argocd.argoproj.io/hook"); len(own) > 0 {
		return slices.Equal(own, []string{"Skip"})
	}

	events := words(doc, "helm.sh/hook")

	return len(events) > 0 && !slices.ContainsFunc(events, func(event string) bool {
		return strings.HasSuffix(event, "-install") || strings.HasSuffix(event, "-upgrade") || strings.HasSuffix(event, "-delete")
	})
}

// lastWins makes each source leave out the objects that a later one has too.
func lastWins(nodes []*deploy.Node) {
	if len(nodes) < 2 {
		return
	}

	var (
		once    sync.Once
		outputs = make([]deploy.Output, len(nodes))
		renders = make([]deploy.Unit, len(nodes))
		last    = map[finding.Ref]int{}
	)

	for i, node := range nodes {
		renders[i] = node.Render
		node.Render = func(ctx context.Context, target *cluster.Target) deploy.Output {
			once.Do(func() {
				for j, render := range renders {
					outputs[j] = render(ctx, target).Flatten(ctx, target, func(*deploy.Node) bool { return true })
					for _, doc := range outputs[j].Documents {
						last[doc.Ref()] = j
					}
				}
			})

			return outputs[i].Then(func(doc document.Document) document.Document {
				if doc.Class == document.Object && doc.Name() != "" && last[doc.Ref()] > i {
					doc.Class = document.Other
				}

				return doc
			})
		}
	}
}

// managedNamespace returns the node of the Namespace that Argo CD makes, if the Application says what it looks like.
func managedNamespace(app gitops.Declaration) []*deploy.Node {
	s, metadata, name := source{Declaration: app}, app.At("spec", "syncPolicy", "managedNamespaceMetadata"), app.At("spec", "destination", "namespace")
	if !metadata.Exists() || name.Known() == "" || !s.hasOption("CreateNamespace=true") {
		return nil
	}

	return []*deploy.Node{{Render: func(context.Context, *cluster.Target) deploy.Output {
		doc := document.Read(app.Doc.File, []byte(`{"apiVersion": "v1", "kind": "Namespace"}`))[0]
		doc.Stage, doc.Origin = document.Built, document.Fixed{In: "the Namespace of " + app.Scope(), Places: metadata.Places()}
		doc = gitops.Assign(gitops.Assign(doc, fieldpath.New("metadata"), metadata), fieldpath.New("metadata", "name"), name)

		// Its labels and annotations are checked as fields of the Application.
		doc = doc.WithMoot(fieldpath.New("metadata", "labels"), fieldpath.New("metadata", "annotations"))

		return deploy.Output{Documents: []document.Document{s.apply(doc)}}
	}}}
}

// trackingLabel returns a node that fails if Argo CD is set to write a name that is too long into a label of every object.
func trackingLabel(app gitops.Declaration) []*deploy.Node {
	name, settings := app.At("metadata", "name"), gitops.Ref("ConfigMap", app.Doc.Namespace(), "argocd-cm")
	if len(name.Known()) <= validation.DNS1123LabelMaxLength {
		return nil
	}

	return []*deploy.Node{{Needs: []finding.Ref{settings}, Render: func(ctx context.Context, target *cluster.Target) deploy.Output {
		if found, _ := app.Cluster.Find(settings); found.At("data", "application.resourceTrackingMethod").Text() != "label" {
			return deploy.Output{}
		}

		return gitops.Failed(deploy.Part, document.FailedArgoBuild, name, "the name has %d characters, and argocd-cm makes it a label, which holds %d",
			len(name.Text()), validation.DNS1123LabelMaxLength).Render(ctx, target)
	}}}
}
