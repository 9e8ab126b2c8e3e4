package conftest

import (
	"context"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

// Combined stands for the file's name when all documents are evaluated together.
const Combined = "Combined"

// Name implements checker.Checker.
func (*Checker) Name() string { return "policies" }

// Rules implements checker.Checker. A result may compute any id, so a rule without one stands for those.
func (c *Checker) Rules() []catalog.Rule {
	return append(described(c.rules), catalog.Rule{Own: true, Severity: finding.Error})
}

// Unselected describes the rules of the namespaces that are not run.
func (c *Checker) Unselected() []catalog.Rule { return described(c.unselected) }

// Source returns the modules that the user wrote, and the rules in them that are selected. Callers must not change them.
func (c *Checker) Source() (*Source, []Rule) { return c.source, c.rules }

func described(rules []Rule) []catalog.Rule {
	var all []catalog.Rule
	for _, one := range rules {
		all = append(all, one.Described()...)
	}

	return all
}

// Check implements checker.Checker. A result that is not a message is an error.
func (c *Checker) Check(ctx context.Context, request checker.Request) (checker.Verdict, error) {
	var verdict checker.Verdict

	doc := request.Document
	if doc.Notes.Faults != nil {
		verdict.Unreadable = []document.Document{doc}
	}

	inputs, isUnread := inputsFor(doc), doc.YAML.ListVersion() != "" && !c.readsItems
	if isUnread && !c.combine {
		// kubectl applies the items, so a List must not carry them past policies that do not expect one.
		inputs, isUnread = []document.Document{doc}, false
	}

	for _, input := range inputs {
		if isUnread {
			verdict.Unchecked = append(verdict.Unchecked, finding.Unchecked{
				Reason: finding.WholeList, At: input.Start(),
				Message: "your Rego policies get this List whole, as under conftest, and none of them reads its items",
			})
		}

		switch {
		case input.Class == document.Unreadable:
			// A List can pass a limit that none of its items does.
			verdict.Unreadable = append(verdict.Unreadable, input)
		case c.combine:
			verdict.Facts = &checker.Facts{}
		default:
			resolve := func(path fieldpath.Path) (*document.Document, fieldpath.Path) { return &input, path }
			request.Document = input

			if err := c.evaluate(ctx, subject{name: input.File, value: input.Value, resolve: resolve, request: request}, &verdict); err != nil {
				return checker.Verdict{}, err
			}
		}
	}

	return verdict, nil
}

// inputsFor returns what conftest would evaluate in a document's place. It leaves a
// List whole, and takes apart an array that is all of its file.
func inputsFor(doc document.Document) []document.Document {
	parts, isArray := doc.YAML.Elements()
	if !isArray {
		switch whole := doc.YAML.Whole(); whole {
		case nil:
			return nil
		case doc.YAML:
			return []document.Document{doc}
		default:
			parts = []*yamlread.Document{whole}
		}
	}

	inputs := make([]document.Document, len(parts))
	for i, part := range parts {
		inputs[i] = document.New(doc.File, part)
		inputs[i].Stage, inputs[i].Origin = doc.Stage, doc.Origin

		if !isArray && doc.Class == document.Other {
			inputs[i] = inputs[i].As(document.Other)
		}
	}

	return inputs
}

// Finish implements checker.Checker. Under Combine it evaluates all documents at once, as [{"path": ..., "contents": ...}].
func (c *Checker) Finish(ctx context.Context, target *cluster.Target, subjects []checker.Subject) (checker.Verdict, error) {
	inputs := make([][]document.Document, len(subjects))

	err := checker.Reload(ctx, target, subjects, func(i int, doc document.Document) error {
		inputs[i] = slices.DeleteFunc(inputsFor(doc), func(input document.Document) bool { return input.Class == document.Unreadable })

		return nil
	})

	var verdict checker.Verdict

	if err == nil && len(subjects) > 0 {
		docs := slices.Concat(inputs...)
		slices.SortStableFunc(docs, document.Compare)

		all := combined(docs)
		all.request.Target = target
		err = c.evaluate(ctx, all, &verdict)
	}

	return verdict, err
}

func combined(docs []document.Document) subject {
	entries := make([]*ast.Term, len(docs))
	for i, doc := range docs {
		entries[i] = ast.ObjectTerm(ast.InternedItem("path", doc.File), ast.Item(ast.InternedTerm("contents"), ast.NewTerm(doc.Value)))
	}

	return subject{name: Combined, value: ast.NewArray(entries...), combined: docs, resolve: func(path fieldpath.Path) (*document.Document, fieldpath.Path) {
		if len(path) == 0 {
			return nil, nil
		}

		index, ok := path.IndexAt(0)
		if !ok || index < 0 || index >= len(docs) {
			return nil, nil
		}

		if path[1:].HasPrefix(fieldpath.New("contents")) {
			return &docs[index], path[2:]
		}

		return &docs[index], nil
	}}
}
