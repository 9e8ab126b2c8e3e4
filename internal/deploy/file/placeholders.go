package file

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/terms"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

var placeholder = regexp.MustCompile(strings.Join([]string{
	`\$\{[^}]+\}|\$\([^)]+\)|\$[A-Za-z_]\w+`, // envsubst, make and pipelines
	`\{\{.+\}\}|\{%.+%\}|<%.+%>|#\{.+\}`,     // template engines
	`\(\(.+\)\)|^\(.+\)$`,                    // BOSH's variables, and Chainsaw's expressions
	// Words that sed or a person replaces.
	`<[A-Za-z][^<>]*>|\{[A-Za-z_]\w*\}|__[A-Z][A-Z0-9_]*__|%[A-Z][A-Z0-9_]+%|@[A-Z][A-Z0-9_]+@`,
	`REPLACE|PLACEHOLDER|CHANGE[-_]?ME|YOUR[-_]|_replaced?_`,
}, "|"))

// placeholderMarks holds a part of everything that the pattern matches. They are much faster to search for.
var placeholderMarks = []string{"$", "{", "(", "<", "__", "_replace", "%", "@", "PLACE", "CHANGE", "YOUR"}

// markStarts holds the first character of each mark.
const markStarts = "${(<_%@PCY"

// shellVariable is the one form that is taken for a placeholder even where the rules would accept it as it is.
var shellVariable = regexp.MustCompile(`^[^\n]*\$\{[A-Za-z_]\w*([:=-][^}]*)?\}[^\n]*$`)

// withPlaceholders notes the values that another tool fills in before the object is applied.
func withPlaceholders(doc document.Document) document.Document {
	if doc.Class != document.Object && doc.Class != document.Untyped {
		return doc
	}

	var found []document.Placeholder

	doc.Notes.Faults = slices.DeleteFunc(slices.Clone(doc.Notes.Faults), func(fault yamlread.Fault) bool {
		isBare := fault.IsCollectionKey && len(fault.Path) > 0 && strings.Contains(doc.YAML.Locate(fault.Path).Excerpt, "{{")
		if isBare {
			found = append(found, document.Placeholder{Path: fault.Path, Text: "{{ }}", IsCertain: true})
		}

		return isBare
	})

	if len(doc.Notes.Faults) == 0 {
		doc.Notes.Faults = nil
	}

	for _, path := range fieldpath.Where(doc.Value, func(key, value *ast.Term) bool { return placeholderIn(key)+placeholderIn(value) != "" }) {
		if isExpanded(path) {
			continue
		}

		value, _ := doc.Value.Find(ast.Ref(path))
		text := cmp.Or(placeholderIn(ast.NewTerm(value)), placeholderIn(path[len(path)-1]))
		isCertain := shellVariable.MatchString(terms.Text(ast.NewTerm(value))) && !isBelow(path, "data", "stringData", "annotations", "description")
		found = append(found, document.Placeholder{Path: path, Text: text, IsCertain: isCertain})
	}

	doc.Notes.Placeholders = slices.Concat(found, inCapitals(doc), inSecretData(doc))

	return doc
}

var (
	// forAPerson matches the placeholders that no overlay is meant to replace, and forAScript those for sed or envsubst.
	forAPerson = regexp.MustCompile(`CHANGE[-_]?ME|YOUR[-_]`)
	forAScript = regexp.MustCompile(`^(<[A-Za-z]|\$[A-Z])`)
)

// withBuiltPlaceholders notes what must be filled in before a kustomization is applied: a Secret's data, words for a person
// and, if only a walk has met the build, words for a script. Any other placeholder is one that an overlay has missed,
// and nobody fills in what Flux or Argo CD deploys.
func withBuiltPlaceholders(doc document.Document, isWalked func(kustomization string) bool) document.Document {
	if !doc.Notes.Kustomized || doc.Class != document.Object || doc.Stage == document.Ingredient || doc.Cluster != "" {
		return doc
	}

	doc.Notes.Placeholders = slices.Concat(doc.Notes.Placeholders, inSecretData(doc))

	mayBeEdited := isWalked(doc.File)
	if mayBeEdited {
		doc.Notes.Placeholders = append(doc.Notes.Placeholders, inCapitals(doc)...)
	}

	for _, path := range fieldpath.Where(doc.Value, func(_, value *ast.Term) bool {
		text := terms.Text(value)

		return strings.Contains(text, "CHANGE") || strings.Contains(text, "YOUR") || mayBeEdited && strings.ContainsAny(text, "<$")
	}) {
		value, _ := doc.Value.Find(ast.Ref(path))
		if text := placeholderIn(ast.NewTerm(value)); forAPerson.MatchString(text) || mayBeEdited && forAScript.MatchString(text) && !isExpanded(path) {
			doc.Notes.Placeholders = append(doc.Notes.Placeholders, document.Placeholder{Path: path, Text: text})
		}
	}

	return doc
}

// isExpanded reports whether the kubelet or a shell expands the variables at a path. The rules check what those refer to.
func isExpanded(path fieldpath.Path) bool {
	return isBelow(path, "command", "args", "subPathExpr") || isBelow(path, "env") && isBelow(path, "value")
}

// inSecretData finds the values of a Secret that are left to be filled in.
func inSecretData(doc document.Document) []document.Placeholder {
	data := terms.At(ast.NewTerm(doc.Value), "data")
	if data == nil || doc.Text("kind") != "Secret" {
		return nil
	}

	var found []document.Placeholder

	for _, path := range fieldpath.Where(data.Value, func(_, value *ast.Term) bool {
		return placeholderIn(value) != "" || deploy.IsStandIn(terms.Text(value))
	}) {
		value, _ := data.Value.Find(ast.Ref(path))
		found = append(found, document.Placeholder{Path: slices.Concat(fieldpath.New("data"), path), Text: terms.Text(ast.NewTerm(value))})
	}

	return found
}

// placeholderIn returns the first one in a string. One of several lines is a script or a file, with variables of its own.
func placeholderIn(term *ast.Term) string {
	text := strings.TrimSpace(terms.Text(term))

	isMarked := strings.ContainsAny(text, markStarts) &&
		slices.ContainsFunc(placeholderMarks, func(mark string) bool { return strings.Contains(text, mark) })
	if !isMarked || strings.Contains(text, "\n") {
		return ""
	}

	return placeholder.FindString(text)
}

func isBelow(path fieldpath.Path, keys ...string) bool {
	return slices.ContainsFunc(path, func(step *ast.Term) bool { return slices.Contains(keys, terms.Text(step)) })
}
