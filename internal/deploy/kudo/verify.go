package kudo

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/deploy/valuetrace"
	"github.com/fleetvet/fleetvet/internal/document"
)

var (
	// KUDO searches the template's text, so a comment or a longer kind counts too.
	namespaceKind = regexp.MustCompile(`kind:\s*Namespace`)
	pipeUse       = regexp.MustCompile(`^\$?\.Pipes\.(\w+)`)
	// implicitUse matches a field of the context that stands alone, as in .Name.
	implicitUse = regexp.MustCompile(`^\$?\.(\w+)$`)
)

// refusals returns what KUDO holds against templates that render.
func (r *renderer) refusals() []valuetrace.Failure {
	var refusals []valuetrace.Failure

	for _, name := range slices.Sorted(maps.Keys(r.templates)) {
		text := r.templates[name]
		refuse := func(offset int, format string, args ...any) {
			refusals = append(refusals, valuetrace.Failure{
				Of: document.FailedTemplate, File: r.path(name), Line: strings.Count(text[:offset], "\n") + 1, Reason: fmt.Sprintf(format, args...),
			})
		}

		if name == r.operator.NamespaceManifest {
			if docs := document.Read(name, []byte(text)); len(docs) != 1 || docs[0].Text("kind") != "Namespace" {
				refuse(0, "the namespaceManifest must be exactly one Namespace, and is not rendered as a template")
			}
		} else if at := namespaceKind.FindStringIndex(text); at != nil {
			refuse(at[0], `only the namespaceManifest may hold the text "kind: Namespace"`)
		}

		for _, field := range fieldsIn(text) {
			if use := implicitUse.FindStringSubmatch(field.String()); use != nil && !isImplicit(use[1]) {
				refuse(int(field.Position()), "verify takes %s for a built-in such as .Name, even inside range or with, and there is no such one", field)
			}

			if use := pipeUse.FindStringSubmatch(field.String()); use != nil {
				if plan := r.planWithoutPipe(name, use[1]); plan != "" {
					refuse(int(field.Position()), "plan %s uses this template, and has no Pipe task with the key %s", plan, use[1])
				}
			}
		}
	}

	return refusals
}

// isImplicit reports whether verify lets a field stand alone. It does not let .Params.
func isImplicit(name string) bool {
	return slices.Contains(strings.Fields("Name Namespace OperatorName OperatorVersion AppVersion PlanName PhaseName StepName"), name)
}

// nonObjects finds outputs without a kind.
func nonObjects(outputs []valuetrace.Output) (refusals []valuetrace.Failure) {
	for _, output := range outputs {
		if slices.ContainsFunc(document.Read(output.File, []byte(output.Text)), func(doc document.Document) bool {
			return doc.Value != ast.NullValue && doc.Kind() == ""
		}) {
			refusals = append(refusals, valuetrace.Failure{Of: document.FailedTemplate, File: output.File, Reason: "it prints a document without a kind"})
		}
	}

	return refusals
}

// planWithoutPipe returns a plan that renders a template and pipes no such key, or "".
func (r *renderer) planWithoutPipe(template, key string) string {
	for _, name := range slices.Sorted(maps.Keys(r.operator.Plans)) {
		var renders, pipes bool

		for _, task := range r.operator.Tasks {
			if slices.Contains(r.operator.Plans[name].tasks(), task.Name) {
				renders = renders || slices.Contains(task.Spec.Resources, template) || task.Spec.Pod == template
				pipes = pipes || slices.Contains(task.Spec.Pipe, struct{ Key string }{key})
			}
		}

		if renders && !pipes && r.alwaysReads(template, key) {
			return name
		}
	}

	return ""
}

// alwaysReads reports whether a template fails without a pipe's key, and does not merely name it in a branch that is off.
func (r *renderer) alwaysReads(template, key string) bool {
	context := r.context()
	pipes, _ := context["Pipes"].(map[string]string)
	delete(pipes, key)

	_, err := r.execute(template, templateFunctions(r.repeatable), context)

	return err != nil
}

// fieldsIn returns the fields and variables that KUDO's verifier sees. It does not enter the else of a range.
func fieldsIn(text string) []parse.Node {
	tree := parse.New("")
	tree.Mode = parse.SkipFuncCheck

	if _, err := tree.Parse(text, "", "", map[string]*parse.Tree{}); err != nil {
		return nil
	}

	var (
		fields []parse.Node
		visit  func(nodes ...parse.Node)
	)

	visit = func(nodes ...parse.Node) {
		for _, node := range nodes {
			switch node := node.(type) {
			case *parse.ListNode:
				if node != nil {
					visit(node.Nodes...)
				}
			case *parse.ActionNode:
				visit(node.Pipe)
			case *parse.IfNode:
				visit(node.Pipe, node.List, node.ElseList)
			case *parse.WithNode:
				visit(node.Pipe, node.List, node.ElseList)
			case *parse.RangeNode:
				visit(node.Pipe, node.List)
			case *parse.PipeNode:
				for _, command := range node.Cmds {
					visit(command.Args...)
				}
			case *parse.FieldNode, *parse.VariableNode:
				fields = append(fields, node)
			}
		}
	}
	visit(tree.Root)

	return fields
}
