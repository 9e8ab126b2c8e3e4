//go:build e2e

package e2e

import (
	"cmp"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	flux "github.com/fluxcd/pkg/kustomize"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/yaml"

	"github.com/fleetvet/fleetvet/internal/corpus"
)

const (
	fluxKustomization = `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps, namespace: flux-system}
spec:
  interval: 1m
  prune: true
  path: ./apps
  sourceRef: {kind: GitRepository, name: flux-system}
  postBuild: `

	fluxVariables = `{substitute: {A: arena, EMPTY: "", IMAGE: a.example/b/c:1, MIXED: aBc, VERSION: "1.10", COUNT: "3", OCTAL: "0755",
    ON_: "on", COUNTRY: "NO", NULL_: "null", DATE: "2026-01-02", BIG: "9007199254740993", QUOTE: '"', LIST: "[a, 1]", MAP: "{a: b}",
    COLON: "a: b", HASH: "a #b", STAR: "*.example", LINES: "a\nb\n", DOLLAR: "$", WIDE: "größe"}}`
	noFluxVariables = "{}"
	switchedOff     = "kustomize.toolkit.fluxcd.io/substitute: "
)

// substitution is an object's spec and metadata, under a Kustomization's postBuild.
type substitution struct {
	spec, metadata, postBuild string
	fails                     bool
}

var substitutions = map[string]substitution{
	"plain":                 {spec: `{a: "${A}", b: "x-${A}-${A}", c: ["${A}"], d: "${WIDE}"}`},
	"in a name":             {metadata: `namespace: "${A}", labels: {"${A}": "${A}"}`},
	"in a key":              {spec: `{"${A}": 1, "x-${COUNT}": {"${A}": "${A}"}}`},
	"a key that is retyped": {spec: `{"${COUNT}": a, "${ON_}": b}`},
	"keys that collide":     {spec: `{"${A}": 1, arena: 2}`},
	"a block of text":       {spec: `{a: "#!/bin/sh\necho ${A} $A ${UNSET}\n"}`},
	"a folded line":         {spec: `{a: "` + strings.Repeat("word ${UNSET:=two words} ", 12) + `"}`},
	"line breaks":           {spec: `{a: "${LINES}"}`},
	"only one pass":         {spec: `{a: "${DOLLAR}{A}"}`},

	"defaults":         {spec: `{a: "${UNSET:=d}", b: "${UNSET:-d}", c: "${UNSET=d}", d: "${A:=d}", e: "${EMPTY:=d}", f: "${EMPTY=d}"}`},
	"nested defaults":  {spec: `{a: "${UNSET:=${A}}", b: "${UNSET:=${OTHER:=d}}"}`},
	"a quoted default": {spec: `{a: '${UNSET:="1.10"}', b: "${UNSET:=1.10}", c: "${UNSET:=}"}`},
	"unset":            {spec: `{a: "${UNSET}", b: "x${UNSET}y", c: ["${UNSET}"], d: "${EMPTY}"}`},
	"alternatives":     {spec: `{a: "${A:+d}", b: "x${UNSET:+d}", c: "${A:?d}", d: "x${UNSET:?d}"}`},
	"cases":            {spec: `{a: "${MIXED^}", b: "${MIXED^^}", c: "${MIXED,}", d: "${MIXED,,}"}`},
	"substrings":       {spec: `{a: "${A:1}", b: "${A:1:2}", c: "${#A}", d: "x${A:9}"}`},
	"trimming":         {spec: `{a: "${IMAGE#*/}", b: "${IMAGE##*/}", c: "${IMAGE%/*}", d: "${IMAGE%%/*}"}`},
	"replacing":        {spec: `{a: "${A/a/o}", b: "${A//a/o}", c: "${A/#a/o}", d: "${A/%a/o}"}`},

	"escapes":            {spec: `{a: "$${A}", b: "$A", c: "$$A", d: "$(A)", e: "$", f: "$$${A}", g: "$$$$"}`},
	"an escaped fault":   {spec: `{a: "$${a.b}", b: "$${"}`},
	"backslashes":        {spec: `{a: 'a\\b\/c', b: '\${A}', c: "\t${A}\\"}`},
	"backslashes alone":  {spec: `{a: 'a\\b\/c', b: "\t\\"}`},
	"quotes by variable": {spec: `{a: "${QUOTE}${VERSION}${QUOTE}", b: "${QUOTE}${COLON}${QUOTE}"}`},

	"numbers":     {spec: `{a: "${VERSION}", b: "${COUNT}", c: "${OCTAL}", d: "${COUNT}e3", e: "v${VERSION}"}`},
	"booleans":    {spec: `{a: '${ON_}', b: "${COUNTRY}", c: "${NULL_}", d: "on"}`},
	"a date":      {spec: `{a: "${DATE}"}`},
	"collections": {spec: `{a: "${LIST}", b: "${MAP}", c: ["${COLON}"]}`},
	"a comment":   {spec: `{a: "${HASH}"}`},
	"annotations": {metadata: `annotations: {a: "${VERSION}", b: "${ON_}", c: "${UNSET}"}`},
	"labels":      {metadata: `labels: {a: "${VERSION}", b: "${UNSET}"}`},

	"a big variable":    {spec: `{a: "${BIG}", b: "-${BIG}", c: "${BIG}000000", d: "x${BIG}"}`},
	"big integers":      {spec: `{a: 9007199254740992, b: 9007199254740993, c: -9007199254740993, d: "9007199254740993"}`},
	"the ends of int64": {spec: `{a: 9223372036854775807, b: -9223372036854775808, c: 18446744073709551615}`},
	"beside a variable": {spec: `{a: 9007199254740993, b: 1234567890123456789, c: 1000000, d: 0.1, e: 1.0e+30, f: "${A}"}`},

	"the disabling label":      {spec: `{a: "${A}", b: "${a.b}", c: 9007199254740993}`, metadata: "labels: {" + switchedOff + "disabled}"},
	"the disabling annotation": {spec: `{a: "${A}", b: 9007199254740993}`, metadata: "annotations: {" + switchedOff + "disabled}"},
	"another word for it":      {spec: `{a: "${A}"}`, metadata: "labels: {" + switchedOff + "Disabled}"},
	"no variables":             {spec: `{a: "${A:=d}", b: "$${A}", c: "${a.b}", d: 9007199254740993}`, postBuild: noFluxVariables},
	"always":                   {spec: `{a: "${A:=d}", b: "$${A}", c: 9007199254740993}`, postBuild: "{substituteStrategy: Always}"},

	"a dot in a use":            {spec: `{a: "${a.b}"}`, fails: true},
	"no closing brace":          {spec: `{a: "${A"}`, fails: true},
	"no name":                   {spec: `{a: "${}"}`, fails: true},
	"an array of bash":          {spec: `{a: "echo ${items[@]}"}`, fails: true},
	"a colon in a value":        {spec: `{a: "${COLON}"}`, fails: true},
	"an alias in a value":       {spec: `{a: "${STAR}"}`, fails: true},
	"half a quote":              {spec: `{a: "${QUOTE}x"}`, fails: true},
	"a dash in a definition":    {spec: `{a: b}`, postBuild: "{substitute: {game-mode: a}}", fails: true},
	"a digit starts one":        {spec: `{a: "${A}"}`, postBuild: "{substitute: {A: a, 1st: b}}", fails: true},
	"a bad name that is spared": {metadata: "labels: {" + switchedOff + "disabled}", postBuild: "{substitute: {game-mode: a}}"},
}

func TestSubstitutionAgreesWithFlux(t *testing.T) {
	for name, test := range substitutions {
		t.Run(name, func(t *testing.T) {
			dir, declared := t.TempDir(), fluxKustomization+cmp.Or(test.postBuild, fluxVariables)

			for file, text := range map[string]string{
				"clusters/apps.yaml":      declared,
				"apps/kustomization.yaml": "resources: [ladder.yaml]",
				"apps/ladder.yaml": "apiVersion: games.example/v1\nkind: Ladder\nmetadata: {name: ranked, " + test.metadata + "}\n" +
					"spec: " + cmp.Or(test.spec, "{a: b}"),
			} {
				if err := corpus.Write(filepath.Join(dir, file), []byte(text+"\n")); err != nil {
					t.Fatal(err)
				}
			}

			render := exec.CommandContext(t.Context(), fleetvet(t), "render", ".")
			render.Dir = dir
			ours := run(t, render)

			stock, err := substituteInFlux(t, declared, filepath.Join(dir, "apps"))
			if (err != nil) != test.fails || (ours.code == 1) != test.fails {
				t.Fatalf("Flux's failure: %v; our exit code: %d\n%s", err, ours.code, ours.stderr)
			}

			got := slices.DeleteFunc(objectsIn(ours.stdout), func(object string) bool { return !strings.Contains(object, "Ladder") })
			if want := objectsIn(stock); !test.fails && !slices.Equal(got, want) {
				t.Errorf("Flux:     %s\nfleetvet: %s\n%s", want, got, ours.stderr)
			}
		})
	}
}

// substituteInFlux builds a directory of one object with Flux's own library, which asks no cluster in a dry run.
func substituteInFlux(t *testing.T, declared, dir string) (string, error) {
	t.Helper()

	var kustomization unstructured.Unstructured
	if err := yaml.Unmarshal([]byte(declared), &kustomization.Object); err != nil {
		t.Fatal(err)
	}

	built, err := flux.Build(filesys.MakeFsOnDisk(), dir)
	if err != nil {
		t.Fatal(err)
	}

	// The controller turns this field into an option.
	strategy, _, _ := unstructured.NestedString(kustomization.Object, "spec", "postBuild", "substituteStrategy")

	// It changes the object in place.
	_, err = flux.SubstituteVariables(t.Context(), nil, kustomization, built.Resources()[0],
		flux.SubstituteWithDryRun(true), flux.SubstituteWithAlways(strategy == "Always"))
	if err != nil {
		return "", err
	}

	// The controller then labels the object with its owner.
	for key, value := range map[string]string{"name": kustomization.GetName(), "namespace": kustomization.GetNamespace()} {
		if err := built.Resources()[0].PipeE(kyaml.SetLabel("kustomize.toolkit.fluxcd.io/"+key, value)); err != nil {
			t.Fatal(err)
		}
	}

	text, err := built.AsYaml()

	return string(text), err
}
