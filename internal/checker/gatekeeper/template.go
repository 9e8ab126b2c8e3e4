package gatekeeper

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/access"
	"github.com/fleetvet/fleetvet/internal/checker/cel"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/spell"
	"github.com/fleetvet/fleetvet/internal/terms"
)

const admissionTarget = "admission.k8s" + domain

var (
	libRoot       = ast.MustParseRef("data.lib")
	inventoryRoot = ast.MustParseRef("data.inventory")
	operations    = []string{"CREATE", "UPDATE", "DELETE", "CONNECT", "*"}
	targetPath    = fieldpath.New("spec", "targets").Index(0)
)

// capabilities are slow to list, and each template needs them for each of its modules.
var capabilities = sync.OnceValue(func() *ast.Capabilities { return ast.CapabilitiesForThisVersion() })

// Template is a compiled ConstraintTemplate. Each has its own compiler, so two may have different libs of one name.
type Template struct {
	name, kind string
	options    checker.PolicyOptions
	parameters *parameterSchema
	// operations limits the admission requests that it sees. None means all.
	operations []string

	// program is set if the template has CEL, and the next three otherwise.
	program  *cel.Program
	compiler *ast.Compiler
	query    ast.Body
	limits   *access.Limits
	// obstacle says why it cannot be evaluated at all.
	obstacle string

	readsInventory, readsNamespace, readsUser bool
	// isTooSlow is set once a deployed template has run out of time, so that it costs that time only once.
	isTooSlow atomic.Bool
}

// NewTemplate validates and compiles a ConstraintTemplate.
func NewTemplate(doc document.Document, options checker.PolicyOptions) (*Template, error) {
	t := &Template{name: doc.Name(), kind: doc.Text("spec", "crd", "spec", "names", "kind"), options: options}
	targets := terms.Items(ast.NewTerm(doc.Value), "spec", "targets")

	switch {
	case !IsTemplate(doc):
		return nil, doc.Wrap(errors.New("want a ConstraintTemplate of templates" + domain))
	case t.kind == "" || t.name != strings.ToLower(t.kind):
		return nil, checker.ErrorAt(doc, fieldpath.New("metadata", "name"), fmt.Errorf("the name %q must be spec.crd.spec.names.kind, %q, in lower case", t.name, t.kind))
	case len(targets) != 1 || terms.Text(targets[0], "target") != admissionTarget:
		return nil, checker.ErrorAt(doc, targetPath, errors.New("want exactly one target, named "+admissionTarget))
	}

	for i, operation := range terms.Items(targets[0], "operations") {
		if !slices.Contains(operations, terms.Text(operation)) {
			return nil, checker.ErrorAt(doc, targetPath.Key("operations").Index(i), errors.New(spell.Unknown("operation", terms.Text(operation), operations)))
		}

		t.operations = append(t.operations, terms.Text(operation))
	}

	var err error
	if t.parameters, err = readSchema(doc); err != nil {
		return nil, err
	}

	// As in Gatekeeper, CEL wins over Rego.
	for i, code := range terms.Items(targets[0], "code") {
		if terms.Text(code, "engine") == "K8sNativeValidation" {
			if t.program, err = cel.CompileTemplate(doc, targetPath.Key("code").Index(i).Key("source")); err != nil {
				return nil, err
			}

			t.readsNamespace, t.readsUser = t.program.Needs.Namespace, t.program.Needs.User

			return t, nil
		}
	}

	source, path := regoSource(targets[0])
	if source == nil {
		return nil, checker.ErrorAt(doc, targetPath, errors.New("the target has no rego, and no code for the engine Rego or K8sNativeValidation"))
	}

	if err = t.compile(doc, source, path); err != nil && options.Deployed {
		err = checker.ErrorAt(doc, path.Key("rego"), checker.FieldErrors(err)[0].Cause)
	}

	return t, err
}

// Unusable stands for the template of a kind that cannot be had. Its Constraints count the objects that they match as not checked.
func Unusable(kind, why string) *Template {
	return &Template{kind: kind, name: strings.ToLower(kind), obstacle: why}
}

// Obstacle says why the template cannot be evaluated, or is "".
func (t *Template) Obstacle() string { return t.obstacle }

// regoSource returns the map that holds rego and libs. As in Gatekeeper, the older field wins over code.
func regoSource(target *ast.Term) (*ast.Term, fieldpath.Path) {
	if terms.Text(target, "rego") != "" {
		return target, targetPath
	}

	for i, code := range terms.Items(target, "code") {
		if terms.Text(code, "engine") == "Rego" {
			return terms.At(code, "source"), targetPath.Key("code").Index(i).Key("source")
		}
	}

	return nil, nil
}

func (t *Template) compile(doc document.Document, source *ast.Term, path fieldpath.Path) error {
	modules, err := parseModules(doc, source, path)
	if err != nil {
		return err
	}

	for _, module := range modules {
		if err := t.inspect(module); err != nil {
			return err
		}
	}

	if t.obstacle != "" {
		return nil
	}

	byName := map[string]*ast.Module{}
	for i, module := range modules {
		byName[strconv.Itoa(i)] = module
	}

	t.compiler = ast.NewCompiler().WithCapabilities(capabilities()).WithEnablePrintStatements(t.options.Log != nil).WithStrict(t.options.Strict)
	if t.compiler.Compile(byName); t.compiler.Failed() {
		return fmt.Errorf("compiling %s: %w", doc.Title(), checker.WithReplacements(t.compiler.Errors))
	}

	if t.query, err = t.compiler.QueryCompiler().Compile(ast.MustParseBody("data.template.violation[result]")); err != nil {
		return checker.ErrorAt(doc, path.Key("rego"), errNoViolation)
	}

	t.limits, err = t.options.Limits(byName)

	return err
}

var errNoViolation = errors.New(`the Rego must define violation as a set of objects, each with a "msg"`)

// parseModules returns the entry point, as the package template, and then the libs.
func parseModules(doc document.Document, source *ast.Term, path fieldpath.Path) ([]*ast.Module, error) {
	version := ast.RegoV0
	if terms.Text(source, "version") == "v1" {
		version = ast.RegoV1
	}

	entry, err := parseModule(doc, terms.Text(source, "rego"), path.Key("rego"), version)
	if err != nil {
		return nil, err
	}

	// In Rego v1, "violation[x] if" makes an object, whose keys Gatekeeper takes as well.
	if !slices.ContainsFunc(entry.Rules, func(rule *ast.Rule) bool { return rule.Head.Ref()[0].Equal(ast.VarTerm("violation")) }) {
		return nil, checker.ErrorAt(doc, path.Key("rego"), errNoViolation)
	}

	entry.Package.Path = ast.MustParseRef("data.template")
	modules := []*ast.Module{entry}

	for i, text := range terms.Items(source, "libs") {
		lib, err := parseModule(doc, terms.Text(text), path.Key("libs").Index(i), version)
		if err != nil {
			return nil, err
		}

		if !lib.Package.Path.HasPrefix(libRoot) {
			return nil, fmt.Errorf("%s: the package of a lib must lie under lib", lib.Package.Location)
		}

		modules = append(modules, lib)
	}

	return modules, nil
}

// parseModule pads the text, so that errors, traces and print name the lines of the YAML file.
func parseModule(doc document.Document, text string, path fieldpath.Path, version ast.RegoVersion) (*ast.Module, error) {
	if strings.TrimSpace(text) == "" {
		return nil, checker.ErrorAt(doc, path, errors.New("want the text of a Rego module"))
	}

	// A literal block begins on the line after its "|".
	text = strings.Repeat("\n", doc.YAML.Locate(path).Line) + text

	module, err := ast.ParseModuleWithOpts(doc.File, text, ast.ParserOptions{RegoVersion: version, Capabilities: capabilities()})
	if err != nil && version == ast.RegoV0 {
		if _, errInV1 := ast.ParseModule(doc.File, text); errInV1 == nil {
			return nil, fmt.Errorf("%w\nthis is Rego v1: put it under code, with engine: Rego and source.version: v1", err)
		}
	}

	return module, err
}

// inspect learns what a module needs beside the object. It refuses other data, which would be undefined and so admit everything.
func (t *Template) inspect(module *ast.Module) (err error) {
	visit := func(term *ast.Term) bool {
		switch value := term.Value.(type) {
		case ast.String:
			// A key counts wherever it appears, since a variable or object.get can lead to it.
			t.readsNamespace = t.readsNamespace || value == "namespaceObject"
			t.readsUser = t.readsUser || value == "userInfo"
		case ast.Ref:
			switch name := value.String(); {
			case name == "external_data":
				t.obstacle = "its template calls " + name + ", and fleetvet asks no other service"
			case value.HasPrefix(inventoryRoot):
				t.readsInventory = true
			case value.HasPrefix(ast.DefaultRootRef) && !value.HasPrefix(libRoot) && err == nil:
				err = fmt.Errorf("%s: a template can read only data.lib and data.inventory, not %s", term.Location, name)
			}
		}

		return false
	}

	for _, imported := range module.Imports {
		ast.WalkTerms(imported.Path, visit)
	}

	for _, rule := range module.Rules {
		ast.WalkTerms(rule, visit)
	}

	return err
}
