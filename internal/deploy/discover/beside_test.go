package discover_test

import (
	"fmt"
	"slices"
	"testing"

	"golang.org/x/tools/txtar"
)

func TestFilesOfValuesBesideAChart(t *testing.T) {
	const chart = `
-- Chart.yaml --
{apiVersion: v2, name: lobby, version: 1.0.0}
-- templates/map.yaml --
apiVersion: v1
kind: ConfigMap
metadata:
  name: lobby-{{ .Values.site.name }}
  labels:
    tier: {{ .Values.tier | quote }}
`

	const schema = `-- values.yaml --
tier: a
-- values.schema.json --
{"additionalProperties": false, "required": ["site"], "properties": {"tier": {}, "site": {"required": ["name"], "properties": {"name": {"minLength": 1}}}}}
`

	for name, test := range map[string]struct {
		files string
		want  []string
	}{
		"each name is a release": {
			"-- values.yaml --\n{site: {name: a}, tier: a}\n-- values/eu.yaml --\ntier: -b\n-- values-us.yaml --\ntier: -c\n-- prod-values.yaml --\ntier: -d\n-- notes.yaml --\ntier: -e",
			[]string{"prod-values.yaml:1", "values-us.yaml:1", "values/eu.yaml:1"},
		},
		"defaults that can be installed are still checked": {
			"-- values.yaml --\nsite: {name: a}\ntier: -a\n-- values-eu.yaml --\ntier: b", []string{"values.yaml:2"},
		},
		"defaults that fail alone are replaced":        {"-- values.yaml --\ntier: a\n-- values-eu.yaml --\nsite: {name: eu}", nil},
		"a default that no file mends is a fault":      {"-- values.yaml --\ntier: -a\n-- values-eu.yaml --\nsite: {name: eu}", []string{"values.yaml:1"}},
		"a layer may lack what another one sets":       {"-- values.yaml --\ntier: -a\n-- values/eu.yaml --\nsite: {name: eu}\n-- values/gold.yaml --\ntier: gold", nil},
		"a schema refuses what a file sets":            {schema + "-- values-eu.yaml --\nsite: {name: eu}\nteir: b", []string{"values-eu.yaml:2"}},
		"a layer may leave blank what a schema wants":  {schema + "-- values-eu.yaml --\nsite: {name: ''}\n-- values-us.yaml --\nsite: {zone: a}", nil},
		"a schema is no file of values":                {schema + "-- values.schema.yaml --\n{$schema: a, type: object}", nil},
		"another tool's template is no file of values": {"-- values.yaml --\n{site: {name: a}, tier: a}\n-- values-eu.yaml --\ntier: {{ tier }}", nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()

			archive := txtar.Parse([]byte(chart + test.files))
			for i := range archive.Files {
				archive.Files[i].Name = "lobby/" + archive.Files[i].Name
			}

			var got []string

			for _, found := range checkFolder(t, archive, "").Findings {
				got = append(got, fmt.Sprintf("%s:%d", found.At.File[len("lobby/"):], found.At.Line))
			}

			if !slices.Equal(got, test.want) {
				t.Errorf("got %v, want %v", got, test.want)
			}
		})
	}
}

func TestWhatAFoundChartPrintsIsFollowed(t *testing.T) {
	const charts = `
-- .git/config --
[remote "origin"]
	url = https://git.example/ops.git
-- lobby/Chart.yaml --
{apiVersion: v2, name: lobby, version: 1.0.0}
-- lobby/values.yaml --
tier: -never-deployed
-- lobby/templates/map.yaml --
apiVersion: v1
kind: ConfigMap
metadata:
  name: lobby
  labels:
    tier: {{ required "no tier" .Values.tier | quote }}
-- lobby/values-eu.yaml --
# Europe takes the defaults.
-- root/Chart.yaml --
{apiVersion: v2, name: root, version: 1.0.0}
-- root/templates/app.yaml --` + application

	for name, test := range map[string]struct {
		files string
		want  []string
	}{
		"its values replace the defaults": {"-- root/values.yaml --\n{path: lobby, env: eu, tier: a}", nil},
		"each environment is followed": {
			"-- root/values.yaml --\n{path: lobby, env: '', tier: a}\n-- root/values-a.yaml --\nenv: eu\ntier: -a\n-- root/values-b.yaml --\nenv: us",
			[]string{"root/values-a.yaml:2", "root/values-b.yaml:1"},
		},
		"a blank default may be filled in": {"-- root/values.yaml --\n{path: lobby, env: eu, tier: ''}", nil},
		"a chart that it does not reach is checked as before": {
			"-- root/values.yaml --\n{path: lobby, env: '', tier: a}", []string{"lobby/values.yaml:1"},
		},
		"a file of values that it does not use is still checked": {
			"-- root/values.yaml --\n{path: lobby, env: eu, tier: a}\n-- lobby/values-us.yaml --\ntier: -a", []string{"lobby/values-us.yaml:1"},
		},
		"a chart of Applications waits for the one that deploys it": {
			"-- root/values.yaml --\n{path: apps, env: eu, tier: a}\n-- apps/Chart.yaml --\n{apiVersion: v2, name: apps, version: 1.0.0}\n" +
				"-- apps/values.yaml --\n{path: lobby, env: eu, tier: -a}\n-- apps/values-eu.yaml --\nenv: eu\n-- apps/templates/app.yaml --" + application,
			nil,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()

			var got []string

			for _, found := range checkFolder(t, txtar.Parse([]byte(charts+test.files)), "").Findings {
				got = append(got, fmt.Sprintf("%s:%d", found.At.File, found.At.Line))
			}

			if !slices.Equal(got, test.want) {
				t.Errorf("got %v, want %v", got, test.want)
			}
		})
	}
}

const application = `
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: {{ .Values.path }}, namespace: argocd}
spec:
  project: default
  destination: {name: in-cluster, namespace: games}
  source:
    repoURL: https://git.example/ops.git
    path: {{ .Values.path }}
    helm:
      valueFiles:
      - values-{{ .Values.env }}.yaml
      valuesObject:
        tier: {{ .Values.tier | quote }}
`
