package discover

import (
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

var (
	shellVariable = regexp.MustCompile(`\$\{[A-Za-z_]\w*([:=-][^}]*)?\}`)
	token         = regexp.MustCompile(strings.Join([]string{
		`\$\{[^}]+\}|\$\(([^)]+)\)|\$[A-Z_][A-Z0-9_]+`, // envsubst, make and pipelines
		`\{\{.+\}\}|\{%.+%\}|<%.+%>|#\{.+\}`,           // template engines
		`\(\(.+\)\)|^\(.+\)$`,                          // BOSH's variables, and Chainsaw's expressions
		// Words that sed or a person replaces. A mail address in angle brackets is none.
		`<[A-Za-z][^<>@]*>|\{[A-Za-z_]\w*\}|__[A-Z][A-Z0-9_]*__|%[A-Z][A-Z0-9_]+%|@[A-Z][A-Z0-9_]+@|CHANGE[-_]?ME|YOUR[-_]`,
	}, "|"))
	word     = regexp.MustCompile(`REPLACE|PLACEHOLDER|_replaced?_`)
	capitals = regexp.MustCompile(`\b(?:[A-Z][A-Z0-9]*_)*([A-Z]{4,})\b`)
	standIn  = regexp.MustCompile(`(?i)^([x.*]{3,}=*|<.+>|todo)$|\byour|change.?me|(?-i:REPLACE)|replace[-_ d]|base.?64|[-_ ]here\b|placeholder|redacted|^some(?-i:[A-Z])`)
)

// mayBePlaceholder spares most strings the patterns. One of several lines is a script or a file, with variables of its own.
func mayBePlaceholder(text string) bool {
	run := 0

	for i := 0; i < len(text) && run < len("PORT"); i++ {
		if run++; text[i] < 'A' || text[i] > 'Z' {
			run = 0
		}
	}

	return (run == len("PORT") || strings.ContainsAny(text, "${(<_%@")) && !strings.Contains(strings.TrimSpace(text), "\n")
}

func isBelow(path fieldpath.Path, keys ...string) bool {
	return slices.ContainsFunc(path, func(step *ast.Term) bool { return slices.Contains(keys, terms.Text(step)) })
}

// isExpanded reports whether the kubelet or a shell expands the variables at a path. The rules check what those refer to.
func isExpanded(path fieldpath.Path) bool {
	return isBelow(path, "command", "args", "subPathExpr") || isBelow(path, "env") && isBelow(path, "value")
}

// isVariable leaves out the places for free text, where a variable may be meant for the program that reads it.
func isVariable(_ document.Document, path fieldpath.Path, text string) bool {
	return !isBelow(path, "data", "stringData", "annotations", "description") && shellVariable.MatchString(text)
}

// isToken is false for $(NAME) if the object sets that variable itself: its author has expected the kubelet to expand it.
// CEL has brackets and comparisons of its own.
func isToken(doc document.Document, path fieldpath.Path, text string) bool {
	if slices.Contains([]string{"expression", "messageExpression", "valueExpression"}, path.LastKey()) {
		text = strings.NewReplacer("(", "", "<", "").Replace(text)
	}

	match := token.FindStringSubmatch(text)

	return match != nil && (match[1] == "" || len(fieldpath.Where(doc.Value, func(key, list *ast.Term) bool {
		return terms.Text(key) == "env" && slices.ContainsFunc(terms.Items(list), func(item *ast.Term) bool { return terms.Text(item, "name") == match[1] })
	})) == 0)
}

// isWord is false in a build, where such a word is one that an overlay has failed to replace.
func isWord(doc document.Document, _ fieldpath.Path, text string) bool {
	return doc.Stage != document.Built && word.MatchString(text)
}

// namesItsField wants the word to end in its own key, or to stand for a name or an amount, since "protocol: HTTP" is a real mistake.
func namesItsField(_ document.Document, path fieldpath.Path, text string) bool {
	key, _ := path.KeyAt(len(path) - 1)
	match := capitals.FindStringSubmatch(text)

	return match != nil && !strings.ContainsAny(text, " $") && !isBelow(path, "env", "data", "stringData") &&
		(strings.HasSuffix(strings.ToUpper(key), match[1]) || match[0] != match[1] && (match[1] == "NAME" || isBelow(path, "requests", "limits", "capacity")))
}

func isSecretData(doc document.Document, path fieldpath.Path) bool {
	return len(path) == 2 && terms.Text(path[0]) == "data" && doc.Kind() == "Secret"
}

// maxStandIn spares the pattern a certificate or a file.
const maxStandIn = 100

// isStandIn reports whether a text is what people write in place of a secret or a setting that they do not commit.
func isStandIn(text string) bool { return len(text) <= maxStandIn && standIn.MatchString(text) }

func isSecretStandIn(doc document.Document, path fieldpath.Path, text string) bool {
	return isSecretData(doc, path) && isStandIn(text)
}

func isBlank(value ast.Value) bool {
	text, isText := value.(ast.String)

	return isText && (text == "" || isStandIn(string(text)))
}

// withBareActions opens a gap at each unquoted {{ name }}, which YAML reads as a map with a map for its key.
func withBareActions(doc document.Document) document.Document {
	var kept []yamlread.Fault

	for _, fault := range doc.Notes.Faults {
		line := doc.YAML.Locate(fault.Path).Excerpt
		if !fault.IsCollectionKey || len(fault.Path) == 0 || !strings.Contains(line, "{{") || undeclaredVariable.MatchString(line) {
			kept = append(kept, fault)

			continue
		}

		doc = doc.WithUnknown(finding.Unchecked{Reason: finding.Placeholder, Message: "has an action such as {{ name }}"}, fault.Path)
	}

	doc.Notes.Faults = kept

	return doc
}
