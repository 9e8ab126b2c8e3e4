package kudo

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/sandbox"
	"github.com/fleetvet/fleetvet/internal/deploy/templated"
	"github.com/fleetvet/fleetvet/internal/deploy/valuetrace"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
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
	// Refusals are the reasons for which KUDO refuses templates that render.
	Refusals []valuetrace.Failure
	Instance instance
}

// question is one about the package at a location.
type question struct {
	location
	valuetrace.Question
}

var (
	renderJob = sandbox.Job[location, outcome]{Name: "kudo", Work: renderAndTrace}
	answerJob = sandbox.Job[question, valuetrace.Answer]{Name: "kudo-question", Work: answer}
)

func init() {
	renderJob.Serve()
	answerJob.Serve()
}

// Render renders a package, and returns all that is to be checked of it.
func Render(ctx context.Context, input *deploy.Input, dir string, limit sandbox.Terms) deploy.Output {
	at := location{Tree: input.Tree, Dir: dir}
	result, root := renderPackage(ctx, at, limit), filepath.Join(dir, operatorFile)

	rendering := &templated.Rendering{
		Result: &result.Result, Tree: input.Tree, Root: root,
		Scope: dir, InstalledBy: "kudo", Complete: result.Instance.enhance, Name: parameterName, Limit: limit.Limit,
		Ask: func(asked valuetrace.Question) (valuetrace.Answer, error) {
			return answerJob.Run(ctx, question{location: at, Question: asked}, limit)
		},
	}
	var secrets map[string][]string
	if result.Failure != nil {
		secrets = rendering.Explain()
	}

	own := result.ownDocuments(dir, rendering)

	switch {
	case result.Failure != nil:
		result.Unchecked = append(result.Unchecked, result.Failure.Unchecked(finding.NotBuilt))
		own = append(own, rendering.Failed(document.Failure{Of: document.FailedPackage, Reason: result.Failure.Reason}, result.Failure.Location(input.Tree)))
	case !result.Facts.Renders:
		result.Unchecked = append(result.Unchecked, finding.NotBuilt.Of(root))
	}

	for _, refusal := range result.Refusals {
		own = append(own, rendering.Failed(document.Failure{Of: document.FailedTemplate, Reason: refusal.Reason}, refusal.Location(input.Tree)))
	}

	output := rendering.Output(input, own)
	output.Secrets, output.IsMade = secrets, output.IsMade && result.Facts.Renders

	return output
}

// parameterName returns the name of the parameter whose default holds a path of params.yaml, or "".
func parameterName(doc document.Document, path fieldpath.Path) string {
	if len(path) < 3 {
		return ""
	}

	name, _ := doc.Value.Find(ast.Ref(path[:2].Key("name")))
	text, _ := name.(ast.String)

	if key, _ := path.KeyAt(2); !strings.EqualFold(key, "default") {
		return ""
	}

	return string(text)
}

// renderPackage makes whatever goes wrong the result's Failure.
func renderPackage(ctx context.Context, at location, limit sandbox.Terms) *outcome {
	result, err := renderJob.Run(ctx, at, limit)
	if err != nil {
		// The two files can be checked all the same.
		result, _ = read(at)
		result.Failure = &valuetrace.Failure{File: filepath.Join(at.Dir, operatorFile), Reason: err.Error()}
	}

	return &result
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
