package kustomize

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// match says whether a patch's target or an entry of images selects an object.
type match int

const (
	matchesNothing match = iota
	// matchUntested stands for a build that is too large to replay.
	matchUntested
	mayMatch
)

// selectors returns the paths of a kustomization's targets and images whose best match, in any of its builds, is this one.
func (u *Uses) selectors(file string, wanted match) []fieldpath.Path {
	builds, k := u.builds[file], u.builder.kustomization(filepath.Dir(file))

	// Only the builds that use a named file are made, so another may match.
	if len(builds) == 0 || k == nil || k.isComponent && !u.builder.Input.Covers(u.builder.Input.Name(file)) {
		return nil
	}

	var paths []fieldpath.Path

	for _, s := range k.steps {
		path := s.path.Key("target")
		if s.is("images", "imageTags") {
			path = s.path.Key("name")
		} else if !s.isPatch() || terms.Text(s.term(), "target", "name") == "" {
			// A target without a name means "any such object, if there is one".
			continue
		}

		best := matchesNothing
		for i := 0; i < len(builds) && best != mayMatch; i++ {
			best = max(best, builds[i].match(s))
		}

		if best == wanted {
			paths = append(paths, path)
		}
	}

	return paths
}

func (b *Build) unmatchedSettings() (docs []document.Document) {
	for _, setting := range b.Settings {
		at := slices.IndexFunc(b.top.steps, func(s *step) bool { return s.locate != nil && slices.Equal(s.value, setting.Value) })
		if setting.IfUnmatched != nil && at >= 0 && b.match(b.top.steps[at]) == matchesNothing {
			docs = append(docs, setting.IfUnmatched()...)
		}
	}

	return docs
}

// Untested counts the targets and the images of which only a replay of a large build could say whether they select anything.
func (u *Uses) Untested(context.Context, *cluster.Target) deploy.Output {
	var output deploy.Output

	for _, file := range slices.Sorted(maps.Keys(u.builds)) {
		large := slices.IndexFunc(u.builds[file], func(build *Build) bool { return build.size.isLarge() })
		if large < 0 || !u.Wanted[file] {
			continue
		}

		for _, path := range u.selectors(file, matchUntested) {
			output.Unchecked = append(output.Unchecked, finding.Unchecked{
				Reason: finding.TooLarge, At: u.builds[file][large].locateStep(&step{owner: u.builder.kustomization(filepath.Dir(file)), path: path}, nil),
				Message: "whether " + path.String() + " matches anything is not known, since the build is too large to replay",
			})
		}
	}

	return output
}

// match is matchesNothing only if a replay shows it.
func (b *Build) match(s *step) match {
	if !b.isBuilt || s.isPatch() && b.seemsToMatch(terms.At(s.term(), "target")) || !s.isPatch() && hasImage(b.objects, s.term()) {
		return mayMatch
	}

	var found []match

	for _, k := range b.builder.reach(b.top) {
		steps := b.sequence(k)

		switch at := slices.Index(steps, s); {
		case at < 0 || k.isComponent:
		case slices.ContainsFunc(b.builder.stepsBelow(k), b.isLeftOut):
			return mayMatch
		case b.size.isLarge() && (k == b.top || b.builder.estimate(k).isLarge()):
			found = append(found, matchUntested)
		case b.selects(k, steps[:at+1]):
			return mayMatch
		default:
			found = append(found, matchesNothing)
		}
	}

	if len(found) == 0 {
		return mayMatch
	}

	return slices.Max(found)
}

// selects reports whether the last of some steps selects an object.
func (b *Build) selects(k *kustomization, steps []*step) bool {
	s := steps[len(steps)-1]

	if !s.isPatch() {
		before, after := b.replay(k, steps[:len(steps)-1]), b.replay(k, steps)

		return after.err != "" || !slices.Equal(before.objects, after.objects) || hasImage(after.objects, s.term())
	}

	// A patch that fails on any object lets kustomize itself say whether the target selects one.
	probe := *s
	probe.value = fmt.Appendf(nil, `{"target": %s, "patch": %q}`, terms.JSON(terms.At(s.term(), "target").Value), `[{"op": "test", "path": "/kind", "value": ""}]`)

	return b.replayWith(k, steps, map[*step]*step{s: &probe}).err != ""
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
