package crd

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"text/template"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/kube-openapi/pkg/validation/strfmt"

	"github.com/fleetvet/fleetvet/internal/files"
)

// directoryLayouts are tried below a location that names no JSON file: kubeconform's own, and that of the CRDs-catalog project.
var directoryLayouts = []string{
	"/{{.NormalizedKubernetesVersion}}-standalone{{.StrictSuffix}}/{{.ResourceKind}}{{.KindSuffix}}.json",
	"/{{.Group}}/{{.ResourceKind}}_{{.ResourceAPIVersion}}.json",
}

// layoutFields are those that kubeconform gives a location's template.
type layoutFields struct {
	NormalizedKubernetesVersion, StrictSuffix, ResourceKind, ResourceAPIVersion, Group, KindSuffix string
}

// Catalog finds JSON schemas in local files. It is safe for concurrent use.
type Catalog struct {
	tree    files.Tree
	layouts []*template.Template
	// checkouts are those of the locations. No template, link or $ref leads out of them.
	checkouts files.Tree
	// release is the directory name of the target's version, as in v1.34.0.
	release string

	mutex    sync.Mutex
	compiled map[schema.GroupVersionKind]func() (*jsonschema.Schema, error)
}

// NewCatalog takes locations as kubeconform's -schema-location does, except URLs. Kubernetes is a version such as 1.34.
func NewCatalog(tree files.Tree, locations []string, kubernetes string) (*Catalog, error) {
	c := &Catalog{tree: tree, release: "v" + kubernetes + ".0", compiled: map[schema.GroupVersionKind]func() (*jsonschema.Schema, error){}}

	for _, location := range locations {
		if err := c.add(location); err != nil {
			return nil, fmt.Errorf("schema location %s: %w", location, err)
		}
	}

	return c, nil
}

func (c *Catalog) add(location string) error {
	if location == "default" || strings.Contains(location, "://") {
		return errors.New("fleetvet downloads nothing, and knows the built-in kinds itself; name a local copy of the other schemas")
	}

	fixed, _, isTemplate := strings.Cut(location, "{{")
	if isTemplate {
		fixed = filepath.Dir(fixed)
	}

	if _, err := c.tree.Stat(fixed); err != nil {
		return err
	}

	absolute, err := c.tree.Abs(fixed)
	if err != nil {
		return err
	}

	c.checkouts = c.checkouts.Join(files.Named(absolute))

	suffixes := directoryLayouts
	if strings.HasSuffix(location, "json") {
		suffixes = []string{""}
	}

	for _, suffix := range suffixes {
		layout, err := template.New("location").Parse(location + suffix)
		if err == nil {
			err = layout.Execute(io.Discard, layoutFields{})
		}

		if err != nil {
			return err
		}

		c.layouts = append(c.layouts, layout)
	}

	return nil
}

// plainKind keeps an object's apiVersion and kind from leading out of a location.
var plainKind = regexp.MustCompile(`^[a-z0-9][-a-z0-9.]*/[a-z0-9]+/[A-Za-z][-A-Za-z0-9]*$`)

func (c *Catalog) schemaFor(kind schema.GroupVersionKind) (*jsonschema.Schema, error) {
	if c == nil || len(c.layouts) == 0 || !plainKind.MatchString(kind.Group+"/"+kind.Version+"/"+kind.Kind) {
		return nil, errNoSchema
	}

	c.mutex.Lock()

	load := c.compiled[kind]
	if load == nil {
		load = sync.OnceValues(func() (*jsonschema.Schema, error) { return c.load(kind) })
		c.compiled[kind] = load
	}

	c.mutex.Unlock()

	return load()
}

// load takes the first file that exists. It prefers a strict schema, since kubectl refuses unknown fields.
func (c *Catalog) load(kind schema.GroupVersionKind) (*jsonschema.Schema, error) {
	firstLabel, _, _ := strings.Cut(kind.Group, ".")
	fields := layoutFields{
		ResourceKind: strings.ToLower(kind.Kind), ResourceAPIVersion: kind.Version, Group: kind.Group, KindSuffix: "-" + firstLabel + "-" + kind.Version,
	}

	for _, layout := range c.layouts {
		for _, variant := range [][2]string{{c.release, "-strict"}, {c.release, ""}, {"master", "-strict"}, {"master", ""}} {
			fields.NormalizedKubernetesVersion, fields.StrictSuffix = variant[0], variant[1]

			var name strings.Builder
			if err := layout.Execute(&name, fields); err != nil {
				return nil, err
			}

			if _, err := c.tree.Stat(name.String()); !errors.Is(err, fs.ErrNotExist) {
				return c.compile(name.String())
			}
		}
	}

	return nil, errNoSchema
}

// Formats that JSON Schema asserts. The API server reads the first group in its own way, and ignores the second.
var (
	serverFormats  = []string{"date", "date-time", "duration", "email", "hostname", "ipv4", "ipv6", "uri", "uuid"}
	ignoredFormats = []string{"iri", "iri-reference", "json-pointer", "period", "relative-json-pointer", "semver", "time", "uri-reference", "uri-template"}
)

func (c *Catalog) compile(name string) (*jsonschema.Schema, error) {
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft4)
	compiler.UseLoader(jsonschema.SchemeURLLoader{"file": c})

	for _, format := range ignoredFormats {
		compiler.RegisterFormat(&jsonschema.Format{Name: format, Validate: func(any) error { return nil }})
	}

	for _, format := range serverFormats {
		compiler.RegisterFormat(&jsonschema.Format{Name: format, Validate: func(value any) error {
			if text, isText := value.(string); isText && !strfmt.Default.Validates(format, text) {
				return errors.New("not valid")
			}

			return nil
		}})
	}

	absolute, err := c.tree.Abs(name)
	if err != nil {
		return nil, err
	}

	compiled, err := compiler.Compile(absolute)
	if err != nil {
		return nil, fmt.Errorf("the schema %s cannot be used: %s", name, strings.Join(strings.Fields(err.Error()), " "))
	}

	return compiled, nil
}

// Load implements jsonschema.URLLoader, with the limits that hold for any other file.
func (c *Catalog) Load(url string) (any, error) {
	name, err := jsonschema.FileLoader{}.ToFile(url)
	if err != nil {
		return nil, err
	}

	if err := c.checkouts.Check(name); err != nil {
		return nil, err
	}

	data, err := files.ReadRegular(c.tree, name)
	if err != nil {
		return nil, err
	}

	parsed, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if _, isObject := parsed.(map[string]any); err == nil && !isObject {
		return nil, errors.New("it holds no JSON object")
	}

	return parsed, err
}
