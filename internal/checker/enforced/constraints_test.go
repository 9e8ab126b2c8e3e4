package enforced_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/enforced"
	"github.com/fleetvet/fleetvet/internal/document"
)

// policies has the body of the rule at line 16, and the Constraint's spec at line 21.
const policies = `apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: limit}
spec:
  crd:
    spec:
      names: {kind: Limit}
      validation:
        openAPIV3Schema:
          type: object
          properties: {max: {type: integer, default: 3}}
  targets:
  - target: admission.k8s.gatekeeper.sh
    rego: |
      package limit
      violation[{"msg": msg, "details": {"path": "spec.replicas"}}] { %s }
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: Limit
metadata: {name: all}
spec: %s
`

const deployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: arena-eu, namespace: games, labels: {tier: live}}
spec:
  replicas: 9007199254740993
`

const (
	always = `msg := "seen"`
	seen   = "error at 5: seen"
)

func load(body, spec string, options checker.PolicyOptions) (*enforced.Checker, error) {
	return enforced.Load(document.Read("p.yaml", fmt.Appendf(nil, policies, body, spec)), options)
}

func TestVerdicts(t *testing.T) {
	for name, c := range map[string]struct{ body, spec, want string }{
		"no match":              {always, "{}", seen},
		"its kind":              {always, `{match: {kinds: [{apiGroups: ["*"], kinds: [Deployment]}]}}`, seen},
		"another group":         {always, `{match: {kinds: [{apiGroups: [""], kinds: [Deployment]}]}}`, ""},
		"a namespace's prefix":  {always, `{match: {namespaces: ["gam*"]}}`, seen},
		"an excluded namespace": {always, `{match: {namespaces: [games], excludedNamespaces: ["*mes"]}}`, ""},
		"a name's prefix":       {always, `{match: {name: "arena-*"}}`, seen},
		"a part of the name":    {always, `{match: {name: arena}}`, ""},
		"its labels":            {always, `{match: {labelSelector: {matchLabels: {tier: live}}}}`, seen},
		"other labels":          {always, `{match: {labelSelector: {matchExpressions: [{key: tier, operator: DoesNotExist}]}}}`, ""},
		"the cluster's scope":   {always, `{match: {scope: Cluster}}`, ""},
		"generated objects":     {always, `{match: {source: Generated}}`, "unchecked: not-evaluated"},
		"a dry run":             {always, `{enforcementAction: dryrun}`, "warning at 5: seen"},
		"a default":             {`msg := json.marshal(input.parameters)`, `{parameters: {}}`, `error at 5: {"max":3}`},
		"no parameters":         {`msg := json.marshal(input.parameters)`, `{}`, `error at 5: {}`},
		"every digit":           {`bigint.cmp(input.review.object.spec.replicas, input.parameters.max) == 1; ` + always, `{parameters: {max: 9007199254740992}}`, seen},
		"a builtin that fails":  {`to_number(input.review.name); ` + always, "{}", "unchecked: not-evaluated"},
		"external data":         {`msg := external_data({})`, "{}", "unchecked: not-evaluated"},
		"the user":              {`msg := input.review.userInfo.username`, "{}", "unchecked: not-evaluated"},
	} {
		t.Run(name, func(t *testing.T) {
			constraints, err := load(c.body, c.spec, checker.PolicyOptions{})
			if err != nil {
				t.Fatal(err)
			}

			verdict, err := constraints.Check(t.Context(), checker.Request{Document: document.Read("d.yaml", []byte(deployment))[0]})

			var got []string
			for _, found := range verdict.Findings {
				got = append(got, fmt.Sprintf("%s at %d: %s", found.Severity, found.At.Line, found.Message))
			}

			for _, left := range append(verdict.Unchecked, constraints.Unrun()...) {
				got = append(got, "unchecked: "+left.Reason.ID)
			}

			if err != nil || strings.Join(got, "; ") != c.want {
				t.Errorf("got %q, %v; want %q", got, err, c.want)
			}
		})
	}
}

func TestWhatDoesNotLoad(t *testing.T) {
	for name, c := range map[string]struct {
		body, spec string
		isWebhook  bool
		want       []string
	}{
		"a wrong parameter":               {always, `{parameters: {max: many}}`, false, []string{"p.yaml:21:", "max"}},
		"a misspelled field":              {always, `{match: {namespace: [games]}}`, false, []string{"p.yaml:21:", "namespace"}},
		"an unknown action":               {always, `{enforcementAction: block}`, false, []string{"p.yaml:21:", "block"}},
		"a scoped action without a point": {always, `{enforcementAction: scoped, scopedEnforcementActions: [{action: deny}]}`, false, []string{"p.yaml:21:", "enforcementPoints"}},
		"an unsafe variable":              {`msg := other`, "{}", false, []string{"p.yaml:16:", "unsafe"}},
		"data that is never loaded":       {`msg := data.limits.text`, "{}", false, []string{"p.yaml:16:", "only data.lib and data.inventory"}},
		"a webhook's inventory":           {`msg := data.inventory.cluster`, "{}", true, []string{"cannot enforce", "inventory"}},
		"a webhook's network":             {`msg := http.send(input.parameters).body`, "{}", true, []string{"p.yaml:16:", "--allow-host"}},
	} {
		_, err := load(c.body, c.spec, checker.PolicyOptions{Webhook: c.isWebhook})

		for _, want := range c.want {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %q", name, err, want)
			}
		}
	}
}
