package helmfile_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/fleetvet/fleetvet/internal/check"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/corpus"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/files"
)

// A label that starts with a dash is the fault in each case.
const chart = `
-- .git/HEAD --
-- lobby/Chart.yaml --
{apiVersion: v2, name: lobby, version: 1.0.0}
-- lobby/values.yaml --
{tier: a, zone: a}
-- lobby/templates/map.yaml --
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
  labels:
    tier: {{ .Values.tier | quote }}
    zone: {{ .Values.zone | quote }}
`

func TestHelmfile(t *testing.T) {
	for name, test := range map[string]struct {
		files, path string
		// want holds the places of the findings, and the reasons of what is counted.
		want []string
	}{
		"files, maps and set, in order": {files: `
-- helmfile.yaml --
releases:
  - {name: a, chart: ./lobby, values: [bad.yaml]}
  - name: b
    chart: lobby
    values: [{tier: -mended}, {zone: -b}]
    set:
      - {name: tier, value: -c}
-- bad.yaml --
tier: -a`, want: []string{"bad.yaml:1", "helmfile.yaml:5", "helmfile.yaml:7"}},
		"environments, through a template of values": {path: "eu.yaml", files: `
-- helmfile.yaml.gotmpl --
environments:
  eu: {values: [eu.yaml]}
  us: {values: [{tier: b}]}
---
releases:
  - {name: a, chart: ./lobby, values: [a.yaml.gotmpl]}
-- a.yaml.gotmpl --
tier: {{ .Values.tier }}
-- eu.yaml --
other: 1
tier: -a`, want: []string{"eu.yaml:2"}},
		"a template's own line": {files: `
-- helmfile.d/a.yaml.gotmpl --
releases:
{{- range list "a" "b" }}
  {{- /* a comment */}}
  - name: {{ . }}
    chart: ../lobby
    values:
      - tier: -a
{{- end }}`, want: []string{"helmfile.d/a.yaml.gotmpl:7"}},
		"anchors, inherit and bases": {files: `
-- helmfile.yaml --
bases: [base.yaml]
templates:
  local: &local {chart: ./lobby, values: ["{{ .Release.Name }}.yaml"]}
releases:
  - {name: a, <<: *local}
  - {name: b, inherit: [{template: local}]}
  - {name: c, inherit: [{template: local, except: [values]}]}
  - {name: c, inherit: [{template: local}], installed: false}
  - {name: c, inherit: [{template: local}], condition: c.enabled}
-- base.yaml --
values: [{c: {enabled: false}}]
-- a.yaml --
tier: -a
-- b.yaml --
tier: -b
-- c.yaml --
tier: -c`, want: []string{"a.yaml:1", "b.yaml:1"}},
		"a child gets its parent's values": {files: `
-- helmfile.yaml --
helmfiles: [{path: a/helmfile.yaml.gotmpl, values: [{tier: -a}]}]
-- a/helmfile.yaml.gotmpl --
releases: [{name: a, chart: ../lobby, values: [{tier: "{{ .Values.tier }}"}]}]`, want: []string{"helmfile.yaml:1"}},
		"an unknown value hides no other": {files: `
-- helmfile.yaml.gotmpl --
releases:
  - name: a
    chart: ./lobby
    values:
      - tier: {{ requiredEnv "A" }}{{ exec "false" list }}-
        zone: -a
  - {name: b, chart: ./lobby, set: [{name: tier, value: "ref+vault://a#/b"}]}`, want: []string{"helmfile.yaml.gotmpl:6", "unknown-values"}},
		"what is computed from an unknown value is unknown": {files: `
-- helmfile.yaml --
releases: [{name: a, chart: ./lobby, values: [a.gotmpl]}, {name: b, chart: ./lobby, values: [{tier: -a}], secrets: [absent.yaml]}]
-- a.gotmpl --
tier: {{ env "A" | b64enc }}`, want: []string{"unknown-values"}},
		"the namespace of the command line is unknown": {files: `
-- helmfile.yaml --
releases: [{name: a, chart: ./lobby, values: [a.gotmpl]}]
-- a.gotmpl --
tier: a-{{ .Namespace }}
zone: a-{{ .Release.Namespace }}`, want: []string{"unknown-values"}},
		"a remote chart": {files: "-- helmfile.yaml --\nreleases: [{name: a, chart: stable/redis}]", want: []string{"remote-chart"}},
		"a missing file, once": {files: `
-- helmfile.yaml --
environments: {eu: {}, us: {}}
releases:
  - {name: a, chart: ./lobby, values: [absent.yaml]}`, want: []string{"helmfile.yaml:3", "unknown-values"}},
		"a file that one environment lacks": {files: `
-- helmfile.yaml --
environments: {default: {}, eu: {}, us: {}}
releases:
  - {name: a, chart: ./lobby, values: ["{{ .Environment.Name }}.yaml"]}
-- eu.yaml --
tier: b`, want: []string{"helmfile.yaml:3", "unknown-values"}},
		"files that may be missing": {files: `
-- .gitignore --
local.yaml
-- helmfile.yaml --
helmfiles: [hooked.yaml]
releases:
  - {name: a, chart: ./lobby, values: [local.yaml, ../outside.yaml]}
  - {name: b, chart: ./lobby, values: [absent.yaml], missingFileHandler: Warn}
-- hooked.yaml --
releases: [{name: c, chart: ./lobby, values: [made.yaml], hooks: [{events: [prepare], command: make}]}]`, want: []string{"unknown-values"}},
		"values that are not YAML": {
			files: "-- helmfile.yaml --\nreleases: [{name: a, chart: ./lobby, values: [eu.yaml]}]\n-- eu.yaml --\nimage:\n\ttag: a", want: []string{"eu.yaml:2", "not-built"},
		},
		"a template that fails": {
			files: "-- helmfile.yaml.gotmpl --\nreleases: {{ .Values.absent }}", path: "helmfile.yaml.gotmpl", want: []string{"not-built"},
		},
		"more releases than the limit": {
			files: "-- helmfile.yaml.gotmpl --\nreleases:{{ range until 5001 }}\n- {name: r{{ . }}, chart: up/lobby}{{ end }}",
			path:  "helmfile.yaml.gotmpl", want: []string{"too-large", "remote-chart"},
		},
		"one that includes itself": {files: "-- helmfile.yaml --\nhelmfiles: [helmfile.yaml]", want: []string{"not-built"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()

			dir := t.TempDir()
			for _, file := range txtar.Parse([]byte(chart + test.files + "\n-- valid.yaml --\n{apiVersion: v1, kind: Namespace, metadata: {name: a}}")).Files {
				if err := corpus.Write(filepath.Join(dir, file.Name), file.Data); err != nil {
					t.Fatal(err)
				}
			}

			input := deploy.Input{Tree: files.Tree{Dir: dir}, Paths: []string{filepath.Clean(test.path), "valid.yaml"}}

			result, err := check.Run(t.Context(), check.Options{Input: input, Config: &config.Config{}})
			if err != nil {
				t.Fatal(err)
			}

			var got []string

			for _, found := range result.Findings {
				got = append(got, fmt.Sprintf("%s:%d", found.At.File, found.At.Line))
			}

			for _, left := range result.Unchecked {
				if !left.Reason.Harmless && !slices.Contains(got, left.Reason.ID) {
					got = append(got, left.Reason.ID)
				}
			}

			if !slices.Equal(got, test.want) {
				t.Errorf("got %v, want %v\n%v", got, test.want, result.Unchecked)
			}
		})
	}
}
