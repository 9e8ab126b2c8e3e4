package valuetrace

import (
	"strconv"

	"github.com/open-policy-agent/opa/v1/ast"
	"sigs.k8s.io/yaml"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

// asPrinted returns what Go's %v makes of a scalar that was loaded by way of JSON.
func asPrinted(value ast.Value) string {
	if number, ok := value.(ast.Number); ok {
		float, _ := number.Float64()

		return strconv.FormatFloat(float, 'g', -1, 64)
	}

	return value.String()
}

// WithSpellings tells the rules how each number and boolean is written, and what the tools make of it.
func WithSpellings(doc document.Document) document.Document {
	var notes []document.Spelling

	for _, spelling := range doc.YAML.Spellings() {
		notes = append(notes, document.Spelling{
			Path: spelling.Path, Text: spelling.Text, Printed: asPrinted(spelling.Value), Keeps: inStringField(spelling),
		})
	}

	doc.Notes.Spellings = notes

	return doc
}

// inStringField asks the library by which Helm and KUDO load their own files.
func inStringField(spelling yamlread.Spelling) string {
	var loaded struct{ Field string }
	if err := yaml.Unmarshal([]byte("field: "+spelling.Text), &loaded); err != nil {
		return spelling.Text
	}

	return loaded.Field
}
