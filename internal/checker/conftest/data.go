package conftest

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/loader"
	"github.com/open-policy-agent/opa/v1/util"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

// readData places files under data as OPA's loader does. That loader cannot read
// them: it follows YAML 1.2, where conftest's follows 1.1, and it rounds large integers.
func readData(paths []string) (map[string]any, error) {
	data := map[string]any{}

	type source struct{ place, file string }

	seen := map[source]bool{}

	for _, path := range paths {
		files, err := loader.FilteredPaths([]string{path}, checker.AllBut(".yaml", ".yml", ".json"))
		if err != nil {
			return nil, fmt.Errorf("reading the data: %w", err)
		}

		for _, file := range files {
			place := placeOf(file, path)

			// A file may be named beside its folder.
			if key := (source{strings.Join(place, "/"), filepath.Clean(file)}); !seen[key] {
				seen[key] = true

				if err := addData(data, place, file); err != nil {
					return nil, fmt.Errorf("reading the data: %s: %w", file, err)
				}
			}
		}
	}

	return data, nil
}

// placeOf returns the keys for a file found under a path: those of a prefix, as in "a.b:folder", then its folders.
func placeOf(file, path string) []string {
	place, root := loader.SplitPrefix(path)

	below, err := filepath.Rel(strings.TrimPrefix(root, "file://"), file)
	if err != nil {
		return place
	}

	names := strings.Split(below, string(filepath.Separator))

	return append(place, names[:len(names)-1]...)
}

func addData(data map[string]any, place []string, file string) error {
	value, err := readDataFile(file)
	if err != nil {
		return err
	}

	for _, key := range slices.Backward(place) {
		value = map[string]any{key: value}
	}

	object, isObject := value.(map[string]any)
	if !isObject {
		return errors.New("the document must be a map")
	}

	return mergeData(data, object, "data")
}

// readDataFile takes, like conftest, only the first document, and the last value of a key that is given twice.
func readDataFile(file string) (value any, err error) {
	content, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}

	if strings.EqualFold(filepath.Ext(file), ".json") {
		err := util.UnmarshalJSON(content, &value)

		return value, err
	}

	for _, part := range yamlread.Split(file, content) {
		if trees := part.Parse(); len(trees) > 0 {
			doc := trees[0].Document()
			if doc.Notes.Faults != nil {
				fault := doc.Notes.Faults[0]

				return nil, fmt.Errorf("line %d: %s", doc.Locate(fault.Path).Line, fault.Reason)
			}

			return ast.JSON(doc.Value)
		}
	}

	return nil, nil
}

func mergeData(into, from map[string]any, place string) error {
	for _, key := range slices.Sorted(maps.Keys(from)) {
		earlier, isTaken := into[key]
		if !isTaken {
			into[key] = from[key]

			continue
		}

		old, wasObject := earlier.(map[string]any)
		added, isObject := from[key].(map[string]any)

		if !wasObject || !isObject {
			return fmt.Errorf("another file sets %s.%s too", place, key)
		}

		if err := mergeData(old, added, place+"."+key); err != nil {
			return err
		}
	}

	return nil
}
