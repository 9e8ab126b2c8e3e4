package kudo

import (
	"maps"
	"slices"
	"text/template/parse"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// maxTemplate keeps the parser's recursion within bounds. No object in a cluster is larger.
const maxTemplate = 2 << 20

// The ways to use a parameter.
const (
	usedAsValue     = "value"
	usedAsCondition = "condition" // its truth alone decides a branch
	usedInCompare   = "comparison"
	usedByToggle    = "toggle"
)

func usesInObject(version ast.Value) []document.ParameterUse {
	var uses []document.ParameterUse

	terms.Object(ast.NewTerm(version), "spec", "templates").Foreach(func(name, text *ast.Term) {
		uses = append(uses, usesIn(terms.Text(name), terms.Text(text))...)
	})

	return uses
}

// usesIn finds each .Params.NAME, in the branches that a render would not take too.
func usesIn(name, text string) []document.ParameterUse {
	tree, trees := parse.New(name), map[string]*parse.Tree{}
	tree.Mode = parse.SkipFuncCheck

	if len(text) > maxTemplate {
		return nil
	}

	// Rendering reports a template that does not parse.
	if _, err := tree.Parse(text, "", "", trees); err != nil {
		return nil
	}

	finder := &useFinder{template: name}

	for at, char := range []byte(text) {
		if char == '\n' {
			finder.lineEnds = append(finder.lineEnds, parse.Pos(at))
		}
	}

	for _, defined := range slices.Sorted(maps.Keys(trees)) {
		finder.variables = nil
		finder.visit(trees[defined].Root, usedAsValue)
	}

	return finder.uses
}

type useFinder struct {
	template string
	lineEnds []parse.Pos
	uses     []document.ParameterUse
	// variables are those in scope, the innermost last.
	variables []variable
	dots      int // seen so far
}

func (f *useFinder) visit(node parse.Node, how string) {
	switch node := node.(type) {
	case *parse.ListNode:
		if node != nil {
			for _, item := range node.Nodes {
				f.visit(item, usedAsValue)
			}
		}
	case *parse.ActionNode:
		f.visit(node.Pipe, usedAsValue)
	case *parse.TemplateNode:
		f.visit(node.Pipe, usedAsValue)
	case *parse.IfNode:
		f.branch(&node.BranchNode, usedAsCondition)
	case *parse.WithNode:
		f.branch(&node.BranchNode, usedAsCondition)
	case *parse.RangeNode:
		f.branch(&node.BranchNode, usedAsValue)
	case *parse.DotNode:
		f.dots++
	case *parse.ChainNode:
		f.visit(node.Node, usedAsValue)
	case *parse.PipeNode:
		f.pipeline(node, how)
	case *parse.FieldNode, *parse.VariableNode:
		if names := belowParams(node); len(names) > 1 {
			f.add(document.ParameterUse{Name: names[0], How: usedAsValue}, node.Position())
		} else if len(names) == 1 {
			f.add(document.ParameterUse{Name: names[0], How: how}, node.Position())
		} else if held := f.variable(node.String()); held != nil && held.parameter != "" {
			f.add(document.ParameterUse{Name: held.parameter, How: how, Indirect: true}, node.Position())
		}
	}
}

func (f *useFinder) branch(node *parse.BranchNode, how string) {
	first, outer := len(f.uses), len(f.variables)
	f.visit(node.Pipe, how)

	// A condition that also compares a parameter only guards against its being empty.
	inCondition, compared := f.uses[first:], map[string]bool{}
	for _, use := range inCondition {
		compared[use.Name] = compared[use.Name] || use.How == usedInCompare
	}

	for i, use := range inCondition {
		if compared[use.Name] {
			inCondition[i].How = usedInCompare
		}
	}

	own, last, dots := len(f.variables), len(f.uses), f.dots
	f.visit(node.List, usedAsValue)

	// A with whose body reads the value is no test of its truth either.
	if node.NodeType == parse.NodeWith && (f.dots > dots || node.Pipe.Decl != nil) {
		for i := first; i < last; i++ {
			if f.uses[i].How == usedAsCondition {
				f.uses[i].How = usedAsValue
			}
		}
	}

	f.variables = f.variables[:own]
	f.visit(node.ElseList, usedAsValue)
	f.variables = f.variables[:outer]
}

// pipeline follows it from its end: each command says how the one before it is used.
func (f *useFinder) pipeline(pipe *parse.PipeNode, how string) {
	if pipe == nil {
		return
	}

	for _, command := range slices.Backward(pipe.Cmds) {
		if name := indexed(command.Args); name != "" {
			f.add(document.ParameterUse{Name: name, How: how, Indirect: true}, command.Pos)
		}

		if function, isCall := command.Args[0].(*parse.IdentifierNode); isCall {
			switch {
			case function.Ident == "eq", function.Ident == "ne":
				how = usedInCompare
			case how != usedInCompare && !slices.Contains([]string{"and", "or", "not"}, function.Ident):
				how = usedAsValue
			}
		}

		for _, argument := range command.Args {
			f.visit(argument, how)
		}
	}

	f.declare(pipe)
}

func (f *useFinder) add(use document.ParameterUse, at parse.Pos) {
	line, _ := slices.BinarySearch(f.lineEnds, at)
	use.In, use.Line = f.template, line+1
	f.uses = append(f.uses, use)
}
