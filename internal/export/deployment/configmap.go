package deployment

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"strings"
	"unicode/utf8"

	yamlv3 "go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/conftest"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/export"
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
		Policies: v.Policies, Data: v.Data, Namespaces: v.PolicyNamespaces, AllNamespaces: v.AllPolicyNamespaces,
		RegoVersion: v.RegoVersion, Allow: v.Allow, Webhook: true, Note: v.Note,
	}.Under(cfg)

	if v.Policies = v.policies.Policies; len(v.Policies) == 0 && (v.Data != nil || v.PolicyNamespaces != nil || v.AllPolicyNamespaces || v.RegoVersion != "") {
		return nil, errors.New("--data, --policy-namespace, --all-namespaces and --rego-version are about your own policies, so they need --policy")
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
		if data, err = withoutLocalFiles(data, settings); err != nil {
			return nil, err
		}
	}

	if cfg.Cluster != nil {
		v.Note("the objects under cluster are not shipped, so the webhook will not know their Namespaces, LimitRanges or quotas")
	}

	files["fleetvet.yaml"] = data

	return cfg, v.addConfigMap("fleetvet", files)
}

// dataFile holds all the data of the policies, beside the configuration.
const dataFile = "data.json"

// withoutLocalFiles drops the keys that name files which the Pod will not have. The API server
// validates a custom resource before it calls a webhook, so it needs no schemas. The policies come by a flag.
func withoutLocalFiles(configuration []byte, settings map[string]any) ([]byte, error) {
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

	// Decoding a null section sets the map to nil.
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

	if note := export.ApplyNote("the ConfigMap "+name, configMap); note != "" {
		v.Note(note)
	}

	text, err := yaml.Marshal(configMap)
	v.ConfigMaps = append(v.ConfigMaps, string(text))

	return err
}
