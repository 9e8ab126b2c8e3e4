// Package kudo loads KUDO operator packages as KUDO does, renders their
// templates in a sandbox, and tells the rules what it saw.
package kudo

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/manifest"
	"github.com/fleetvet/fleetvet/internal/render"
	"github.com/fleetvet/fleetvet/internal/sandbox"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// The files of a package, beside templates/.
const (
	OperatorFile = "operator.yaml"
	ParamsFile   = "params.yaml"
)

const (
	roleOperator      manifest.Role = "kudo-operator"
	roleParams        manifest.Role = "kudo-params"
	roleParameterFile manifest.Role = "kudo-parameter-file"
)

const groupPrefix = "kudo.dev/"

// Recognise gives a role to one of KUDO's files, and tells the rules about the templates of an OperatorVersion.
func Recognise(doc *manifest.Document) {
	switch {
	case doc.Role == manifest.RoleObject:
		if doc.String("kind") == "OperatorVersion" && strings.HasPrefix(doc.String("apiVersion"), groupPrefix) {
			render.Annotate(doc, "uses", usesInObject(doc.Value))
		}
	case isParams(doc):
		doc.Role = roleParams
		render.AnnotateSpellings(doc)
	}
}

// isParams is strict about a file without KUDO's apiVersion, since many tools have a params.yaml.
func isParams(doc *manifest.Document) bool {
	keys := keysOf(doc)
	if strings.HasPrefix(doc.String("apiVersion"), groupPrefix) {
		return slices.Contains(keys, "parameters")
	}

	parameters, _ := doc.Value.Find(ast.Ref{ast.InternedTerm("parameters")})
	_, isList := parameters.(*ast.Array)

	return isList && filepath.Base(doc.File) == ParamsFile &&
		!slices.ContainsFunc(keys, func(key string) bool { return key != "parameters" && key != "groups" })
}

func isOperator(doc *manifest.Document) bool {
	keys := keysOf(doc)

	return strings.HasPrefix(doc.String("apiVersion"), groupPrefix) && keys != nil ||
		slices.Contains(keys, "operatorversion") && slices.Contains(keys, "plans")
}

// keysOf returns the keys of a document that is no object, in lower case, as KUDO matches them.
func keysOf(doc *manifest.Document) []string {
	var keys []string

	if object, ok := doc.Value.(ast.Object); ok && doc.Role != manifest.RoleObject {
		for _, key := range object.Keys() {
			keys = append(keys, strings.ToLower(terms.Text(key)))
		}
	}

	return keys
}

// IsPackage reports whether the folder is a package, though perhaps a broken one.
func IsPackage(folder string) bool {
	if slices.ContainsFunc(manifest.Peek(filepath.Join(folder, OperatorFile)), isOperator) {
		return true
	}

	_, err := os.Stat(filepath.Join(folder, "templates"))

	return err == nil && slices.ContainsFunc(manifest.Peek(filepath.Join(folder, ParamsFile)), isParams)
}

// Package is the outcome of rendering a package.
type Package struct {
	render.Result

	// Operator is the text of operator.yaml, if there is one.
	Operator []byte
	Facts    Facts
	Uses     []Use
	// ParameterFiles are rendered for child operators.
	ParameterFiles []render.Output

	folder string
}

// Facts are what the rules for its two files need to know of the rest of the package.
type Facts struct {
	Plans     []string `json:"plans,omitzero"`
	Templates []string `json:"templates,omitzero"`
	// Renders says that every template rendered.
	Renders bool `json:"renders"`
}

var job = sandbox.Job[string, Package]{Name: "kudo", Work: examine}

func init() { job.Serve() }

// Render renders the package in a folder. Whatever goes wrong becomes the result's Failure.
func Render(ctx context.Context, folder string, limit time.Duration) *Package {
	result, err := job.Run(ctx, folder, limit)
	if err != nil {
		// The two files can be checked all the same.
		result, _ = read(folder)
		result.Failure = &render.Failure{File: filepath.Join(folder, OperatorFile), Reason: err.Error()}
	}

	result.folder = folder

	return &result
}

// OwnDocuments returns the documents that are no objects: the package's files, and its failure.
func (p *Package) OwnDocuments() []*manifest.Document {
	docs := (&render.Source{File: filepath.Join(p.folder, OperatorFile), Data: p.Operator}).Documents(roleOperator)
	for _, doc := range docs {
		doc.Annotate("package", render.Term(p.Facts))
	}

	for _, source := range p.Sources {
		for _, doc := range source.Documents(roleParams) {
			doc.Annotate("package", render.Term(p.Facts))
			render.Annotate(doc, "uses", p.Uses)
			docs = append(docs, doc)
		}
	}

	for _, output := range p.ParameterFiles {
		for _, doc := range p.Documents(output, p.folder) {
			doc.Role = roleParameterFile
			docs = append(docs, doc)
		}
	}

	for _, doc := range docs {
		render.AnnotateSpellings(doc)
	}

	if p.Failure != nil {
		docs = append(docs, p.Failure.Document("package"))
	}

	return docs
}
