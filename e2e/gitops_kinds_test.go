//go:build e2e

package e2e

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/yaml"
)

// laterFields are in the table of shapes, and in no CRD of the pinned releases. MORE_CRDS can name those of other releases.
var laterFields = []string{
	"ArgoGitHubRepositories.excludeArchivedRepos", "ArgoGitLabRepositories.includeArchivedRepos", "ArgoGiteaRepositories.excludeArchivedRepos",
	"ArgoProjectSpec.sourceIntegrity", "ArgoSource.tagPrefix", "ArgoSyncSource.repoURL", "ArgoSyncWindow.syncOverrun",
	"FluxArtifactVerification.trustedRootSecretRef", "FluxHelmReleaseSpec.postRenderStrategy", "FluxKustomizationSpec.buildMetadata",
	"FluxKustomizationSpec.ignore", "FluxPostBuild.substituteStrategy", "FluxReceiverResource.filter", "FluxReceiverSpec.oidcProviders",
	"FluxUpgrade.chartNameChangeStrategy", "FluxValuesSource.literal",
}

// laterOptional are required by the pinned releases, and not by later ones.
var laterOptional = []string{"FluxHealthExpressions.kind", "FluxReceiverSpec.secretRef"}

// fieldShape and shapeTable are as much of shape.table() as a CRD also says.
type fieldShape struct {
	Type, Name, Pattern string
	Of                  *fieldShape
	Required            bool
	Enum                []string
	MaxLength           *int64 `json:"max_length"`
	MaxItems            *int64 `json:"max_items"`
}

type shapeTable struct {
	Kinds map[string]map[string]string
	Types map[string]struct{ Fields map[string]fieldShape }
}

// shapeComparison holds the table to CRDs.
type shapeComparison struct {
	*testing.T
	shapeTable
	// isExact also asks that the table is no laxer than the CRD. A beta version, or another release, may have fewer fields.
	isExact bool
}

func TestTheTableOfShapesAgreesWithFluxAndArgoCD(t *testing.T) {
	c := shapeComparison{T: t}

	table := run(t, exec.CommandContext(t.Context(), fleetvet(t), "opa", "eval", "--format", "raw", "shape.table()"))
	if err := json.Unmarshal([]byte(table.stdout), &c.shapeTable); err != nil {
		t.Fatal(err, table.stderr)
	}

	flux := tool(t, "flux")
	install := run(t, exec.CommandContext(t.Context(), flux, "install", "--export", "--components-extra", "image-reflector-controller,image-automation-controller"))

	pinned := slices.Concat(crdsIn(t, install.stdout), crdsInFile(t, filepath.Join(filepath.Dir(flux), "..", "share", "argocd-crds.yaml")))
	if len(pinned) != 17 {
		t.Fatalf("got %d CRDs, want Flux's 14 and Argo CD's 3; %s", len(pinned), install.stderr)
	}

	for _, crd := range pinned {
		for _, version := range crd.Spec.Versions {
			c.isExact = version.Storage
			c.version(crd, version)
		}
	}

	c.isExact = false

	for _, name := range filepath.SplitList(os.Getenv("MORE_CRDS")) {
		for _, crd := range crdsInFile(t, name) {
			for _, version := range crd.Spec.Versions {
				if c.Kinds[crd.Spec.Group+"/"+version.Name][crd.Spec.Names.Kind] != "" {
					c.version(crd, version)
				}
			}
		}
	}
}

func crdsInFile(t *testing.T, name string) []apiextensionsv1.CustomResourceDefinition {
	t.Helper()

	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatalf("%v; run make tools", err)
	}

	return crdsIn(t, string(data))
}

func crdsIn(t *testing.T, text string) (crds []apiextensionsv1.CustomResourceDefinition) {
	t.Helper()

	for decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(text)); ; {
		var crd apiextensionsv1.CustomResourceDefinition

		switch err := decoder.Decode(&crd); {
		case errors.Is(err, io.EOF):
			return crds
		case err != nil:
			t.Fatal(err)
		case crd.Kind == "CustomResourceDefinition":
			crds = append(crds, crd)
		}
	}
}

func (c shapeComparison) version(crd apiextensionsv1.CustomResourceDefinition, version apiextensionsv1.CustomResourceDefinitionVersion) {
	root := c.Kinds[crd.Spec.Group+"/"+version.Name][crd.Spec.Names.Kind]
	c.object(crd.Spec.Names.Kind+"/"+version.Name, root, *version.Schema.OpenAPIV3Schema, true)
}

func (c shapeComparison) object(path, name string, schema apiextensionsv1.JSONSchemaProps, isRoot bool) {
	fields := c.Types[name].Fields

	for key, property := range schema.Properties {
		field, isKnown := fields[key]
		isRequired := slices.Contains(schema.Required, key) && property.Default == nil

		switch {
		case !isKnown:
			c.Errorf("%s.%s is not in the table", path, key)
		case field.Required && !isRequired, c.isExact && isRequired && !field.Required && !slices.Contains(laterOptional, name+"."+key):
			c.Errorf("%s.%s: the CRD has required = %t", path, key, isRequired)
		case !isRoot || key == "spec":
			c.value(path+"."+key, field, property)
		}
	}

	for key, field := range fields {
		_, isInCRD := schema.Properties[key]
		if !isInCRD && (field.Required || c.isExact && !isRoot && !slices.Contains(laterFields, name+"."+key)) {
			c.Errorf("%s.%s, of %s, is not in the CRD", path, key, name)
		}
	}
}

func (c shapeComparison) value(path string, field fieldShape, schema apiextensionsv1.JSONSchemaProps) {
	switch want := shapeOfSchema(schema); {
	case field.Type != want:
		c.Errorf("%s is %s in the table, and %s in the CRD", path, field.Type, want)
	case want == "object":
		c.object(path, field.Name, schema, false)
	case want == "list":
		c.value(path+"[]", *field.Of, *schema.Items.Schema)
	case want == "map":
		c.value(path+".*", *field.Of, *schema.AdditionalProperties.Schema)
	}

	for _, value := range schema.Enum {
		if !slices.Contains(field.Enum, strings.Trim(string(value.Raw), `"`)) {
			c.Errorf("%s: the table's enum lacks %s", path, value.Raw)
		}
	}

	if field.Enum != nil && schema.Enum == nil || c.isExact && (field.Pattern != "" && field.Pattern != schema.Pattern ||
		isTighter(field.MaxLength, schema.MaxLength) || isTighter(field.MaxItems, schema.MaxItems)) {
		c.Errorf("%s has a limit that the CRD lacks", path)
	}
}

func isTighter(ours, theirs *int64) bool { return ours != nil && (theirs == nil || *ours < *theirs) }

func shapeOfSchema(schema apiextensionsv1.JSONSchemaProps) string {
	switch {
	case schema.XIntOrString:
		return "intorstring"
	case schema.XPreserveUnknownFields != nil:
		return "any"
	case schema.AdditionalProperties != nil:
		return "map"
	case schema.Type == "array":
		return "list"
	case schema.Type == "integer":
		return "int64"
	default:
		return schema.Type
	}
}
