//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/yaml"
)

// mutant is a valid object with one change.
type mutant struct {
	object *unstructured.Unstructured
	change string
	site   site
}

// site is one value in a valid object.
type site struct {
	seed  *unstructured.Unstructured
	path  []any
	value any
	// field names the Go field that holds the value, as in "Container.image".
	field  string
	goType reflect.Type
}

// mutator changes valid objects, often to values that it has seen elsewhere in them.
type mutator struct {
	random *rand.Rand
	sites  map[string][]site
	byType map[reflect.Type][]site
}

var (
	edgeNumbers = []any{
		-1, 0, 1, 2, 31, 46, 100, 101, 255, 256, 511, 512, 599, 644, 7001, 7654, 65535, 65536,
		1<<31 - 1, 1 << 31, 1 << 32, 1<<32 + 1,
	}
	edgeAmounts = []any{"0", "-1", "1m", "0.5", "1", "3", 2, "1500m", "3Mi", "1Mi", "8Gi", "1e3", "1MB", ""}
	edgeStrings = []any{
		"", " ", "a", "A", "a ", "a b", "-a", "a-", "a--b", "a_b", "a.b", "a.", "a/b", "a/b/c", "A.io/a", "a=b", "é", "80", "0%", "101%",
		".", "..", "..a", "../a", "a/../b", "/a", "192.0.2.300", "unconfined", "localhost/",
		strings.Repeat("a", 15), strings.Repeat("a", 16), strings.Repeat("a", 53), strings.Repeat("a", 63),
		strings.Repeat("a", 64), strings.Repeat("a", 253), strings.Repeat("a", 254),
	}
	edgeKeys = []string{
		"a", "A", "a b", "a/b/c", "A.io/a", "a.io/a", "k8s.io/a", "kubernetes.io/a", "requests.a.io/a", "storage", "ephemeral-storage",
		"hugepages-3Mi", "hugepages-a", "kubernetes.io/config.mirror", "container.apparmor.security.beta.kubernetes.io/a",
		"scheduler.alpha.kubernetes.io/tolerations", strings.Repeat("a", 64),
	}
)

func readSeeds(t *testing.T, file string) []*unstructured.Unstructured {
	t.Helper()

	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}

	var seeds []*unstructured.Unstructured

	for document := range strings.SplitSeq(string(data), "\n---\n") {
		seed := &unstructured.Unstructured{}
		if err := yaml.Unmarshal([]byte(document), seed); err != nil {
			t.Fatal(err)
		}

		seeds = append(seeds, seed)
	}

	return seeds
}

func newMutator(t *testing.T, seeds []*unstructured.Unstructured, randomSeed uint64) *mutator {
	t.Helper()

	m := &mutator{random: rand.New(rand.NewPCG(randomSeed, 0)), sites: map[string][]site{}, byType: map[reflect.Type][]site{}}

	for _, seed := range seeds {
		typed, err := scheme.Scheme.New(seed.GroupVersionKind())
		if err != nil {
			t.Fatal(err)
		}

		root := site{seed: seed, value: seed.Object, goType: reflect.TypeOf(typed).Elem()}
		for _, name := range slices.Sorted(maps.Keys(seed.Object)) {
			if name != "apiVersion" && name != "kind" {
				m.collect(root.child(name, seed.Object[name]))
			}
		}
	}

	return m
}

func (m *mutator) collect(at site) {
	m.sites[at.field] = append(m.sites[at.field], at)
	m.byType[at.goType] = append(m.byType[at.goType], at)

	switch value := at.value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			m.collect(at.child(key, value[key]))
		}
	case []any:
		for i, item := range value {
			m.collect(at.child(i, item))
		}
	}
}

func (s site) child(step, value any) site {
	child := site{seed: s.seed, path: append(slices.Clone(s.path), step), value: value}
	if name, _ := step.(string); s.goType.Kind() == reflect.Struct {
		child.field, child.goType = s.goType.Name()+"."+name, jsonFields(s.goType)[name]
	} else {
		child.field, child.goType = s.field+"[]", s.goType.Elem()
	}

	return child
}

// jsonFields returns a struct's fields by their names in JSON, without pointers.
func jsonFields(goType reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}

	for field := range goType.Fields() {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case name == "" && field.Anonymous:
			maps.Copy(fields, jsonFields(field.Type))
		case name != "" && field.Type.Kind() == reflect.Pointer:
			fields[name] = field.Type.Elem()
		case name != "":
			fields[name] = field.Type
		}
	}

	return fields
}

// mutants takes the fields in turn, so that each is reached, and returns no object twice.
func (m *mutator) mutants(count int) []mutant {
	var mutants []mutant

	fields, seen := slices.Sorted(maps.Keys(m.sites)), map[string]bool{}

	// A field is tried a few times, and then passed over: a boolean has only so many changes.
	const tries = 5

	for try := 0; len(mutants) < count && try < 20*tries*count; try++ {
		at := pick(m, m.sites[fields[try/tries%len(fields)]])
		verb, replacement := m.change(at)
		object := at.seed.DeepCopy()
		replace(object.Object, at.path, replacement)

		if text := asJSON(object.Object); !seen[text] && text != asJSON(at.seed.Object) {
			seen[text] = true
			change := fmt.Sprintf("%s %s %v: %s", at.seed.GetKind(), at.seed.GetName(), at.path, verb)
			mutants = append(mutants, mutant{object: object, change: change, site: at})
			try += tries - 1 - try%tries
		}
	}

	return mutants
}

// removed stands for a value that is left out.
type removed struct{}

func (m *mutator) change(at site) (verb string, replacement any) {
	switch roll := m.random.IntN(100); {
	case roll < 12:
		return "removed", removed{}
	case roll < 15:
		replacement = nil
	case roll < 18:
		replacement = pick(m, []any{"a", 1, 1.5, true, []any{}, map[string]any{}})
	case roll < 33:
		replacement = pick(m, m.sites[at.field]).value
	default:
		return m.changeWithin(at)
	}

	return fmt.Sprintf("set to %.80s", asJSON(replacement)), replacement
}

func (m *mutator) changeWithin(at site) (verb string, replacement any) {
	switch value := at.value.(type) {
	case map[string]any:
		key, added := m.entryFor(at, value)
		changed := maps.Clone(value)
		changed[key] = added

		return fmt.Sprintf("given %s: %.80s", key, asJSON(added)), changed
	case []any:
		if m.random.IntN(4) == 0 {
			return "emptied", []any{}
		}

		added := pick(m, m.sites[at.field+"[]"]).value

		return fmt.Sprintf("given the item %.80s", asJSON(added)), append(slices.Clone(value), added)
	case bool:
		replacement = !value
	default:
		replacement = m.scalarFor(at)
	}

	return fmt.Sprintf("set to %.80s", asJSON(replacement)), replacement
}

// entryFor returns an entry that another value of the same type has, or an odd key for a map.
func (m *mutator) entryFor(at site, value map[string]any) (string, any) {
	for range 10 {
		donor, _ := pick(m, m.byType[at.goType]).value.(map[string]any)
		key := pick(m, slices.Sorted(maps.Keys(donor)))

		if at.goType.Kind() == reflect.Map && m.random.IntN(3) > 0 {
			return pick(m, edgeKeys), donor[key]
		}

		if _, has := value[key]; !has {
			return key, donor[key]
		}
	}

	key := pick(m, slices.Sorted(maps.Keys(value)))

	return key, pick(m, m.sites[at.child(key, nil).field]).value
}

func (m *mutator) scalarFor(at site) any {
	text, isText := at.value.(string)

	switch name := at.goType.Name(); {
	case name == "Quantity":
		return pick(m, edgeAmounts)
	case name == "IntOrString":
		return pick(m, pick(m, [][]any{edgeNumbers, edgeStrings}))
	case !isText:
		return pick(m, edgeNumbers)
	case m.random.IntN(5) == 0:
		return pick(m, []any{strings.ToLower(text), strings.ToUpper(text), text + "x", pick(m, m.byType[at.goType]).value})
	default:
		return pick(m, edgeStrings)
	}
}

func pick[T any](m *mutator, from []T) T { return from[m.random.IntN(len(from))] }

// replace returns the container with another value at the path.
func replace(container any, path []any, value any) any {
	if len(path) == 0 {
		return value
	}

	if list, isList := container.([]any); isList {
		i, _ := path[0].(int)
		list[i] = replace(list[i], path[1:], value)

		return slices.DeleteFunc(list, isRemoved)
	}

	object, _ := container.(map[string]any)
	key, _ := path[0].(string)

	if object[key] = replace(object[key], path[1:], value); isRemoved(object[key]) {
		delete(object, key)
	}

	return object
}

func isRemoved(value any) bool {
	_, is := value.(removed)

	return is
}

func asJSON(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err) // the values all come from JSON
	}

	return string(text)
}
