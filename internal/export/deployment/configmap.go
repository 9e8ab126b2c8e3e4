package deployment

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/format"
	"github.com/open-policy-agent/opa/v1/loader"
	yamlv3 "go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/fleetvet/fleetvet/internal/check"
	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/conftest"
	"github.com/fleetvet/fleetvet/internal/checker/gatekeeper"
	"github.com/fleetvet/fleetvet/internal/config"
)

const defaultConfiguration = `version: 1
admission:
  enforcement: deny # or warn, or dryrun
`

func (v *values) addConfiguration() (*config.Config, error) {
	data := []byte(defaultConfiguration)

	if v.ConfigFile != "" {
		var err error
		if data, err = os.ReadFile(v.ConfigFile); err != nil {
			return nil, fmt.Errorf("reading the configuration: %w", err)
		}
	}

	cfg, err := config.Parse(v.ConfigFile, data, v.Policies...)
	if err != nil {
		return nil, err
	}

	files := map[string][]byte{}
	v.policies = checker.PolicyOptions{
		Policies: v.Policies, Data: v.Data, Namespaces: v.PolicyNamespaces, RegoVersion: v.RegoVersion, Webhook: true,
	}.Under(cfg)

	if v.Policies = v.policies.Policies; len(v.Policies) == 0 && (v.Data != nil || v.PolicyNamespaces != nil || v.RegoVersion != "") {
		return nil, errors.New("--data, --policy-namespace and --rego-version are about your own policies, so they need --policy")
	}

	// These keys of the policies section replace the file's.
	settings := map[string]any{}
	if v.PolicyNamespaces != nil {
		settings["namespaces"] = v.PolicyNamespaces
	}

	if v.RegoVersion != "" {
		settings["regoVersion"] = strings.ToLower(v.RegoVersion)
	}

	source, err := conftest.Read(v.policies)
	if err != nil {
		return nil, err
	}

	if v.source = source; len(source.Data) > 0 {
		settings["data"] = []string{dataFile}

		if files[dataFile], err = json.Marshal(source.Data); err != nil {
			return nil, err
		}
	}

	if cfg.Cluster != nil || cfg.SchemaLocations != nil || cfg.Policies.Paths != nil || cfg.Policies.Data != nil || len(settings) > 0 {
		if data, err = withoutKnownFiles(data, settings); err != nil {
			return nil, err
		}
	}

	files["fleetvet.yaml"] = data

	return cfg, v.addConfigMap("fleetvet", files)
}

// dataFile holds all the data of the policies, beside the configuration.
const dataFile = "data.json"

// withoutKnownFiles drops the keys that name files which the Pod will not have. The API server
// validates a custom resource before it calls a webhook, so no check is lost. The policies come by a flag.
func withoutKnownFiles(configuration []byte, settings map[string]any) ([]byte, error) {
	keys := map[string]yamlv3.Node{}
	if err := yamlv3.Unmarshal(configuration, &keys); err != nil {
		return nil, err
	}

	delete(keys, "cluster")
	delete(keys, "schemaLocations")

	section, policies := keys["policies"], map[string]any{}
	if err := section.Decode(&policies); err != nil {
		return nil, err
	}

	delete(keys, "policies")
	delete(policies, "paths")
	delete(policies, "data")

	policies = maps.Collect(maps.All(policies))
	maps.Copy(policies, settings)

	if len(policies) > 0 {
		if err := section.Encode(policies); err != nil {
			return nil, err
		}

		keys["policies"] = section
	}

	return yamlv3.Marshal(keys)
}

var notInKey = regexp.MustCompile(`[^-\w]+`)

// addPolicies flattens the folders, since a ConfigMap has none and Rego goes by package.
func (v *values) addPolicies(ctx context.Context) error {
	if len(v.Policies) == 0 {
		return nil
	}

	if _, err := check.LoadPolicies(ctx, v.policies); err != nil {
		return err
	}

	if err := refuseFileReads(v.source.Modules); err != nil {
		return err
	}

	plain := slices.DeleteFunc(slices.Clone(v.Policies), conftest.IsBundle)

	names, err := loader.FilteredPaths(plain, checker.AllBut(".rego"))
	if err != nil {
		return err
	}

	for _, path := range v.Policies {
		resources, err := gatekeeper.Find(path)
		if err != nil {
			return err
		}

		for _, resource := range resources {
			names = append(names, resource.File)
		}
	}

	files := map[string][]byte{}

	for _, name := range slices.Compact(names) {
		extension := filepath.Ext(name)
		stem := notInKey.ReplaceAllString(strings.TrimSuffix(filepath.Base(name), extension), "-")

		key := stem + strings.ToLower(extension)
		for n := 2; files[key] != nil; n++ {
			key = fmt.Sprintf("%s.%d%s", stem, n, strings.ToLower(extension))
		}

		if files[key], err = os.ReadFile(name); err != nil {
			return err
		}
	}

	// A bundle names its own Rego version, so its modules are written in a syntax that both versions take.
	for i, name := range slices.Sorted(maps.Keys(v.source.Modules)) {
		if slices.ContainsFunc(names, func(copied string) bool { return filepath.Clean(copied) == name }) {
			continue
		}

		options := format.Opts{RegoVersion: ast.RegoV0CompatV1}
		if files[fmt.Sprintf("bundle.%d.rego", i)], err = format.AstWithOpts(v.source.Modules[name], options); err != nil {
			return err
		}
	}

	return v.addConfigMap("fleetvet-policy", files)
}

// refuseFileReads fails for a rule that opens a file as it runs. Tests are never run in the Pod.
func refuseFileReads(modules map[string]*ast.Module) error {
	var errs []error

	for _, name := range slices.Sorted(maps.Keys(modules)) {
		for _, rule := range modules[name].Rules {
			if strings.HasSuffix(name, "_test.rego") || strings.HasPrefix(rule.Head.Ref().String(), "test_") {
				continue
			}

			ast.WalkRefs(rule, func(ref ast.Ref) bool {
				if called := ref.String(); called == "parse_config_file" || called == "parse_combined_config_files" {
					errs = append(errs, fmt.Errorf("%s:%d: %s reads a file that the Pod will not have; ship it with --data", name, rule.Location.Row, called))
				}

				return false
			})
		}
	}

	return errors.Join(errs...)
}

func (v *values) addConfigMap(name string, files map[string][]byte) error {
	configMap := corev1.ConfigMap{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"},
		ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: v.Namespace, Labels: map[string]string{"app.kubernetes.io/name": "fleetvet"}},
		Data:       map[string]string{},
		BinaryData: map[string][]byte{},
	}

	size := 0

	for key, content := range files {
		if size += len(content); utf8.Valid(content) {
			configMap.Data[key] = string(content)
		} else {
			configMap.BinaryData[key] = content
		}
	}

	if size > corev1.MaxSecretSize {
		return fmt.Errorf("the ConfigMap %s would hold %d bytes, and a cluster takes %d", name, size, corev1.MaxSecretSize)
	}

	text, err := yaml.Marshal(configMap)
	v.ConfigMaps = append(v.ConfigMaps, string(text))

	return err
}
