package kustomize

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// Build is the result of building one directory. It is safe for concurrent use.
type Build struct {
	Request

	builder *Builder
	ctx     context.Context //nolint:containedctx // an Origin replays the build, and is given no context
	top     *layer
	// isWholeAsked says that the user named the build itself, and not only a file that it reads.
	isWholeAsked bool
	// isDeployed says that Flux or Argo CD makes this build.
	isDeployed bool
	// dropped holds the steps that fail for lack of what is left out.
	dropped map[*step]bool
	objects []object
	size    size
	failure *failure
	// isBuilt is false if it failed, or too much of it is left out.
	isBuilt   bool
	unchecked []finding.Unchecked
	// lacksObjects says that a step that makes objects is left out, and lacksChanges one that may change any of them.
	lacksObjects, lacksChanges bool

	// locating keeps calls to a Setting's Locate from overlapping.
	locating  sync.Mutex
	histories memo[int, history]
	stages    memo[stage, state]
	// spent is the weight of the stages so far.
	spent        atomic.Int64
	definitions  func() map[string][]definition
	affixes      func() []affix
	patchedLists func() []patchedList
}

// maxDropped is how many steps a build may drop before it is given up.
const maxDropped = 10

func (b *Builder) build(ctx context.Context, top *layer, request Request) *Build {
	build := &Build{Request: request, builder: b, ctx: ctx, top: top, dropped: map[*step]bool{}}
	build.patchedLists = sync.OnceValue(build.findPatchedLists)
	build.definitions, build.affixes = sync.OnceValue(build.findDefinitions), sync.OnceValue(build.findAffixes)
	build.isWholeAsked = b.IsAsked(top.file) || request.IsAsked

	for _, l := range b.reach(top) {
		if l.invalid != nil && l.invalid.skip != nil {
			build.leaveOut(l.invalid, *l.invalid.skip)

			return build
		}

		for _, s := range l.steps {
			if s.skip != nil {
				build.leaveOut(s, *s.skip)
			}
		}
	}

	for build.failure = build.checkStructure(); build.failure == nil; {
		built := b.run(ctx, build.whole())
		if built.err == "" {
			build.objects, build.size, build.isBuilt = built.objects, sizeOf(built.objects), true

			break
		}

		// kustomize slows down faster than a build grows, and that is no fault of the files.
		if built.isStopped && b.estimate(top).isLarge() {
			build.leaveOut(&step{owner: top}, skip{reason: tooSlow, what: "this large build was not made: " + built.err})

			break
		}

		build.failure = build.explain(built)

		if s := build.failure.step; s != nil && !build.dropped[s] && build.dependsOnSkipped(build.failure) {
			build.dropped[s], build.failure = true, nil
			build.leaveOut(s, skip{reason: dependent, what: s.path.String() + " is not applied, since it may need what is left out of the build"})
		}

		if len(build.dropped) > maxDropped {
			build.leaveOut(&step{owner: top}, skip{reason: unbuilt, what: "too many of its steps need what is left out of the build"})

			break
		}
	}

	if excuse := build.excuse(); excuse != "" {
		build.leaveOut(cmp.Or(build.failure.step, &step{owner: top}), skip{reason: unbuilt, what: excuse})
		build.failure = nil
	}

	return build
}

func (b *Build) leaveOut(s *step, why skip) {
	b.unchecked = append(b.unchecked, finding.Unchecked{Reason: why.reason, At: b.locateStep(s, nil), Message: why.message()})
	b.lacksObjects = b.lacksObjects || s.addsObjects() || s.is("components")
	b.lacksChanges = b.lacksChanges || !s.addsObjects() && !s.is("validators") && (why.reason != dependent || !s.isPatch() || len(b.builder.patchOf(s)) > 1)
}

// IsComplete reports whether the build has all its objects, with all their changes.
func (b *Build) IsComplete() bool { return b.isBuilt && !b.lacksObjects && !b.lacksChanges }

// Find returns the built objects of some kinds, and traces nothing. It serves a source that looks for its own.
func (b *Build) Find(kinds ...string) []document.Document {
	var docs []document.Document

	for i, one := range b.objects {
		if slices.Contains(kinds, one.Kind) {
			docs = append(docs, b.documents(i)...)
		}
	}

	return docs
}

// Batch returns the built objects, or the document that says why there are none, and what was left unchecked.
// A caller may change a document's Value, and its Origin still holds.
func (b *Build) Batch() deploy.Batch {
	batch := deploy.Batch{Unchecked: slices.Clone(b.unchecked)}

	if b.isBuilt {
		batch.Builds = 1
	}

	if b.failure != nil && !b.failure.isReported {
		failed := b.failureDocument()
		batch.Documents, batch.Secrets = []document.Document{failed}, map[string][]string{failed.File: b.secrets()}
	}

	skipped := func(s *step, question string) {
		batch.Unchecked = append(batch.Unchecked, finding.Unchecked{
			Reason: untraced, At: b.locateStep(s, nil), Message: question + " is not known, since the build is too large to replay",
		})
	}

	for i := range b.objects {
		for _, doc := range b.documents(i) {
			batch.Documents = append(batch.Documents, b.withNotes(doc, i, skipped))
		}
	}

	return batch
}

func (b *Build) documents(index int) []document.Document {
	return b.read(b.objects[index], origin{build: b, index: index})
}

// read reads an object as kubectl would read kustomize's output.
func (b *Build) read(one object, from document.Origin) []document.Document {
	docs := slices.Clone(b.builder.parsed.get(one.text, func() []document.Document {
		return document.Read("object.json", []byte(one.text.Value()))
	}))

	for i := range docs {
		doc := &docs[i]
		doc.File, doc.Stage, doc.Origin = b.At.File, document.Built, from
		doc.Notes.Kustomized, doc.Notes.Respelled, doc.Notes.Build.Incomplete = true, nil, b.lacksObjects

		if b.lacksChanges {
			doc.Stage = document.Partial
			*doc = doc.Suppress(renamed...)
		}
	}

	return docs
}
