package kustomize

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/remote"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// order lists the fields of a kustomization that make steps, as kustomize applies them.
var order = []string{
	"configurations", "crds", "resources", "bases", "configMapGenerator", "secretGenerator",
	"helmCharts", "helmChartInflationGenerator", "generators", "components",
	"patchesStrategicMerge", "patches", "namespace", "namePrefix", "nameSuffix", "labels", "commonLabels", "commonAnnotations",
	"patchesJson6902", "replicas", "images", "imageTags", "replacements", "transformers", "validators", "vars",
}

// kustomization is not changed once it is read.
type kustomization struct {
	// dir and file are real paths, but for the file's own name.
	dir, file   string
	isComponent bool
	// options are the fields that make no step, such as generatorOptions.
	options map[string]json.RawMessage
	steps   []*step
	// switchedOff holds the files that only its comments list.
	switchedOff []string
	// invalid, if set, stands for the part that kustomize refuses to read. Then steps are those of the rest.
	invalid *step
	// tolerated is that part, if the file is read leniently.
	tolerated *step
	// isEmpty says that the file sets no field, which kustomize refuses. A replay would not show it.
	isEmpty bool
	// isEdited says that the file, if there is one, does not hold these steps.
	isEdited bool
}

// step is an entry of one of a kustomization's lists, or another field that changes objects.
type step struct {
	owner *kustomization
	field string
	value json.RawMessage
	// path leads to it in the kustomization.
	path fieldpath.Path
	// locate is set for a step that is written elsewhere: see Setting.
	locate func(fieldpath.Path) finding.Location

	// files are the real paths of the files that it reads, and dir that of the kustomization that it includes.
	files []string
	dir   string
	// inline is the text of a patch or of a plugin's configuration that stands in the kustomization.
	inline string
	// remotes are the sources that it names. In value, the path of its copy stands for each.
	remotes []remote.Source
	// chart is set for an entry of helmCharts.
	chart *chartEntry
	// fault says why the step cannot work, where that shows without a build.
	fault string
	// named holds the local paths that it names, with their symbolic links, and missing those that do not exist.
	named, missing []string
	// skip says why it is left out of the build.
	skip *skip
}

func (s *step) term() *ast.Term { return fromJSON(string(s.value)) }

func (s *step) is(fields ...string) bool { return slices.Contains(fields, s.field) }
func (s *step) isResource() bool         { return s.is("resources", "bases") }
func (s *step) isGenerator() bool        { return s.is("configMapGenerator", "secretGenerator") }
func (s *step) isPatch() bool            { return s.is("patches", "patchesStrategicMerge", "patchesJson6902") }
func (s *step) isChart() bool            { return s.chart != nil }
func (s *step) isPlugin() bool           { return s.is("generators", "transformers", "validators") }

// isServed reports whether kustomize is given something else than the step as it is written.
func (s *step) isServed() bool { return s.isChart() || s.remotes != nil }

// addsObjects tells the steps that make objects from those that change them.
func (s *step) addsObjects() bool {
	return s.isResource() || s.isGenerator() || s.is("generators", "helmCharts", "helmChartInflationGenerator")
}

// IsName reports whether a file has the name of a kustomization.
func IsName(file string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(file))
}

// kustomizationIn returns the file that makes a directory a kustomization, or "".
func kustomizationIn(tree files.Tree, dir string) string {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if file := filepath.Join(dir, name); files.IsRegular(tree, file) {
			return file
		}
	}

	return ""
}

var commentedEntry = regexp.MustCompile(`(?m)^[ \t]*#[# \t]*-[ \t]+(?:path: +)?(\S+\.ya?ml)\b`)

// readKustomization returns nil for a directory without a kustomization.
func readKustomization(input *deploy.Input, dir string, isLenient bool) *kustomization {
	tree := input.Tree

	k := &kustomization{dir: dir, file: kustomizationIn(tree, dir)}
	if k.file == "" {
		return nil
	}

	_, err := tree.Resolve(k.file)
	if err != nil {
		k.invalid = &step{owner: k, skip: outside("the file that it links to")}

		return k
	}

	content, err := files.ReadRegular(tree, k.file)

	var parsed types.Kustomization
	if err == nil {
		err = parsed.Unmarshal(content)
	}

	if err != nil {
		k.invalid, parsed = refusedPart(k, content, err)

		if lenient := (types.Kustomization{}); isLenient && content != nil && yaml.Unmarshal(content, &lenient) == nil {
			k.invalid, k.tolerated, parsed = nil, k.invalid, lenient
		}
	}

	k.isComponent, k.isEmpty = parsed.Kind == types.ComponentKind, parsed.CheckEmpty() != nil
	k.addSteps(parsed)

	for _, match := range commentedEntry.FindAllSubmatch(content, -1) {
		k.switchedOff = append(k.switchedOff, filepath.Join(dir, string(match[1])))
	}

	for _, s := range k.steps {
		s.inspect(input)
	}

	// No step can be built without the schema.
	if name := parsed.OpenAPI["path"]; name != "" && k.invalid == nil {
		schema := &step{owner: k, path: fieldpath.New("openapi", "path")}
		if schema.reads(input, name); schema.skip != nil || schema.fault != "" {
			k.invalid = schema
		}
	}

	return k
}

func (k *kustomization) addSteps(parsed types.Kustomization) {
	// The round trip gives each key its proper case, which kustomize ignores.
	encoded, _ := json.Marshal(parsed)
	_ = json.Unmarshal(encoded, &k.options)

	for _, field := range order {
		value, isSet := k.options[field]
		delete(k.options, field)

		var entries []json.RawMessage
		if isSet && json.Unmarshal(value, &entries) != nil {
			k.steps = append(k.steps, &step{owner: k, field: field, value: value, path: fieldpath.New(field)})
		}

		for i, entry := range entries {
			k.steps = append(k.steps, &step{owner: k, field: field, value: entry, path: fieldpath.New(field).Index(i)})
		}
	}
}

// refusedPart finds the smallest part of a kustomization that kustomize refuses, and reads the fields that it accepts.
func refusedPart(k *kustomization, content []byte, cause error) (*step, types.Kustomization) {
	invalid := &step{owner: k, fault: cause.Error()}

	var accepted types.Kustomization

	docs := document.Read(k.file, content)
	if len(docs) == 0 {
		return invalid, accepted
	}

	refusal := func(term *ast.Term) error { return new(types.Kustomization).Unmarshal([]byte(term.String())) }

	// wrap makes a kustomization that holds nothing but a value at invalid.path.
	wrap := func(term *ast.Term) *ast.Term { return term }

	for value := ast.NewTerm(docs[0].Value); value != nil; {
		outer, parent := wrap, value
		value = nil

		for key, child := range fieldpath.Children(parent) {
			if wrap = func(term *ast.Term) *ast.Term { return outer(alone(key, term)) }; refusal(wrap(child)) != nil {
				invalid.path, invalid.fault, value = append(invalid.path, key), refusal(wrap(child)).Error(), child

				break
			}
		}

		// An unknown key is refused whatever it holds, and a collection where text belongs even if it is empty.
		if value != nil && (refusal(wrap(ast.NullTerm())) != nil || refusal(wrap(emptied(value))) != nil) {
			break
		}
	}

	rest := ast.NewObject()

	for key, child := range fieldpath.Children(ast.NewTerm(docs[0].Value)) {
		if _, isKey := key.Value.(ast.String); isKey && refusal(alone(key, child)) == nil {
			rest.Insert(key, child)
		}
	}

	_ = accepted.Unmarshal([]byte(rest.String()))

	return invalid, accepted
}

// alone returns a map with one entry, or, for an index, a list with one item.
func alone(key, value *ast.Term) *ast.Term {
	if _, isKey := key.Value.(ast.String); isKey {
		return ast.ObjectTerm(ast.Item(key, value))
	}

	return ast.ArrayTerm(value)
}

func emptied(term *ast.Term) *ast.Term {
	switch term.Value.(type) {
	case ast.Object:
		return ast.ObjectTerm()
	case *ast.Array:
		return ast.ArrayTerm()
	default:
		return term
	}
}

// text returns a kustomization that holds the kustomization's options, and these steps.
func (k *kustomization) text(steps []*step) []byte {
	// An empty list keeps kustomize from refusing a kustomization without steps.
	fields := map[string]json.RawMessage{"resources": []byte("[]")}
	maps.Copy(fields, k.options)

	lists := map[string][]json.RawMessage{}

	for _, s := range steps {
		switch earlier := fields[s.field]; {
		case s.isChart():
			name, _ := json.Marshal(s.servedFile())
			lists["resources"] = append(lists["resources"], name)
		case len(s.path) > 1:
			lists[s.field] = append(lists[s.field], s.value)
		case earlier != nil && s.is("commonLabels", "commonAnnotations"):
			pairs := map[string]string{}
			_, _ = json.Unmarshal(earlier, &pairs), json.Unmarshal(s.value, &pairs)
			fields[s.field], _ = json.Marshal(pairs)
		default:
			fields[s.field] = s.value
		}
	}

	for field, entries := range lists {
		fields[field], _ = json.Marshal(entries)
	}

	encoded, _ := json.Marshal(fields)

	return encoded
}

// with returns the kustomization in a directory, which may have none, as the settings change it.
func (k *kustomization) with(input *deploy.Input, dir string, settings []Setting) *kustomization {
	edited := &kustomization{dir: dir, file: filepath.Join(dir, konfig.DefaultKustomizationFileName())}
	if k != nil {
		*edited = *k
	}

	edited.isEdited, edited.steps = true, slices.Clone(edited.steps)

	for _, setting := range settings {
		added := &step{owner: edited, field: setting.Field, value: setting.Value, path: fieldpath.New(setting.Field), locate: setting.Locate}

		isText := added.is("namespace", "namePrefix", "nameSuffix")
		if !isText && !added.is("commonLabels", "commonAnnotations") {
			added.path = added.path.Index(0)
		}

		added.inspect(input)

		edited.steps = append(slices.DeleteFunc(edited.steps, func(s *step) bool {
			return s.field == added.field && (isText || s.is("images", "replicas") && terms.Text(s.term(), "name") == terms.Text(added.term(), "name"))
		}), added)
	}

	slices.SortStableFunc(edited.steps, func(a, b *step) int { return slices.Index(order, a.field) - slices.Index(order, b.field) })

	return edited
}
