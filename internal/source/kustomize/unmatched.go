package kustomize

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// unmatched returns the targets and the images of a kustomization that select nothing in any of its builds.
func (u uses) unmatched(file string) []fieldpath.Path {
	builds, l := u.builds[file], u.builder.layer(filepath.Dir(file))

	// Only the builds that use a named file are made, so another may match.
	if len(builds) == 0 || l == nil || l.isComponent && !u.builder.isAsked(file) {
		return nil
	}

	var paths []fieldpath.Path

	for _, s := range l.steps {
		path := s.path.Key("target")
		if s.is("images", "imageTags") {
			path = s.path.Key("name")
		} else if !s.isPatch() || terms.At(s.term(), "target") == nil {
			continue
		}

		if !slices.ContainsFunc(builds, func(build *Build) bool { return build.mayMatch(s) }) {
			paths = append(paths, path)
		}
	}

	return paths
}

// mayMatch is false only if a replay shows that the step selects nothing.
func (b *Build) mayMatch(s *step) bool {
	if !b.isBuilt || b.size.isLarge() || s.isPatch() && b.seemsToMatch(terms.At(s.term(), "target")) ||
		!s.isPatch() && hasImage(b.objects, s.term()) {
		return true
	}

	isUsed := false

	for _, l := range b.builder.reach(b.top) {
		steps := b.sequence(l)

		if at := slices.Index(steps, s); at >= 0 && !l.isComponent {
			if isUsed = true; slices.ContainsFunc(b.builder.stepsBelow(l), b.isLeftOut) || b.selects(l, steps[:at+1]) {
				return true
			}
		}
	}

	return !isUsed
}

// selects reports whether the last of some steps selects an object.
func (b *Build) selects(l *layer, steps []*step) bool {
	s := steps[len(steps)-1]

	if !s.isPatch() {
		before, after := b.replay(l, steps[:len(steps)-1]), b.replay(l, steps)

		return after.err != "" || !slices.Equal(before.objects, after.objects) || hasImage(after.objects, s.term())
	}

	// A patch that fails on any object lets kustomize itself say whether the target selects one.
	probe := *s
	probe.value = fmt.Appendf(nil, `{"target": %s, "patch": %q}`, targetOf(s), `[{"op": "test", "path": "/kind", "value": ""}]`)

	return b.replayWith(l, steps, map[*step]*step{s: &probe}).err != ""
}

func targetOf(s *step) json.RawMessage {
	var entry struct{ Target json.RawMessage }

	_ = json.Unmarshal(s.value, &entry)

	return entry.Target
}

// seemsToMatch spares a replay where a built object plainly fits a target.
func (b *Build) seemsToMatch(target *ast.Term) bool {
	if terms.At(target, "labelSelector") != nil || terms.At(target, "annotationSelector") != nil {
		return false
	}

	fits := func(key, value string) bool { return terms.Text(target, key) == "" || terms.Text(target, key) == value }

	return slices.ContainsFunc(b.objects, func(one object) bool {
		group, version := resid.ParseGroupVersion(one.APIVersion)
		if !fits("kind", one.Kind) || !fits("group", group) || !fits("version", version) || !fits("namespace", one.Namespace) {
			return false
		}

		return slices.ContainsFunc(b.earlierNames(one.Name), func(name string) bool { return fits("name", name) })
	})
}

// hasImage reports whether an object holds the image that an entry of images asks for.
func hasImage(objects []object, entry *ast.Term) bool {
	image := `"` + cmp.Or(terms.Text(entry, "newName"), terms.Text(entry, "name"))
	if tag := terms.Text(entry, "newTag"); tag != "" {
		image += ":" + tag
	}

	return slices.ContainsFunc(objects, func(one object) bool {
		text := one.text.Value()

		return strings.Contains(text, image+`"`) || strings.Contains(text, image+":") || strings.Contains(text, image+"@")
	})
}
