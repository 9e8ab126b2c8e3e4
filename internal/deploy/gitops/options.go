package gitops

import (
	"strings"

	"github.com/fleetvet/fleetvet/internal/deploy/helm"
	"github.com/fleetvet/fleetvet/internal/deploy/kustomize"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// Components returns the settings for those that a Kustomization or an Application adds, and the gaps of the ones that are unknown.
func (d Declaration) Components(options Field, place Place) (settings []kustomize.Setting, left []finding.Unchecked) {
	for _, component := range options.At("components").Items() {
		if component.IsPlaceholder() {
			left = append(left, d.Gap(finding.UnknownValues, component, "the component %q depends on a variable", component.Text()))
		} else if !options.At("ignoreMissingComponents").IsTrue() || d.Resolve(place.Root, place.Dir, component.Text()) != "" {
			settings = append(settings, component.Setting("components"))
		}
	}

	return settings, left
}

// ComponentFiles returns the files that those components read.
func (d Declaration) ComponentFiles(options Field, place Place) (reached []string) {
	for _, component := range options.At("components").Items() {
		reached = append(reached, d.Builder.Files(d.Resolve(place.Root, place.Dir, component.Text()))...)
	}

	return reached
}

// InlineValues returns the layers for a chart's values that stand in a declaration, of which some may be filled in later.
func InlineValues(values Field) []helm.Layer {
	if !values.Exists() {
		return nil
	}

	// Until a text of values is filled in, it need not even be YAML.
	if gap := values.Doc.GapAt(values.Path, document.ValuePart); gap != nil && values.IsText() && strings.Contains(values.Text(), "{{") {
		return []helm.Layer{helm.Unknown("", values.Doc.Count(*gap))}
	}

	layers := []helm.Layer{helm.Inline(values.Doc, values.Path)}

	for _, gap := range values.Doc.Gaps {
		if gap.Kind == document.UnknownValue && gap.Path.HasPrefix(values.Path) {
			layers = append(layers, helm.Unknown(dotted(gap.Path[len(values.Path):]), values.Doc.Count(gap)))
		}
	}

	return layers
}

// dotted returns a path as Helm's --set takes it, up to its first list.
func dotted(path fieldpath.Path) string {
	var keys []string

	for i := range path {
		key, isKey := path.KeyAt(i)
		if !isKey {
			break
		}

		keys = append(keys, strings.ReplaceAll(key, ".", `\.`))
	}

	return strings.Join(keys, ".")
}
