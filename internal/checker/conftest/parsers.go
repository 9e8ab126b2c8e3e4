package conftest

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"
	"github.com/open-policy-agent/opa/v1/tester"
	"github.com/open-policy-agent/opa/v1/types"

	"github.com/fleetvet/fleetvet/internal/checker/access"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/terms"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

// parsers are conftest's own builtins. A policy folder holds its tests too, which do not compile without these. They read only YAML and JSON.
var parsers = map[*rego.Function]rego.BuiltinDyn{
	declare("parse_config", types.S, types.S):                            parseConfig,
	declare("parse_config_file", types.S):                                parseConfigFile,
	declare("parse_combined_config_files", types.NewArray(nil, types.S)): parseCombinedConfigFiles,
}

func declare(name string, args ...types.Type) *rego.Function {
	return &rego.Function{Name: name, Decl: types.NewFunction(args, types.A)}
}

// Builtins are the parsers, as OPA's test runner takes them.
var Builtins = func() (all []*tester.Builtin) {
	for function, call := range parsers {
		all = append(all, &tester.Builtin{Decl: &ast.Builtin{Name: function.Name, Decl: function.Decl}, Func: rego.FunctionDyn(function, call)})
	}

	return all
}()

// RegisterBuiltins gives the parsers to every query in this process, for "fleetvet opa". A module may read the files of its checkout.
func RegisterBuiltins() {
	for function, parse := range parsers {
		rego.RegisterBuiltinDyn(function, func(call rego.BuiltinContext, args []*ast.Term) (*ast.Term, error) {
			call.Context = (&access.Limits{Checkouts: files.Named(call.Location.File)}).In(call.Context)

			return parse(call, args)
		})
	}
}

// WithBuiltins is the option that gives a query the Builtins.
func WithBuiltins(query *rego.Rego) {
	for _, builtin := range Builtins {
		builtin.Func(query)
	}
}

func parseConfig(_ rego.BuiltinContext, args []*ast.Term) (*ast.Term, error) {
	if _, ok := args[1].Value.(ast.String); !ok {
		return nil, fmt.Errorf("want a string, got %s", ast.ValueName(args[1].Value))
	}

	return parse("text."+terms.Text(args[0]), []byte(terms.Text(args[1])))
}

func parseConfigFile(call rego.BuiltinContext, args []*ast.Term) (*ast.Term, error) {
	return parseFile(call, besidePolicy(call, args[0]))
}

func parseCombinedConfigFiles(call rego.BuiltinContext, args []*ast.Term) (*ast.Term, error) {
	var (
		files   []string
		entries []*ast.Term
	)

	for _, name := range terms.Items(args[0]) {
		files = append(files, besidePolicy(call, name))
	}

	slices.Sort(files)

	for _, file := range files {
		value, err := parseFile(call, file)
		if err != nil {
			return nil, err
		}

		documents, isArray := fieldpath.FromTerm(value)
		if !isArray {
			documents = append(documents, value)
		}

		for _, contents := range documents {
			entries = append(entries, ast.ObjectTerm(ast.InternedItem("path", file), ast.Item(ast.InternedTerm("contents"), contents)))
		}
	}

	return ast.ArrayTerm(entries...), nil
}

func besidePolicy(call rego.BuiltinContext, name *ast.Term) string {
	return filepath.Join(filepath.Dir(call.Location.File), terms.Text(name))
}

func parseFile(call rego.BuiltinContext, name string) (*ast.Term, error) {
	tree := access.Files(call)
	if err := tree.Check(name); err != nil {
		return nil, rego.NewHaltError(err)
	}

	data, err := files.ReadRegular(tree, name)
	if err != nil {
		return nil, err
	}

	return parse(name, data)
}

// parse returns the one document, or an array of several.
func parse(name string, data []byte) (*ast.Term, error) {
	if format := strings.TrimPrefix(filepath.Ext(name), "."); !slices.Contains([]string{"yaml", "yml", "json"}, format) {
		return nil, fmt.Errorf("fleetvet reads only YAML and JSON, not %q", format)
	}

	var values []*ast.Term

	for _, part := range yamlread.Split(name, data) {
		for _, tree := range part.Parse() {
			doc := tree.Document()
			if doc.IsUnreadable {
				return nil, fmt.Errorf("%s:%d: %s", name, doc.Start().Line, doc.Notes.Faults[0].Reason)
			}

			values = append(values, ast.NewTerm(doc.Value))
		}
	}

	switch len(values) {
	case 0:
		return ast.InternedNullTerm, nil
	case 1:
		return values[0], nil
	default:
		return ast.ArrayTerm(values...), nil
	}
}
