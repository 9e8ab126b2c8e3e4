package appset

import (
	"encoding/json"
	"testing"

	"sigs.k8s.io/yaml"
)

func FuzzExpand(f *testing.F) {
	for _, seed := range []string{
		"{generators: [list: {elements: [{a: b, values: {c: d}}]}], template: {metadata: {name: '{{a}}-{{ values.c }}-{{.e}}'}}}",
		"{goTemplate: true, goTemplateOptions: [missingkey=error], generators: [{list: {elementsYaml: '[a: 1]'}, selector: {matchLabels: {a: '1'}}}], " +
			"template: {'{{.a}}': ['{{normalize \"A\" | upper}}']}, templatePatch: 'spec: {{toYaml .a}}'}",
		"{generators: [matrix: {generators: [git: {repoURL: r, directories: [path: 'a/*', {path: a/c, exclude: true}], values: {v: '{{path[0]}}'}}, " +
			"list: {elements: [b: '{{path.basename}}']}], template: {c: d}}], template: {c: '{{b}}'}}",
		"{goTemplate: true, generators: [git: {repoURL: r, pathParamPrefix: p, directories: [path: '*']}, clusters: {}], template: {a: '{{index .p.path.segments 0}}'}}",
	} {
		f.Add(seed)
	}

	f.Fuzz(func(t *testing.T, text string) {
		spec, err := yaml.YAMLToJSON([]byte(text))
		if err != nil {
			return
		}

		expansion := expand(Request{Spec: spec, Repositories: map[string]Repository{"r": {Directories: []string{"a", "a/b", "a/c"}}}})

		// This is how it leaves the sandbox.
		if _, err := json.Marshal(expansion); err != nil {
			t.Fatal(err)
		}

		for _, app := range expansion.Applications {
			var typed map[string]any
			if err := json.Unmarshal(app.Object, &typed); err != nil || typed["kind"] != "Application" {
				t.Fatalf("%s is no Application: %v", app.Object, err)
			}
		}
	})
}
