package rules

import (
	"context"
	_ "embed"
	"slices"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/storage"
	"github.com/open-policy-agent/opa/v1/storage/inmem"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/checker/rules/guard"
	"github.com/fleetvet/fleetvet/internal/snapshot"
)

// programSnapshot is the embedded Rego with its guards, as compileSnapshot gives it. "make generate" rewrites it.
//
//go:embed program.snapshot
var programSnapshot []byte

// program is the embedded policy, compiled. It does not depend on the configuration.
type program struct {
	catalog *catalog.Catalog
	modules *snapshot.Program
	// The store is empty and never written, so one transaction serves every query.
	store       storage.Store
	transaction storage.Transaction

	guards *guard.Index
	// bodies is by rule id.
	bodies map[string]bodies
}

// answer is the variable in which each query leaves its result.
var answer = ast.VarTerm("answer")

// query is a compiled body, with the guard that says when it is worth evaluating.
type query struct {
	// body may be called once the module has been loaded.
	module string
	body   func() ast.Body
	guard  guard.Guard
	// rule is the id of the rule that has the body.
	rule string
}

// fixedQuery returns one that has no guard, and refers to one module.
func fixedQuery(module string, expr *ast.Expr) query {
	return query{module: module, body: func() ast.Body { return ast.NewBody(expr) }, guard: guard.Always}
}

// The sets that a rule may add to.
const (
	findingsSet = "findings"
	seeksSet    = "seeks"
	factsSet    = "facts"
)

var sets = []ast.Var{findingsSet, seeksSet, factsSet}

// bodies are those of one rule, by the set that they add to.
type bodies map[ast.Var][]query

var loadProgram = sync.OnceValues(newProgram)

func newProgram() (*program, error) {
	// The first scan builds the table of shapes, which another core can do meanwhile.
	go scan(ast.InternedNullTerm) //nolint:errcheck // the first document gets the error

	known, err := catalog.Load()
	if err != nil {
		return nil, err
	}

	r := snapshot.NewReader(programSnapshot)
	p := &program{catalog: known, modules: r.Program(), store: inmem.New(), bodies: map[string]bodies{}}

	var guards []guard.Guard

	p.guards, guards = guard.ReadIndex(r)

	for _, rule := range known.Rules {
		p.bodies[rule.ID] = bodies{}

		for _, set := range sets {
			for i := range r.Int() {
				q := query{module: rule.File, body: p.bodyOf(rule.File, set, i), guard: guards[0], rule: rule.ID}
				p.bodies[rule.ID][set], guards = append(p.bodies[rule.ID][set], q), guards[1:]
			}
		}
	}

	p.transaction, err = p.store.NewTransaction(context.Background())

	return p, err
}

func (p *program) bodyOf(module string, set ast.Var, index int) func() ast.Body {
	return sync.OnceValue(func() ast.Body {
		compiler, _ := p.modules.Load(module) // the caller has loaded it

		return asQuery(definitions(compiler.Modules[module], set)[index])
	})
}

// definitions returns each "set contains ..." of a module.
func definitions(module *ast.Module, set ast.Var) []*ast.Rule {
	return slices.DeleteFunc(slices.Clone(module.Rules), func(rule *ast.Rule) bool { return rule.Head.Ref()[0].Value != set })
}

// asQuery returns a body that leaves in answer what the definition would add to its set.
func asQuery(definition *ast.Rule) ast.Body {
	body := slices.Clone(definition.Body)
	body.Append(ast.Equality.Expr(answer, definition.Head.Key))

	return body
}
