package docs_test

import (
	"bytes"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"

	"github.com/fleetvet/fleetvet/internal/config"
)

// configuration matches an example in the manual that starts with a key of .fleetvet.yaml.
var configuration = regexp.MustCompile("(?s)```yaml\n((?:#[^\n]*\n)?(?:rules|agones|house|waivers|admission|charts|sources|policies):.*?)```")

func validate(t *testing.T, text string) error {
	t.Helper()

	decoded := func(data []byte, err error) any {
		if err != nil {
			t.Fatal(err)
		}

		value, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
		if err != nil {
			t.Fatal(err)
		}

		return value
	}

	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("schema.json", decoded(config.Schema())); err != nil {
		t.Fatal(err)
	}

	return compiler.MustCompile("schema.json").Validate(decoded(yaml.YAMLToJSON([]byte(text))))
}

func TestTheManualsConfigurationsAreValid(t *testing.T) {
	pages, _ := filepath.Glob("*.md")
	count := 0

	for _, page := range pages {
		for _, example := range configuration.FindAllStringSubmatch(read(t, page), -1) {
			count++

			if _, err := config.Parse(page, []byte(example[1]), "policy"); err != nil {
				t.Error(err)
			}

			if err := validate(t, example[1]); err != nil {
				t.Errorf("%s: the schema refuses an example: %v", page, err)
			}
		}
	}

	if count < 5 {
		t.Errorf("only %d examples were found", count)
	}
}

func TestTheSchemaRefusesMistakes(t *testing.T) {
	for _, text := range []string{
		"waiver: []", "rules: {across: quiet}", "agones: {featureGates: {PlayerTracking: maybe}}", "house: {replicas: {max: -1}}",
		"admission: {rules: {house: [{enforcment: deny}]}}", "charts: [{environments: [{valueFiles: a.yaml}]}]", "sources: [{URL: a}]",
	} {
		if validate(t, text) == nil {
			t.Errorf("the schema accepts %s", text)
		}
	}
}
