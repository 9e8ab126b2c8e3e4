package query

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/input"
	"github.com/fleetvet/fleetvet/internal/manifest"
	"github.com/fleetvet/fleetvet/internal/render"
)

// readDocuments reads the input as check does, so that the rules know a KUDO
// package's parameters or a patch for what they are.
func readDocuments(ctx context.Context, options Options) ([]*manifest.Document, error) {
	found, err := input.Find(ctx, []string{options.Input}, input.Options{
		Stdin: options.Stdin, Ignores: func(string) bool { return false }, MaxDocumentSize: manifest.MaxDocumentSize,
	})
	if err != nil {
		return nil, err
	}

	var docs []*manifest.Document

	for units := found.Units; len(units) > 0; units = units[1:] {
		batch := units[0]()
		docs, units = append(docs, batch.Documents...), append(units, batch.More...)
	}

	docs, err = onlyNamed(docs, options.Input)
	if err != nil {
		return nil, err
	}

	if len(docs) == 0 {
		return nil, fmt.Errorf("%s: the input holds no document", options.Input)
	}

	slices.SortStableFunc(docs, manifest.Compare)

	for _, doc := range docs {
		// A duplicate key is no such fault: the value can still be read, and a rule reports it.
		if doc.Source().Get(ast.InternedTerm("faults")) != nil {
			return nil, at(doc, errors.New(doc.Faults()[0].Reason))
		}
	}

	return docs, nil
}

// onlyNamed leaves out the rest of the chart or package that a file belongs to.
// If that did not render, it is an error only where the path itself has lost documents.
func onlyNamed(docs []*manifest.Document, path string) ([]*manifest.Document, error) {
	var (
		kept    []*manifest.Document
		failure error
		isNamed = input.Named([]string{path})
	)

	for _, doc := range docs {
		if doc.Role != render.RoleFailure && isNamed(doc.File) {
			kept = append(kept, doc)
		} else if reason, err := doc.Source().Find(failureReason); err == nil && failure == nil {
			failure = at(doc, fmt.Errorf("does not render: %s", reason))
		}
	}

	if info, err := os.Stat(path); err == nil && !info.IsDir() && len(kept) > 0 {
		return kept, nil
	}

	return kept, failure
}

var failureReason = ast.Ref{ast.StringTerm("failure"), ast.StringTerm("reason")}
