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
		found, names = make([][]document.Document, len(paths)), make([][]string, len(paths))
		paramKinds   []schema.GroupKind
		paramWords   []string
		err          error
	)

	for i, path := range paths {
		if names[i], err = loader.FilteredPaths([]string{path}, checker.AllBut(".yaml", ".yml", ".json")); err != nil {
			return nil, fmt.Errorf("reading the policies: %w", err)
		}

		for _, name := range names[i] {
			docs, err := ReadFile(name, cluster.PolicyWords...)
			if err != nil {
				return nil, err
			}

			for _, doc := range docs {
				if cluster.IsPolicy(doc.Type().GroupKind()) {
					found[i] = append(found[i], doc)
				}

				if kind := cel.ParamKindOf(doc.Value); isAdmissionPolicy(doc) && !kind.Empty() {
					paramKinds, paramWords = append(paramKinds, kind), append(paramWords, kind.Kind)
				}
			}
		}
	}

	for i := 0; paramKinds != nil && i < len(paths); i++ {
		for _, name := range names[i] {
			docs, err := ReadFile(name, paramWords...)
			if err != nil {
				return nil, err
			}

			found[i] = append(found[i], slices.DeleteFunc(docs, func(doc document.Document) bool {
				return !slices.Contains(paramKinds, doc.Type().GroupKind()) || cluster.IsPolicy(doc.Type().GroupKind())
			})...)
		}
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
