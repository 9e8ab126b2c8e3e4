package kudo

import (
	"context"
	"path/filepath"
	"time"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/source/sandbox"
	"github.com/fleetvet/fleetvet/internal/source/templated"
	"github.com/fleetvet/fleetvet/internal/source/valuetrace"
)

// location is where a package lies.
type location struct {
	Tree files.Tree
	Dir  string
}

// outcome is that of rendering a package.
type outcome struct {
	valuetrace.Result
	// Operator is the text of operator.yaml, if there is one.
	Operator []byte
	Facts    document.KudoPackage
	Uses     []document.ParameterUse
	// ParameterFiles are rendered for child operators.
	ParameterFiles []valuetrace.Output
}

var job = sandbox.Job[location, outcome]{Name: "kudo", Work: renderAndTrace}

func init() { job.Serve() }

// renderPackage makes whatever goes wrong the result's Failure.
func renderPackage(ctx context.Context, at location, limit time.Duration) *outcome {
	result, err := job.Run(ctx, at, limit)
	if err != nil {
		// The two files can be checked all the same.
		result, _ = read(at)
		result.Failure = &valuetrace.Failure{File: filepath.Join(at.Dir, operatorFile), Reason: err.Error()}
	}

	return &result
}

// ownDocuments returns the documents that are no objects: the package's files, and its failure.
func (o *outcome) ownDocuments(dir string) []document.Document {
	var docs []document.Document

	for _, doc := range document.Read(filepath.Join(dir, operatorFile), o.Operator) {
		doc.Notes.Package = &o.Facts
		docs = append(docs, valuetrace.WithSpellings(doc.As(document.KudoOperator)))
	}

	for _, params := range o.Sources {
		for _, doc := range params.Documents(document.KudoParams) {
			doc.Notes.Package, doc.Notes.Uses = &o.Facts, o.Uses
			docs = append(docs, valuetrace.WithSpellings(doc))
		}
	}

	for _, output := range o.ParameterFiles {
		for _, doc := range templated.Documents(dir, &o.Result, output) {
			docs = append(docs, valuetrace.WithSpellings(doc.As(document.KudoParameterFile)))
		}
	}

	if o.Failure != nil {
		docs = append(docs, o.Failure.Document("package"))
	}

	return docs
}
