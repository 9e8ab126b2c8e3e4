package helm_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/corpus"
	"github.com/fleetvet/fleetvet/internal/deploy/helm"
	"github.com/fleetvet/fleetvet/internal/deploy/sandbox"
	"github.com/fleetvet/fleetvet/internal/deploy/valuetrace"
)

const header = "apiVersion: v1\nkind: ConfigMap\ndata:\n"

func renderFiles(t *testing.T, files map[string]string) *helm.Chart {
	t.Helper()

	dir := t.TempDir()
	files["Chart.yaml"] = "apiVersion: v2\nname: lobby\nversion: 0.1.0\n"

	for name, text := range files {
		if err := corpus.Write(filepath.Join(dir, name), []byte(text)); err != nil {
			t.Fatal(err)
		}
	}

	return helm.Render(t.Context(), helm.Request{Path: dir}, cluster.Default(), sandbox.Terms{Limit: valuetrace.DefaultTimeLimit})
}

// alterations lists each landing as "PATH PLACE PRINTED", with "!" after a value that may be quoted.
func alterations(t *testing.T, rendered *helm.Chart) []string {
	t.Helper()

	if rendered.Failure != nil || rendered.Untraced > 0 {
		t.Fatalf("failure %+v, %d untraced", rendered.Failure, rendered.Untraced)
	}

	var found []string

	for _, source := range rendered.Sources {
		for _, alteration := range source.Alterations {
			for _, landing := range alteration.Landings {
				mark := map[bool]string{true: "!"}[alteration.Quotable]
				found = append(found, fmt.Sprintf("%v%s %s %s", alteration.Path, mark, landing.Place, landing.Printed))
			}
		}
	}

	slices.Sort(found)

	return found
}

func TestFollowsAValueThroughTemplates(t *testing.T) {
	for _, test := range []struct{ values, template, want string }{
		{"v: 999999", `a: "{{ .Values.v }}"`, ""},
		{"v: 1000000", `a: "{{ .Values.v }}"`, "v! quoted 1e+06"},
		{"v: -2500000", `a: x={{ .Values.v }}`, "v! text -2.5e+06"},
		{"v: !!int 1000000", `a: {{ .Values.v }}Ki`, "v! text 1e+06"},
		{"v: 1000000", `a: {{ .Values.v }}`, "v bare 1e+06"},
		{"v: 1000000", `a: "b" # {{ .Values.v }}`, ""},
		{"v: 0.00001", `a: "{{ .Values.v }}"`, "v! quoted 1e-05"},
		{"v: 1.10", `a: "arena:{{ .Values.v }}.0-{{ .Values.v }}"`, "v! text 1.1, v! text 1.1"},
		{"v: 1234e56", `a: "arena:{{ .Values.v }}"`, "v! text 1.234e+59"},
		{"v: 0755", `a: chmod {{ .Values.v }} /data`, "v! text 493"},
		{"v: On", `a: Audit {{ .Values.v }}`, "v! text true"},
		{"v: True", `a: "{{ .Values.v }}"`, ""},
		{"v: no", `a: "{{ if .Values.v }}a{{ else }}b{{ end }}"`, ""},
		{"v: [1, 2000000]", `a: "{{ .Values.v }}"`, "v[1]! text 2e+06"},
		{"v: [1, 2000000]", `a: {{ join "," .Values.v | quote }}`, "v[1]! text 2e+06"},
		{"v: 2000000", "a: |\n    b: {{ .Values.v }}", "v embedded 2e+06"},
		{"v: 2000000", "a: |\n    b: c={{ .Values.v }}", "v! text 2e+06"},
		{"v: 2000000", `a: {{ toYamlPretty .Values | quote }}`, "v text 2e+06"},
		{"v: 2000000", `a: {{ .Values.v | toString | b64enc }}`, "v! text 2e+06"},
		{"v: 2000000", `a: {{ .Values.v | toString | int }}`, "v! bare 0"},
		{"v: 2000000", `a: "{{ int .Values.v }} {{ toJson .Values.v }} {{ toYaml .Values.v }} {{ printf "%.0f" .Values.v }}"`, ""},
		{"v: 2000000\nt: 'x={{ .Values.v }}'", `a: {{ tpl .Values.t . }}`, "v! text 2e+06"},
		{"v: 5", `a: {{ printf "x%d" .Values.v }}`, "v text %!d(float64=5)"},
		{"v: 5", `a: {{ printf "x%s" .Values.v }}`, "v! text %!s(float64=5)"},
		{"v: 9007199254740992", `a: "{{ int64 .Values.v }}"`, ""},
		{"v: 9007199254740993", `a: {{ toYaml .Values.v }}`, "v bare 9007199254740992"},
		{"v: 9007199254740993", `a: "{{ printf "%.0f" .Values.v }}"`, "v quoted 9007199254740992"},
		{"v: 123456789012345678901", `a: x{{ toJson .Values.v }}`, "v text 123456789012345680000"},
		{"v: 1000000\n---\nv: 2000000", `a: "{{ .Values.v }}"`, "v! quoted 2e+06"},
		{"v: &v 1000000\nw: *v", `a: "{{ int .Values.v }} {{ .Values.w }}"`, "w! text 1e+06"},
		// What differs between any two renders neither counts nor hides anything.
		{"v: 1000000", `a: "{{ randAlphaNum 9 }} {{ uuidv4 }} {{ now }} {{ .Values.v }}"`, "v! text 1e+06"},
		{"v: 1000000", "a: \"{{ .Values.v }}\"\n  b: {{ toString .Values.v | sha256sum }}", "v! quoted 1e+06"},
		// One value whose swap does not render must not hide another.
		{"v: 1000000\nw: 1.50", `a: "{{ .Values.v }}{{ if gt .Values.w 1.0 }}{{ end }}"`, "v! quoted 1e+06"},
		// The int64 or the text does not render, or is turned back into a float.
		{"v: 2000000", `a: "{{ .Values.v }}{{ if gt .Values.v 0.0 }}{{ end }}"`, "v quoted 2e+06"},
		{"v: -2000000", `a: {{ float64 .Values.v }}`, "v bare -2e+06"},
		{"v: 2000000\nw: 2000000", `a: "{{ mulf .Values.v 2 }} {{ int .Values.w }}"`, "v text 4e+06"},
		{"v: 2000000", `a: "{{ (.Values | toYaml | fromYaml).v }}"`, "v! quoted 2e+06"},
		{"v: 2000000", `a: x{{ printf "%g" .Values.v }}`, "v text 2e+06"},
		{"v: 2000000", `a: "{{ mulf .Values.v 2 | int }} 4e+06"`, ""},
		{"v: 1.10", `a: "{{ if gt .Values.v 1.0 }}a:{{ .Values.v }}{{ end }}"`, "v text 1.1"},
		// No function restores what changed on load, but some conversions are meant.
		{"v: 1.10", `a: 'a:{{ toYaml .Values.v }}'`, "v text 1.1"},
		{"v: 0755", `a: chmod {{ int .Values.v }}`, "v text 493"},
		{"v: 012345678901", `a: iam::{{ printf "%.0f" .Values.v }}:role`, "v text 12345678901"},
		{"v: 012345678901", `a: iam::{{ printf "%012d" (int64 .Values.v) }}:role`, ""},
		{"v: 0755", `a: chmod {{ printf "%o" (int .Values.v) }}`, ""},
		{"v: 08", `a: hour={{ int .Values.v }}`, ""},
		{"v: 4.0\nw: 1e6", `a: n={{ int .Values.v }},m={{ int .Values.w }}`, ""},
		{"v: 0.50", `a: r={{ printf "%.1f" .Values.v }}`, ""},
		{"v: [0.50, 0644]\nw: 1.10", `a: '--config={{ toJson .Values }}'`, ""},
		{"v: [-0.0000001]", `a: '--config={{ toJson .Values }}'`, ""},
		{"v: -0.00001", `a: 'the limit: {{ toYaml .Values.v }}'`, "v embedded -1e-05"},
		{"v: off", `a: --mode={{ .Values.v | default "on" }}`, "v text on"},
		{"v: off", `a: --mode={{ .Values.v | default "none" }}`, ""},
		{"v: no", `a: {{ if .Values.v }}x{{ end }}country={{ .Values.v }}`, "v text false"},
		{"v: no", `a: quiet={{ ternary "no" "yes" .Values.v }}`, ""},
		{"v: no", `a: x{{ with .Values.v }} --debug={{ . }}{{ end }}`, ""},
		// What a template computes from the printed text is not followed.
		{"v: 2000000", `a: {{ .Values.v | toString | upper }}`, ""},
		{"v: 2000000", `a: {{ kindIs "float64" .Values.v }}-{{ int .Values.v }}`, ""},
		{"v: 2000000", `a: {{ kindIs "int64" .Values.v }}`, ""},
		{"v: 2000000", `a: job-{{ toString .Values | sha256sum | trunc 8 }}`, ""},
		// Other failures of printf.
		{"v: 5432", `a: {{ printf "h:%d/db" .Values.v | b64enc }}`, "v text %!d(float64=5432)"},
		{"v: 5\nw: 5", `a: x{{ printf "%03d" .Values.v }}-{{ .Values.w }}`, "v text %!d(float64=005)"},
		{"v: 2000000", `a: x{{ printf "%q" .Values.v }}`, "v text %!q(float64=2e+06)"},
		{"v: 5", `a: {{ printf "x" .Values.v }}`, "v text %!(EXTRA float64=5)"},
		// Quotes would change a branch, a type, or a branch that is off.
		{"v: no", "a: \"{{ .Values.v }}\"\n  {{- with .Values.v }}\n  b: c{{ end }}", "v quoted false"},
		{"v: yes", `a: "{{ .Values.v }} {{ $x := .Values.v }}{{ if $x }}a{{ end }}"`, "v text true"},
		{"v: [yes]", `a: "{{ range .Values.v }}{{ . }} {{ if . }}true{{ else }}false{{ end }}{{ end }}"`, "v[0] text true"},
		{"v: 1000000", "a: \"{{ .Values.v }}\"\n  b: {{ toYaml .Values.v }}", "v quoted 1e+06"},
		{"v: 1000000", `a: "{{ .Values.v }}{{ if .Values.off }}{{ mul .Values.v 2 }}{{ end }}"`, "v quoted 1e+06"},
	} {
		t.Run(test.values+" "+test.template, func(t *testing.T) {
			t.Parallel()

			rendered := renderFiles(t, map[string]string{"values.yaml": test.values, "templates/app.yaml": header + "  " + test.template})
			if got := strings.Join(alterations(t, rendered), ", "); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestTellsHundredsOfEqualValuesApart(t *testing.T) {
	var (
		values, template strings.Builder
		want             []string
	)

	for i := range 600 {
		fmt.Fprintf(&values, "v%d: 1000000\n", i)

		if i%3 == 0 {
			fmt.Fprintf(&template, "  a%d: \"{{ .Values.v%d }}\"\n", i, i)
			want = append(want, fmt.Sprintf("v%d! quoted 1e+06", i))
		} else {
			fmt.Fprintf(&template, "  a%d: \"{{ int .Values.v%d }}\"\n", i, i)
		}
	}

	slices.Sort(want)

	rendered := renderFiles(t, map[string]string{"values.yaml": values.String(), "templates/app.yaml": header + template.String()})
	if got := alterations(t, rendered); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestASchemaThatWantsANumberForbidsQuotes(t *testing.T) {
	got := alterations(t, renderFiles(t, map[string]string{
		"values.yaml":        "v: 1000000",
		"values.schema.json": `{"properties": {"v": {"type": "integer"}}}`,
		"templates/app.yaml": header + `  a: "{{ .Values.v }}"`,
	}))
	if want := []string{"v quoted 1e+06"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestFollowsNoRemoteReference(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the schema was fetched") }))
	defer server.Close()

	rendered := renderFiles(t, map[string]string{
		"values.yaml":        "v: 1",
		"values.schema.json": fmt.Sprintf(`{"properties": {"v": {"$ref": "%s/v.json#/definitions/v"}}}`, server.URL),
		"templates/app.yaml": header + `  a: "{{ getHostByName "localhost" }}"`,
	})
	if rendered.Failure != nil || len(rendered.Unchecked) != 1 {
		t.Fatalf("failure %+v, skipped %v", rendered.Failure, rendered.Unchecked)
	}

	if text := rendered.Outputs[0].Text; !strings.HasSuffix(text, `a: ""`) {
		t.Errorf("the name was resolved: %s", text)
	}
}

func TestPlacesAFailure(t *testing.T) {
	for _, test := range []struct{ file, text, place, reason string }{
		{"templates/app.yaml", "\n{{ nope }}", "app.yaml:2", `function "nope" not defined`},
		{"templates/app.yaml", "\n\n{{ required \"set a host\" .Values.host }}", "app.yaml:3", "set a host"},
		{"templates/app.yaml", `{{ include "broken" . }}`, "_helpers.tpl:2", "nil pointer"},
		{"templates/app.yaml", "\n{{ tpl \"\\n\\n\\n{{ .a.b.c }}\" . }}", "app.yaml:2", "nil pointer"},
		{"templates/app.yaml", "a: b\n  c: d", "app.yaml:0", `not valid YAML`},
		{"templates/app.yaml", `{{ define "loop" }}{{ include "loop" . }}{{ end }}{{ include "loop" . }}`, "app.yaml:1", "nested reference"},
		{"templates/app.yaml", `{{ repeat 8000000000 "x" }}`, "Chart.yaml:0", "memory"},
		{"templates/app.yaml", `# {{ repeat 20000000 "x" }}`, "app.yaml:0", "more than 16 MiB"},
		{"values.yaml", "a: b\nc: 'd\n", "values.yaml:2", "not valid YAML"},
		{"values.schema.json", `{"required": ["host"]}`, "Chart.yaml:0", "missing property 'host'"},
	} {
		t.Run(test.text, func(t *testing.T) {
			t.Parallel()

			failure := renderFiles(t, map[string]string{
				test.file: test.text, "templates/_helpers.tpl": "{{ define \"broken\" }}\n{{ .Values.a.b }}{{ end }}",
			}).Failure
			if failure == nil {
				t.Fatal("it rendered")
			}

			place := fmt.Sprintf("%s:%d", filepath.Base(failure.File), failure.Line)
			if place != test.place || !strings.Contains(failure.Reason, test.reason) {
				t.Errorf("got %s: %s, want %s: %s", place, failure.Reason, test.place, test.reason)
			}
		})
	}
}
