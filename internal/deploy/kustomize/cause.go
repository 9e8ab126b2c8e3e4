package kustomize

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"unique"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// Attribute implements document.Layered. If a base already has the fault, it stays at the base's line, even where
// an overlay adds to the value. If a step makes a value faulty without writing it, that step is named too.
func (o origin) Attribute(found finding.Finding, check func(document.Document) []finding.Finding) finding.Finding {
	final := o.build.objects[o.index]
	where := newAddress(final.value(), found.Path)

	if o.isFaultyAsDefined(found, where, check) {
		found.Via = append(found.Via, o.unmended(found, where, check)...)

		return found
	}

	past := o.build.history(o.index)
	if past == nil {
		return found
	}

	own := found.Key
	keys := map[unique.Handle[string]]*finding.Key{final.text: &own}

	keyIn := func(version object) *finding.Key {
		if _, isKnown := keys[version.text]; !isKnown {
			keys[version.text] = o.sameFault(found, version, check)
		}

		return keys[version.text]
	}

	changes, places := past.writes(where), append([]finding.Location{found.At}, found.Via...)

	at := 0
	for at < len(changes) && at < len(places)-1 {
		last := changes[len(changes)-1-at]
		if !last.addsTo(where) || keyIn(last.before) == nil {
			break
		}

		at++

		// With the earlier key, the builds that add different things give one finding.
		found.Key = *keyIn(last.before)
	}

	found.At, found.Via = places[at], slices.Delete(slices.Clone(places), at, at+1)

	// A rule that reads the build's notes finds nothing in any version without them.
	if o.sameFault(found, final, check) == nil {
		return found
	}

	causes := past.changes(func(version object) string { return strconv.FormatBool(keyIn(version) != nil) })
	if len(causes) == 0 {
		return found
	}

	cause := causes[len(causes)-1]
	if !slices.ContainsFunc(changes, func(one change) bool { return one.step == cause.step }) {
		via := o.locateChange(cause, cause.nearestTo(found.Path), document.ValuePart)
		via.Note = "which makes it a fault"
		found.Via = append(found.Via, via)
	}

	return found
}

// unmended returns the overlay's entry for a base whose fault another build mends, since the overlay may be the place to edit.
func (o origin) unmended(found finding.Finding, where address, check func(document.Document) []finding.Finding) []finding.Location {
	b, final := o.build, o.build.objects[o.index]
	defined := b.definitionsOf(final.identity)

	entry := slices.IndexFunc(b.top.steps, func(s *step) bool {
		return len(defined) == 1 && slices.Contains(b.builder.stepsBelow(b.builder.kustomization(s.dir)), defined[0].step)
	})
	if entry < 0 || len(where.path) == 0 {
		return nil
	}

	b.builder.mutex.Lock()
	others := slices.SortedFunc(maps.Values(b.builder.builds), func(a, b *Build) int { return cmp.Compare(a.Scope, b.Scope) })
	b.builder.mutex.Unlock()

	for _, other := range others {
		for _, version := range other.objects {
			if version.Kind == final.Kind && version.text != final.text && slices.Equal(other.definitionsOf(version.identity), defined) &&
				where.view(version) != where.view(final) && o.sameFault(found, version, check) == nil {
				at := b.locateStep(b.top.steps[entry], nil)
				at.Note = "which leaves it as it is, unlike " + other.Scope

				return []finding.Location{at}
			}
		}
	}

	return nil
}

// sameFault returns the key of a finding in another version of its object, or nil.
func (o origin) sameFault(found finding.Finding, version object, check func(document.Document) []finding.Finding) *finding.Key {
	var key *finding.Key

	for _, doc := range o.build.read(version, document.Fixed{Places: []finding.Location{{}}}) {
		for _, other := range check(doc) {
			if other.Rule == found.Rule && other.Key.Field == found.Key.Field {
				key = &other.Key
			}
		}
	}

	return key
}

// isFaultyAsDefined reports whether the object has the fault in its own file, so that no replay is needed.
func (o origin) isFaultyAsDefined(found finding.Finding, where address, check func(document.Document) []finding.Finding) bool {
	past := o.historyFor(where)
	if past == nil || past.isWhole() || len(past.writes(where)) > 0 {
		return false
	}

	_, doc, isDefined := past.definition()

	return isDefined && o.sameFault(found, object{text: unique.Make(doc.Value.String())}, check) != nil
}

// addsTo reports whether a change keeps the value at an address, and puts more around it or into it.
func (c change) addsTo(where address) bool {
	_, before := where.in(c.before.value())
	_, after := where.in(c.after.value())

	loses := func(changed fieldpath.Difference) bool { return changed.Before != nil }

	return before != nil && after != nil && (c.step.is("namePrefix", "nameSuffix") || !slices.ContainsFunc(fieldpath.Diff(before.Value, after.Value), loses))
}

// nearestTo returns, of all that a change alters, the address that shares most of a path.
func (c change) nearestTo(path fieldpath.Path) address {
	var nearest fieldpath.Path

	after, best := c.after.value(), -1

	for _, changed := range fieldpath.Diff(c.before.value().Value, after.Value) {
		shared := 0
		for shared < len(path) && changed.Path.HasPrefix(path[:shared+1]) {
			shared++
		}

		if shared > best {
			nearest, best = changed.Path, shared
		}
	}

	return newAddress(after, nearest)
}
