package export

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/open-policy-agent/opa/v1/ast"
	"k8s.io/apimachinery/pkg/api/validation"
	"sigs.k8s.io/yaml"

	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/export/portability"
)

func exportGatekeeper(t *testing.T, configuration string) ([]gatekeeperObject[templateSpec], []gatekeeperObject[constraintSpec]) {
	t.Helper()

	cfg, err := config.Parse(config.FileName, []byte(configuration))
	if err != nil {
		t.Fatal(err)
	}

	manifests, err := Gatekeeper(t.Context(), cfg, Own{})
	if err != nil {
		t.Fatal(err)
	}

	return decodeStream[templateSpec](t, manifests.Templates), decodeStream[constraintSpec](t, manifests.Constraints)
}

func decodeStream[Spec templateSpec | constraintSpec](t *testing.T, stream []byte) []gatekeeperObject[Spec] {
	t.Helper()

	documents := strings.Split("\n"+string(stream), "\n---\n")[1:]
	objects := make([]gatekeeperObject[Spec], len(documents))

	for i, document := range documents {
		if err := yaml.UnmarshalStrict([]byte(document), &objects[i]); err != nil {
			t.Fatal(err)
		}
	}

	return objects
}

func TestTemplatesKeepToGatekeepersLimits(t *testing.T) {
	templates, _ := exportGatekeeper(t, "")

	var names []string

	for _, template := range templates {
		names = append(names, template.Metadata.Name+" "+template.Spec.CRD.Spec.Names.Kind)

		// The margin is for the configuration, and for the keys of the annotations.
		lastApplied, _ := json.Marshal(template)
		if t.Logf("%s: %d bytes", template.Metadata.Name, len(lastApplied)); len(lastApplied) > validation.TotalAnnotationSizeLimitB-16<<10 {
			t.Errorf("%s is too large for client-side kubectl apply", template.Metadata.Name)
		}

		source := template.Spec.Targets[0].Code[0].Source
		sources := map[string]string{"entry": source.Rego}

		for i, lib := range source.Libs {
			sources[fmt.Sprint(i)] = lib
			checkLib(t, ast.MustParseModule(lib))
		}

		if _, err := compileForOldestOPA(sources); err != nil {
			t.Error(err)
		}
	}

	want := []string{
		"fleetvetcore FleetvetCore", "fleetvetpod FleetvetPod", "fleetvetagones FleetvetAgones",
		"fleetvetcluster FleetvetCluster", "fleetvethouse FleetvetHouse",
	}
	if !slices.Equal(names, want) {
		t.Errorf("clusters store the names %q, so they cannot become %q", want, names)
	}
}

func checkLib(t *testing.T, lib *ast.Module) {
	t.Helper()

	paths := []string{lib.Package.Path.String()}
	for _, entry := range lib.Imports {
		paths = append(paths, entry.Path.String())
	}

	for _, path := range paths {
		if !strings.HasPrefix(path, "data.lib.") {
			t.Errorf("%s: Gatekeeper refuses %s", lib.Package, path)
		}
	}

	for _, rule := range lib.Rules {
		ast.WalkRefs(rule, func(ref ast.Ref) bool {
			if ref.HasPrefix(ast.DefaultRootRef) {
				t.Errorf("%s: Gatekeeper leaves %s undefined; reach it through an import", lib.Package, ref)
			}

			return false
		})
	}
}

func TestMinifyChangesNoMeaning(t *testing.T) {
	portable, err := portability.Load()
	if err != nil {
		t.Fatal(err)
	}

	modules, err := edition{cfg: &config.Config{}, analysis: portable}.modules(t.Context(), portable.Rules, "", portability.TwinRoot)
	if err != nil {
		t.Fatal(err)
	}

	tricky := module{pkg: "tricky", body: "a := [\"# no, comment\", \"`\", \"\\\"\", `\"\n\n\t# x: y`] # \"it's `one\n\n# so is \"this\nb := 1\n"}

	for _, next := range append(modules, tricky) {
		small, err := minify(next.file, next.text(""))
		if err != nil {
			t.Fatal(err)
		}

		if after := ast.MustParseModule(small); len(after.Comments) > 0 || !after.Equal(ast.MustParseModule(next.text(""))) {
			t.Errorf("%s became:\n%s", next.pkg, small)
		}
	}
}

func TestConstraintsFollowTheAdmissionSection(t *testing.T) {
	for name, test := range map[string]struct {
		configuration string
		// want lists, for each constraint that holds one, which of three sample rules it holds.
		want []string
	}{
		"errors deny and warnings warn": {"", []string{
			"fleetvet-core-deny deny [agones.dev] [] metadata/labels", "fleetvet-core-warn warn [agones.dev] [] numbers/large-integers",
			"fleetvet-house-deny deny [agones.dev] [] house/replicas",
		}},
		"levels": {"rules: {metadata: warning, numbers/large-integers: 'off', house: 'off'}", []string{
			"fleetvet-core-warn warn [agones.dev] [] metadata/labels",
		}},
		"dry run": {"admission: {enforcement: dryrun, match: {kinds: [Fleet], namespaces: [games]}}", []string{
			"fleetvet-core-dryrun dryrun [*] [games] metadata/labels", "fleetvet-core-dryrun dryrun [*] [games] numbers/large-integers",
			"fleetvet-house-dryrun dryrun [*] [games] house/replicas",
		}},
		"a rule with matches of its own": {
			"rules: {numbers: 'off', house: 'off'}\n" +
				"admission: {rules: {metadata/labels: [{enforcement: deny, match: {namespaces: [prod-*]}}, {enforcement: warn}]}}",
			[]string{"fleetvet-core-deny-2 deny [agones.dev] [prod-*] metadata/labels", "fleetvet-core-warn warn [agones.dev] [] metadata/labels"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()

			_, constraints := exportGatekeeper(t, test.configuration)

			var got, names []string

			for _, constraint := range constraints {
				spec := constraint.Spec
				names = append(names, constraint.Metadata.Name)

				// A constraint without the list would enforce every rule.
				for _, id := range spec.Parameters["rules"].([]any) {
					if id == "metadata/labels" || id == "numbers/large-integers" || id == "house/replicas" {
						got = append(got, fmt.Sprintf("%s %s %s %s %s",
							constraint.Metadata.Name, spec.Action, spec.Match.Kinds[0].APIGroups[:1], spec.Match.Namespaces, id))
					}
				}
			}

			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Error(diff)
			}

			if !slices.Contains(names, "fleetvet-core-deny") || !slices.Contains(names, "fleetvet-house-deny") {
				t.Errorf("applying %q would leave an earlier constraint denying", names)
			}
		})
	}
}
