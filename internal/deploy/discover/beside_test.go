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
