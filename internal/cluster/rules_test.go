package cluster

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"
	corev1 "k8s.io/api/core/v1"

	"github.com/fleetvet/fleetvet/policies"
)

// literal returns the value of the first rule of that name in a file of the policy.
func literal(t *testing.T, file, name string) ast.Value {
	t.Helper()

	source, err := policies.Files.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}

	rules := ast.MustParseModule(string(source)).Rules

	return rules[slices.IndexFunc(rules, func(rule *ast.Rule) bool { return string(rule.Head.Name) == name })].Head.Value.Value
}

func TestTheRulesHaveTheSameDefaults(t *testing.T) {
	for name, releases := range map[string]Releases{"kubernetes": KubernetesReleases, "agones": AgonesReleases} {
		if got := literal(t, "lib/versions.rego", name); got.Compare(ast.InternedValue(releases.Default.Minor)) != 0 {
			t.Errorf("%s: got %v, want %s", name, got, releases.Default)
		}

		if got := literal(t, "lib/versions.rego", "newest_"+name); got.Compare(ast.InternedValue(releases.Newest.Minor)) != 0 {
			t.Errorf("newest %s: got %v, want %s", name, got, releases.Newest)
		}
	}
}

func TestEveryFieldThatAgonesWritesAsNullHasARule(t *testing.T) {
	var listed map[string][2]string
	if err := ast.As(literal(t, "rules/pod/agones_nulls.rego", "written_as_null"), &listed); err != nil {
		t.Fatal(err)
	}

	// The first five are reported as required, and no known Agones has the last.
	covered := []string{
		"CephFSVolumeSource.monitors", "NodeSelector.nodeSelectorTerms", "PodSpec.containers", "RBDVolumeSource.monitors",
		"ScaleIOVolumeSource.secretRef", "EvictionResponder.priority",
	}
	for name, field := range listed {
		covered = append(covered, name+"."+field[0])
	}

	found := map[string]bool{}
	addNullFields(found, reflect.TypeFor[corev1.PodTemplateSpec]())

	if got, want := slices.Sorted(slices.Values(covered)), slices.Sorted(maps.Keys(found)); !slices.Equal(got, want) {
		t.Errorf("the rules have %v, and k8s.io/api %v", got, want)
	}
}

// addNullFields finds the fields that encoding/json writes as null when they are unset.
func addNullFields(found map[string]bool, source reflect.Type) {
	if kind := source.Kind(); kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map {
		addNullFields(found, source.Elem())
	} else if kind == reflect.Struct {
		for field := range source.Fields() {
			name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
			if name == "-" || name == "" && !field.Anonymous {
				continue
			}

			if slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Map}, field.Type.Kind()) && !strings.Contains(options, "omit") {
				found[source.Name()+"."+name] = true
			}

			addNullFields(found, field.Type)
		}
	}
}
