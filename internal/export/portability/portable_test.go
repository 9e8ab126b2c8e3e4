package portability

import (
	"slices"
	"strings"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/catalog"
)

const (
	library = `package fleetvet.lib.help
pure(x) := lower(x)
role := input.source.role
by_way_of_role if role == "chart"
covering(path) := {"covers": [path]}
certified(x) := syntax.has_certificate(x)
`
	twin = `package fleetvet.portable.k8s
is_format(_, _) := true
`
)

func analyse(t *testing.T, body string) (*Analysis, catalog.Rule) {
	t.Helper()

	rule := catalog.Rule{ID: "test/rule", Package: [2]string{"test", "rule"}}
	source := "package fleetvet.rules.test.rule\nimport data.fleetvet.lib.help\nimport data.fleetvet.lib.help as aid\nfindings contains 1 if " + body

	portable, err := analyze([]catalog.Rule{rule}, map[string]*ast.Module{
		"rule.rego": ast.MustParseModule(source),
		"help.rego": ast.MustParseModule(library),
		"k8s.rego":  ast.MustParseModule(twin),
	})
	if err != nil {
		t.Fatal(err)
	}

	return portable, rule
}

func TestPortabilityFollowsWhatARuleReaches(t *testing.T) {
	for body, want := range map[string]string{
		`help.pure(input.object.kind)`:                       "",
		`input.settings.sources`:                             "",
		`k8s.is_format("ip", shape.table().kinds.v1.Pod)`:    "",
		`input.source.faults`:                                "reader",
		`help.by_way_of_role`:                                "reader",
		`aid.role`:                                           "reader",
		`data.fleetvet.lib.help.role`:                        "reader",
		`help[_]`:                                            "reader",
		`{ every x in [1] { [y | y := x; not help.role] } }`: "reader",
		`{ some x in [input.object[help.role]] }`:            "reader",
		`f(1)` + "\nf(x) := 1 if x == 2 else := help.role":   "reader",
		`x` + "\nx[help.role] contains 1 if true":            "reader",
		`{ some x in input.objects }`:                        "several objects",
		`object.get(input, "source", {})`:                    "as a whole",
		`help.certified("")`:                                 "syntax.has_certificate, which has no twin",
		`array.flatten([])`:                                  "array.flatten, which OPA v1.5.1 lacks",
	} {
		portable, rule := analyse(t, body)

		if got := portable.WhyNot(rule); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%s: the reason is %q, want %q", body, got, want)
		}

		if (len(portable.Rules) == 1) != (want == "") {
			t.Errorf("%s: the portable rules are %v", body, portable.Rules)
		}
	}
}

func TestPartsHoldOnlyWhatIsReached(t *testing.T) {
	portable, rule := analyse(t, `k8s.is_format("ip", help.pure("A"))`)

	var got []string

	for _, part := range portable.Parts([]catalog.Rule{rule}) {
		for _, kept := range part.Rules {
			got = append(got, part.File+" "+kept.Head.Ref().String())
		}

		for _, kept := range part.Imports {
			got = append(got, part.File+" "+kept.String())
		}
	}

	want := []string{"help.rego pure", "k8s.rego is_format", "rule.rego findings", "rule.rego import data.fleetvet.lib.help"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMayCover(t *testing.T) {
	for body, want := range map[string]bool{`help.covering([])`: true, `help.pure("A")`: false} {
		if portable, rule := analyse(t, body); portable.MayCover(rule) != want {
			t.Errorf("%s: want %t", body, want)
		}
	}
}
