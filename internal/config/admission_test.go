package config_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/finding"
)

func admission(t *testing.T, section string) *config.Admission {
	t.Helper()

	cfg, err := config.Parse("c.yaml", []byte("admission: "+section))
	if err != nil {
		t.Fatal(err)
	}

	return cfg.Admission()
}

func TestAdmissionActions(t *testing.T) {
	for section, want := range map[string][2]config.Action{
		"{}":                    {config.Deny, config.Warn},
		"{enforcement: warn}":   {config.Warn, config.Warn},
		"{enforcement: dryrun}": {config.DryRun, config.DryRun},
		"{enforcement: dryrun, rules: {metadata: deny}}":          {config.Deny, config.Deny},
		"{rules: {metadata: dryrun, metadata/labels: warn}}":      {config.Warn, config.Warn},
		"{rules: {metadata: {match: {kinds: [Fleet]}}}}":          {config.Deny, config.Warn},
		"{rules: {metadata/annotations: warn}, policies: dryrun}": {config.Deny, config.Warn},
	} {
		for i, severity := range []finding.Severity{finding.Error, finding.Warning} {
			if got := admission(t, section).Constraints("metadata/labels", severity); len(got) != 1 || got[0].Action != want[i] {
				t.Errorf("%s, %s: got %v, want %s", section, severity, got, want[i])
			}
		}
	}
}

func TestAConstraintInheritsWhatItLeavesOut(t *testing.T) {
	got := admission(t, `
  enforcement: warn
  match: {kinds: [Fleet], excludedNamespaces: [kube-*]}
  policies:
  - {enforcement: deny, match: {namespaces: [prod]}}
  - match: {kinds: []}`).PolicyConstraints("main/deny", finding.Error)

	want := []config.Constraint{
		{Action: config.Deny, Match: config.Match{Kinds: []string{"Fleet"}, Namespaces: []string{"prod"}, ExcludedNamespaces: []string{"kube-*"}}},
		{Action: config.Warn, Match: config.Match{Kinds: []string{}, ExcludedNamespaces: []string{"kube-*"}}},
	}
	if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(config.Match{})); diff != "" {
		t.Error(diff)
	}
}

func TestMatch(t *testing.T) {
	for match, want := range map[string]bool{
		"{}":                                           true,
		"{kinds: [GameServer, Fleet]}":                 true,
		"{kinds: [GameServer]}":                        false,
		"{namespaces: [games-eu-1]}":                   true,
		"{namespaces: [games]}":                        false,
		"{namespaces: [games-*]}":                      true,
		"{namespaces: ['*-1']}":                        true,
		"{namespaces: ['*-eu']}":                       false,
		"{namespaces: ['*-eu-*']}":                     true,
		"{excludedNamespaces: [games-*]}":              false,
		"{labelSelector: {matchLabels: {tier: gold}}}": true,
		"{labelSelector: {matchExpressions: [{key: tier, operator: NotIn, values: [gold]}]}}": false,
	} {
		parsed := admission(t, "{match: "+match+"}").Constraints("metadata/labels", finding.Error)[0].Match
		if got := parsed.Covers("Fleet", "games-eu-1") && parsed.Selects(labels.Set{"tier": "gold"}); got != want {
			t.Errorf("%s: got %t", match, got)
		}
	}
}

func TestAdmissionMistakesNameTheirLine(t *testing.T) {
	for section, want := range map[string]string{
		"enforcement: block":             "admission.enforcement: want one of deny, warn, dryrun",
		"rules: {metadata/lables: warn}": "metadata/labels",
		"rules: {metadata: []}":          "want at least one entry",
		"rules: {metadata: off}":         "want one of deny, warn, dryrun",
		"match: {kinds: [fleets]}":       "want a kind",
		"match: {namespaces: [a*b]}":     "want a namespace",
		"match: {labelSelector: {matchExpressions: [{key: a, operator: Is}]}}": `"Is" is not a valid label selector operator`,
		"agones: {serviceAccount: agones-controller}":                          "want NAMESPACE/NAME",
	} {
		_, err := config.Parse("c.yaml", []byte("admission:\n  "+section))
		if err == nil || !strings.HasPrefix(err.Error(), "c.yaml:2: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", section, err, want)
		}
	}
}
