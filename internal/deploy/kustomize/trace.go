package kustomize

import (
	"encoding/json"
	"slices"
	"sort"
	"unique"

	"github.com/fleetvet/fleetvet/internal/document"
)

// follower picks one object out of the states of a kustomization.
type follower struct {
	object

	// duplicate counts the earlier objects with the same mark, as a base that is included twice gives them.
	duplicate int
}

func (s state) follow(index int) follower {
	found := follower{object: s.objects[index]}

	for _, earlier := range s.objects[:index] {
		if earlier.mark == found.mark {
			found.duplicate++
		}
	}

	return found
}

// marked returns the objects that have the follower's mark or, if a plugin or a patch left it none, its name.
func (s state) marked(f follower) []object {
	var found []object

	for _, one := range s.objects {
		if f.mark.Value() != "" && one.mark == f.mark || f.mark.Value() == "" && one.Kind == f.Kind && one.Name == f.Name {
			found = append(found, one)
		}
	}

	return found
}

func (s state) find(f follower) (object, bool) {
	found := s.marked(f)
	if len(found) == 0 {
		return object{}, false
	}

	return found[min(f.duplicate, len(found)-1)], true
}

// stretch is the part of an object's history that lies in one kustomization.
type stretch struct {
	build         *Build
	kustomization *kustomization
	follower      follower
	steps         []*step
	// first counts the steps up to and with the one that brings the object in.
	first int
	// start also counts the resources that follow, since they cannot change it.
	start int
}

// after returns the object as it is after so many steps.
func (s stretch) after(count int) (object, bool) {
	return s.build.stateAt(s.kustomization, count).find(s.follower)
}

// history is an object's way through a build, from the kustomization that defines it outwards.
type history []stretch

// history returns nil if the object cannot be followed.
func (b *Build) history(index int) history {
	if b.isSpent() {
		return b.untraced(b.definitionsOf(b.objects[index].identity))
	}

	return b.histories.get(index, func() history {
		if b.size.isLarge() {
			return b.historyBelow(b.definitionsOf(b.objects[index].identity))
		}

		// Two objects of a build cannot have one identity, but vars can change a name.
		marked := b.finalState(b.top)

		at := slices.IndexFunc(marked.objects, func(one object) bool { return one.identity == b.objects[index].identity })
		if at < 0 && len(marked.objects) == len(b.objects) && marked.objects[index].Kind == b.objects[index].Kind {
			at = index
		}

		if at < 0 {
			return nil
		}

		return b.historyIn(b.top, marked.follow(at))
	})
}

// untraced returns a history that holds only the likeliest definition, and needs no replay.
func (b *Build) untraced(candidates []definition) history {
	if len(candidates) == 0 {
		return nil
	}

	born := candidates[0]
	marked := follower{object: object{mark: unique.Make(born.mark)}}

	return history{{build: b, follower: marked, steps: []*step{born.step}, first: 1, start: 1}}
}

// historyBelow traces an object of a large build as far as the outermost kustomization that is small enough.
func (b *Build) historyBelow(candidates []definition) history {
	past := b.untraced(candidates)
	if past == nil {
		return nil
	}

	for _, k := range b.builder.reach(b.top)[1:] {
		if !k.isComponent && slices.Contains(b.builder.stepsBelow(k), past.birth()) && !b.builder.estimate(k).isLarge() {
			if traced := b.historyIn(k, past[0].follower); traced != nil {
				return traced
			}
		}
	}

	return past
}

func (b *Build) historyIn(k *kustomization, f follower) history {
	last := stretch{build: b, kustomization: k, follower: f, steps: b.sequence(k)}

	var defined mark

	_ = json.Unmarshal([]byte(f.mark.Value()), &defined)

	var origins []int

	for i, s := range last.steps {
		if s.isGenerator() && s.mark() == f.mark.Value() || b.rendered[f.mark.Value()].step == s ||
			s.isResource() && (slices.Contains(s.files, defined.File) || slices.Contains(b.builder.Files(s.dir), defined.File)) {
			origins = append(origins, i+1)
		}
	}

	if len(origins) == 0 {
		last.first = sort.Search(len(last.steps), func(count int) bool { _, exists := last.after(count); return exists })
		if last.start = last.first; last.first == 0 {
			return nil
		}

		return history{last}
	}

	var earlier history

	for i, count := range origins {
		last.first = count

		inner := b.builder.kustomization(last.steps[count-1].dir)

		copies := 1
		if inner != nil && i < len(origins)-1 {
			copies = len(b.finalState(inner).marked(f))
		}

		if f.duplicate < copies || i == len(origins)-1 {
			if inner != nil {
				earlier = b.historyIn(inner, f)
			}

			break
		}

		f.duplicate -= copies
	}

	for last.start = last.first; last.start < len(last.steps) && last.steps[last.start].isResource(); {
		last.start++
	}

	return append(earlier, last)
}

// change is a step, with the object before and after it.
type change struct {
	step          *step
	before, after object
}

// changes returns, in order, the steps that change what view sees of the object.
// It halves the steps, so it misses a change that a later step of the kustomization undoes.
func (h history) changes(view func(object) string) []change {
	var found []change

	for _, s := range h {
		var halve func(low, high int, before, after object)

		halve = func(low, high int, before, after object) {
			if before.text == after.text || view(before) == view(after) {
				return
			}

			if high-low == 1 {
				found = append(found, change{step: s.steps[low], before: before, after: after})

				return
			}

			middle := (low + high) / 2

			between, exists := s.after(middle)
			if !exists {
				between = before
			}

			halve(low, middle, before, between)
			halve(middle, high, between, after)
		}

		if s.start == len(s.steps) {
			continue
		}

		before, existed := s.after(s.start)
		if after, exists := s.after(len(s.steps)); existed && exists {
			halve(s.start, len(s.steps), before, after)
		}
	}

	return found
}

// across returns the object before and after one step, if it passes through that.
func (h history) across(s *step) (change, bool) {
	for _, part := range h {
		if at := slices.Index(part.steps, s); at >= part.start {
			before, existed := part.after(at)
			after, exists := part.after(at + 1)

			return change{step: s, before: before, after: after}, existed && exists
		}
	}

	return change{}, false
}

// isWhole reports whether the history goes on to the end of the build.
func (h history) isWhole() bool { return len(h) > 0 && h[len(h)-1].kustomization == h[0].build.top }

// birth returns the step that brings the object into the build.
func (h history) birth() *step { return h[0].steps[h[0].first-1] }

// definition returns the document that defines the object, if a file holds one.
func (h history) definition() (string, document.Document, bool) {
	var defined mark
	if json.Unmarshal([]byte(h[0].follower.mark.Value()), &defined) != nil || !h.birth().isResource() {
		return "", document.Document{}, false
	}

	for _, doc := range h[0].build.builder.read(defined.File) {
		if doc.Kind() == defined.Kind && doc.Name() == defined.Name && doc.Namespace() == defined.Namespace {
			return defined.File, doc, true
		}
	}

	return "", document.Document{}, false
}
