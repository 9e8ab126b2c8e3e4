package shape

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const markersPreface = `# Generated from the +enum and +required markers of k8s.io/api by UPDATE=1 go test ./builtins/internal/shape. Do not edit.
types:
`

// unenforced are the fields whose marker says more than the API server does, which drops them
// unchecked while their feature gate is off.
var unenforced = []string{
	"CapacityRequestPolicyRange.min", "CounterSet.name", "DeviceCounterConsumption.counterSet",
	"DeviceTaint.key", "DeviceTaint.effect", "DeviceToleration.operator", "DeviceToleration.effect",
}

var (
	enumMarker     = regexp.MustCompile(`(?m)^\+(k8s:)?enum$`)
	requiredMarker = regexp.MustCompile(`(?m)^\+(k8s:)?required$`)
)

// markers is what the comments of one package of k8s.io/api say.
type markers struct {
	// enums maps the name of a type to its constants.
	enums map[string][]string
	// required holds TYPE.FIELD by their Go names.
	required map[string]bool
}

func TestMarkersAreFresh(t *testing.T) {
	module, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "k8s.io/api").Output()
	if err != nil {
		t.Fatal(err)
	}

	packages := map[string]markers{}
	markersOf := func(source reflect.Type) markers {
		dir, inModule := strings.CutPrefix(source.PkgPath(), "k8s.io/api/")
		if _, read := packages[dir]; inModule && !read {
			packages[dir] = readMarkers(t, filepath.Join(strings.TrimSpace(string(module)), dir, "types.go"))
		}

		return packages[dir]
	}

	// The first layer has no such file: its limits also decide what Agones refuses, so each is written out.
	table, err := build(layers[:1])
	if err != nil {
		t.Fatal(err)
	}

	earlier := maps.Clone(table.derived)
	table.addBuiltInKinds(layers[1].kinds())

	lines := map[string][]string{}

	for source, object := range table.derived {
		if found := markedFields(object.name, source, markersOf); earlier[source] == nil && len(found) > 0 {
			lines[object.name] = found
		}
	}

	want := []byte(markersPreface)
	for _, name := range slices.Sorted(maps.Keys(lines)) {
		want = fmt.Appendf(want, "  %s:\n    %s\n", name, strings.Join(lines[name], "\n    "))
	}

	file := filepath.Join(layers[1].dir, markersFile)
	if os.Getenv("UPDATE") != "" {
		if err := os.WriteFile(file, want, 0o600); err != nil {
			t.Fatal(err)
		}
	}

	got, err := os.ReadFile(file)
	if diff := cmp.Diff(string(want), string(got)); err != nil || diff != "" {
		t.Errorf("%s is stale; run this test with UPDATE=1: %v\n%s", file, err, diff)
	}
}

// markedFields returns a line of the notation for each field of a struct that has a marker.
func markedFields(typeName string, source reflect.Type, markersOf func(reflect.Type) markers) []string {
	var lines []string

	for field := range source.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" && field.Anonymous {
			lines = append(lines, markedFields(typeName, field.Type, markersOf)...)

			continue
		}

		var words []string

		// The zero of a number or a struct may be legal, and the server cannot tell it from a missing field.
		if markersOf(source).required[source.Name()+"."+field.Name] {
			switch kind := field.Type.Kind(); {
			case kind == reflect.String, kind == reflect.Pointer, field.Type == reflect.TypeFor[[]byte]():
				words = append(words, "required")
			case kind == reflect.Slice:
				words = append(words, "required", "min_items=1")
			}
		}

		scalar := field.Type
		for scalar.Kind() == reflect.Pointer || scalar.Kind() == reflect.Slice {
			scalar = scalar.Elem()
		}

		// The notation cannot spell a value that holds a space.
		if values := strings.Join(markersOf(scalar).enums[scalar.Name()], ","); values != "" && !strings.Contains(values, " ") {
			words = append(words, "enum="+values)
		}

		if len(words) > 0 && !slices.Contains(unenforced, typeName+"."+name) {
			lines = append(lines, name+": "+strings.Join(words, " "))
		}
	}

	return lines
}

func readMarkers(t *testing.T, file string) markers {
	t.Helper()

	source, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.ParseComments)
	if err != nil {
		t.Fatal(err)
	}

	found := markers{enums: map[string][]string{}, required: map[string]bool{}}
	isEnum := map[string]bool{}

	for _, declaration := range source.Decls {
		group, isGroup := declaration.(*ast.GenDecl)
		if !isGroup {
			continue
		}

		for _, spec := range group.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				isEnum[spec.Name.Name] = enumMarker.MatchString(group.Doc.Text())
				found.addRequired(spec)
			case *ast.ValueSpec:
				found.addConstant(spec)
			}
		}
	}

	maps.DeleteFunc(found.enums, func(name string, _ []string) bool { return !isEnum[name] })

	return found
}

func (m markers) addRequired(spec *ast.TypeSpec) {
	fields, isStruct := spec.Type.(*ast.StructType)
	if !isStruct {
		return
	}

	for _, field := range fields.Fields.List {
		for _, name := range field.Names {
			m.required[spec.Name.Name+"."+name.Name] = requiredMarker.MatchString(field.Doc.Text())
		}
	}
}

func (m markers) addConstant(spec *ast.ValueSpec) {
	typeName, isTyped := spec.Type.(*ast.Ident)
	if !isTyped || len(spec.Values) != 1 {
		return
	}

	if literal, isLiteral := spec.Values[0].(*ast.BasicLit); isLiteral {
		if value, err := strconv.Unquote(literal.Value); err == nil {
			m.enums[typeName.Name] = append(m.enums[typeName.Name], value)
		}
	}
}
