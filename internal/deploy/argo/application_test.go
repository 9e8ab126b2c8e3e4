package argo

import (
	"testing"

	"github.com/fleetvet/fleetvet/internal/deploy/gitops"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/terms"
)

func field(file, text string) gitops.Field {
	return gitops.FieldOf(document.Read(file, []byte(text))[0])
}

func TestAnOverrideFileIsMerged(t *testing.T) {
	from := field("app.yaml", "source: {path: a, helm: {releaseName: a, skipCrds: true, valueFiles: [a, b]}}").At("source")
	got := merged(from, field("override.yaml", "path: b\nhelm: {valueFiles: [c], skipCrds: null}"))

	if text := string(terms.JSON(got.Term.Value)); text != `{"helm":{"releaseName":"a","skipCrds":true,"valueFiles":["c"]},"path":"a"}` {
		t.Errorf("got %s", text)
	}

	if got.At("helm", "valueFiles").Items()[0].Place().File != "override.yaml" || got.At("helm", "releaseName").Place().File != "app.yaml" {
		t.Error("a value is not traced to the file that sets it")
	}
}

func TestHowAnObjectIsApplied(t *testing.T) {
	for _, test := range []struct {
		options, annotations string
		want                 document.Applied
		isSkipped            bool
	}{
		{options: "Force=true", want: document.Applied{Method: document.ClientSide}},
		{options: "ServerSideApply=true", want: document.Applied{Method: document.ServerSide}},
		{options: "ServerSideApply=true", annotations: "argocd.argoproj.io/sync-options: ServerSideApply=false", want: document.Applied{Method: document.ClientSide}},
		{annotations: "argocd.argoproj.io/sync-options: 'Force=true, Replace=true'", want: document.Applied{Method: document.Replace, Forced: true}},
		{annotations: "helm.sh/hook: test", want: document.Applied{Method: document.ClientSide}, isSkipped: true},
		{annotations: "helm.sh/hook: 'test,post-install'", want: document.Applied{Method: document.ClientSide}},
	} {
		app := gitops.Declaration{Field: field("app.yaml", "spec: {syncPolicy: {syncOptions: ["+test.options+"]}}"), Cluster: &gitops.Cluster{}}
		doc := source{Declaration: app}.apply(field("a.yaml", "{apiVersion: v1, kind: Pod, metadata: {annotations: {"+test.annotations+"}}}").Doc)

		if test.want.Tool = document.ArgoCD; doc.Notes.Applied != test.want || (doc.Class != document.Object) != test.isSkipped {
			t.Errorf("%q and %q give %+v for a document of the class %s", test.options, test.annotations, doc.Notes.Applied, doc.Class)
		}
	}
}
