package policy

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"
	"github.com/open-policy-agent/opa/v1/topdown"
	"github.com/open-policy-agent/opa/v1/topdown/print"

	"github.com/fleetvet/fleetvet/internal/manifest"
)

// Combined stands for the file's name when all documents are evaluated together.
const Combined = "Combined"

// Scope is what conftest groups its results by.
type Scope struct {
	// Input is the file that was evaluated, or Combined.
	Input     string
	Namespace string
}

// Tally holds the tests of one namespace that gave no finding.
type Tally struct {
	Scope

	Successes int
	// Exceptions are the queries that excused a rule.
	Exceptions []string
}

// Verdict is what the policies say about one input.
type Verdict struct {
	Findings []Finding
	Tallies  []Tally
}

// Check evaluates one document as it is. A builtin that fails, or a result
// that is not a message, is an error.
func (s *Set) Check(ctx context.Context, doc *manifest.Document) (Verdict, error) {
	return s.evaluate(ctx, subject{
		name: doc.File, value: doc.Value,
		resolve: func(path manifest.Path) (*manifest.Document, manifest.Path) { return doc, path },
	})
}

// CheckCombined evaluates all documents at once, as [{"path": ..., "contents": ...}].
func (s *Set) CheckCombined(ctx context.Context, docs []*manifest.Document) (Verdict, error) {
	entries := make([]*ast.Term, len(docs))
	for i, doc := range docs {
		entries[i] = ast.ObjectTerm(ast.InternedItem("path", doc.File), ast.Item(ast.InternedTerm("contents"), ast.NewTerm(doc.Value)))
	}

	resolve := func(path manifest.Path) (*manifest.Document, manifest.Path) {
		if len(path) == 0 {
			return nil, nil
		}

		number, _ := path[0].Value.(ast.Number)

		index, ok := number.Int()
		if !ok || index < 0 || index >= len(docs) {
			return nil, nil
		}

		if len(path) > 1 && path[1].Equal(ast.InternedTerm("contents")) {
			return docs[index], path[2:]
		}

		return docs[index], nil
	}

	return s.evaluate(ctx, subject{name: Combined, value: ast.NewArray(entries...), resolve: resolve})
}

// subject is what the policies get as input.
type subject struct {
	name  string
	value ast.Value
	// resolve turns a path in the value into a document, or nil, and a path in that.
	resolve func(manifest.Path) (*manifest.Document, manifest.Path)
}

func (s *Set) evaluate(ctx context.Context, subject subject) (Verdict, error) {
	outcomes, err := s.run(ctx, subject)
	if err != nil {
		return Verdict{}, err
	}

	var verdict Verdict

	for _, space := range s.namespaces {
		tally, raised := Tally{Scope: Scope{Input: subject.name, Namespace: space.name}}, 0

		for _, rule := range space.rules {
			excuses, values := elements(elements(outcomes[0])[0]), elements(elements(outcomes[0])[1])
			outcomes = outcomes[1:]

			for range excuses {
				tally.Exceptions = append(tally.Exceptions, rule.exception)
			}

			for _, value := range values {
				findings, err := rule.findings(value, subject, tally.Scope)
				if err != nil {
					return Verdict{}, fmt.Errorf("%s: %s %w", rule.location, rule.query, err)
				}

				if len(findings) == 0 {
					tally.Successes++
				}

				raised += len(findings)
				verdict.Findings = append(verdict.Findings, findings...)
			}
		}

		// conftest takes each body that no result accounts for as a success.
		tally.Successes = max(tally.Successes, space.bodies-raised-len(tally.Exceptions))
		verdict.Tallies = append(verdict.Tallies, tally)
	}

	return verdict, nil
}

// run returns an outcome for each rule, as queryFor describes.
func (s *Set) run(ctx context.Context, subject subject) ([]*ast.Term, error) {
	file := subject.name
	if !filepath.IsAbs(file) {
		file = filepath.Join(s.workDir, file)
	}

	var (
		printed printer
		steps   *topdown.BufferTracer
	)

	options := []rego.EvalOption{
		rego.EvalParsedInput(ast.NewObject(
			ast.Item(ast.InternedTerm("document"), ast.NewTerm(subject.value)),
			ast.Item(ast.InternedTerm("file"), ast.ObjectTerm(
				ast.InternedItem("name", filepath.Base(file)), ast.InternedItem("dir", filepath.Dir(file)),
			)),
		)),
		rego.EvalInterQueryBuiltinCache(s.responses),
		rego.EvalPrintHook(&printed),
	}

	if s.trace {
		steps = topdown.NewBufferTracer()
		options = append(options, rego.EvalQueryTracer(steps))
	}

	results, err := s.query.Eval(ctx, options...)

	if lines := append(traceLines(steps), printed...); len(lines) > 0 {
		for i, line := range lines {
			lines[i] = subject.name + ": " + line
		}

		s.log(lines)
	}

	if err != nil {
		return nil, err
	}

	outcomes, _ := results[0].Expressions[0].Value.(*ast.Term)

	return elements(outcomes), nil
}

// printer collects the output of print.
type printer []string

func (p *printer) Print(call print.Context, text string) error {
	*p = append(*p, fmt.Sprintf("%s: %s", call.Location, text))

	return nil
}

// traceLines leaves out the steps of our own query, which mean nothing to the policy's author.
func traceLines(steps *topdown.BufferTracer) []string {
	if steps == nil {
		return nil
	}

	var (
		events []*topdown.Event
		text   strings.Builder
	)

	for _, event := range *steps {
		if event.Location != nil && event.Location.File != "" {
			events = append(events, event)
		}
	}

	topdown.PrettyTraceWithLocation(&text, events)

	return strings.FieldsFunc(text.String(), func(char rune) bool { return char == '\n' })
}

// elements returns the members of an array or a set, and nil for any other value.
func elements(term *ast.Term) []*ast.Term {
	if set, ok := term.Value.(ast.Set); ok {
		return set.Slice()
	}

	array, _ := manifest.PathOf(term)

	return array
}
