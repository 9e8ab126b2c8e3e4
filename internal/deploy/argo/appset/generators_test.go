package appset

import (
	"encoding/json"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

func TestGenerators(t *testing.T) {
	request := Request{
		Repositories: map[string]Repository{"r": {Directories: []string{"envs", "envs/eu"}, Files: map[string]File{
			"envs/eu/a.json":      {Text: []byte(`{"site": {"name": "north"}}`)},
			"envs/us/east/a.json": {Text: []byte(`[{"site": {"name": "one"}}, {"site": {"name": "two"}}]`)},
		}}},
		Clusters: []Cluster{{Name: "eu", Labels: map[string]string{"games": "true"}}, {Name: "us", Labels: map[string]string{"games": "false"}}},
	}

	const (
		files = "git: {repoURL: r, files: [path: 'envs/*/a.json']}"
		sizes = "list: {elements: [{name: eu, size: large}]}"
	)

	for _, test := range []struct{ options, generator, name, want string }{
		{"", files, "{{path.basename}}-{{site.name}}", "eu-north east-one east-two"},
		{"goTemplate: true,", files, "{{.path.filename}}-{{.site.name}}", "a.json-north a.json-one a.json-two"},
		{"", "git: {repoURL: r, files: [path: '*.json', {path: envs/us, exclude: true}]}", "{{path[1]}}", "eu"},
		{"", "clusters: {}", "{{name}}", "eu us in-cluster"},
		{"", "clusters: {selector: {matchLabels: {games: 'true'}}, values: {at: 'at-{{name}}'}}", "{{values.at}}-{{metadata.labels.games}}", "at-eu-true"},
		{"", "merge: {mergeKeys: [name], generators: [list: {elements: [{name: eu, size: small}, {name: us, size: small}]}, " + sizes + "]}", "{{name}}-{{size}}", "eu-large us-small"},
		{"", "pullRequest: {}", "pr-{{number}}", "pr-{{number}} open"},
		{"goTemplate: true,", "matrix: {generators: [pullRequest: {}, " + sizes + "]}", "{{.size}}", "large open"},
		{"goTemplate: true,", "clusters: {selector: {matchLabels: {games: soon}}}", "{{.name | upper}}", "{{.name | upper}} open"},
		{"", files, "same", "same failure"},
		{"", "matrix: {generators: [list: {elements: [size: small]}, " + sizes + "]}", "a", "failure"},
		{"templatePatch: 'metadata: {name: null}',", sizes, "a", ""},
	} {
		spec, err := yaml.YAMLToJSON([]byte("{" + test.options + " generators: [{" + test.generator + "}], template: {metadata: {name: '" + test.name + "'}}}"))
		if err != nil {
			t.Fatal(err)
		}

		request.Spec = spec
		expansion := expand(request)

		var got []string

		for _, app := range expansion.Applications {
			var named struct{ Metadata struct{ Name string } }
			if err := json.Unmarshal(app.Object, &named); err != nil {
				t.Fatal(err)
			}

			if got = append(got, named.Metadata.Name); app.IsOpen && expansion.LeftOut != nil {
				got = append(got, "open")
			}
		}

		if expansion.Failures != nil {
			got = append(got, "failure")
		}

		if strings.Join(got, " ") != test.want {
			t.Errorf("%s gives %q, want %q", test.generator, got, test.want)
		}
	}
}
