// Package shape is the table of what each kind of object may hold: fields,
// types, enums, ranges. Built-in kinds come from k8s.io/api; the files in
// tables/ refine them and describe the custom kinds.
package shape

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"go.yaml.in/yaml/v3"

	"github.com/fleetvet/fleetvet/internal/terms"
)

// The kinds of value, as the tables and the rules spell them.
const (
	kindAny         = "any"
	kindBoolean     = "boolean"
	kindInt32       = "int32"
	kindInt64       = "int64"
	kindIntOrString = "intorstring"
	kindList        = "list"
	kindMap         = "map"
	kindNumber      = "number"
	kindObject      = "object"
	kindQuantity    = "quantity"
	kindString      = "string"
)

// unknownKind is the type of objects whose kind the table lacks.
const unknownKind = "UnknownKind"

// Table holds every shape. It does not change once loaded.
type Table struct {
	kinds map[string]map[string]string // apiVersion, kind: type name
	types map[string]*objectType
	// derived holds the types that come from k8s.io/api.
	derived map[reflect.Type]*objectType

	termOnce sync.Once
	term     *ast.Term
}

type objectType struct {
	name     string
	fields   map[string]*shape
	required []string
	// open types take fields that the table does not know.
	open bool
}

// shape describes one value. The limits on a list's or a map's scalars are in its elem.
type shape struct {
	kind   string
	object *objectType
	elem   *shape
	// alias is a name under which the value is listed among the nodes.
	alias string
	// These keep ordinary values out of that list, so that the rules about rare ones do not run.
	when, unless *regexp.Regexp
	condition    func(*ast.Term) bool

	required bool
	// pointer says that Go can tell a zero from an absent value.
	pointer bool
	// since is the first Kubernetes version that takes the field, if it is a recent one.
	since string

	enum               []string
	min, max           *int64
	maxLength          *int64
	format             string
	hasFormat          func(string) bool
	pattern            *regexp.Regexp
	hint               string
	minItems, maxItems *int64
	// unique is the field by which a list's items differ, or "." for the items themselves.
	unique string
}

//go:embed tables
var tables embed.FS

// tableFile is one file of tables/.
type tableFile struct {
	Kinds map[string]map[string]string `yaml:"kinds"`
	Types map[string]map[string]string `yaml:"types"`
}

// layer is some built-in kinds, and the directory of the files that refine them.
type layer struct {
	kinds func() []apiGroup
	dir   string
}

// markersFile is generated from the markers in k8s.io/api. The other files of its directory override it.
const markersFile = "markers.yaml"

var (
	layers      = []layer{{workloadKinds, "tables"}, {clusterKinds, "tables/cluster"}}
	gitOpsLayer = layer{func() []apiGroup { return nil }, "tables/gitops"}
)

// Load returns the whole table, which is built on first use.
var Load = onFirstUse(layers[0], layers[1], gitOpsLayer)

var loadFirstLayer, loadCluster, loadGitOps = onFirstUse(layers[0]), onFirstUse(layers...), onFirstUse(layers[0], gitOpsLayer)

func onFirstUse(layers ...layer) func() (*Table, error) {
	return sync.OnceValues(func() (*Table, error) { return build(layers) })
}

// For returns a table that is enough to scan the object. A run on Fleets and workloads never builds the rest.
func For(object ast.Value) (*Table, error) {
	table, err := loadFirstLayer()
	if err != nil {
		return nil, err
	}

	term := &ast.Term{Value: object}
	if root := table.rootOf(term); root == nil || root.name != unknownKind {
		return table, nil
	}

	if version := terms.Text(term, "apiVersion"); strings.Contains(version, ".toolkit.fluxcd.io/") || strings.HasPrefix(version, "argoproj.io/") {
		return loadGitOps()
	}

	return loadCluster()
}

func build(layers []layer) (*Table, error) {
	table := newTable()

	for _, next := range layers {
		table.addBuiltInKinds(next.kinds())

		if err := table.addDir(next.dir); err != nil {
			return nil, fmt.Errorf("the table of shapes is broken: %w", err)
		}
	}

	return table, nil
}

func newTable() *Table {
	return &Table{kinds: map[string]map[string]string{}, types: map[string]*objectType{}, derived: map[reflect.Type]*objectType{}}
}

func (t *Table) addDir(dir string) error {
	files, err := readTables(dir)
	if err != nil {
		return err
	}

	// Types refer to each other across files, so all are named before any is filled.
	for _, file := range files {
		for name := range file.Types {
			if t.types[name] == nil {
				t.types[name] = &objectType{name: name, fields: map[string]*shape{}}
			}
		}
	}

	for _, file := range files {
		if err := t.add(file); err != nil {
			return err
		}
	}

	return nil
}

func readTables(dir string) ([]tableFile, error) {
	names, err := fs.Glob(tables, path.Join(dir, "*.yaml"))
	if err != nil {
		return nil, err
	}

	if i := slices.Index(names, path.Join(dir, markersFile)); i > 0 {
		names = slices.Concat(names[i:i+1], names[:i], names[i+1:])
	}

	files := make([]tableFile, len(names))

	for i, name := range names {
		data, err := tables.ReadFile(name)
		if err == nil {
			decoder := yaml.NewDecoder(bytes.NewReader(data))
			decoder.KnownFields(true)
			err = decoder.Decode(&files[i])
		}

		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}

	return files, nil
}

func (t *Table) addKind(apiVersion, kind, typeName string) {
	if t.kinds[apiVersion] == nil {
		t.kinds[apiVersion] = map[string]string{}
	}

	t.kinds[apiVersion][kind] = typeName
}

// innermost returns the shape of the scalars or objects inside lists and maps.
func (s *shape) innermost() *shape {
	for s.elem != nil {
		s = s.elem
	}

	return s
}
