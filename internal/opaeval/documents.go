package opaeval

import (
	"context"
	"errors"
	"fmt"

	"github.com/fleetvet/fleetvet/internal/check"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/files"
)

// readDocuments reads the input as check does, so that the rules recognise a KUDO
// package's parameters or a patch.
func readDocuments(ctx context.Context, options Options) ([]document.Document, error) {
	input := deploy.Input{Paths: []string{options.Input}, Stdin: options.Stdin}

	// The configuration's ignored paths are for walks, not for an input that is asked for.
	batch, err := check.Load(ctx, check.Options{Input: input, Config: options.Config.WithoutIgnores()})
	if err != nil {
		return nil, err
	}

	docs, err := onlyNamed(batch.Documents, input)
	if err != nil {
		return nil, err
	}

	if len(docs) == 0 {
		return nil, fmt.Errorf("%s: the input holds no document", options.Input)
	}

	for i, doc := range docs {
		// A duplicate key is no such fault: the value can still be read, and a rule reports it.
		if faults := doc.Notes.Faults; faults != nil {
			return nil, doc.Wrap(errors.New(faults[0].Reason))
		}

		docs[i], _ = batch.Target.Schemas.Validate(ctx, doc, nil)
	}

	return docs, nil
}

// onlyNamed leaves out the rest of the chart or package that a file belongs to.
// If that did not render, it is an error only where the path itself has lost documents.
func onlyNamed(docs []document.Document, input deploy.Input) ([]document.Document, error) {
	var (
		kept      []document.Document
		failure   error
		isCovered = input.Open(nil).Covers
	)

	for _, doc := range docs {
		switch {
		case doc.Notes.Failure != nil && failure == nil:
			failure = doc.Wrap(fmt.Errorf("does not render: %q", doc.Notes.Failure.Reason))
		case doc.Class != document.RenderFailure && doc.Class != document.Encrypted && isCovered(doc.File):
			kept = append(kept, doc)
		}
	}

	if files.IsRegular(input.Tree, input.Paths[0]) && len(kept) > 0 {
		return kept, nil
	}

	return kept, failure
}
