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
	catalog  *catalog.Catalog
	compiler *ast.Compiler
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
	body  ast.Body
	guard guard.Guard
	place *ast.Location
	// rule is the id of the rule that has the body.
	rule string
}

// bodies are those of one rule, by the set that they add to.
type bodies struct{ findings, seeks, facts []query }

var loadProgram = sync.OnceValues(newProgram)

func newProgram() (*program, error) {
	// The first scan builds the table of shapes, which another core can do meanwhile.
	go scan(ast.InternedNullTerm) //nolint:errcheck // the first document gets the error

	known, err := catalog.Load()
	if err != nil {
		return nil, err
	}

	p, r := &program{catalog: known, store: inmem.New()}, snapshot.NewReader(programSnapshot)
	if p.compiler, err = r.Compiler(); err != nil {
		return nil, err
	}

	var (
		all    []*query
		guards []guard.Guard
	)

	p.guards, guards = guard.ReadIndex(r)
	p.bodies, all = queriesOf(p.compiler, known.Rules)

	for i, q := range all {
		q.guard = guards[i]
	}

	p.transaction, err = p.store.NewTransaction(context.Background())

	return p, err
}

// queriesOf makes a query, still without its guard, of each body of each rule. It returns them by rule id, and as a list in a fixed order.
func queriesOf(compiler *ast.Compiler, rules []catalog.Rule) (byRule map[string]bodies, all []*query) {
	byRule = make(map[string]bodies, len(rules))

	for _, rule := range rules {
		queries := func(set string) []query {
			definitions := compiler.GetRulesExact(compiler.Modules[rule.File].Package.Path.Append(ast.InternedTerm(set)))
			found := make([]query, len(definitions))

			for i, definition := range definitions {
				body := slices.Clone(definition.Body)
				body.Append(ast.Equality.Expr(answer, definition.Head.Key))
				found[i], all = query{body: body, place: definition.Location, rule: rule.ID}, append(all, &found[i])
			}

			return found
		}
		byRule[rule.ID] = bodies{findings: queries("findings"), seeks: queries("seeks"), facts: queries("facts")}
	}

	return byRule, all
}
