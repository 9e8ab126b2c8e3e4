// Package opaeval is "opa eval" with the built-in rules loaded, on each document
// that fleetvet's exact reader finds.
package opaeval

import (
	"context"
	"io"
	"io/fs"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/loader"
	"github.com/open-policy-agent/opa/v1/rego"
	"github.com/open-policy-agent/opa/v1/storage"
	"github.com/open-policy-agent/opa/v1/storage/inmem"
	"github.com/open-policy-agent/opa/v1/topdown/print"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/access"
	"github.com/fleetvet/fleetvet/internal/checker/conftest"
	"github.com/fleetvet/fleetvet/internal/config"
)

// sourcePath is where the library looks for how the document was written.
var sourcePath = storage.Path{"fleetvet", "configured", "source"}

// Options are those of opa eval.
type Options struct {
	Query   string
	Package string
	Imports []string
	// Input is a file, a folder, source.Stdin, or "" for no input.
	Input string
	Stdin io.Reader
	// Data and Bundles are paths to load, without the names that match a pattern in Ignore.
	Data, Bundles, Ignore []string
	V0Compatible          bool
	StrictBuiltinErrors   bool
	Allow                 access.Grant
	// Prints receives the output of print.
	Prints func(lines []string)
	Config *config.Config
}

func (o Options) version() ast.RegoVersion {
	if o.V0Compatible {
		return ast.RegoV0
	}

	return ast.RegoV1
}

type printer func(lines []string)

// Print implements print.Hook.
func (p printer) Print(_ print.Context, text string) error {
	p([]string{text})

	return nil
}

// Answer holds the results for one document. It has none if the query is undefined there.
type Answer struct {
	Document Place
	Results  rego.ResultSet
}

// Place is where a document starts.
type Place struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

// Defined reports whether the query has a result.
func (a Answer) Defined() bool { return len(a.Results) > 0 }

// Run evaluates the query on each document in turn, or once if there is no input.
func Run(ctx context.Context, options Options) ([]Answer, error) {
	store := inmem.NewWithOpts(inmem.OptReturnASTValuesOnRead(true))

	txn, err := store.NewTransaction(ctx, storage.WriteParams)
	if err != nil {
		return nil, err
	}

	defer store.Abort(ctx, txn)

	prepared, err := prepare(ctx, options, store, txn)
	if err != nil {
		return nil, err
	}

	ctx = limitsFor(options, prepared.Modules()).In(ctx)

	if options.Input == "" {
		results, err := prepared.Eval(ctx, rego.EvalTransaction(txn))

		return []Answer{{Results: results}}, err
	}

	docs, err := readDocuments(ctx, options)
	if err != nil {
		return nil, err
	}

	if err := storage.MakeDir(ctx, store, txn, sourcePath); err != nil {
		return nil, err
	}

	answers := make([]Answer, len(docs))

	for i, doc := range docs {
		answers[i].Document = Place{File: doc.File, Line: doc.Start().Line}

		notes, err := doc.Source()
		if err == nil {
			err = store.Write(ctx, txn, storage.AddOp, sourcePath, notes)
		}

		if err != nil {
			return nil, err
		}

		if answers[i].Results, err = prepared.Eval(ctx, rego.EvalTransaction(txn), rego.EvalParsedInput(doc.Value)); err != nil {
			return nil, doc.Wrap(err)
		}
	}

	return answers, nil
}

func prepare(ctx context.Context, options Options, store storage.Store, txn storage.Transaction) (rego.PreparedEvalQuery, error) {
	version := options.version()

	ignored := func(path string, file fs.FileInfo, depth int) bool {
		return slices.ContainsFunc(options.Ignore, func(pattern string) bool { return loader.GlobExcludeName(pattern, 1)(path, file, depth) })
	}

	settings := []func(*rego.Rego){
		rego.Query(options.Query), rego.Package(options.Package), rego.Imports(options.Imports),
		rego.SetRegoVersion(version), rego.Capabilities(ast.CapabilitiesForThisVersion(ast.CapabilitiesRegoVersion(version))),
		rego.Store(store), rego.Transaction(txn),
		rego.Load(options.Data, ignored), rego.WithFilter(ignored), rego.SkipBundleVerification(true),
		rego.StrictBuiltinErrors(options.StrictBuiltinErrors),
		rego.EnablePrintStatements(true), rego.PrintHook(printer(options.Prints)),
	}

	settings = append(settings, withLibrary(options)...)

	for _, bundle := range options.Bundles {
		settings = append(settings, rego.LoadBundle(bundle))
	}

	declared, err := readDeclared(options)
	if err != nil {
		return rego.PreparedEvalQuery{}, err
	}

	for _, module := range declared.Modules {
		settings = append(settings, rego.ParsedModule(module))
	}

	prepared, err := rego.New(append(settings, conftest.WithBuiltins)...).PrepareForEval(ctx)
	if err != nil {
		return prepared, checker.WithReplacements(err)
	}

	// OPA's loader replaces the whole store, so this data is added after it. What the flags load wins.
	for key, value := range declared.Data {
		if _, err := store.Read(ctx, txn, storage.Path{key}); !storage.IsNotFound(err) {
			continue
		}

		if err := store.Write(ctx, txn, storage.AddOp, storage.Path{key}, value); err != nil {
			return prepared, err
		}
	}

	return prepared, nil
}

// limitsFor counts the query as one more module.
func limitsFor(options Options, modules map[string]*ast.Module) *access.Limits {
	parser := ast.ParserOptions{RegoVersion: options.version(), AllFutureKeywords: true, SkipRules: true}
	if body, err := ast.ParseBodyWithOpts(options.Query, parser); err == nil {
		modules[""] = ast.MustParseModule("package query\nquery := true")
		modules[""].Rules[0].Body = body
	}

	roots := checker.PolicyOptions{}.Under(options.Config).Roots(slices.Concat(options.Data, options.Bundles)...)

	return &access.Limits{Grant: options.Allow, Checkouts: roots, Modules: modules}
}

// readDeclared reads the policies of the configuration, except those that a flag loads.
func readDeclared(options Options) (*conftest.Source, error) {
	policies, given := checker.PolicyOptions{}.Under(options.Config), slices.Concat(options.Data, options.Bundles)

	all := checker.DistinctPaths(policies.Policies, given)
	policies.Policies = all[:len(all)-len(given)]

	return conftest.ReadOwn(policies)
}
