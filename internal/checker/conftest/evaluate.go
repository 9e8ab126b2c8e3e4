package conftest

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// subject is what the policies get as input.
type subject struct {
	name  string
	value ast.Value
	// request has no document when all are combined.
	request  checker.Request
	combined []document.Document
	// resolve turns a path in the value into a document, or nil, and a path in that.
	resolve func(fieldpath.Path) (*document.Document, fieldpath.Path)
}

// evaluate adds to a verdict.
func (c *Checker) evaluate(ctx context.Context, subject subject, verdict *checker.Verdict) error {
	outcomes, failures, err := c.run(ctx, subject)

	// Two values for one rule end the evaluation, but only that of this document.
	if conflict, isEval := errors.AsType[*topdown.Error](err); isEval && conflict.Code == topdown.ConflictErr {
		failures, err = append(failures, *conflict), nil
	}

	// Admission has its own answer to a policy that fails, which is as strict as any finding could have been.
	if err == nil && failures != nil && subject.request.Admission != nil {
		err = &failures[0]
	}

	if err != nil {
		return err
	}

	if verdict.Findings = append(verdict.Findings, c.failed(failures, subject)...); outcomes == nil {
		return nil
	}

	for _, space := range c.namespaces {
		tally, raised := finding.Tally{Group: finding.Group{Input: subject.name, Namespace: space.name}}, 0

		for _, rule := range space.rules {
			exceptions, values := terms.Items(terms.Items(outcomes[0])[0]), terms.Items(terms.Items(outcomes[0])[1])
			outcomes = outcomes[1:]

			for range exceptions {
				tally.Exceptions = append(tally.Exceptions, rule.exception)
			}

			for _, value := range values {
				findings, err := rule.findings(value, subject, tally.Group)
				if err != nil {
					return fmt.Errorf("%s: %s %w", rule.location, rule.query, err)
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

	return nil
}

// run returns an outcome for each rule, as queryFor describes, and the errors of builtins.
func (c *Checker) run(ctx context.Context, subject subject) (outcomes []*ast.Term, failures []topdown.Error, _ error) {
	file := subject.name
	if !filepath.IsAbs(file) {
		file = filepath.Join(c.workDir, file)
	}

	input := ast.NewObject(
		ast.Item(ast.InternedTerm("document"), ast.NewTerm(subject.value)),
		ast.Item(ast.InternedTerm("file"), ast.ObjectTerm(
			ast.InternedItem("name", filepath.Base(file)), ast.InternedItem("dir", filepath.Dir(file)),
		)),
	)
	if err := c.addForLibrary(input, subject); err != nil {
		return nil, nil, err
	}

	var transcript checker.Transcript

	options := []rego.EvalOption{
		rego.EvalParsedInput(input),
		rego.EvalInterQueryBuiltinCache(c.responses),
		rego.EvalPrintHook(&transcript),
	}

	if !c.config.Policies.UndefinedOnError {
		options = append(options, rego.EvalBuiltinErrorList(&failures))
	}

	if c.trace {
		transcript.Steps = topdown.NewBufferTracer()
		options = append(options, rego.EvalQueryTracer(transcript.Steps))
	}

	results, err := c.query.Eval(c.limits.In(ctx), options...)
	transcript.Send(c.log, subject.name, input)

	if err != nil {
		return nil, failures, err
	}

	list, _ := results[0].Expressions[0].Value.(*ast.Term)

	return terms.Items(list), failures, nil
}

// addForLibrary adds what queryFor passes to data.fleetvet.
func (c *Checker) addForLibrary(input ast.Object, subject subject) (err error) {
	if c.library.refs == nil {
		return nil
	}

	request := subject.request

	// The input may have shown which Agones is installed.
	cfg := c.config
	if request.Target != nil {
		cfg = cfg.Assuming(request.Target.Profile)
	}

	notes := ast.NewObject()
	if c.library.readsSource() {
		if notes, err = subject.source(); err != nil {
			return err
		}
	}

	input.Insert(ast.InternedTerm("settings"), ast.NewTerm(cfg.Settings()))
	input.Insert(ast.InternedTerm("source"), ast.NewTerm(notes))

	if !c.library.reads(libraryRequest) {
		return nil
	}

	asked, err := requestValue(request)
	input.Insert(ast.InternedTerm("request"), ast.NewTerm(asked))

	return err
}

// source returns what the reader knows of the document, or of each combined one.
func (s subject) source() (ast.Object, error) {
	if s.request.Document.YAML != nil {
		return s.request.Document.Source()
	}

	all := make([]*ast.Term, len(s.combined))

	for i, doc := range s.combined {
		notes, err := doc.Source()
		if err != nil {
			return nil, err
		}

		all[i] = ast.NewTerm(notes)
	}

	return ast.NewObject(ast.Item(ast.InternedTerm("combined"), ast.ArrayTerm(all...))), nil
}

// requestValue returns data.fleetvet.v1.request. The old object of an update is evaluated as a file is:
// otherwise a rule on who may update would object to it too, and its finding would count as an old one.
func requestValue(request checker.Request) (ast.Value, error) {
	fields := map[string]any{"operation": "", "subResource": "", "userInfo": map[string]any{}, "oldObject": nil}

	if admission := request.Admission; admission != nil {
		var old *document.Document
		if request.Old != nil {
			old = request.Old()
		}

		if old != nil && old.YAML == request.Document.YAML {
			return ast.InterfaceToValue(fields)
		}

		fields["operation"], fields["subResource"], fields["userInfo"] = string(admission.Operation), admission.SubResource, admission.UserInfo

		if old != nil {
			fields["oldObject"] = old.Value
		}
	}

	return ast.InterfaceToValue(fields)
}
