package kudo

import (
	"fmt"
	"strings"
	"testing"
)

func TestFindsHowATemplateUsesAParameter(t *testing.T) {
	for template, want := range map[string]string{
		"\n{{ .Params.A }}":                                                         "A:2:value",
		"{{/* .Params.A */}} .Params.B":                                             "",
		"{{ if .Params.A }}{{ else if $.Params.B }}{{ end }}":                       "A:1:condition B:1:condition",
		`{{ if and (not .Params.A) (eq .Params.B "x") }}{{ end }}`:                  "A:1:condition B:1:comparison",
		`{{ if and .Params.A (eq .Params.A "true") }}{{ end }}`:                     "A:1:comparison A:1:comparison",
		`{{ if .Params.A | lower | eq "true" }}{{ end }}`:                           "A:1:comparison",
		"{{ if int .Params.A }}{{ .Params.B }}{{ end }}":                            "A:1:value B:1:value",
		"{{ with .Params.A }}a{{ end }}":                                            "A:1:condition",
		"{{ with .Params.A }}a={{ . }}{{ end }}":                                    "A:1:value",
		`{{ if index $.Params "A" }}{{ end }}`:                                      "A:1:condition",
		"{{ $a := .Params.A }}\n{{ if $a }}{{ end }}":                               "A:1:value A:2:condition",
		"{{ $a := .Params.A }}{{ if 1 }}{{ $a = 0 }}{{ end }}{{ if $a }}{{ end }}":  "A:1:value",
		"{{ $a := 0 }}{{ if 1 }}{{ $a := .Params.A }}{{ end }}{{ if $a }}{{ end }}": "A:1:value",
		`{{ $a := eq .Params.A "true" }}{{ if $a }}{{ end }}`:                       "A:1:comparison",
		"{{ if .Params.A.on }}{{ end }}":                                            "A:1:value",
		`{{ define "d" }}{{ range .Params.A }}{{ end }}{{ end }}`:                   "A:1:value",
		`{{ template "d" }}{{ .Params.A`:                                            "",
	} {
		var got []string
		for _, use := range usesIn("app.yaml", template) {
			got = append(got, fmt.Sprintf("%s:%d:%s", use.Name, use.Line, use.How))
		}

		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, want %s", template, got, want)
		}
	}
}
