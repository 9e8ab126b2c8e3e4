package kudo

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/fleetvet/fleetvet/internal/deploy/valuetrace"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// operator is the part of operator.yaml that rendering needs.
type operator struct {
	Name              string
	OperatorVersion   string
	AppVersion        string
	KubernetesVersion string
	NamespaceManifest string
	Tasks             []task
	Plans             map[string]plan
}

type plan struct {
	Phases []struct {
		Steps []struct{ Tasks []string }
	}
}

// tasks returns the names of the tasks that the plan runs.
func (p plan) tasks() []string {
	var names []string

	for _, phase := range p.Phases {
		for _, step := range phase.Steps {
			names = append(names, step.Tasks...)
		}
	}

	return names
}

type task struct {
	Name, Kind string
	Spec       struct {
		Resources     []string
		Parameter     string
		ParameterFile string
		Pod           string
		Pipe          []struct{ Key string }
	}
}

// read returns a package with its two files. Only operator.yaml may be missing.
func read(at request) (outcome, error) {
	var result outcome

	result.Operator, _ = files.ReadRegular(at.Tree, filepath.Join(at.Dir, operatorFile))

	file := filepath.Join(at.Dir, paramsFile)

	data, err := files.ReadRegular(at.Tree, file)
	if err == nil {
		result.Sources = []*valuetrace.Source{{File: file, Data: data}}
	}

	return result, err
}

// readTemplates returns the texts by the names that tasks use.
func readTemplates(tree files.Tree, dir string) (map[string]string, error) {
	templates := map[string]string{}

	err := fs.WalkDir(tree, dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !strings.Contains(entry.Name(), ".yaml") {
			return err
		}

		data, err := files.ReadRegular(tree, name)
		below, _ := filepath.Rel(dir, name)
		templates[filepath.ToSlash(below)] = string(data)

		return err
	})
	if _, statErr := tree.Stat(dir); errors.Is(statErr, fs.ErrNotExist) {
		return templates, nil
	}

	return templates, err
}

// parameter is an entry of params.yaml, whose keys match in any case.
type parameter map[string]any

func (p parameter) get(name string) any {
	for _, key := range slices.Backward(slices.Sorted(maps.Keys(p))) {
		if strings.EqualFold(key, name) {
			return p[key]
		}
	}

	return nil
}

func (p parameter) name() string { return fmt.Sprint(p.get("name")) }

// parametersOf returns false if an entry is no map.
func parametersOf(values map[string]any) ([]parameter, bool) {
	entries, _ := parameter(values).get("parameters").([]any)
	parameters := make([]parameter, len(entries))

	for i, entry := range entries {
		fields, isMap := entry.(map[string]any)
		if !isMap {
			return nil, false
		}

		parameters[i] = fields
	}

	return parameters, true
}

// spellDefaults turns each scalar default into text, as KUDO does. A number
// stays as it was written: the rules report its change at params.yaml, and
// should not meet it again in every output.
func spellDefaults(doc document.Document, parameters []parameter) {
	for _, spelling := range doc.YAML.Spellings() {
		if len(spelling.Path) != 3 {
			continue
		}

		i, isIndex := spelling.Path.IndexAt(1)
		list, key := terms.Text(spelling.Path[0]), terms.Text(spelling.Path[2])

		if !isIndex || i >= len(parameters) || !strings.EqualFold(list, "parameters") || !strings.EqualFold(key, "default") {
			continue
		}

		parameters[i][key] = spelling.Text
		if _, isBoolean := spelling.Value.(ast.Boolean); isBoolean {
			parameters[i][key] = spelling.Value.String()
		}
	}
}

// value is what templates see of the parameter, and false if KUDO cannot load it. It is a copy, since they can change it.
func (p parameter) value() (any, bool) {
	switch given := p.get("default"); {
	case p.get("type") == "array":
		list, isList := given.([]any)

		return runtime.DeepCopyJSONValue(list), isList || given == nil
	case p.get("type") == "map":
		return runtime.DeepCopyJSONValue(given), true
	case given == nil:
		return "", true
	default:
		return fmt.Sprint(given), true
	}
}
