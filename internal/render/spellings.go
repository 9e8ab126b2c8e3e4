package render

import (
	"strconv"

	"github.com/open-policy-agent/opa/v1/ast"
	"sigs.k8s.io/yaml"

	"github.com/fleetvet/fleetvet/internal/manifest"
)

// Printed returns what Go's %v makes of a scalar that was loaded by way of JSON.
func Printed(value ast.Value) string {
	if number, ok := value.(ast.Number); ok {
		float, _ := number.Float64()

		return strconv.FormatFloat(float, 'g', -1, 64)
	}

	return value.String()
}

// AnnotateSpellings tells the rules, for each number and boolean, its "text" as
// written, how it is "printed" by a template, and what a string field "keeps" of it.
func AnnotateSpellings(doc *manifest.Document) {
	var notes []*ast.Term

	for _, spelling := range doc.Spellings() {
		notes = append(notes, ast.ObjectTerm(
			ast.Item(ast.InternedTerm("path"), spelling.Path.Term()),
			ast.InternedItem("text", spelling.Text),
			ast.InternedItem("printed", Printed(spelling.Value)),
			ast.InternedItem("keeps", inStringField(spelling)),
		))
	}

	if notes != nil {
		doc.Annotate("spellings", ast.ArrayTerm(notes...))
	}
}

// inStringField asks the library by which Helm and KUDO load their own files.
func inStringField(spelling manifest.Spelling) string {
	var loaded struct{ Field string }
	if err := yaml.Unmarshal([]byte("field: "+spelling.Text), &loaded); err != nil {
		return spelling.Text
	}

	return loaded.Field
}
