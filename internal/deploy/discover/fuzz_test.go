package discover_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/check"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/corpus"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/files"
)

var declarations = []string{
	`{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: a, namespace: flux-system}, spec: {
  path: ./app, sourceRef: {kind: GitRepository, name: flux-system}, targetNamespace: b, namePrefix: c, images: [{name: d, newTag: e}],
  patches: [{patch: '[{op: add, path: /data/b, value: c}]', target: {kind: ConfigMap}}], commonMetadata: {labels: {a: b}},
  postBuild: {substitute: {A: b}, substituteFrom: [{kind: ConfigMap, name: values}]}}}`,
	`{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: a, namespace: flux-system}, spec: {
  chart: {spec: {chart: ./chart, valuesFiles: [chart/values.yaml], sourceRef: {kind: GitRepository, name: flux-system}}},
  releaseName: b, values: {a: c}, valuesFrom: [{kind: ConfigMap, name: values, valuesKey: B, targetPath: a}]}}`,
	`{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: a}, spec: {destination: {namespace: b}, sources: [
  {repoURL: here, ref: own, path: plain, directory: {recurse: true, include: '{*.yaml,b}', exclude: c}},
  {repoURL: here, path: app, kustomize: {namePrefix: c, images: [d=e], replicas: [], commonLabels: {a: b}, patches: []}},
  {repoURL: here, path: chart, helm: {valueFiles: [$own/chart/values.yaml], values: 'a: c', parameters: [{name: a, value: d, forceString: true}],
    fileParameters: [{name: b, path: values.yaml}]}}]}}`,
	`{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: a, namespace: b}, spec: {
  generators: [git: {repoURL: here, revision: HEAD, directories: [path: 'pla*']}],
  template: {metadata: {name: '{{path.basename}}'}, spec: {source: {repoURL: here, path: '{{path}}'}}}}}`,
}

const configMap = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: 'x${A}'}}"

var repository = map[string]string{
	".git/HEAD":              "ref: refs/heads/main\n",
	"clusters/values.yaml":   "{apiVersion: v1, kind: ConfigMap, metadata: {name: values, namespace: flux-system}, data: {B: c}}",
	"app/kustomization.yaml": "resources: [a.yaml]", "app/a.yaml": configMap,
	"plain/a.yaml":     strings.Replace(configMap, "name: a", "name: plain", 1),
	"chart/Chart.yaml": "{apiVersion: v2, name: a, version: 1.0.0}", "chart/values.yaml": "a: b",
	"chart/templates/a.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: chart}\ndata:\n  a: {{ quote .Values.a }}\n",
}

// FuzzDeclarations puts any value in the place of one field of a Flux or Argo CD object.
func FuzzDeclarations(f *testing.F) {
	for i := range declarations {
		f.Add(uint8(i), uint8(9), "[{a: null}]")
		f.Add(uint8(i), uint8(20), "a[")
	}

	f.Fuzz(func(t *testing.T, which, field uint8, text string) {
		values := document.Read("value.yaml", []byte(text))
		if len(values) != 1 || strings.Contains(values[0].Value.String(), "components") {
			// A component is the one field through which a made-up address could reach kustomize.
			return
		}

		object := ast.NewTerm(document.Read("a.yaml", []byte(declarations[int(which)%len(declarations)]))[0].Value)
		paths := fieldpath.Where(object.Value, func(_, _ *ast.Term) bool { return true })
		object = with(object, paths[int(field)%len(paths)], ast.NewTerm(values[0].Value))

		dir := t.TempDir()
		write := func(name, text string) {
			if err := corpus.Write(filepath.Join(dir, name), []byte(text)); err != nil {
				t.Fatal(err)
			}
		}

		write("clusters/a.yaml", object.String())

		for name, text := range repository {
			write(name, text)
		}

		result, err := check.Run(t.Context(), check.Options{Input: deploy.Input{Tree: files.Tree{Dir: dir}, Paths: []string{"clusters"}}, Config: &config.Config{}})
		if err != nil {
			t.Fatalf("%v\n%s", err, object)
		}

		for _, found := range result.Findings {
			if found.At.File == "" || strings.Contains(found.Message, "goroutine") {
				t.Errorf("at %q: %s\n%s", found.At.File, found.Message, object)
			}
		}
	})
}

// with returns a copy that has another value at a path.
func with(term *ast.Term, path fieldpath.Path, value *ast.Term) *ast.Term {
	if len(path) == 0 {
		return value
	}

	term, child := term.Copy(), with(term.Get(path[0]), path[1:], value)

	switch parent := term.Value.(type) {
	case ast.Object:
		parent.Insert(path[0], child)
	case *ast.Array:
		index, _ := path.IndexAt(0)
		parent.Set(index, child)
	}

	return term
}
