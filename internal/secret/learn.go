package secret

import (
	"bytes"
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// Learn records the values of a Secret, and the literals of a kustomization's secretGenerator.
func (s *Set) Learn(doc document.Document) {
	root := ast.NewTerm(doc.Value)
	if doc.Class == document.Unreadable && IsMentioned(doc.YAML.Text()) {
		s.learnVariables([]string{string(doc.YAML.Text())})
	}

	if !isSecret(root) && terms.At(root, "secretGenerator") == nil {
		return
	}

	values := valuesOf(root)

	// The text also has each value as it is spelt, and the first of two under one key.
	doc.YAML.Scalars(func(keys []string, text string) { values = append(values, scalar(root, keys, text)...) })

	s.learnVariables(values)
	s.Add("", slices.DeleteFunc(values, onlyVariable.MatchString)...)
}

var (
	variable     = regexp.MustCompile(`\$\{(\w+)`)
	onlyVariable = regexp.MustCompile(`^\$\{\w+\}$`)
)

func (s *Set) learnVariables(values []string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	for _, match := range variable.FindAllStringSubmatch(strings.Join(values, " "), -1) {
		if s.variables == nil {
			s.variables = map[string]bool{}
		}

		s.variables[strings.Clone(match[1])] = true
	}
}

// LearnInput records the values of each Secret at any depth of a policy's input.
func (s *Set) LearnInput(input ast.Value) {
	ast.WalkTerms(ast.NewTerm(input), func(term *ast.Term) bool {
		if isSecret(term) || terms.At(term, "secretGenerator") != nil {
			s.Add("", valuesOf(term)...)
		}

		return false
	})
}

// isSecret also holds for a Secret whose kind is misspelt or missing.
func isSecret(root *ast.Term) bool {
	kind := terms.Text(root, "kind")

	return kind == "Secret" || terms.At(root, "stringData") != nil ||
		terms.At(root, "data") != nil && kind != "ConfigMap" && !strings.Contains(terms.Text(root, "apiVersion"), "/")
}

var validKey = regexp.MustCompile(`^[\w.-]+$`)

func valuesOf(root *ast.Term) (found []string) {
	fieldpath.Walk(root.Value, func(path fieldpath.Path, term *ast.Term) {
		keys := make([]string, len(path))
		for i := range path {
			keys[i], _ = path.KeyAt(i)
		}

		if !ast.IsScalar(term.Value) {
			return
		}

		text := terms.Literal(term)

		// A missing ":" or "=" makes one key of a key and its value.
		if key := keys[len(keys)-1]; text == "" && !validKey.MatchString(key) {
			text = key
		}

		found = append(found, scalar(root, keys, text)...)
	})

	return found
}

// public matches the fields of a Secret that hold no value. A wrong indent can put a value under any other.
var public = regexp.MustCompile(`^(apiVersion|kind|type|immutable|sops( .*)?|` +
	`metadata (name|generateName|namespace|uid|\w+Timestamp|resourceVersion|(labels|annotations|finalizers|ownerReferences|managedFields) .*))$`)

// scalar returns what must be withheld of the scalar under some keys.
func scalar(root *ast.Term, keys []string, text string) []string {
	switch field := strings.Join(keys, " "); {
	case !isSecret(root):
		if !strings.HasPrefix(field, "secretGenerator") || !strings.Contains(field, "literals") {
			return nil
		}

		return Lines(text)
	case public.MatchString(field) && !strings.HasSuffix(field, "/last-applied-configuration"), document.IsCiphertext(text):
		return nil
	}

	forms := []string{text}
	if decoded, err := base64.StdEncoding.DecodeString(text); err == nil && utf8.Valid(decoded) {
		forms = append(forms, string(decoded))
	}

	// An admission policy is shown stringData as the API server stores it.
	if len(text) >= minLength && slices.Contains(keys, "stringData") {
		forms = append(forms, base64.StdEncoding.EncodeToString([]byte(text)))
	}

	return forms
}

var (
	// structural matches a line of a manifest or a patch that only names things.
	structural = regexp.MustCompile(`^[\s-]*(apiVersion|kind|name|namespace|op|path|type): [\w./-]*\s*$`)
	lineKey    = regexp.MustCompile(`^[\s-]*("?[\w./-]+"?(:\s+|:$|=))?`)
	action     = regexp.MustCompile(`\{\{.*?\}\}`)
)

// Lines returns what may be a value in a text that cannot be parsed: a broken file, a template, or lines of KEY=VALUE.
func Lines(text string) (found []string) {
	for line := range strings.Lines(action.ReplaceAllString(text, "")) {
		if line = strings.TrimSpace(line); !structural.MatchString(line) {
			value := line[len(lineKey.FindString(line)):]
			found = append(append(found, value, strings.Trim(value, `"'`)), word.FindAllString(value, -1)...)
		}
	}

	return found
}

var (
	mention = regexp.MustCompile(`\bSecret\b|stringData|secretGenerator`)
	// carrier matches the kinds and the field that bring values to a Secret.
	carrier = regexp.MustCompile(`\b(ConfigMap|Kustomization|HelmRelease|Application(Set)?)\b|(?m)^"?data\b|"data"`)
	kindKey = regexp.MustCompile(`\bkind"?:`)
)

// IsMentioned reports whether a text may define or patch a Secret.
func IsMentioned(text []byte) bool {
	// The search for a plain word is many times faster.
	return (bytes.Contains(text, []byte("ecret")) || bytes.Contains(text, []byte("stringData"))) && mention.Match(text)
}

// MayHold reports whether a document that is no object, such as one that does not parse, may hold a Secret's value.
// A text without any kind may be a file of values, or the rest of a Secret.
func MayHold(doc document.Document) bool {
	if doc.Class != document.Unreadable && doc.Class != document.Untyped {
		return false
	}

	text := doc.YAML.Text()

	return IsMentioned(text) || carrier.Match(text) || !kindKey.Match(text)
}
