// Package gatekeeper is the checker for Gatekeeper's ConstraintTemplates and Constraints. They run on
// our OPA and not on Gatekeeper's driver, which knows none of our builtins and rounds integers.
package gatekeeper

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/loader"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetvet/fleetvet/builtins"
	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/files"
)

func init() { builtins.Register() }

const domain = ".gatekeeper.sh"

// IsConstraint reports whether a document is a Constraint, of whatever template.
func IsConstraint(doc document.Document) bool { return doc.Type().Group == "constraints"+domain }

func isTemplate(doc document.Document) bool {
	return doc.Type().GroupKind() == schema.GroupKind{Group: "templates" + domain, Kind: "ConstraintTemplate"}
}

// changesObjects holds for the resources by which Gatekeeper changes what its Constraints see.
func changesObjects(doc document.Document) bool {
	return slices.Contains([]string{"expansion" + domain, "mutations" + domain}, doc.Type().Group)
}

// Find returns Gatekeeper's resources at or below a path. Other YAML, such as the fixtures of tests, need not parse.
func Find(path string) ([]document.Document, error) {
	names, err := loader.FilteredPaths([]string{path}, checker.AllBut(".yaml", ".yml", ".json"))
	if err != nil {
		return nil, fmt.Errorf("reading the policies: %w", err)
	}

	var found []document.Document

	for _, name := range names {
		docs, err := ReadFile(name, domain+"/")
		if err != nil {
			return nil, err
		}

		for _, doc := range docs {
			if isTemplate(doc) || IsConstraint(doc) || changesObjects(doc) {
				found = append(found, doc)
			}
		}
	}

	return found, nil
}

// ReadFile returns the documents of a file that mentions a text, and an error if any part of them cannot be read.
func ReadFile(name, mention string) ([]document.Document, error) {
	data, err := files.ReadRegular(files.Tree{}, name)
	if err != nil {
		return nil, err
	}

	// In UTF-16 the text would not be found.
	if !bytes.Contains(data, []byte(mention)) && !bytes.Contains(data, []byte{0}) {
		return nil, nil
	}

	docs := document.Read(filepath.Clean(name), data)
	for _, doc := range docs {
		if faults := doc.Notes.Faults; faults != nil {
			return nil, errorAt(doc, faults[0].Path, errors.New(faults[0].Reason))
		}
	}

	return docs, nil
}

// errorAt puts the file and the line of a field before an error.
func errorAt(doc document.Document, path fieldpath.Path, err error) error {
	return fmt.Errorf("%s:%d: %w", doc.File, doc.YAML.LocateKey(path).Line, err)
}

// Load compiles the templates and validates their Constraints. It returns nil if there is no Constraint to run.
func Load(resources []document.Document, options checker.PolicyOptions) (*Checker, error) {
	templates, constraints, err := sortResources(resources, options)
	if err != nil {
		return nil, err
	}

	var (
		all      []*Constraint
		refusals []error
		compiled = map[string]*Template{}
	)

	for _, doc := range constraints {
		kind := doc.Kind()
		if compiled[kind] == nil {
			if compiled[kind], err = templateFor(kind, templates, options); err != nil {
				return nil, err
			}
		}

		constraint, err := compiled[kind].NewConstraint(doc)
		if err != nil {
			return nil, err
		}

		if constraint.action == "" {
			options.Notef("%v", doc.Wrap(fmt.Errorf("%s is not run: it has no action for %s", doc.Title(), enforcementPoint(options))))

			continue
		}

		if why := constraint.unenforceable(); options.Webhook && why != "" {
			refusals = append(refusals, doc.Wrap(fmt.Errorf("the webhook cannot enforce %s: %s", doc.Title(), why)))
		}

		all = append(all, constraint)
	}

	for _, kind := range slices.Sorted(maps.Keys(templates)) {
		if doc := templates[kind]; compiled[kind] == nil && !isExported(doc) {
			options.Notef("%v", doc.Wrap(fmt.Errorf("%s is not run: it has no Constraint", doc.Title())))
		}
	}

	if len(all) == 0 || refusals != nil {
		return nil, errors.Join(refusals...)
	}

	return newChecker(all), nil
}

func templateFor(kind string, templates map[string]document.Document, options checker.PolicyOptions) (*Template, error) {
	if doc, found := templates[kind]; found {
		return NewTemplate(doc, options)
	}

	return &Template{kind: kind, name: strings.ToLower(kind), options: options, obstacle: "no ConstraintTemplate among the policies defines " + kind}, nil
}

func isExported(doc document.Document) bool {
	return doc.Text("metadata", "labels", "app.kubernetes.io/managed-by") == "fleetvet"
}

// sortResources returns the templates by the kind that they define, and the Constraints to run, each once.
func sortResources(resources []document.Document, options checker.PolicyOptions) (
	templates map[string]document.Document, constraints []document.Document, err error,
) {
	templates = map[string]document.Document{}
	seen, hasExport := map[string]document.Document{}, false

	for _, doc := range resources {
		first, isRepeated := seen[doc.Title()]

		switch {
		case changesObjects(doc):
			options.Notef("%v", doc.Wrap(fmt.Errorf("%s is not run: Constraints see objects neither mutated nor expanded", doc.Title())))

			continue
		case isRepeated && first.Value.Compare(doc.Value) != 0:
			return nil, nil, doc.Wrap(fmt.Errorf("%s is defined differently at %s:%d", doc.Title(), first.File, first.Start().Line))
		case isRepeated:
		case isTemplate(doc):
			templates[doc.Text("spec", "crd", "spec", "names", "kind")] = doc
		case isExported(doc) && !options.Alone:
			hasExport = true
		default:
			constraints = append(constraints, doc)
		}

		seen[doc.Title()] = doc
	}

	if hasExport {
		options.Notef("the Constraints that fleetvet exported are not run, since the built-in rules are on")
	}

	return templates, constraints, nil
}
