package enforced

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/open-policy-agent/opa/v1/loader"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/cel"
	"github.com/fleetvet/fleetvet/internal/checker/gatekeeper"
	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

// Find returns, for each path, the policies at or below it and the objects of the kinds of their parameters.
// Other YAML, such as the fixtures of tests, need not parse.
func Find(paths ...string) ([][]document.Document, error) {
	var (
		found      = make([][]document.Document, len(paths))
		paramKinds []schema.GroupKind
		paramWords []string
		err        error
	)

	for i, path := range paths {
		if found[i], err = readAll(path, cluster.PolicyWords, cluster.IsPolicy); err != nil {
			return nil, err
		}

		for _, doc := range found[i] {
			if kind := cel.ParamKindOf(doc.Value); isAdmissionPolicy(doc) && !kind.Empty() && !cluster.IsPolicy(kind) {
				paramKinds, paramWords = append(paramKinds, kind), append(paramWords, kind.Kind)
			}
		}
	}

	for i := 0; paramKinds != nil && i < len(paths); i++ {
		params, err := readAll(paths[i], paramWords, func(kind schema.GroupKind) bool { return slices.Contains(paramKinds, kind) })
		if err != nil {
			return nil, err
		}

		found[i] = append(found[i], params...)
	}

	return found, nil
}

// readAll returns the objects of the wanted kinds in those files at or below a path that mention one of the words.
func readAll(path string, words []string, wants func(schema.GroupKind) bool) (found []document.Document, _ error) {
	names, err := loader.FilteredPaths([]string{path}, checker.AllBut(".yaml", ".yml", ".json"))
	if err != nil {
		return nil, fmt.Errorf("reading the policies: %w", err)
	}

	for _, name := range names {
		docs, err := ReadFile(name, words...)
		if err != nil {
			return nil, err
		}

		found = append(found, slices.DeleteFunc(docs, func(doc document.Document) bool { return !wants(doc.Type().GroupKind()) })...)
	}

	return found, nil
}

// ReadFile returns the documents of a file that mentions one of the texts, and an error if any part of them cannot be read.
func ReadFile(name string, mentions ...string) ([]document.Document, error) {
	data, err := files.ReadRegular(files.Tree{}, name)
	if err != nil {
		return nil, err
	}

	// Text in no known encoding is read, and refused there.
	if text, fault := yamlread.ToUTF8(data); fault == nil && !slices.ContainsFunc(mentions, func(one string) bool { return bytes.Contains(text, []byte(one)) }) {
		return nil, nil
	}

	docs := document.Read(filepath.Clean(name), data)
	for _, doc := range docs {
		if faults := doc.Notes.Faults; faults != nil {
			return nil, checker.ErrorAt(doc, faults[0].Path, errors.New(faults[0].Reason))
		}
	}

	return docs, nil
}

// The kinds of admissionregistration.k8s.io.
const (
	registration     = "admissionregistration.k8s.io"
	validatingPolicy = "ValidatingAdmissionPolicy"
	mutatingPolicy   = "MutatingAdmissionPolicy"
)

func isKind(doc document.Document, kinds ...string) bool {
	return slices.Contains(kinds, doc.Kind()) && doc.Type().Group == registration
}

func isAdmissionPolicy(doc document.Document) bool {
	return isKind(doc, validatingPolicy, mutatingPolicy)
}

func isBinding(doc document.Document) bool {
	return isKind(doc, validatingPolicy+"Binding", mutatingPolicy+"Binding")
}

// Enforces reports whether a document puts a policy into force, as a Constraint and a binding do.
func Enforces(doc document.Document) bool {
	return gatekeeper.IsConstraint(doc) || isKind(doc, validatingPolicy+"Binding")
}
