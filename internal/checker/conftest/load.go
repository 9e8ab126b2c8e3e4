// Package conftest is the checker for a user's own policies, with conftest's conventions.
package conftest

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"
	"github.com/open-policy-agent/opa/v1/storage"
	"github.com/open-policy-agent/opa/v1/storage/inmem"
	"github.com/open-policy-agent/opa/v1/topdown/cache"

	"github.com/fleetvet/fleetvet/builtins"
	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/access"
	"github.com/fleetvet/fleetvet/internal/config"
)

func init() { builtins.Register() }

// DefaultNamespace is the Rego package that runs when none is named.
const DefaultNamespace = "main"

// Checker holds compiled policies. It is safe for concurrent use.
type Checker struct {
	// namespaces holds only the rules that are on.
	namespaces []*namespace
	// rules are all those of these namespaces, and unselected those of the others.
	rules, unselected []Rule
	source            *Source
	library           *library
	config            *config.Config
	query             rego.PreparedEvalQuery
	limits            *access.Limits
	responses         cache.InterQueryCache
	workDir           string
	log               func(lines []string)
	trace             bool
	combine           bool
	// readsItems says that some policy may look inside a List.
	readsItems bool
}

// Program is the user's Rego, compiled, with all that it needs to run.
type Program struct {
	// Modules are as they were parsed, by file name.
	Modules  map[string]*ast.Module
	Compiler *ast.Compiler
	Store    storage.Store
	Limits   *access.Limits

	library *library
}

// Compile reads the Rego files and the data.
func Compile(options checker.PolicyOptions) (*Program, error) {
	source, err := Read(options)
	if err != nil {
		return nil, err
	}

	return source.compile(options)
}

func (s *Source) compile(options checker.PolicyOptions) (*Program, error) {
	linked := &library{}

	compiler := ast.NewCompiler().WithCapabilities(capabilities()).WithModuleLoader(linked.loader(s, options)).
		WithEnablePrintStatements(options.Log != nil).WithStrict(options.Strict)
	if compiler.Compile(maps.Clone(s.Modules)); compiler.Failed() {
		return nil, fmt.Errorf("compiling the policies: %w", checker.WithReplacements(compiler.Errors))
	}

	limits, err := options.Limits(s.Modules)
	if err != nil {
		return nil, err
	}

	return &Program{
		Modules: maps.Clone(s.Modules), Compiler: compiler, Limits: limits, library: linked,
		Store: inmem.NewFromObjectWithOpts(s.Data, inmem.OptReturnASTValuesOnRead(true)),
	}, nil
}

// Load compiles the policies. Policies that could never fail are an error.
// It returns nil if they hold nothing but a copy of the built-in rules, and those are on.
func Load(ctx context.Context, options checker.PolicyOptions) (*Checker, error) {
	source, err := Read(options)
	if err != nil {
		return nil, err
	}

	own := withoutExport(source.Modules)

	queried := source.Modules
	if !options.Alone {
		queried = own
	}

	all := findNamespaces(queried)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if space := all[name]; space.fault == nil {
			space.fault = cmp.Or(space.checkIDs(), space.separate())
		}
	}

	program, err := source.compile(options)
	if err != nil {
		return nil, err
	}

	if len(queried) < len(source.Modules) {
		options.Notef("the rules that fleetvet exported are not run, since the built-in rules are on")

		if len(all) == 0 {
			return nil, nil
		}
	}

	set := &Checker{
		responses: cache.NewInterQueryCache(nil), log: options.Log, trace: options.Trace && options.Log != nil,
		limits: program.Limits, combine: options.Combine, readsItems: mentionsItems(queried) || options.Combine && program.library.refs != nil,
		source: &Source{Modules: own, Data: source.Data}, library: program.library, config: cmp.Or(options.Config, &config.Config{}),
	}

	if err := set.choose(all, options); err != nil {
		return nil, err
	}

	noteReviews(own, set.namespaces, options)

	if set.workDir, err = os.Getwd(); err != nil {
		return nil, err
	}

	set.query, err = rego.New(
		WithBuiltins,
		rego.Query(queryFor(set.namespaces, set.library)),
		rego.Compiler(program.Compiler),
		rego.Store(program.Store),
		rego.StackTraces(true),
		rego.GenerateJSON(func(term *ast.Term, _ *rego.EvalContext) (any, error) { return term, nil }),
	).PrepareForEval(ctx)
	if err != nil {
		return nil, fmt.Errorf("a deny, violation or warn rule must be a set of messages, and exception a set of arrays: %w", err)
	}

	return set, nil
}

// choose sorts the rules into those that run, those that are off, and those of other namespaces.
func (c *Checker) choose(all map[string]*namespace, options checker.PolicyOptions) error {
	selected, err := selectNamespaces(all, options)
	if err != nil {
		return err
	}

	for _, space := range selected {
		delete(all, space.name)

		c.rules = append(c.rules, space.rules...)
		space.rules = slices.DeleteFunc(slices.Clone(space.rules), func(one Rule) bool {
			if !one.isOff(options.Config) {
				return false
			}

			space.bodies -= len(one.bodies)

			return true
		})
		c.namespaces = append(c.namespaces, space)
	}

	rest := slices.SortedFunc(maps.Values(all), func(a, b *namespace) int { return cmp.Compare(a.name, b.name) })
	for _, space := range rest {
		c.unselected = append(c.unselected, space.rules...)
	}

	noteUnselected(rest, options)

	return nil
}
