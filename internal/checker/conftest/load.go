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
	"github.com/open-policy-agent/opa/v1/storage/inmem"
	"github.com/open-policy-agent/opa/v1/topdown/cache"

	"github.com/fleetvet/fleetvet/builtins"
)

func init() { builtins.Register() }

// DefaultNamespace is the Rego package that runs when none is named.
const DefaultNamespace = "main"

// Options say which policies to load, and how to run them.
type Options struct {
	// Policies and Data are files or folders, of Rego and of YAML or JSON.
	Policies, Data []string
	// Namespaces are Rego packages, or glob patterns for them. None means DefaultNamespace.
	Namespaces    []string
	AllNamespaces bool
	// Combine gives the policies all the documents at once.
	Combine bool
	// RegoVersion is "v0" or "v1". Empty means v1.
	RegoVersion string
	// Offline refuses policies that call http.send or net.lookup_ip_addr, and fetches no JSON schema.
	Offline bool
	// Log receives what one evaluation printed and, with Trace, each of its steps.
	// It is called concurrently. If it is nil, print does nothing.
	Log   func(lines []string)
	Trace bool
}

// Checker holds compiled policies. It is safe for concurrent use.
type Checker struct {
	namespaces []namespace
	query      rego.PreparedEvalQuery
	responses  cache.InterQueryCache
	workDir    string
	log        func(lines []string)
	trace      bool
	combine    bool
}

// Load reads and compiles the policies. Policies that could never fail are an error.
func Load(ctx context.Context, options Options) (*Checker, error) {
	modules, err := readModules(options)
	if err != nil {
		return nil, err
	}

	data, err := readData(options.Data)
	if err != nil {
		return nil, err
	}

	compiler := ast.NewCompiler().WithCapabilities(capabilities(options.Offline)).WithEnablePrintStatements(options.Log != nil)
	if compiler.Compile(maps.Clone(modules)); compiler.Failed() {
		return nil, compileError(compiler.Errors, options)
	}

	set := &Checker{responses: cache.NewInterQueryCache(nil), log: options.Log, trace: options.Trace && options.Log != nil, combine: options.Combine}

	if set.namespaces, err = selectNamespaces(modules, options); err != nil {
		return nil, err
	}

	if set.workDir, err = os.Getwd(); err != nil {
		return nil, err
	}

	environment, err := info.New()
	if err != nil {
		return nil, err
	}

	set.query, err = rego.New(append(
		parserFunctions(),
		rego.Query(queryFor(set.namespaces)),
		rego.Compiler(compiler),
		rego.Store(inmem.NewFromObjectWithOpts(data, inmem.OptReturnASTValuesOnRead(true))),
		rego.Runtime(environment),
		rego.StrictBuiltinErrors(true),
		rego.GenerateJSON(func(term *ast.Term, _ *rego.EvalContext) (any, error) { return term, nil }),
	)...).PrepareForEval(ctx)
	if err != nil {
		return nil, fmt.Errorf("a deny, violation or warn rule must be a set of messages, and exception a set of arrays: %w", err)
	}

	return set, nil
}
