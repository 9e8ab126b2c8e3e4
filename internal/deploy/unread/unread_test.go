package unread_test

import (
	"fmt"
	"strings"
	"testing"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/fleetvet/fleetvet/internal/deploy/unread"
)

// find lists the unread keys of a chart's defaults and of a release's values, each with its advice.
func find(t *testing.T, files map[string]string, values string) string {
	t.Helper()

	return findAs(t, unread.Asked, files, values)
}

func findAs(t *testing.T, owner unread.Owner, files map[string]string, values string) string {
	t.Helper()

	buffered := []*archive.BufferedFile{{Name: "Chart.yaml", Data: []byte(metadata("lobby") + files["Chart.yaml"])}}

	for name, text := range files {
		if name != "Chart.yaml" {
			buffered = append(buffered, &archive.BufferedFile{Name: name, Data: []byte(text)})
		}
	}

	chart, err := loader.LoadFiles(buffered)
	if err != nil {
		t.Fatal(err)
	}

	given, err := loader.LoadValues(strings.NewReader(values))
	if err != nil {
		t.Fatal(err)
	}

	var found []string

	for _, key := range unread.Analyse(chart).Find([]unread.Source{{Values: chart.Values, IsDefaults: true}, {Values: given}}, owner) {
		words := strings.Fields(fmt.Sprint(key.Path, " ", key.Meant, " ", strings.Trim(fmt.Sprint(key.Homes), "[]"), " ", key.Reader.File))
		found = append(found, strings.Join(words, " > "))
	}

	return strings.Join(found, ", ")
}

func metadata(name string) string { return "apiVersion: v2\nname: " + name + "\nversion: 1.0.0\n" }

func TestFollowsValuesThroughTemplates(t *testing.T) {
	const values = "a: {x: 1, z: 2}"

	for want, templates := range map[string][]string{
		"a": {`{{ .Values.b }}`, `{{/* .Values.a */}}`, `{{ define "unused" }}{{ .Values.a }}{{ end }}`, `{{ toYaml .Values | sha256sum }}`},
		"a.z": {
			`{{ .Values.a.x }}`,
			`{{ if false }}{{ $.Values.a.x }}{{ end }}`,
			`{{ if .Values.a }}{{ (.Values.a).x }}{{ end }}`,
			`{{ with .Values.b }}{{ else with .Values.a }}{{ .x }}{{ end }}`,
			`{{ $v := .Values.b }}{{ if 1 }}{{ $v = .Values.a }}{{ end }}{{ $v.x }}`,
			`{{ $v := .Values.a }}{{ if 1 }}{{ $v := .Values.b }}{{ $v.z }}{{ end }}{{ $v.x }}`,
			`{{ index .Values "a" "x" }}`,
			`{{ if hasKey .Values.a "x" }}{{ end }}`,
			`{{ .Values.AsMap | dig "a" "x" "" }}`,
			`{{ pluck "x" .Values.a .Values.b | first }}`,
			`{{ pick .Values.a "x" | toYaml }}`,
			`{{ (.Values.a | default dict).x }}`,
			`{{ (ternary .Values.a .Values.b true).x }}`,
			`{{ (required "a" .Values.a | toYaml | fromYaml).x }}`,
			`{{ $m := deepCopy .Values.b }}{{ $_ := mustMergeOverwrite $m .Values.a }}{{ $m.x }}`,
			`{{ $m := dict }}{{ $_ := set $m "in" .Values.a }}{{ $m.in.x }}`,
			`{{ range append list .Values.a }}{{ .x }}{{ end }}`,
			`{{ range list "a" "b" }}{{ (index $.Values .).x }}{{ end }}`,
			`{{ range $name, $item := .Values }}{{ $name }}{{ $item.x }}{{ end }}`,
			`{{ define "d" }}{{ .x }}{{ end }}{{ template "d" .Values.a }}`,
			`{{ define "d" }}{{ .top.Values.a.x }}{{ end }}{{ include "d" (dict "top" $) }}`,
			`{{ define "d" }}{{ (index . 1).x }}{{ (index . 0).z }}{{ end }}{{ include "d" (list .Values.b .Values.a) }}`,
			`{{ define "lobby.d" }}{{ .x }}{{ end }}{{ include (print .Chart.Name ".d") .Values.a }}`,
			`{{ tpl "{{ .Values.a.x }}" . }}`,
			`{{ define "d" }} {{ toYaml . }}{{ end }}{{ (include "d" .Values.a | fromYaml).x }}`,
		},
		"": {
			`{{ toYaml .Values }}`,
			`{{ with .Values.a }}{{ tpl (toYaml .) $ | nindent 2 }}{{ end }}`,
			`{{ range $key, $_ := .Values.a }}{{ $key }}{{ end }}`,
			`{{ keys .Values.a }}`,
			`{{ define "d" }}{{ toYaml .a }}{{ end }}{{ $_ := include "d" .Values }}{{ include "d" .Values }}`,
			`{{ define "d" }}in: {{ toJson . }}{{ end }}{{ (include "d" .Values.a | fromYaml).in.x }}`,
			`{{ index .Values.a .Release.Name }}`,
			`{{ $key := "x" }}{{ $key = .Release.Name }}{{ get .Values.a $key }}`,
			`{{ omit .Values.a "x" | toJson }}`,
			`{{ dict "in" .Values.a | toYaml }}`,
			`{{ tpl .Values.text .Values.a }}`,
			`{{ $_ := set .Values "b" .Values.a }}`,
			`{{ define "d" }}{{ range . }}{{ include "d" . }}{{ end }}{{ end }}{{ include "d" .Values.a }}`,
			`{{ $m := dict "in" .Values.a }}{{ $_ := set $m "self" $m }}{{ $m }}`,
		},
	} {
		for _, template := range templates {
			if got := find(t, map[string]string{"templates/app.yaml": template}, values); got != want {
				t.Errorf("%s: got %q, want %q", template, got, want)
			}
		}
	}
}

func TestAdvisesOnTheKeysOfARelease(t *testing.T) {
	files := map[string]string{
		"Chart.yaml":  "dependencies: [{name: redis, alias: cache, condition: 'cache.enabled, useCache', tags: [data]}]",
		"values.yaml": "leftOver: 1\ncache: {enabled: false}",
		"templates/app.yaml": `{{ .Values.image.tag }}{{ .Values.region }}{{ range .Values.hosts }}{{ .port }}{{ end }}` +
			`{{ tpl .Values.text . }}{{ tpl (.Files.Get "app.conf") . }}`,
		"templates/NOTES.txt":             `{{ .Values.greeting }}`,
		"app.conf":                        `{{ .Values.motd }}`,
		"charts/redis/Chart.yaml":         metadata("redis"),
		"charts/redis/values.yaml":        "old: 1",
		"charts/redis/templates/app.yaml": `{{ .Values.memory }}`,
	}

	for values, want := range map[string]string{
		"image: {Tag: a}":                      "image.Tag > tag",
		"imgae: {tag: a, more: b}":             "imgae > image",
		"tag: a":                               "tag > image.tag",
		"image.tag: a":                         "[image.tag] > image.tag",
		"image: {region: eu}":                  "image.region > region",
		"region: eu\nregions: us":              "regions",
		"hosts: [{port: 1}, {prot: 2}]":        "hosts[1].prot > port",
		"memory: 1Gi":                          "memory > cache.memory",
		"redis: {memory: 1Gi}":                 "redis",
		"cache: {memroy: 1Gi}":                 "cache.memroy > memory",
		"leftOver: 2":                          "",
		"leftOver: 1\ncache: {old: 1}":         "",
		"gone: {list: [], map: {}, none: ~}":   "",
		"greeting: a\nmotd: b":                 "",
		"text: '{{ .Values.mine }}'\nmine: 1":  "",
		"global: {a: 1}\ntags: {data: true}":   "",
		"useCache: true\ncache: {memory: 1Gi}": "",
	} {
		if got := find(t, files, values); got != want {
			t.Errorf("%s: got %q, want %q", values, got, want)
		}
	}
}

func TestSuspectsOnlySlipsIfAChartMayReadAnything(t *testing.T) {
	for _, template := range []string{`{{ toYaml .Values }}`, `{{ index .Values .Release.Name }}`} {
		files := map[string]string{"templates/app.yaml": template + `{{ .Values.image.tag }}{{ .Values.labels.team }}{{ toYaml .Values.labels }}`}
		if got := find(t, files, "image: {Tag: a, digest: b}\nprod: 1\nlabels: {teams: a}"); got != "image.Tag > tag" {
			t.Errorf("%s: got %q", template, got)
		}
	}
}

func TestTellsMistakenDefaultsFromLeftOverOnes(t *testing.T) {
	for _, test := range []struct{ defaults, template, values, want string }{
		{"leftOver: 1", `{{ .Values.region }}`, "", ""},
		{"region: local", `{{ .Values.regoin }}`, "region: eu", "region > regoin > templates/app.yaml"},
		{"region: local", `{{ .Values.regoin }}`, "regoin: eu", ""},
		{"region: local", `{{ .Values.region }}{{ .Values.regions }}`, "", ""},
		{"redis: {memroy: 1Gi}", `{{ .Values.region }}`, "", "redis.memroy > memory"},
		{"memory: 1Gi", `{{ .Values.region }}`, "", "memory > redis.memory"},
		{"cache: {memory: 1Gi}", "", "", "cache"},
	} {
		files := map[string]string{"values.yaml": test.defaults, "charts/redis/Chart.yaml": metadata("redis"), "charts/redis/templates/app.yaml": `{{ .Values.memory }}`}
		if test.template != "" {
			files["templates/app.yaml"] = test.template
		}

		if got := find(t, files, test.values); got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}

func TestALocalChartMayDeclareKeysForOtherTools(t *testing.T) {
	files := map[string]string{
		"values.yaml": "contact: ''\ntag: v1", "values.schema.json": `{"properties": {"billing": {}}}`, "templates/app.yaml": `{{ .Values.image.tag }}`,
	}

	for owner, want := range map[unread.Owner]string{unread.Local: "other, tag > image.tag", unread.Upstream: "billing, contact, other, tag > image.tag"} {
		if got := findAs(t, owner, files, "{contact: a, billing: b, other: c, tag: v2}"); got != want {
			t.Errorf("owner %d: got %q, want %q", owner, got, want)
		}
	}
}

func TestGivesUpOnTemplatesThatMultiply(t *testing.T) {
	var template strings.Builder
	for i := range 60 {
		fmt.Fprintf(&template, `{{ define "%d" }}{{ include "%d" (dict "a" .) }}{{ include "%[2]d" (dict "b" .) }}{{ end }}`, i, i+1)
	}

	if got := find(t, map[string]string{"templates/app.yaml": template.String() + `{{ if false }}{{ include "0" . }}{{ end }}{{ .Values.a }}`}, "a: 1"); got != "" {
		t.Errorf("got %q", got)
	}
}
