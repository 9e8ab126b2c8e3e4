package crd

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/open-policy-agent/opa/v1/ast"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/fleetvet/fleetvet/internal/cluster/neighbours"
	"github.com/fleetvet/fleetvet/internal/corpus"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
)

func read(text string) document.Document { return document.Read("a.yaml", []byte(text))[0] }

// ladderCRD takes the schema of spec, without its type and its outer braces.
func ladderCRD(spec string) document.Document {
	return read(corpus.CRD("games.example", "Ladder", `
    subresources: {status: {}}
    schema: {openAPIV3Schema: {type: object, properties: {status: {type: integer}, spec: {type: object, `+spec+"}}}}\n"))
}

func ladder(spec string) document.Document {
	return read("apiVersion: games.example/v1\nkind: Ladder\nmetadata: {name: ranked}\nspec: " + spec + "\n")
}

func schemasOf(crds ...document.Document) *Schemas {
	var sources []Source
	for _, crd := range crds {
		sources = append(sources, Source{Value: crd.Value})
	}

	return NewSchemas(version.MajorMinor(1, 34), sources, nil)
}

// expect compares the problem and path of each fault, and the reason of each thing left unchecked.
func expect(t *testing.T, schemas *Schemas, doc document.Document, old ast.Value, want ...string) {
	t.Helper()

	var got []string

	doc, left := schemas.Validate(t.Context(), doc, old)
	for problem, faults := range doc.Notes.Schema {
		for _, fault := range faults {
			if !fault.IsUncertain {
				got = append(got, fmt.Sprint(problem, " ", fault.Path))
			}
		}
	}

	for _, unchecked := range left {
		got = append(got, unchecked.Reason.ID)
	}

	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("%s\n%v %v", cmp.Diff(want, got), doc.Notes.Schema, left)
	}
}

const (
	orderedPair = `properties: {min: {type: integer}, max: {type: integer}, note: {type: string}},
      x-kubernetes-validations: [{rule: self.min < self.max, fieldPath: .max}]`
	oneOfTwo = "properties: {a: {type: string}, b: {type: string}}, oneOf: [{required: [a]}, {required: [b]}]"
)

func TestCustomResource(t *testing.T) {
	for name, test := range map[string]struct {
		schema, spec string
		want         []string
	}{
		"integers stay exact in CEL":  {orderedPair, "{min: 9007199254740992, max: 9007199254740993}", nil},
		"a whole float is an integer": {orderedPair, "{min: 1.0, max: 2e3}", nil},
		"a rule's fieldPath":          {orderedPair, "{min: 2, max: 1}", []string{"cel spec.max"}},
		"a wrong type stops CEL":      {orderedPair, "{min: a, max: 1}", []string{"type spec.min"}},
		"a status is dropped":         {orderedPair, "{min: 1, max: 2}\nstatus: text", nil},
		"int32 is not enforced":       {"properties: {a: {type: integer, format: int32}}", "{a: 2147483648}", nil},
		"nor for a default":           {"properties: {a: {type: integer, format: int32, maximum: 4294967295, default: 2}}", "{}", nil},
		"the least int64 as minimum":  {"properties: {a: {type: integer, minimum: -9223372036854775808, default: 2}}", "{a: 2}", nil},
		"the most int64 as maximum":   {"properties: {a: {type: integer, maximum: 9223372036854775807}}", "{a: 2}", []string{"value spec.a"}},
		"a default is not missing":    {"required: [a], properties: {a: {type: string, default: x}}", "{a: null}", nil},
		"a null is missing":           {"required: [a], properties: {a: {type: string}}", "{a: null}", []string{"required spec.a"}},
		"one fault for a oneOf":       {oneOfTwo, "{}", []string{"alternatives spec"}},
		"one fault for a union":       {"properties: {a: {x-kubernetes-int-or-string: true}}", "{a: true}", []string{"type spec.a"}},
		"keys with dots": {
			"additionalProperties: {type: object, properties: {z: {type: integer, maximum: 1}}}", "{a: {}, a.b/c: {z: 2, 'k[0]': 1}}",
			[]string{"unknown spec[a.b/c][k[0]]", "value spec[a.b/c].z"},
		},
		"an embedded object": {
			"properties: {job: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}}",
			"{job: {apiVersion: v1, metadata: {nam: a}}}",
			[]string{"metadata spec.job.kind", "unknown spec.job.metadata.nam"},
		},
	} {
		t.Run(name, func(t *testing.T) { expect(t, schemasOf(ladderCRD(test.schema)), ladder(test.spec), nil, test.want...) })
	}
}

func TestWhatOnlyNewerReleasesRefuse(t *testing.T) {
	costly := func(rule string) document.Document {
		return ladderCRD(`properties: {a: {type: array, maxItems: 64, items: {type: string, x-kubernetes-validations: [{rule: "` + rule + `"}]}}}`)
	}
	on := func(minor uint, sources ...Source) *Schemas {
		return NewSchemas(version.MajorMinor(1, minor), sources, nil)
	}

	const (
		pattern = "'^([0-9]{1,5}(h|m|s)){1,3}$'"
		refused = "definition spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.a.items.x-kubernetes-validations[0].rule"
	)

	expect(t, on(36), costly("matches(self, "+pattern+")"), nil)
	expect(t, on(37), costly("matches(self, "+pattern+")"), nil, refused)
	expect(t, on(36), costly("matches(self, 'a') || self.matches("+pattern+")"), nil, refused)

	fractional := Source{Value: ladderCRD("properties: {a: {type: integer, maximum: 10.5, multipleOf: 1.5}}").Value}

	expect(t, on(35, fractional), ladder("{a: 10}"), nil)
	expect(t, on(35, fractional), ladder("{a: 11}"), nil, "value spec.a")
	expect(t, on(36, fractional), ladder("{a: 9}"), nil, "value spec.a")
}

func TestWhatIsNotKnownYetDoesNotCount(t *testing.T) {
	schemas, doc := schemasOf(ladderCRD(orderedPair)), ladder("{min: 2, max: 1}")

	expect(t, schemas, doc.WithUnknown(finding.Unchecked{}, fieldpath.New("spec", "min")), nil)
	expect(t, schemas, doc.WithUnknown(finding.Unchecked{}, fieldpath.New("metadata", "name")), nil, "cel spec.max")
	expect(t, schemas, ladder("{min: $MIN, max: 1, mx: 1}").WithUnknown(finding.Unchecked{}, fieldpath.New("spec", "min")), nil, "unknown spec.mx")

	doc = doc.With(document.Gap{Kind: document.MayBeAdded})
	expect(t, schemas, doc, nil)
}

func TestSeveralDefinitions(t *testing.T) {
	older, newer := ladderCRD("properties: {a: {type: string}}"), ladderCRD("properties: {b: {type: string}}")
	doc := ladder("{a: x, b: x, c: x}")

	expect(t, schemasOf(older, newer), doc, nil, "unknown spec.c")
	expect(t, schemasOf(), doc, nil, "no-schema")

	replaced := NewSchemas(version.MajorMinor(1, 34), []Source{{Value: older.Value, Place: neighbours.Place{Stored: true}}, {Value: newer.Value}}, nil)
	expect(t, replaced, doc, nil, "unknown spec.a", "unknown spec.c")
}

func TestUpdate(t *testing.T) {
	schemas := schemasOf(ladderCRD(`properties: {size: {type: integer, maximum: 5},
      mode: {type: string, x-kubernetes-validations: [{rule: self == oldSelf}]}}`))
	doc := ladder("{mode: duo, size: 9}")

	expect(t, schemas, doc, ladder("{mode: solo, size: 9}").Value, "cel spec.mode")
	expect(t, schemas, doc, ladder("{mode: duo, size: 8}").Value, "value spec.size")
	expect(t, schemas, ladder("{mode: duo}"), nil)
}

func TestBrokenDefinition(t *testing.T) {
	const spec = "spec.versions[0].schema.openAPIV3Schema.properties.spec"

	for name, test := range map[string]struct{ schema, want string }{
		"no type":          {"properties: {a.b: {minimum: 1}}", "definition " + spec + ".properties[a.b].type"},
		"a bad pattern":    {"properties: {a: {type: string, pattern: '('}}", "definition " + spec + ".properties.a.pattern"},
		"a bad default":    {"properties: {a: {type: string, default: 1}}", "definition " + spec + ".properties.a.default"},
		"undecodable":      {"properties: {a: {type: string}, b: {type: string, required: true}}", "type " + spec + ".properties.b.required"},
		"does not compile": {"x-kubernetes-validations: [{rule: self.a > 1}]", "definition " + spec + ".x-kubernetes-validations[0].rule"},
		"huge":             {"description: " + strings.Repeat("a", maxRequestBytes), "definition spec"},
		"costly": {
			"properties: {a: {type: array, items: {type: string}, x-kubernetes-validations: [{rule: 'self.all(x, self.all(y, x == y))'}]}}",
			"definition " + spec + ".properties.a.x-kubernetes-validations[0].rule",
		},
	} {
		t.Run(name, func(t *testing.T) {
			crd := ladderCRD(test.schema)

			expect(t, schemasOf(crd), crd, nil, test.want)
			expect(t, schemasOf(crd), ladder("{}"), nil, "no-schema")
		})
	}
}

func TestTimeout(t *testing.T) {
	crd := ladderCRD(orderedPair)
	schemas := schemasOf(crd)
	expect(t, schemas, crd, nil)

	schemas.timeout = 0
	expect(t, schemas, ladder("{min: 2, max: 1}"), nil, "too-large")
	expect(t, schemas, ladderCRD(oneOfTwo), nil, "too-large")
}

func TestCatalog(t *testing.T) {
	const schema = `{"additionalProperties": false, "properties": {"spec": {"$ref": "#/definitions/spec"}}, "definitions": {"spec": {
		"additionalProperties": false, "required": ["mode", "size"], "properties": {
			"mode": {"enum": ["solo"]}, "size": {"type": "integer", "default": 1}, "wait": {"type": "string", "format": "duration"},
			"ids": {"anyOf": [{"type": "null"}, {"type": "array", "items": {"maximum": 9007199254740992}}]}}}}}`

	schemasAt := func(t *testing.T, location, name, content string) *Schemas {
		t.Helper()

		tree := files.Tree{Dir: t.TempDir()}
		if err := os.MkdirAll(filepath.Dir(filepath.Join(tree.Dir, name)), 0o700); err != nil {
			t.Fatal(err)
		}

		if err := os.WriteFile(filepath.Join(tree.Dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}

		catalog, err := NewCatalog(tree, []string{location}, "1.34")
		if err != nil {
			t.Fatal(err)
		}

		return NewSchemas(version.MajorMinor(1, 34), nil, catalog)
	}

	for name, location := range map[string]string{
		"s/v1.34.0-standalone-strict/ladder-games-v1.json": "s",
		"s/master-standalone/ladder-games-v1.json":         "s",
		"s/games.example/ladder_v1.json":                   "s",
		"s/ladder_v1.json":                                 "s/{{ .ResourceKind }}_{{ .ResourceAPIVersion }}.json",
	} {
		schemas := schemasAt(t, location, name, schema)

		expect(t, schemas, ladder("{mode: solo, wait: 1h30m, size: null}"), nil)
		expect(t, schemas, ladder("{mod: solo, ids: [1, 9007199254740993]}"), nil, "required spec.mode", "unknown spec.mod", "value spec.ids[1]")
		expect(t, schemas, read("{apiVersion: games.example/v1, kind: ../s/ladder}"), nil, "no-schema")
	}

	for _, broken := range []string{"{", "null", `{"type": 5}`, `{"$ref": "absent.json"}`} {
		expect(t, schemasAt(t, "a.json", "a.json", broken), ladder("{}"), nil, "no-schema")
	}

	for _, location := range []string{"default", "https://schemas.example/a.json", "absent", "{{.Knd}}.json"} {
		if _, err := NewCatalog(files.Tree{Dir: t.TempDir()}, []string{location}, "1.34"); err == nil {
			t.Errorf("%s is accepted", location)
		}
	}
}
