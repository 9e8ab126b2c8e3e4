package snapshot

import (
	"cmp"
	"fmt"

	"github.com/open-policy-agent/opa/v1/ast"
)

// module writes a compiled module. Only rules and expressions keep their lines.
func (w *Writer) module(compiler *ast.Compiler, module *ast.Module) {
	WriteList(w, module.Package.Path, w.Term)
	WriteList(w, module.Rules, func(rule *ast.Rule) {
		w.rule(rule)
		w.Bool(hasComprehensionIndex(compiler, rule))
	})
}

func hasComprehensionIndex(compiler *ast.Compiler, rule *ast.Rule) (found bool) {
	ast.WalkTerms(rule, func(term *ast.Term) bool {
		found = found || compiler.ComprehensionIndex(term) != nil

		return found
	})

	return found
}

func (r *Reader) module() (whole, withComprehensions *ast.Module) {
	whole = &ast.Module{Package: &ast.Package{Path: ReadList(r, r.Term)}}
	whole.SetRegoVersionSpan(ast.RegoVersionSpanOf(ast.RegoV1))
	withComprehensions = &ast.Module{Package: whole.Package}

	for range r.Int() {
		rule := r.rule(whole)
		if whole.Rules = append(whole.Rules, rule); r.Bool() {
			withComprehensions.Rules = append(withComprehensions.Rules, rule)
		}
	}

	return whole, withComprehensions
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

// location shares one among the expressions that the compiler has made of one line.
func (r *Reader) location() *ast.Location {
	if file, row := r.Text(), r.Int(); r.last == nil || r.last.Row != row || r.last.File != file {
		r.last = &ast.Location{File: file, Row: row}
	}

	return r.last
}
