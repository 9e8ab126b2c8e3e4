package snapshot

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/open-policy-agent/opa/v1/ast"
)

// Program writes the modules of a compiler that has compiled them, each in a form that can be read without the others.
func (w *Writer) Program(compiler *ast.Compiler) {
	names := slices.Sorted(maps.Keys(compiler.Modules))

	WriteList(w, names, func(name string) {
		var own Writer

		own.module(compiler, compiler.Modules[name])
		w.err = cmp.Or(w.err, own.err)

		w.Text(name)
		WriteList(w, slices.DeleteFunc(slices.Clone(names), func(other string) bool {
			return !refersTo(compiler.Modules[name], compiler.Modules[other].Package.Path)
		}), w.Text)
		w.Int(len(own.data))
		w.data = append(w.data, own.data...)
	})
}

// refersTo reports whether a module names a package. A reference that chooses the package by a variable does not count.
func refersTo(module *ast.Module, path ast.Ref) (found bool) {
	ast.WalkRefs(module, func(ref ast.Ref) bool {
		found = found || ref.HasPrefix(path)

		return found
	})

	return found
}

// Program holds compiled modules, and decodes each when it is first needed. Most runs need a tenth of them,
// and the rest would cost time to load, and again in each garbage collection. It is safe for concurrent use.
type Program struct {
	stored map[string]*storedModule
	// current holds all that has been loaded. It is replaced, and never changed.
	current atomic.Pointer[ast.Compiler]

	mutex sync.Mutex
	// indexed counts the modules in all compilers so far.
	indexed int
}

type storedModule struct {
	needs []string
	data  []byte
	// These are nil until the module is decoded. The second has only the rules with a comprehension to index.
	whole, withComprehensions *ast.Module
}

// Program reads what Writer.Program wrote.
func (r *Reader) Program() *Program {
	p := &Program{stored: map[string]*storedModule{}}

	for range r.Int() {
		name, needs, size := r.Text(), ReadList(r, r.Text), r.Int()
		p.stored[name], r.at = &storedModule{needs: needs, data: r.data[r.at : r.at+size]}, r.at+size
	}

	return p
}

// maxReindexing bounds the cost of loading lazily, since each load indexes all loaded modules again.
// Once that has cost this many times the whole program, Load decodes all that is left.
const maxReindexing = 3

// Load returns a compiler that is ready to evaluate a module. It holds what that refers to, and all that was loaded before.
func (p *Program) Load(name string) (*ast.Compiler, error) {
	if compiler := p.current.Load(); compiler != nil && compiler.Modules[name] != nil {
		return compiler, nil
	}

	p.mutex.Lock()
	defer p.mutex.Unlock()

	switch compiler := p.current.Load(); {
	case compiler != nil && compiler.Modules[name] != nil:
		return compiler, nil
	case p.stored[name] == nil:
		return nil, fmt.Errorf("the snapshot has no module %s", name)
	case p.indexed > maxReindexing*len(p.stored):
		p.decode(slices.Collect(maps.Keys(p.stored))...)
	default:
		p.decode(name)
	}

	compiler, err := p.index()
	if err == nil {
		p.indexed += len(compiler.Modules)
		p.current.Store(compiler)
	}

	return compiler, err
}

func (p *Program) decode(names ...string) {
	for _, name := range names {
		if module := p.stored[name]; module.whole == nil {
			module.whole, module.withComprehensions = NewReader(module.data).module()
			p.decode(module.needs...)
		}
	}
}

// indexStages build the trees and indexes that evaluation needs. The other stages have done their work on the modules.
var indexStages = []ast.StageID{
	ast.StageRemoveImports, ast.StageSetModuleTree, ast.StageSetRuleTree, ast.StageBuildRuleIndices, ast.StageBuildComprehensionIndices,
}

// index returns a compiler for the modules that have been decoded.
func (p *Program) index() (*ast.Compiler, error) {
	whole, small := map[string]*ast.Module{}, map[string]*ast.Module{}

	for name, module := range p.stored {
		if module.whole != nil {
			whole[name], small[name] = module.whole, module.withComprehensions
		}
	}

	skipped := slices.DeleteFunc(ast.AllStages(), func(stage ast.StageID) bool { return slices.Contains(indexStages, stage) })

	// Compile copies its modules, and the comprehension stage walks every rule. Both are slow, so they get
	// only the rules that have a comprehension to index, and the whole modules are swapped in for the other stages.
	compiler := ast.NewCompiler().WithSkipStages(skipped...).
		WithStageAfterID(ast.StageRemoveImports, use(whole)).
		WithStageAfterID(ast.StageBuildRuleIndices, use(small)).
		WithStageAfterID(ast.StageBuildComprehensionIndices, use(whole))
	if compiler.Compile(small); compiler.Failed() {
		return nil, compiler.Errors
	}

	return compiler, nil
}

// use returns a stage that replaces the compiler's modules.
func use(modules map[string]*ast.Module) ast.CompilerStageDefinition {
	return ast.CompilerStageDefinition{Name: "UseModules", Stage: func(compiler *ast.Compiler) *ast.Error {
		maps.Copy(compiler.Modules, modules)

		return nil
	}}
}
