package deployment_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/export/deployment"
)

func admission(t *testing.T, section string) *config.Admission {
	t.Helper()

	cfg, err := config.Parse("c.yaml", []byte("admission: "+section))
	if err != nil {
		t.Fatal(err)
	}

	return cfg.Admission()
}

func TestEachMatchedKindIsRegisteredOrNamed(t *testing.T) {
	got := deployment.Register([]string{"widgets.example.com"}, admission(t, "{match: {kinds: [Fleet, Deployment, Widget, Rollout, Node]}}"))
	want := deployment.Registration{Resources: []string{"widgets.example.com", "deployments.apps"}, Kinds: []string{"Rollout"}, Unsent: []string{"Node"}}

	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestANamespaceStaysGuardedWhileAnyRuleMatchesIt(t *testing.T) {
	section := "{match: {excludedNamespaces: [a, b, 'c*']}, rules: {metadata: {match: {namespaces: [b], excludedNamespaces: []}}}}"

	if diff := cmp.Diff([]string{"own", "kube-system", "a"}, deployment.Unguarded("own", nil, admission(t, section))); diff != "" {
		t.Error(diff)
	}
}
