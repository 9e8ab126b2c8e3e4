package unread

import (
	"bytes"
	"slices"
	"strings"
	"text/template/parse"
)

// maxSteps bounds an analysis to a fraction of a second, and is five times what bjw-s's common library takes. A chart that needs more
// is taken to read all of its values.
const maxSteps = 600_000

// analysis runs templates on nodes in place of data. It takes every branch, and the body of each range once.
type analysis struct {
	// defined holds the named templates. Several charts may define one name.
	defined map[string][]*parse.Tree
	// running holds the templates that have been entered, as true until they are left.
	running map[*parse.Tree]bool
	done    map[call]value
	// toComputed holds what is passed to templates whose name is computed.
	toComputed value

	// printed holds what the running template has printed, and hasText says that it has printed text of its own too.
	printed value
	hasText bool

	variables []variable
	at        Place
	steps     int
}

type call struct {
	template *parse.Tree
	dot      *node
}

type variable struct {
	name string
	value
}

func (a *analysis) step() bool {
	a.steps++

	return a.steps < maxSteps
}

// parseText returns a text's own template under the name of its file, and those that it defines. It returns none if it is no template.
func parseText(file, text string) map[string]*parse.Tree {
	trees, parser := map[string]*parse.Tree{}, parse.New(file)
	parser.Mode = parse.SkipFuncCheck

	if _, err := parser.Parse(text, "", "", trees); err != nil {
		return nil
	}

	return trees
}

// run follows a template. One that prints nothing but values returns them, since libraries hand on a map by toYaml and fromYaml.
// Where it calls itself, all that it is given counts as read.
func (a *analysis) run(template *parse.Tree, dot value) (printed value) {
	if template == nil {
		return nil
	}

	if a.running[template] {
		a.consume(dot)

		return nil
	}

	if len(dot) == 1 && dot[0].kind != made {
		if known, isKnown := a.done[call{template, dot[0]}]; isKnown {
			return known
		}

		defer func() { a.done[call{template, dot[0]}] = printed }()
	}

	variables, at, outer, hasText := a.variables, a.at, a.printed, a.hasText
	a.variables, a.at.File, a.running[template], a.printed, a.hasText = []variable{{"$", dot}}, template.ParseName, true, nil, false
	a.list(template.Root, dot)

	if printed = a.union(a.printed); a.hasText {
		a.consume(printed)
		printed = nil
	}

	a.variables, a.at, a.running[template], a.printed, a.hasText = variables, at, false, outer, hasText

	return printed
}

func (a *analysis) include(name string, dot value) (printed value) {
	if name == anyKey {
		a.toComputed = a.union(a.toComputed, dot)
	}

	for _, template := range a.defined[name] {
		printed = append(printed, a.run(template, dot)...)
	}

	return printed
}

func (a *analysis) list(list *parse.ListNode, dot value) {
	for i := 0; list != nil && i < len(list.Nodes) && a.step(); i++ {
		switch action := list.Nodes[i].(type) {
		case *parse.TextNode:
			a.hasText = a.hasText || len(bytes.TrimSpace(action.Text)) > 0
		case *parse.ActionNode:
			if result := a.pipeline(action.Pipe, dot); action.Pipe.Decl == nil {
				a.printed = append(a.printed, result...)
			}
		case *parse.TemplateNode:
			result := a.include(action.Name, a.pipeline(action.Pipe, dot))
			a.printed = append(a.printed, result...)
		case *parse.IfNode:
			a.branch(&action.BranchNode, dot)
		case *parse.WithNode:
			a.branch(&action.BranchNode, dot)
		case *parse.RangeNode:
			a.branch(&action.BranchNode, dot)
		}
	}
}

func (a *analysis) branch(branch *parse.BranchNode, dot value) {
	outer := len(a.variables)
	inner := a.pipeline(branch.Pipe, dot)

	switch branch.NodeType {
	case parse.NodeIf:
		inner = dot
	case parse.NodeRange:
		inner = a.get(inner, anyKey)

		// The last variable is the item, and one before it the key.
		for i, declared := range branch.Pipe.Decl {
			if a.variables = append(a.variables, variable{declared.Ident[0], inner}); i < len(branch.Pipe.Decl)-1 {
				a.variable(declared.Ident[0]).value = unknown()
			}
		}
	default:
	}

	a.list(branch.List, inner)
	a.list(branch.ElseList, dot)
	a.variables = a.variables[:outer]
}

func (a *analysis) variable(name string) *variable {
	for i, declared := range slices.Backward(a.variables) {
		if declared.name == name {
			return &a.variables[i]
		}
	}

	return &variable{}
}

func (a *analysis) pipeline(pipe *parse.PipeNode, dot value) (result value) {
	if pipe == nil {
		return nil
	}

	for i, command := range pipe.Cmds {
		var args []value
		for _, arg := range command.Args[1:] {
			args = append(args, a.operand(arg, dot))
		}

		if i > 0 {
			args = append(args, result)
		}

		if function, isCall := command.Args[0].(*parse.IdentifierNode); isCall {
			result = a.call(function.Ident, args)
		} else {
			// Only a method, such as .Files.Get, has arguments.
			a.consume(args...)
			result = a.operand(command.Args[0], dot)
		}
	}

	for _, declared := range pipe.Decl {
		if earlier := a.variable(declared.Ident[0]); pipe.IsAssign {
			earlier.value = a.union(earlier.value, result)
		} else {
			a.variables = append(a.variables, variable{declared.Ident[0], result})
		}
	}

	return result
}

func (a *analysis) operand(operand parse.Node, dot value) value {
	a.at.Offset = int(operand.Position())

	switch operand := operand.(type) {
	case *parse.DotNode:
		return dot
	case *parse.FieldNode:
		return a.fields(dot, operand.Ident)
	case *parse.VariableNode:
		return a.fields(a.variable(operand.Ident[0]).value, operand.Ident[1:])
	case *parse.ChainNode:
		return a.fields(a.operand(operand.Node, dot), operand.Field)
	case *parse.PipeNode:
		return a.pipeline(operand, dot)
	case *parse.NumberNode:
		return value{{kind: constant, text: operand.Text}}
	case *parse.StringNode:
		return value{{kind: constant, text: operand.Text}}
	default:
		return unknown()
	}
}

func (a *analysis) fields(from value, names []string) value {
	for _, name := range names {
		// This is a method of Helm's type for values.
		if name != "AsMap" {
			from = a.get(from, name)
		}
	}

	return from
}

// runText follows a text that tpl may be given.
func (a *analysis) runText(text string, dot value) {
	if strings.Contains(text, "{{") && a.step() {
		a.consume(a.run(parseText("", text)[""], dot))
	}
}
