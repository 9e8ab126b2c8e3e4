package file

import (
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/terms"
)

var capitals = regexp.MustCompile(`\b[A-Z][A-Z0-9]+(_[A-Z0-9]+)*\b`)

// inCapitals finds placeholders that have no mark but their capitals. Since "protocol: HTTP" is a real mistake, some
// word must describe its field, as in "containerPort: PORT" or "name: APP_NAME". Then others such as DISK_SIZE count too.
func inCapitals(doc document.Document) []document.Placeholder {
	if len(fieldpath.Where(doc.Value, describesField)) == 0 {
		return nil
	}

	var (
		found      []document.Placeholder
		isTemplate bool
	)

	for _, path := range fieldpath.Where(doc.Value, func(key, value *ast.Term) bool {
		return describesField(key, value) || strings.Contains(capitalsIn(value), "_")
	}) {
		// Variables and the keys of a ConfigMap are written in capitals by custom.
		if isBelow(path, "env", "command", "args", "data", "stringData", "key", "subPathExpr") {
			continue
		}

		value, _ := doc.Value.Find(ast.Ref(path))
		isTemplate = isTemplate || describesField(path[len(path)-1], ast.NewTerm(value))
		found = append(found, document.Placeholder{Path: path, Text: capitalsIn(ast.NewTerm(value))})
	}

	if !isTemplate {
		return nil
	}

	return found
}

// describesField reports whether a value's capitals end in the last word of its key, or in a word for any name.
func describesField(key, value *ast.Term) bool {
	word := capitalsIn(value)
	last := word[strings.LastIndex(word, "_")+1:]

	return last != word && slices.Contains([]string{"NAME", "NAMESPACE", "ID"}, last) ||
		len(last) > 3 && strings.HasSuffix(strings.ToUpper(terms.Text(key)), last)
}

// capitalsIn returns the first word in capitals of a one-word string that is no variable. It spares most strings the pattern.
func capitalsIn(value *ast.Term) string {
	text, run := terms.Text(value), 0

	for i := 0; i < len(text) && text[i] != ' ' && text[i] != '\n'; i++ {
		if run++; (text[i] < 'A' || text[i] > 'Z') && text[i] != '_' {
			run = 0
		}

		if run == len("PORT") && !strings.ContainsAny(text, " \n$") {
			return capitals.FindString(text)
		}
	}

	return ""
}
