package crd

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// maxRequestBytes is the API server's limit on the body of a request.
const maxRequestBytes = 3 << 20

// maxRules bounds the CEL rules of one CRD. The library takes up to 100 KiB to compile each.
const maxRules = 5000

var errTooManyRules = fmt.Errorf("the CRD has more than %d CEL rules, which is fleetvet's limit", maxRules)

// definition is one CRD.
type definition struct {
	Source
	schemas *Schemas

	once    sync.Once
	checked checkedDefinition
	err     error
}

// checkedDefinition is what validating a CRD gives.
type checkedDefinition struct {
	faults []document.SchemaFault
	// versions compiles each served version on first use. It is nil if the CRD cannot be decoded.
	versions map[string]func() (*servedVersion, error)
}

func (s *Schemas) newDefinition(source Source) *definition {
	return &definition{Source: source, schemas: s}
}

func (d *definition) hasSpecOf(other *definition) bool {
	return terms.Object(ast.NewTerm(d.Value), "spec").Compare(terms.Object(ast.NewTerm(other.Value), "spec")) == 0
}

// load validates the CRD once. The result outlives the caller, so the caller's deadline must not shape it.
func (d *definition) load(ctx context.Context) (checkedDefinition, error) {
	d.once.Do(func() { d.checked, d.err = within(context.WithoutCancel(ctx), d.schemas.timeout, true, d.check) })

	return d.checked, d.err
}

// version returns nil if the CRD does not serve it, and an error too if the CRD is broken.
func (d *definition) version(ctx context.Context, name string) (*servedVersion, error) {
	checked, err := d.load(ctx)
	if compile := checked.versions[name]; compile != nil {
		return compile()
	}

	if err != nil {
		// The error is not wrapped, so that the CRD's timeout is not counted as a timeout of each object.
		return nil, fmt.Errorf("its CRD in %s: %s", d.At.File, err.Error())
	}

	if checked.versions == nil {
		return nil, d.refused(checked.faults[0])
	}

	return nil, nil //nolint:nilnil // the version is not served
}

func (d *definition) servedVersions() []string {
	return slices.Collect(maps.Keys(d.checked.versions))
}

func (d *definition) refused(fault document.SchemaFault) error {
	return fmt.Errorf("the API server refuses its CRD in %s: %s %s", d.At.File, fault.Path, fault.Detail)
}

func (d *definition) check(ctx context.Context) (checkedDefinition, error) {
	object := terms.Plain(d.Value)

	encoded, err := json.Marshal(object)
	if err != nil {
		return checkedDefinition{}, err
	}

	if len(encoded) > maxRequestBytes {
		detail := fmt.Sprintf("makes the CRD %d bytes long; the API server takes at most %d", len(encoded), maxRequestBytes)

		return checkedDefinition{faults: []document.SchemaFault{{Problem: document.BadDefinition, Path: fieldpath.New("spec"), Detail: detail}}}, nil
	}

	if bytes.Count(encoded, []byte(`"rule":"`)) > maxRules {
		return checkedDefinition{}, errTooManyRules
	}

	crd, faults := decode[apiextensionsv1.CustomResourceDefinition](object, encoded, document.BadDefinition)
	if crd == nil {
		return checkedDefinition{faults: faults}, nil
	}

	apiextensionsv1.SetObjectDefaults_CustomResourceDefinition(crd)

	var internal apiextensions.CustomResourceDefinition
	if err := apiextensionsv1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(crd, &internal, nil); err != nil {
		return checkedDefinition{}, err
	}

	// The API server sets these itself.
	internal.Namespace, internal.Generation, internal.ManagedFields = "", 1, nil
	internal.Status = apiextensions.CustomResourceDefinitionStatus{}

	for _, err := range validateAs(ctx, d.schemas.kubernetes, &internal) {
		if fault, isOwn := d.faultOf(err); isOwn {
			faults = append(faults, fault)
		}
	}

	faults = onePerField(faults)

	return checkedDefinition{faults: faults, versions: d.compilers(&internal, faults)}, nil
}

// onePerField keeps the fullest fault of each field. It drops the one on a schema's total cost where the costly rules are named.
func onePerField(faults []document.SchemaFault) []document.SchemaFault {
	says := func(text string) func(document.SchemaFault) bool {
		return func(fault document.SchemaFault) bool { return strings.Contains(fault.Detail, text) }
	}

	if slices.ContainsFunc(faults, says("contributed to estimated rule cost total")) {
		faults = slices.DeleteFunc(faults, says("cost total for entire OpenAPIv3 schema exceeds"))
	}

	slices.SortFunc(faults, func(a, b document.SchemaFault) int {
		return cmp.Or(fieldpath.Compare(a.Path, b.Path), cmp.Compare(len(b.Detail), len(a.Detail)), compareFaults(a, b))
	})

	return slices.CompactFunc(faults, func(a, b document.SchemaFault) bool { return fieldpath.Compare(a.Path, b.Path) == 0 })
}

// compilers refuses a version whose schema the API server would refuse: its rules may not compile, or cost too much.
func (d *definition) compilers(internal *apiextensions.CustomResourceDefinition, faults []document.SchemaFault) map[string]func() (*servedVersion, error) {
	compilers := map[string]func() (*servedVersion, error){}

	for i, version := range internal.Spec.Versions {
		if !version.Served {
			continue
		}

		// The conversion keeps one schema for all versions if they are the same, and its faults are shown in the first.
		if internal.Spec.Validation != nil {
			i = 0
		}

		schemaPath := fieldpath.New("spec", "versions").Index(i).Key("schema")

		compilers[version.Name] = sync.OnceValues(func() (*servedVersion, error) {
			for _, fault := range faults {
				if fault.Problem == document.BadDefinition && fault.Path.HasPrefix(schemaPath) {
					return nil, d.refused(fault)
				}
			}

			compiled, err := compile(internal, version, d.schemas.kubernetes)
			if err != nil {
				return nil, fmt.Errorf("its CRD in %s: %w", d.At.File, err)
			}

			return compiled, nil
		})
	}

	if len(internal.Spec.Versions) == 0 {
		return nil
	}

	return compilers
}

// internalPaths turns paths in the library's internal type into those of apiextensions.k8s.io/v1.
var internalPaths = [][2]string{
	{"spec.validation", "spec.versions[0].schema"},
	{"spec.subresources", "spec.versions[0].subresources"},
	{"spec.additionalPrinterColumns", "spec.versions[0].additionalPrinterColumns"},
	{"spec.selectableFields", "spec.versions[0].selectableFields"},
	{"spec.conversion.webhookClientConfig", "spec.conversion.webhook.clientConfig"},
	{"spec.conversion.conversionReviewVersions", "spec.conversion.webhook.conversionReviewVersions"},
}

// faultOf returns false for an error in a field that the API server derives from others, which have the error too,
// and for one that only the library raises.
func (d *definition) faultOf(err *field.Error) (document.SchemaFault, bool) {
	text := err.Field
	if text == "spec.version" || strings.HasPrefix(text, "status") || newerCheck.MatchString(err.Detail) {
		return document.SchemaFault{}, false
	}

	for _, rename := range internalPaths {
		if rest, found := strings.CutPrefix(text, rename[0]); found {
			text = rename[1] + rest
		}
	}

	if column, found := strings.CutSuffix(text, ".JSONPath"); found {
		text = column + ".jsonPath"
	}

	fault := document.SchemaFault{Problem: document.BadDefinition, Path: resolve(d.Value, text), Detail: describe(err)}
	if strings.HasPrefix(text, "metadata") {
		fault.Problem = document.BadMetadata
	}

	return fault, true
}
