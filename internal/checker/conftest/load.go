// Package conftest is the checker for a user's own policies, with conftest's conventions.
package conftest

import (
	"context"
	"fmt"
	"maps"
	"os"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"
	"github.com/open-policy-agent/opa/v1/runtime/info"
	"github.com/open-policy-agent/opa/v1/storage"
	"github.com/open-policy-agent/opa/v1/storage/inmem"
	"github.com/open-policy-agent/opa/v1/topdown/cache"

	"github.com/fleetvet/fleetvet/builtins"
	"github.com/fleetvet/fleetvet/internal/checker"
)

func init() { builtins.Register() }

// DefaultNamespace is the Rego package that runs when none is named.
const DefaultNamespace = "main"

// Checker holds compiled policies. It is safe for concurrent use.
type Checker struct {
	namespaces []namespace
	query      rego.PreparedEvalQuery
	responses  cache.InterQueryCache
	workDir    string
	log        func(lines []string)
	trace      bool
	combine    bool
	// readsItems says that some policy may look inside a List.
	readsItems bool
}

// Program is the user's Rego, compiled, with all that it needs to run.
type Program struct {
	// Modules are as they were parsed, by file name.
	Modules  map[string]*ast.Module
	Compiler *ast.Compiler
	Store    storage.Store
	// Runtime is what opa.runtime returns.
	Runtime *ast.Term
}

// Compile reads the Rego files and the data.
func Compile(options checker.PolicyOptions) (*Program, error) {
	modules, err := readModules(options)
	if err != nil {
		return nil, err
	}

	data, err := readData(options.Data)
	if err != nil {
		return nil, err
	}

	compiler := ast.NewCompiler().WithCapabilities(capabilities(options.Webhook)).
		WithEnablePrintStatements(options.Log != nil).WithStrict(options.Strict)
	if compiler.Compile(maps.Clone(modules)); compiler.Failed() {
		return nil, compileError(compiler.Errors, options)
	}

	environment, err := info.New()
	if err != nil {
		return nil, err
	}

	return &Program{
		Modules: modules, Compiler: compiler, Runtime: environment,
		Store: inmem.NewFromObjectWithOpts(data, inmem.OptReturnASTValuesOnRead(true)),
	}, nil
}

// Load compiles the policies. Policies that could never fail are an error.
// It returns nil if they hold nothing but a copy of the built-in rules, and those are on.
func Load(ctx context.Context, options checker.PolicyOptions) (*Checker, error) {
	program, err := Compile(options)
	if err != nil {
		return nil, err
	}

	own := withoutExport(program.Modules)

	queried := program.Modules
	if !options.Alone {
		queried = own
	}

	if len(queried) < len(program.Modules) {
		options.Notef("the rules that fleetvet exported are not run, since the built-in rules are on")

		if len(findNamespaces(queried)) == 0 {
			return nil, nil
		}
	}

	set := &Checker{
		responses: cache.NewInterQueryCache(nil), log: options.Log, trace: options.Trace && options.Log != nil,
		combine: options.Combine, readsItems: mentionsItems(queried),
	}

	if set.namespaces, err = selectNamespaces(queried, options); err != nil {
		return nil, err
	}

	noteReviews(own, set.namespaces, options)

	if set.workDir, err = os.Getwd(); err != nil {
		return nil, err
	}

	set.query, err = rego.New(append(
		parserFunctions(),
		rego.Query(queryFor(set.namespaces)),
		rego.Compiler(program.Compiler),
		rego.Store(program.Store),
		rego.Runtime(program.Runtime),
		rego.StrictBuiltinErrors(true),
		rego.GenerateJSON(func(term *ast.Term, _ *rego.EvalContext) (any, error) { return term, nil }),
	)...).PrepareForEval(ctx)
	if err != nil {
		return nil, fmt.Errorf("a deny, violation or warn rule must be a set of messages, and exception a set of arrays: %w", err)
	}

	return set, nil
}
