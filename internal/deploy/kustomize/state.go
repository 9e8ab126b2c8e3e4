package kustomize

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unique"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// state is what one run of kustomize gave.
type state struct {
	objects []object
	err     string
	// isStopped says that the child died, or passed a limit.
	isStopped bool
}

// object is a built object. Its text is interned, since most are the same in many builds.
type object struct {
	identity

	text, mark unique.Handle[string]
}

func (o object) value() *ast.Term { return fromJSON(o.text.Value()) }

func fromJSON(text string) *ast.Term {
	value, err := ast.ValueFromReader(strings.NewReader(text))
	if err != nil {
		return ast.NullTerm()
	}

	return ast.NewTerm(value)
}

// run gives a task to a child, unless an equal one was run before.
func (b *Builder) run(ctx context.Context, asked task) state {
	encoded, _ := json.Marshal([]any{asked.Dir, asked.Kustomizations, asked.Marked})

	return b.states.get(sha256.Sum256(encoded), func() state {
		asked.Tree = b.Input.Tree

		result, err := pool.Run(ctx, asked, b.Sandbox)
		if err != nil {
			return state{err: err.Error(), isStopped: true}
		}

		built := state{err: result.Error, objects: make([]object, len(result.Objects))}
		for i, one := range result.Objects {
			built.objects[i] = object{identity: one.identity, text: unique.Make(one.JSON), mark: unique.Make(one.Mark)}
		}

		return built
	})
}

// isLeftOut reports whether the build goes without a step.
func (b *Build) isLeftOut(s *step) bool { return s.skip != nil || b.dropped[s] }

// whole is the task of the build itself. kustomize reads each kustomization from its file, unless a step is left out.
func (b *Build) whole() task {
	asked := task{Dir: b.top.dir, Kustomizations: map[string][]byte{}}
	maps.Copy(asked.Kustomizations, b.served)

	for _, k := range b.builder.reach(b.top) {
		if steps := slices.DeleteFunc(slices.Clone(k.steps), b.isLeftOut); k.isEdited || len(steps) < len(k.steps) || slices.ContainsFunc(steps, (*step).isServed) {
			asked.Kustomizations[k.file] = k.text(steps)
		}
	}

	return asked
}

// sequence returns the steps of a kustomization in the order in which they run, each component followed by its own.
// It leaves out vars, which are resolved only at the end of the whole build.
func (b *Build) sequence(k *kustomization) []*step {
	var steps []*step

	for _, s := range k.steps {
		if b.isLeftOut(s) || s.is("vars") {
			continue
		}

		if steps = append(steps, s); s.is("components") && s.dir != "" {
			steps = append(steps, b.sequence(b.builder.kustomization(s.dir))...)
		}
	}

	return steps
}

// replay builds a kustomization with only some of its sequence, and marks each object with the place that defines it.
func (b *Build) replay(k *kustomization, steps []*step) state { return b.replayWith(k, steps, nil) }

// replayWith is replay with some of the steps swapped for others.
func (b *Build) replayWith(k *kustomization, steps []*step, swapped map[*step]*step) state {
	asked := task{Dir: k.dir, Kustomizations: map[string][]byte{}}
	maps.Copy(asked.Kustomizations, b.served)

	var serve func(k *kustomization, isCut, isObjects bool)

	serve = func(k *kustomization, isCut, isObjects bool) {
		if asked.Kustomizations[k.file] != nil {
			return
		}

		kept := slices.DeleteFunc(slices.Clone(k.steps), func(s *step) bool {
			return b.isLeftOut(s) || s.is("vars") || isCut && !slices.Contains(steps, s)
		})

		written := make([]*step, len(kept))
		for i, s := range kept {
			written[i] = cmp.Or(swapped[s], s).marked()
		}

		served := *k
		served.options = maps.Clone(k.options)

		// Objects must keep their order, by which two from one file are told apart.
		delete(served.options, "sortOptions")
		asked.Kustomizations[k.file] = served.text(written)

		for _, s := range kept {
			if s.dir != "" {
				serve(b.builder.kustomization(s.dir), isCut && s.is("components"), isObjects && !s.isPlugin())
			} else if s.isResource() && isObjects {
				asked.Marked = append(asked.Marked, s.files...)
			}
		}
	}
	serve(k, true, true)

	return b.builder.run(b.ctx, asked)
}

// marked returns a generator that marks the object that it creates, and any other step as it is.
// One that merges or replaces keeps the old mark.
func (s *step) marked() *step {
	if !s.creates() {
		return s
	}

	changed := *s
	changed.value = terms.JSON(terms.With(s.term(), fieldpath.New("options", "annotations", markKey), ast.StringTerm(s.mark())).Value)

	return &changed
}

// creates reports whether a step generates a new object, and does not merge into one or replace it.
func (s *step) creates() bool {
	return s.isGenerator() && !slices.Contains([]string{"merge", "replace"}, terms.Text(s.term(), "behavior"))
}

// mark is that of the object that a generator creates.
func (s *step) mark() string {
	return mark{File: s.owner.file, identity: identity{Name: s.path.String()}}.String()
}
