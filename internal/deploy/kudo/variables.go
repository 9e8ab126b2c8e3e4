package kudo

import (
	"slices"
	"text/template/parse"
)

// variable holds a parameter as it is, or something else if parameter is "".
type variable struct{ name, parameter string }

func (f *useFinder) variable(name string) *variable {
	for i, held := range slices.Backward(f.variables) {
		if held.name == name {
			return &f.variables[i]
		}
	}

	return nil
}

// declare notes what a pipeline's variables hold. An assignment may be in a branch, so after one the content is unknown.
func (f *useFinder) declare(pipe *parse.PipeNode) {
	for _, declared := range pipe.Decl {
		if !pipe.IsAssign {
			f.variables = append(f.variables, variable{name: declared.Ident[0], parameter: soleParameter(pipe)})
		} else if held := f.variable(declared.Ident[0]); held != nil {
			held.parameter = ""
		}
	}
}

// soleParameter returns NAME if the pipeline is no more than that parameter.
func soleParameter(pipe *parse.PipeNode) string {
	if len(pipe.Cmds) != 1 {
		return ""
	}

	arguments := pipe.Cmds[0].Args
	if names := belowParams(arguments[0]); len(arguments) == 1 && len(names) == 1 {
		return names[0]
	}

	return indexed(arguments)
}

// indexed returns NAME for index .Params "NAME".
func indexed(arguments []parse.Node) string {
	if len(arguments) != 3 {
		return ""
	}

	function, isCall := arguments[0].(*parse.IdentifierNode)
	key, isText := arguments[2].(*parse.StringNode)

	if names := belowParams(arguments[1]); isCall && function.Ident == "index" && isText && names != nil && len(names) == 0 {
		return key.Text
	}

	return ""
}

// belowParams returns the names after .Params or $.Params, and nil for any other node.
func belowParams(node parse.Node) []string {
	var names []string

	if field, ok := node.(*parse.FieldNode); ok {
		names = field.Ident
	} else if root, ok := node.(*parse.VariableNode); ok && root.Ident[0] == "$" {
		names = root.Ident[1:]
	}

	if len(names) == 0 || names[0] != "Params" {
		return nil
	}

	return names[1:]
}
