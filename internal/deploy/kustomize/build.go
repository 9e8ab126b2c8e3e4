package kustomize

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unique"

	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// Build is the result of building one directory. It is safe for concurrent use.
type Build struct {
	Request

	builder *Builder
	ctx     context.Context //nolint:containedctx // an Origin replays the build, and is given no context
	top     *kustomization
	// dropped holds the steps whose file is absent, and those that fail for lack of what is left out.
	dropped map[*step]bool
	objects []object
	size    size
	failure *failure
	// isBuilt is false if it failed, or too much of it is left out.
	isBuilt   bool
	unchecked []finding.Unchecked
	// lacksObjects says that a step that makes objects is left out.
	lacksObjects bool
	// gaps are those of every object, where a step that may change any of them is left out.
	gaps []document.Gap

	// rendered holds the objects of helmCharts by their marks, and charts what else those give.
	rendered map[string]chartObject
	charts   []deploy.Output

	histories memo[int, history]
	stages    memo[stage, state]
	// spent is the weight of the stages so far.
	spent        atomic.Int64
	definitions  func() map[string][]definition
	affixes      func() []affix
	patchedLists func() []patchedList
	addedMaps    func() []addedMap
}

// maxDropped is how many steps a build may drop before it is given up.
const maxDropped = 10

func (b *Builder) build(ctx context.Context, top *kustomization, request Request) *Build {
	build := &Build{Request: request, builder: b, ctx: ctx, top: top, dropped: map[*step]bool{}}
	build.patchedLists, build.addedMaps = sync.OnceValue(build.findPatchedLists), sync.OnceValue(build.findAddedMaps)
	build.definitions, build.affixes = sync.OnceValue(build.findDefinitions), sync.OnceValue(build.findAffixes)

	if !build.admit() {
		return build
	}

	if build.failure = build.checkStructure(); build.failure == nil && slices.ContainsFunc(b.stepsBelow(top), (*step).isChart) {
		build.served, build.rendered = map[string][]byte{}, map[string]chartObject{}
		build.inflate(top, "", map[*step]string{})
	}

	for build.failure == nil {
		built := b.run(ctx, build.whole())
		if built.err == "" {
			build.objects, build.size, build.isBuilt = built.objects, sizeOf(built.objects), true

			break
		}

		// kustomize slows down faster than a build grows, and that is no fault of the files.
		if built.isStopped && b.estimate(top).isLarge() {
			build.leaveOut(&step{owner: top}, skip{reason: finding.TooLarge, what: "this large build was not made: " + built.err})

			break
		}

		build.failure = build.explain(built)

		if s := build.failure.step; s != nil && !build.dropped[s] && build.dependsOnSkipped(build.failure) {
			build.dropped[s], build.failure = true, nil
			build.leaveOut(s, skip{reason: finding.Unsupported, isDependent: true, what: s.path.String() + " is not applied, since it may need what is left out of the build"})
		}

		if len(build.dropped) > maxDropped {
			build.leaveOut(&step{owner: top}, skip{reason: finding.Unsupported, what: "too many of its steps need what is left out of the build"})

			break
		}
	}

	return build
}

// admit leaves out the steps that cannot run. It returns false if nothing can be built.
func (b *Build) admit() bool {
	for _, k := range b.builder.reach(b.top) {
		if k.invalid != nil && k.invalid.skip != nil {
			b.leaveOut(k.invalid, *k.invalid.skip)

			return false
		}

		for _, s := range k.steps {
			if b.admitStep(s); b.failure != nil {
				return false
			}
		}
	}

	return true
}

func (b *Build) admitStep(s *step) {
	if b.Refuses != nil {
		if why := b.Refuses(s.field, s.named); why != "" {
			b.failure = &failure{step: s, reason: why}

			return
		}
	}

	b.mention(s)

	if s.skip != nil && !s.skip.isRemote {
		b.leaveOut(s, *s.skip)
	} else if why := b.whyAbsent(s); why != "" && s.skip == nil {
		b.dropped[s] = true
		b.leaveOut(s, skip{reason: finding.Absent, what: why})
	}
}

// whyAbsent returns "" unless another tool may write each file that a step lacks.
func (b *Build) whyAbsent(s *step) (why string) {
	for _, path := range slices.Backward(s.missing) {
		if b.WhyAbsent == nil || b.WhyAbsent(path, s.is("secretGenerator")) == "" {
			return ""
		}

		name, _ := filepath.Rel(s.owner.dir, path)
		why = name + " is not there, and " + b.WhyAbsent(path, s.is("secretGenerator"))
	}

	return why
}

func (b *Build) leaveOut(s *step, why skip) {
	left := why.reason.At(b.locateStep(s, nil), "%s", why.what)
	left.IsFetchable = why.isFetchable
	b.unchecked, b.lacksObjects = append(b.unchecked, left), b.lacksObjects || s.addsObjects() || s.is("components")

	// A single patch that finds no target was meant for an object that is left out.
	isForOthers := why.isDependent && s.isPatch() && len(b.builder.patchOf(s)) <= 1

	if b.gaps == nil && !s.addsObjects() && !s.is("validators") && !isForOthers {
		b.gaps = []document.Gap{{Kind: document.MayBeAdded, Unchecked: left}, {Path: namespace, Unchecked: left}}
	}
}

// output returns the built objects, or the document that says why there are none, and what was left unchecked.
// A caller may change a document's Value, and its Origin still holds.
func (b *Build) output() deploy.Output {
	output := deploy.Output{Unchecked: slices.Clone(b.unchecked), IsMade: b.isBuilt, Secrets: map[string][]string{}, TakesCRDs: map[string]bool{}}

	if b.failure != nil && !b.failure.isReported {
		failed := b.failureDocument()
		output.Documents, output.Secrets = []document.Document{failed}, map[string][]string{failed.File: b.secrets()}
	}

	output.Documents = slices.Concat(output.Documents, b.unmatchedSettings(), b.copiedValues())

	for _, chart := range b.charts {
		output.Documents, output.Files = append(output.Documents, chart.Documents...), append(output.Files, chart.Files...)
		output.Installs = append(output.Installs, chart.Installs...)
		maps.Copy(output.Secrets, chart.Secrets)
		maps.Copy(output.TakesCRDs, chart.TakesCRDs)
	}

	skipped := func(s *step, question string) {
		output.Unchecked = append(output.Unchecked, finding.Unchecked{
			Reason: finding.TooLarge, At: b.locateStep(s, nil), Message: question + " is not known, since the build is too large to replay",
		})
	}

	for i := range b.objects {
		for _, doc := range b.read(b.objects[i], origin{build: b, index: i}) {
			if before, isRendered := b.rendered[b.objects[i].mark.Value()]; isRendered {
				doc = transformed{origin: origin{build: b, index: i}, before: before.Document}.document().With(b.gaps...)
			}

			output.Documents = append(output.Documents, b.withNotes(doc, i, skipped))
		}
	}

	return output
}

// read reads an object as kubectl would read kustomize's output.
func (b *Build) read(one object, from document.Origin) []document.Document {
	// The annotations of buildMetadata name the files that an object comes from.
	if text := one.text.Value(); strings.Contains(text, "config.kubernetes.io/") {
		one.text = unique.Make(b.builder.Input.Tree.Mounts.Rename(text, b.top.dir))
	}

	docs := slices.Clone(b.builder.parsed.get(one.text, func() []document.Document {
		return document.Read("object.json", []byte(one.text.Value()))
	}))

	for i := range docs {
		doc := &docs[i]
		doc.File, doc.Stage, doc.Origin = b.At.File, document.Built, from
		doc.Notes.Kustomized, doc.Notes.Respelled, doc.Gaps = true, nil, b.gaps
	}

	return docs
}
