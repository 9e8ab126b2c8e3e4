package snapshot

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
)

// Compiler writes the modules of a compiler that has compiled them. Only rules and expressions keep their lines.
func (w *Writer) Compiler(compiler *ast.Compiler) {
	WriteList(w, slices.Sorted(maps.Keys(compiler.Modules)), func(name string) {
		w.Text(name)
		WriteList(w, compiler.Modules[name].Package.Path, w.Term)
		WriteList(w, compiler.Modules[name].Rules, w.rule)
	})
}

// indexStages build the trees and indexes that evaluation needs. The other stages have done their work on the modules.
var indexStages = []ast.StageID{
	ast.StageRemoveImports, ast.StageSetModuleTree, ast.StageSetRuleTree, ast.StageBuildRuleIndices, ast.StageBuildComprehensionIndices,
}

// Compiler returns one that is ready to evaluate the modules.
func (r *Reader) Compiler() (*ast.Compiler, error) {
	modules, blanks := map[string]*ast.Module{}, map[string]*ast.Module{}

	for range r.Int() {
		name, module := r.Text(), &ast.Module{Package: &ast.Package{Path: ReadList(r, r.Term)}}
		module.SetRegoVersionSpan(ast.RegoVersionSpanOf(ast.RegoV1))
		module.Rules = ReadList(r, func() *ast.Rule { return r.rule(module) })
		modules[name], blanks[name] = module, &ast.Module{Package: module.Package}
	}

	// Compile copies the modules that it is given, so it gets blank ones, and the first stage puts the real ones in their place.
	replace := func(compiler *ast.Compiler) *ast.Error {
		maps.Copy(compiler.Modules, modules)

		return nil
	}
	skipped := slices.DeleteFunc(ast.AllStages(), func(stage ast.StageID) bool { return slices.Contains(indexStages, stage) })

	compiler := ast.NewCompiler().WithSkipStages(skipped...).
		WithStageAfterID(ast.StageRemoveImports, ast.CompilerStageDefinition{Name: "LoadSnapshot", Stage: replace})
	if compiler.Compile(blanks); compiler.Failed() {
		return nil, compiler.Errors
	}

	return compiler, nil
}

func (w *Writer) rule(rule *ast.Rule) {
	head := rule.Head

	w.location(rule.Location)
	w.Bool(rule.Default)
	w.Text(string(head.Name))
	WriteList(w, head.Reference, w.Term)
	WriteList(w, head.Args, w.Term)
	w.Term(head.Key)
	w.Term(head.Value)
	w.Bool(head.Assign)
	w.body(rule.Body)

	if w.Bool(rule.Else != nil); rule.Else != nil {
		w.rule(rule.Else)
	}
}

func (r *Reader) rule(module *ast.Module) *ast.Rule {
	rule := &ast.Rule{Module: module, Location: r.location(), Default: r.Bool()}
	rule.Head = &ast.Head{
		Name: ast.Var(r.Text()), Reference: ReadList(r, r.Term), Args: ReadList(r, r.Term),
		Key: r.Term(), Value: r.Term(), Assign: r.Bool(), Location: rule.Location,
	}
	rule.Body = r.body()

	if r.Bool() {
		rule.Else = r.rule(module)
	}

	return rule
}

// The tags of expressions.
const (
	termExpr = iota
	callExpr
	everyExpr
)

func (w *Writer) body(body ast.Body) { WriteList(w, body, w.expr) }

func (r *Reader) body() ast.Body { return ReadList(r, r.expr) }

func (w *Writer) expr(expr *ast.Expr) {
	w.location(expr.Location)
	w.Int(expr.Index)
	w.Bool(expr.Negated)
	w.Bool(expr.Generated)
	WriteList(w, expr.With, func(with *ast.With) {
		w.Term(with.Target)
		w.Term(with.Value)
	})

	switch parts := expr.Terms.(type) {
	case *ast.Term:
		w.tagged(termExpr, parts)
	case []*ast.Term:
		w.tagged(callExpr, parts...)
	case *ast.Every:
		w.tagged(everyExpr, parts.Key, parts.Value, parts.Domain)
		w.body(parts.Body)
	default:
		w.err = cmp.Or(w.err, fmt.Errorf("%v: a snapshot cannot hold a %T", expr.Location, parts))
	}
}

func (r *Reader) expr() *ast.Expr {
	expr := &ast.Expr{Location: r.location(), Index: r.Int(), Negated: r.Bool(), Generated: r.Bool()}
	expr.With = ReadList(r, func() *ast.With { return &ast.With{Target: r.Term(), Value: r.Term()} })

	switch tag, parts := r.Int(), ReadList(r, r.Term); tag {
	case termExpr:
		expr.Terms = parts[0]
	case callExpr:
		expr.Terms = parts
	default:
		expr.Terms = &ast.Every{Key: parts[0], Value: parts[1], Domain: parts[2], Body: r.body(), Location: expr.Location}
	}

	return expr
}

func (w *Writer) location(at *ast.Location) {
	at = cmp.Or(at, &ast.Location{})
	w.Text(at.File)
	w.Int(at.Row)
}

func (r *Reader) location() *ast.Location { return &ast.Location{File: r.Text(), Row: r.Int()} }
