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

	cfg, err := config.LoadWith(func(name string) (_ []byte, err error) {
		data, err = os.ReadFile(name)

		return data, err
	}, v.ConfigFile, v.Policies.Policies...)
	if err != nil {
		return nil, err
	}

	files, given := map[string][]byte{}, v.Policies
	v.Policies = given.Under(cfg)
	v.Policies.Webhook, v.Policies.Note = true, v.Note

	if len(v.Policies.Policies) == 0 && (given.Data != nil || given.Namespaces != nil || given.AllNamespaces || given.RegoVersion != "") {
		return nil, errors.New("--data, --policy-namespace, --all-namespaces and --rego-version are about your own policies, so they need --policy")
	}

	// These keys of the policies section replace the file's.
	settings := map[string]any{}
	if given.Namespaces != nil {
		settings["namespaces"] = given.Namespaces
	}

	if given.RegoVersion != "" {
		settings["regoVersion"] = strings.ToLower(given.RegoVersion)
	}

	source, err := conftest.Read(v.Policies)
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
