package kudo

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/sandbox"
	"github.com/fleetvet/fleetvet/internal/deploy/templated"
	"github.com/fleetvet/fleetvet/internal/deploy/valuetrace"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// request asks for the package in a directory. Question, if set, is all that is asked.
type request struct {
	Tree     files.Tree
	Dir      string
	Question *valuetrace.Question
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
	Instance       instance
}

var job = sandbox.Job[request, outcome]{Name: "kudo", Work: renderAndTrace}

func init() { job.Serve() }

// Render renders a package, and returns all that is to be checked of it.
func Render(ctx context.Context, input *deploy.Input, dir string, limit sandbox.Terms) deploy.Output {
	asked, root := request{Tree: input.Tree, Dir: dir}, filepath.Join(dir, operatorFile)

	result, err := job.Run(ctx, asked, limit)
	if err != nil {
		// The two files can be checked all the same.
		result, _ = read(asked)
		result.Failure = &valuetrace.Failure{File: root, Reason: err.Error()}
	}

	rendering := &templated.Rendering{
		Result: &result.Result, Tree: input.Tree, Root: root, Scope: dir, Complete: result.Instance.enhance, Name: parameterName, Limit: limit.Limit,
		Ask: func(question valuetrace.Question) (valuetrace.Answer, error) {
			answered, err := job.Run(ctx, request{Tree: input.Tree, Dir: dir, Question: &question}, limit)

			return answered.Answer, err
		},
	}
	rendering.Explain()

	switch {
	case result.Failure != nil:
		result.Failure.Of = document.FailedPackage
		result.Unchecked, result.Problems = append(result.Unchecked, result.Failure.Unchecked(finding.NotBuilt)), append(result.Problems, *result.Failure)
	case !result.Facts.Renders:
		result.Unchecked = append(result.Unchecked, finding.NotBuilt.Of(root))
	}

	output := rendering.Output(input, result.ownDocuments(dir, rendering))
	output.IsMade = output.IsMade && result.Facts.Renders

	return output
}

// parameterName returns the name of the parameter whose default holds a path of params.yaml, or "".
func parameterName(doc document.Document, path fieldpath.Path) string {
	if len(path) < 3 || !strings.EqualFold(terms.Text(path[2]), "default") {
		return ""
	}

	return terms.Text(path[:2].In(doc.Value), "name")
}

// ownDocuments returns the documents that are no objects: the package's files.
func (o *outcome) ownDocuments(dir string, rendering *templated.Rendering) []document.Document {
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
		for _, doc := range rendering.Documents(output) {
			docs = append(docs, valuetrace.WithSpellings(doc.As(document.KudoParameterFile)))
		}
	}

	return docs
}
