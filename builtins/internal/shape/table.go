// Package shape is the table of what each kind of object may hold: fields,
// types, enums, ranges. Built-in kinds come from k8s.io/api; the files in
// tables/ refine them and describe the custom kinds.
package shape

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"regexp"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"go.yaml.in/yaml/v3"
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
	// when and unless keep ordinary values out of that list, so that the rules about rare ones do not run.
	when, unless *regexp.Regexp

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

//go:embed tables/*.yaml
var tables embed.FS

// tableFile is one file of tables/.
type tableFile struct {
	Kinds map[string]map[string]string `yaml:"kinds"`
	Types map[string]map[string]string `yaml:"types"`
}

// Load returns the table, which is built on first use.
var Load = sync.OnceValues(func() (*Table, error) {
	table := &Table{kinds: map[string]map[string]string{}, types: map[string]*objectType{}}
	table.addBuiltInKinds()

	files, err := readTables()
	if err != nil {
		return nil, err
	}

	// Types refer to each other across files, so all are named before any is filled.
	for _, file := range files {
		for name := range file.Types {
			if table.types[name] == nil {
				table.types[name] = &objectType{name: name, fields: map[string]*shape{}}
			}
		}
	}

	for _, file := range files {
		if err := table.add(file); err != nil {
			return nil, fmt.Errorf("the table of shapes is broken: %w", err)
		}
	}

	return table, nil
})

func readTables() ([]tableFile, error) {
	names, err := fs.Glob(tables, "tables/*.yaml")
	if err != nil {
		return nil, err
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
