package appset

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gobwas/glob"
	"sigs.k8s.io/yaml"

	"github.com/fleetvet/fleetvet/internal/fieldpath"
)

type gitGenerator struct {
	RepoURL            string
	Directories, Files []gitPattern
	PathParamPrefix    string
	Values             map[string]string
	Template           map[string]any
}

type gitPattern struct {
	Path    string
	Exclude bool
}

// Pathspec returns the test of "git ls-files", by which Argo CD finds files. In it, * also matches a slash.
func Pathspec(pattern string) func(name string) bool {
	compiled, err := glob.Compile(strings.NewReplacer("{", `\{`, "}", `\}`).Replace(path.Clean(pattern)))

	return func(name string) bool {
		return err == nil && compiled.Match(name) || strings.HasPrefix(name, path.Clean(pattern)+"/")
	}
}

func ofDirectories(pattern string) func(name string) bool {
	return func(name string) bool {
		matches, _ := path.Match(pattern, name)

		return matches
	}
}

// chosen returns the names that a pattern includes, and none excludes.
func chosen(names []string, patterns []gitPattern, compile func(string) func(string) bool) []string {
	isIncluded, isExcluded := map[string]bool{}, map[string]bool{}

	for _, pattern := range patterns {
		matches := compile(pattern.Path)
		for _, name := range names {
			if matches(name) {
				isIncluded[name], isExcluded[name] = true, isExcluded[name] || pattern.Exclude
			}
		}
	}

	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !isIncluded[name] || isExcluded[name] })
}

func (e *expander) git(g *gitGenerator, at fieldpath.Path, given parameters) (sets []parameters, _ error) {
	repo, isAtHand := e.Repositories[g.RepoURL]
	if !isAtHand || slices.ContainsFunc(slices.Concat(g.Directories, g.Files), func(pattern gitPattern) bool { return strings.Contains(pattern.Path, "{{") }) {
		return e.withValues(e.unknown(at, "what its git generator reads is not known to be in this repository"), g.Values, at, given)
	}

	for _, dir := range chosen(repo.Directories, g.Directories, ofDirectories) {
		sets = append(sets, parameters{values: e.ofPath(dir, "", g.PathParamPrefix)})
	}

	// Argo CD looks at the files only if no directories are asked for.
	for _, name := range chosen(slices.Sorted(maps.Keys(repo.Files)), g.Files, Pathspec) {
		file, elements := repo.Files[name], make([]map[string]any, 1)

		isList := yaml.Unmarshal(file.Text, &elements[0]) != nil
		if g.Directories != nil {
			break
		} else if isList && yaml.Unmarshal(file.Text, &elements) != nil {
			return nil, &Problem{at.Key("files"), name + " is neither a map nor a list of maps"}
		}

		for i, element := range elements {
			var here fieldpath.Path
			if isList {
				here = here.Index(i)
			}

			values := map[string]any{}
			if maps.Copy(values, element); !e.GoTemplate {
				clear(values)
				eachScalar(element, nil, func(below fieldpath.Path, text string) { values[dotted(below)] = text })
			}

			maps.Copy(values, e.ofPath(path.Dir(name), path.Base(name), g.PathParamPrefix))
			sets = append(sets, parameters{values: values, written: writtenIn(element, file.Name, here)})
		}
	}

	return e.withValues(sets, g.Values, at, given)
}

// ofPath returns the parameters that describe a directory, and a file in it if that is not "".
func (e *expander) ofPath(dir, file, prefix string) map[string]any {
	parts, segments := map[string]any{"basename": path.Base(dir), "basenameNormalized": normalize(path.Base(dir))}, strings.Split(dir, "/")
	if file != "" {
		parts["filename"], parts["filenameNormalized"] = file, normalize(file)
	}

	if e.GoTemplate {
		if parts["path"], parts["segments"] = dir, segments; prefix != "" {
			return map[string]any{prefix: map[string]any{"path": parts}}
		}

		return map[string]any{"path": parts}
	}

	name := strings.TrimPrefix(prefix+".path", ".")
	values := map[string]any{name: dir}

	for key, part := range parts {
		values[name+"."+key] = part
	}

	for i, segment := range segments {
		values[fmt.Sprintf("%s[%d]", name, i)] = segment
	}

	return values
}

// withValues adds a generator's values to each set. They may use its parameters, and those of a matrix around it.
func (e *expander) withValues(sets []parameters, values map[string]string, at fieldpath.Path, given parameters) ([]parameters, error) {
	for i, set := range sets {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			here := at.Key("values").Key(name)

			text, err := e.render(values[name], here, set.over(given))
			if err != nil {
				return nil, err
			}

			added := parameters{values: map[string]any{"values." + name: text}, written: []Parameter{{Name: name, Text: text, Path: here}}}
			if e.GoTemplate {
				added.values = map[string]any{"values": map[string]any{name: text}}
			}

			sets[i] = added.over(sets[i])
		}
	}

	return sets, nil
}
