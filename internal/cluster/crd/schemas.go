// Package crd validates custom resources, and their definitions, with the API server's own library.
// It leaves its verdicts in a document's notes, and the rules of the family crd report them.
package crd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/fleetvet/fleetvet/internal/cluster/neighbours"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
)

const (
	// defaultTimeout is for one CRD or one object. The library's cost budget does not bound all of its work.
	defaultTimeout = 20 * time.Second
	// maxFaults is how many are reported for one object.
	maxFaults = 1000
)

var errNoSchema = errors.New("no schema")

var definitionKind = apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition")

// Source is a CRD as it was read.
type Source struct {
	Value ast.Value
	At    finding.Location
	Place neighbours.Place
}

// Schemas holds what is known of the custom kinds. Each is compiled on first use. It is safe for concurrent use.
type Schemas struct {
	kubernetes *version.Version
	catalog    *Catalog
	timeout    time.Duration

	// byKind holds each different CRD of a kind.
	byKind neighbours.Index[schema.GroupKind, *definition]
	kinds  map[schema.GroupKind]bool
	// byHash lets a CRD be validated once, for itself, its copies and its custom resources.
	byHash map[int][]*definition
}

// NewSchemas indexes the CRDs. The catalog, which may be nil, serves the kinds that none of them defines.
func NewSchemas(kubernetes *version.Version, sources []Source, catalog *Catalog) *Schemas {
	s := &Schemas{
		kubernetes: kubernetes, catalog: catalog, timeout: defaultTimeout,
		byKind: neighbours.Index[schema.GroupKind, *definition]{}, kinds: map[schema.GroupKind]bool{}, byHash: map[int][]*definition{},
	}

	for _, source := range sources {
		kind, defines := source.kind()
		if !defines {
			continue
		}

		crd := s.find(source.Value)
		if crd == nil {
			crd = s.newDefinition(source)
			s.byHash[source.Value.Hash()] = append(s.byHash[source.Value.Hash()], crd)
		}

		s.kinds[kind] = true
		s.byKind.Add(kind, crd, source.Place.Rings(), func(known []*definition) bool { return slices.ContainsFunc(known, crd.hasSpecOf) })
	}

	return s
}

// kind returns false for a CRD in a version that no supported cluster serves.
func (s Source) kind() (schema.GroupKind, bool) {
	root := ast.NewTerm(s.Value)

	return schema.GroupKind{Group: terms.Text(root, "spec", "group"), Kind: terms.Text(root, "spec", "names", "kind")},
		terms.Text(root, "apiVersion") == definitionKind.GroupVersion().String()
}

func (s *Schemas) find(value ast.Value) *definition {
	for _, crd := range s.byHash[value.Hash()] {
		if crd.Value == value || crd.Value.Compare(value) == 0 {
			return crd
		}
	}

	return nil
}

// Validate returns a custom resource or a CRD with its faults in its notes, and any other document as it is.
// With an old object it validates an update: rules on oldSelf run, and a fault in an unchanged value is let through.
func (s *Schemas) Validate(ctx context.Context, doc document.Document, old ast.Value) (document.Document, []finding.Unchecked) {
	if s == nil || doc.Class != document.Object {
		return doc, nil
	}

	var (
		faults []document.SchemaFault
		err    error
		kind   = doc.Type()
	)

	switch {
	case doc.IsPartial(), doc.Stage == document.Ingredient:
	case kind == definitionKind && doc.Stage != document.Admission:
		// A webhook is asked only about a CRD that the API server has validated.
		faults, err = s.definitionFaults(ctx, doc)
	case IsCustom(kind.Group):
		faults, err = s.resourceFaults(ctx, kind, doc, old)
	}

	var left []finding.Unchecked

	switch {
	case errors.Is(err, errNoSchema):
		message := fmt.Sprintf("no schema for %s %s; give its CRD with --cluster", kind.GroupVersion(), kind.Kind)
		left = append(left, unchecked(finding.NoSchema, doc, message))
	case errors.Is(err, errTimeout):
		left = append(left, unchecked(finding.TooLarge, doc, fmt.Sprintf("the validation of %s took more than %s", doc.Title(), s.timeout)))
	case err != nil:
		left = append(left, unchecked(finding.NoSchema, doc, fmt.Sprintf("%s was not validated: %v", doc.Title(), err)))
	}

	return withFaults(doc, faults), left
}

// Has reports whether a CRD or a JSON schema was given for a kind.
func (s *Schemas) Has(kind schema.GroupVersionKind) bool {
	if s == nil {
		return false
	}

	_, err := s.catalog.schemaFor(kind)

	return s.kinds[kind.GroupKind()] || !errors.Is(err, errNoSchema)
}

// IsCustom reports whether the kinds of an API group need a schema. The table of shapes describes Kubernetes', Agones' and KUDO's.
func IsCustom(group string) bool {
	switch group {
	case "agones.dev", "allocation.agones.dev", "autoscaling.agones.dev", "multicluster.agones.dev", "kudo.dev",
		definitionKind.Group, "apiregistration.k8s.io":
		return false
	default:
		return strings.Contains(group, ".") && !scheme.Scheme.IsGroupRegistered(group)
	}
}

func unchecked(reason finding.Reason, doc document.Document, message string) finding.Unchecked {
	return finding.Unchecked{Reason: reason, At: doc.Place(), Object: doc.Ref(), Message: message}
}

func withFaults(doc document.Document, faults []document.SchemaFault) document.Document {
	if faults = markUncertain(doc, faults); len(faults) == 0 {
		return doc
	}

	slices.SortFunc(faults, compareFaults)

	doc.Notes.Schema = map[document.SchemaProblem][]document.SchemaFault{}
	for _, fault := range faults[:min(len(faults), maxFaults)] {
		doc.Notes.Schema[fault.Problem] = append(doc.Notes.Schema[fault.Problem], fault)
	}

	return doc
}

func (s *Schemas) definitionFaults(ctx context.Context, doc document.Document) ([]document.SchemaFault, error) {
	crd := s.find(doc.Value)
	if crd == nil {
		crd = s.newDefinition(Source{Value: doc.Value})
	}

	checked, err := crd.load(ctx)

	return slices.Clone(checked.faults), err
}

func (s *Schemas) resourceFaults(ctx context.Context, kind schema.GroupVersionKind, doc document.Document, old ast.Value) ([]document.SchemaFault, error) {
	if crds := s.definitionsOf(doc); crds != nil {
		return s.commonFaults(ctx, crds, kind.Version, doc, old)
	}

	compiled, err := s.catalog.schemaFor(kind)
	if errors.Is(err, errNoSchema) {
		return s.similarKinds(kind.Group), err
	} else if err != nil {
		return nil, err
	}

	return within(ctx, s.timeout, doc.Notes.Large, func(context.Context) ([]document.SchemaFault, error) {
		return jsonSchemaFaults(compiled, doc.Value), nil
	})
}

// commonFaults returns the faults that every CRD which serves the version gives, since the cluster may get any one of them.
func (s *Schemas) commonFaults(ctx context.Context, crds []*definition, name string, doc document.Document, old ast.Value) ([]document.SchemaFault, error) {
	var (
		common   []document.SchemaFault
		served   []string
		broken   error
		isServed bool
	)

	for _, crd := range crds {
		version, err := crd.version(ctx, name)
		if version == nil {
			served, broken = append(served, crd.servedVersions()...), cmp.Or(broken, err)

			continue
		}

		faults, err := within(ctx, s.timeout, doc.Notes.Large, func(ctx context.Context) ([]document.SchemaFault, error) {
			return version.faults(ctx, doc, old), nil
		})
		if err != nil {
			return nil, err
		}

		if isServed {
			faults = intersect(common, faults)
		}

		common, isServed = faults, true
	}

	switch {
	case isServed:
		return common, nil
	case broken != nil:
		return nil, broken
	default:
		slices.Sort(served)

		return []document.SchemaFault{{Problem: document.Unserved, Path: fieldpath.New("apiVersion"), Known: slices.Compact(served)}}, nil
	}
}

// similarKinds offers the rules the kinds that a group is known to have, for a "did you mean".
func (s *Schemas) similarKinds(group string) []document.SchemaFault {
	var known []string

	for kind := range s.kinds {
		if kind.Group == group {
			known = append(known, kind.Kind)
		}
	}

	if known == nil {
		return nil
	}

	slices.Sort(known)

	return []document.SchemaFault{{Problem: document.UnknownKind, Path: fieldpath.New("kind"), Known: known}}
}

// Resource is what a CRD says of an object of its kind.
type Resource struct {
	Plural       string
	IsNamespaced bool
	// Decode returns the object as admission sees it when it is created: pruned, and with its defaults.
	Decode func(ast.Value) ast.Value
}

// ResourceOf returns false unless a valid CRD serves the document's kind and version.
func (s *Schemas) ResourceOf(ctx context.Context, doc document.Document) (Resource, bool) {
	if s == nil {
		return Resource{}, false
	}

	for _, crd := range s.definitionsOf(doc) {
		if served, _ := crd.version(ctx, doc.Type().Version); served != nil {
			return Resource{Plural: terms.Text(ast.NewTerm(crd.Value), "spec", "names", "plural"), IsNamespaced: served.isNamespaced, Decode: served.created}, true
		}
	}

	return Resource{}, false
}

// definitionsOf prefers a CRD that is deployed with the resource to the rest of the input, and that to the cluster's.
func (s *Schemas) definitionsOf(doc document.Document) []*definition {
	return s.byKind.Nearest(doc.Type().GroupKind(), append(neighbours.PlaceOf(doc).Own(), neighbours.Input, neighbours.Stored)...)
}
