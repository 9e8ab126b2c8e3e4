package portability

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
)

// definition is one name in a package, with all the bodies that it has in one file.
type definition struct {
	file  string
	rules []*ast.Rule
	// refs holds the constant start of each reference, with imports and local names spelled out.
	refs []string
	// imports holds those of the file's imports that it uses.
	imports []*ast.Import
	// strings holds its string literals.
	strings []string
	// hasTemplateString and deprecatedCall, the name of a builtin, are syntax that some host refuses.
	hasTemplateString bool
	deprecatedCall    string
	// largeNumber is one of its literals that a float64 may not hold.
	largeNumber string
}

// graph indexes definitions by their path, such as data.fleetvet.lib.text.show.
type graph map[string][]*definition

func newGraph(modules map[string]*ast.Module) graph {
	index := graph{}

	for _, file := range slices.Sorted(maps.Keys(modules)) {
		for _, rule := range modules[file].Rules {
			path := Dotted(modules[file].Package.Path) + "." + rule.Head.Ref()[0].String()
			if known := index[path]; len(known) == 0 || known[len(known)-1].file != file {
				index[path] = append(known, &definition{file: file})
			}

			last := index[path][len(index[path])-1]
			last.rules = append(last.rules, rule)
		}
	}

	for _, definitions := range index {
		for _, next := range definitions {
			// A rule does without what this file reads, so that makes none less portable.
			if !strings.HasSuffix(next.file, "lib/applied.rego") {
				index.resolve(next, modules[next.file])
			}
		}
	}

	return index
}

// resolve fills in refs and imports. A local variable that hides a name counts as a use of it, which is harmless.
func (g graph) resolve(def *definition, module *ast.Module) {
	note := func(ref ast.Ref) {
		head, rest := ref[0].String(), constantSteps(ref[1:])

		imported := slices.IndexFunc(module.Imports, func(entry *ast.Import) bool { return string(entry.Name()) == head })
		if imported >= 0 {
			def.imports = append(def.imports, module.Imports[imported])
			path, _ := module.Imports[imported].Path.Value.(ast.Ref)
			head = Dotted(path)
		} else if local := Dotted(module.Package.Path) + "." + head; g[local] != nil {
			head = local
		}

		def.refs = append(def.refs, head+rest)
	}

	var visitor *ast.GenericVisitor

	visitor = ast.NewGenericVisitor(func(node any) bool {
		switch node := node.(type) {
		case *ast.With:
			// Its target is replaced, not read, but may need an import.
			read := len(def.refs)
			visitor.Walk(node.Target)
			def.refs = def.refs[:read]

			visitor.Walk(node.Value)

			return true
		case ast.String:
			def.strings = append(def.strings, string(node))
		case ast.Number:
			if value, _ := node.Float64(); math.Abs(value) >= 1<<53 {
				def.largeNumber = string(node)
			}
		case *ast.TemplateString:
			def.hasTemplateString = true
		case ast.Var:
			note(ast.Ref{ast.NewTerm(node)})
		case ast.Ref:
			// Only a reference can be a call. A plain variable may be named any or all.
			if builtin := ast.BuiltinMap[node.String()]; builtin != nil && builtin.IsDeprecated() {
				def.deprecatedCall = builtin.Name
			}

			if _, named := node[0].Value.(ast.Var); named {
				note(node)

				for _, step := range node[1:] {
					visitor.Walk(step)
				}

				return true
			}
		}

		return false
	})

	for _, rule := range def.rules {
		visitor.Walk(rule)

		// The walk of a rule leaves out the keys in its name.
		visitor.Walk(rule.Head.Ref())
	}

	slices.Sort(def.refs)
	def.refs = slices.Compact(def.refs)
}

// Dotted writes the constant start of a reference with dots, which is how an Analysis names paths.
func Dotted(path ast.Ref) string { return path[0].String() + constantSteps(path[1:]) }

func constantSteps(steps ast.Ref) string {
	var path strings.Builder

	for _, step := range steps {
		key, constant := step.Value.(ast.String)
		if !constant {
			break
		}

		path.WriteString("." + string(key))
	}

	return path.String()
}

// lookup returns the definition that a reference leads into, or all those in the package that it names.
func (g graph) lookup(ref string) []*definition {
	if !strings.HasPrefix(ref, "data.") {
		return nil
	}

	for path := ref; path != "data"; path = path[:strings.LastIndex(path, ".")] {
		if found := g[path]; found != nil {
			return found
		}
	}

	var found []*definition

	for _, path := range slices.Sorted(maps.Keys(g)) {
		if strings.HasPrefix(path, ref+".") {
			found = append(found, g[path]...)
		}
	}

	return found
}
