package flux

import (
	"slices"
	"strconv"
	"strings"

	"github.com/fluxcd/pkg/envsubst"
	"github.com/open-policy-agent/opa/v1/ast"
	"sigs.k8s.io/yaml"

	"github.com/fleetvet/fleetvet/internal/deploy/gitops"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// switchKey is the label or annotation with which an object opts out.
const switchKey = "kustomize.toolkit.fluxcd.io/substitute"

func optsOut(doc document.Document) bool {
	return doc.Text("metadata", "labels", switchKey) == "disabled" || doc.Text("metadata", "annotations", switchKey) == "disabled"
}

// use is a key or a value that names variables.
type use struct {
	// written is its path in the built object, and path that in the substituted one.
	written, path fieldpath.Path
	text          string
	names         []string
	// kind is that of its gap, if a variable is unknown.
	kind document.GapKind
}

// substitute does what Flux does to an object: print it as YAML, replace the variables in that text, and read
// it back through float64. It returns a failure if Flux would stop.
func (v *variables) substitute(doc document.Document) document.Document {
	if optsOut(doc) || !v.substitutes() {
		return doc
	}

	v.isApplied = true

	if hasDollar := fieldpath.Where(doc.Value, func(key, value *ast.Term) bool {
		return strings.Contains(terms.Text(key), "$") || strings.Contains(terms.Text(value), "$")
	}); len(hasDollar) > 0 {
		doc = v.replace(doc, hasDollar)
	}

	// Without any variable that is known to exist, Flux may leave the object alone.
	if len(v.byName) == 0 && !v.isAlways {
		return doc
	}

	return rounded(doc)
}

func (v *variables) replace(doc document.Document, paths []fieldpath.Path) document.Document {
	var uses []use

	for _, path := range paths {
		at := gitops.FieldOf(doc).Below(path)
		key, _ := path.KeyAt(len(path) - 1)

		for i, text := range []string{key, at.Text()} {
			names, err := namesIn(text)
			if err != nil && len(v.byName) == 0 && !v.isAlways {
				return doc.WithUnknown(v.gap("any variable"), paths...)
			} else if err != nil {
				return gitops.Failure(document.FailedFluxBuild, at, "Flux cannot read a variable in "+doc.Title()+": "+err.Error()+"; write $${ for a ${ that is not meant for Flux")
			}

			if len(names) > 0 {
				kind := []document.GapKind{document.UnknownKey, document.UnknownValue}[i]
				uses = append(uses, use{written: path, path: v.inKeys(path), text: text, names: names, kind: kind})
			}
		}
	}

	value, err := v.evaluate(doc)
	if err != nil {
		at := gitops.FieldOf(doc).Below(v.culprit(uses, paths[0]))

		if gaps := v.unknownAmong(uses); gaps != nil {
			// What is not known may be what makes the text YAML again, such as a quote.
			return doc.WithUnknown(gaps[0].Unchecked, paths...)
		}

		return gitops.Failure(document.FailedFluxBuild, at, doc.Title()+" is not YAML once its variables are replaced: "+err.Error())
	}

	before := doc
	doc.Value, doc.Origin = value, substituted{before: before, uses: uses, variables: v}
	doc = doc.With(v.unknownAmong(uses)...)

	// The descriptions in Flux's own CRDs give ${var} as an example, and nobody edits those.
	if doc.Kind() == "CustomResourceDefinition" && strings.HasSuffix(doc.Text("spec", "group"), ".toolkit.fluxcd.io") {
		return doc
	}

	for _, one := range uses {
		if note := v.note(one, doc); !slices.ContainsFunc(one.names, v.isUnknown) || note.Unseen != nil {
			doc.Notes.GitOps.Substitutions, doc.Notes.GitOps.IsStrict = append(doc.Notes.GitOps.Substitutions, note), v.isStrict
		}
	}

	return doc
}

// unknownAmong returns a gap for each use of an unknown variable.
func (v *variables) unknownAmong(uses []use) (gaps []document.Gap) {
	for _, one := range uses {
		for _, name := range one.names {
			if v.isUnknown(name) {
				gaps = append(gaps, document.Gap{Kind: one.kind, Path: one.path, Unchecked: v.gap(name)})
			}
		}
	}

	return gaps
}

func (v *variables) evaluate(doc document.Document) (ast.Value, error) {
	text, err := yaml.JSONToYAML(terms.JSON(doc.Value))
	if err != nil {
		return nil, err
	}

	output, err := envsubst.Eval(string(text), v.value)
	if err != nil {
		return nil, err
	}

	encoded, err := yaml.YAMLToJSON([]byte(output))
	if err != nil {
		return nil, err
	}

	return ast.ValueFromReader(strings.NewReader(string(encoded)))
}

// culprit returns the path of the first value that is not YAML by itself once it is substituted.
func (v *variables) culprit(uses []use, fallback fieldpath.Path) fieldpath.Path {
	for _, one := range uses {
		if _, err := v.evaluate(document.Document{Value: ast.NewObject(ast.InternedItem("key", one.text))}); err != nil {
			return one.written
		}
	}

	return fallback
}

// namesIn returns the variables that a text reads.
func namesIn(text string) (names []string, err error) {
	if strings.Contains(text, "${") {
		_, err = envsubst.Eval(text, func(name string) (string, bool) {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}

			return "", true
		})
	}

	return names, err
}

// inKeys returns a path with the variables in its keys replaced.
func (v *variables) inKeys(path fieldpath.Path) fieldpath.Path {
	path = slices.Clone(path)

	for i := range path {
		if key, _ := path.KeyAt(i); strings.Contains(key, "$") {
			key, _ = envsubst.Eval(key, v.value)
			path[i] = ast.StringTerm(key)
		}
	}

	return path
}

func (v *variables) note(one use, after document.Document) document.Substitution {
	note := document.Substitution{Path: one.path, Written: one.text}

	// The text has been evaluated before.
	note.Text, _ = envsubst.Eval(one.text, v.value)

	if at := gitops.FieldOf(after).Below(one.path); at.Exists() && !at.IsText() && ast.IsScalar(at.Term.Value) && !slices.ContainsFunc(one.names, v.isUnknown) {
		note.Retyped = terms.JSON(at.Term.Value)
	}

	for _, name := range one.names {
		if _, isSet := v.byName[name]; isSet {
			continue
		}

		// Only a variable without a default fails in strict mode.
		if _, err := envsubst.Eval(one.text, func(other string) (string, bool) { return "", other != name }); err != nil {
			note.Unset = append(note.Unset, name)
		}
	}

	if v.isOpen {
		note.Unset, note.Unseen = nil, note.Unset
	}

	if len(note.Unset) > 0 {
		for name := range v.byName {
			note.Set = append(note.Set, name)
		}

		slices.Sort(note.Set)
	}

	return note
}

// rounded passes each integer through a float64.
func rounded(doc document.Document) document.Document {
	const exactDigits = 15

	for _, path := range fieldpath.Where(doc.Value, func(_, value *ast.Term) bool {
		number, isNumber := value.Value.(ast.Number)

		return isNumber && len(number) > exactDigits && !strings.ContainsAny(string(number), ".eE")
	}) {
		written := gitops.FieldOf(doc).Below(path).Term.String()
		float, _ := strconv.ParseFloat(written, 64)

		if built := strconv.FormatFloat(float, 'f', -1, 64); built != written {
			doc.Value = terms.With(ast.NewTerm(doc.Value), path, ast.NewTerm(ast.Number(built))).Value
			doc.Notes.GitOps.Rounded = append(doc.Notes.GitOps.Rounded, document.Rounding{Path: path, Written: written, Built: built})
		}
	}

	return doc
}

// substituted is the origin of an object whose variables are replaced.
type substituted struct {
	before    document.Document
	uses      []use
	variables *variables
}

// Scope implements document.Origin.
func (s substituted) Scope() string { return s.before.Origin.Scope() }

// From implements document.Amended.
func (s substituted) From(path fieldpath.Path) (document.Document, bool) {
	return s.before, !slices.ContainsFunc(s.uses, func(one use) bool { return path.HasPrefix(one.path) || one.path.HasPrefix(path) })
}

// Locate implements document.Origin. A value is last written by the variable that gives most of it. Its key is where the variable is used.
func (s substituted) Locate(_ document.Document, path fieldpath.Path, part document.Part) []finding.Location {
	var given []variable

	written := path

	for _, one := range s.uses {
		if !path.HasPrefix(one.path) {
			continue
		}

		written = slices.Concat(one.written, path[len(one.path):])

		for _, name := range one.names {
			if set, isSet := s.variables.byName[name]; isSet && !set.isUnknown && (len(path) == len(one.path) || one.text == gitops.FieldOf(s.before).Below(one.written).Text()) {
				given = append(given, set)
			}
		}
	}

	places := s.before.Origin.Locate(s.before, written, part)
	if len(given) == 0 {
		return places
	}

	slices.SortStableFunc(given, func(a, b variable) int { return len(b.value) - len(a.value) })

	var sources []finding.Location
	for _, one := range given {
		sources = append(sources, gitops.Noted(one.from.Places(), "where the variable is set")...)
	}

	if part == document.KeyPart {
		return slices.Concat(places, sources)
	}

	sources[0].Note = ""

	return slices.Concat(sources, gitops.Noted(places, "where the variable is used"))
}
