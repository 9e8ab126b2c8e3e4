package config_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
)

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"version: 1\nignore: ['**/a']\nrules: {metadata: warning}\nhouse: {replicas: {max: 9}, requiredLabels: {team: '[a-z]+'}}",
		"admission: {match: {namespaces: [a-*], namespaceSelector: {matchLabels: {a: b}}}, rules: {house: [{enforcement: warn}]}, agones: {serviceAccount: a/b}}",
		"waivers: [{rule: pod, reason: a, kind: Fleet, name: 'a*', namespace: b, field: 'a.b[*].c[d.e/f]', until: 2027-01-01}]",
		"kubernetes: {version: '1.33'}\nagones: {version: '1.57'}\npolicies: {namespaces: [a], regoVersion: v0}",
	} {
		f.Add(seed)
	}

	f.Fuzz(func(t *testing.T, text string) {
		if _, err := config.Parse("c.yaml", []byte(text)); err != nil && !strings.Contains(err.Error(), "c.yaml") {
			t.Fatalf("the error names no file: %v", err)
		}
	})
}

func FuzzWaiverField(f *testing.F) {
	for _, seed := range [][2]string{{"spec", "replicas"}, {"labels", "app.example/tier"}, {"a b", "é+"}, {"data", "a[0]"}, {"data", "[0"}} {
		f.Add(seed[0], seed[1])
	}

	f.Fuzz(func(t *testing.T, parent, key string) {
		path := fieldpath.New(parent, key)
		field, _ := json.Marshal(path.String())

		cfg, err := config.Parse("c.json", fmt.Appendf(nil, `{"waivers": [{"rule": "pod", "reason": "a", "field": %s}]}`, field))
		if err != nil || strings.Contains(string(field), `\ufffd`) {
			return
		}

		covers := func(path fieldpath.Path) bool {
			return cfg.Waivers[0].Matches(finding.Finding{Rule: "pod/a", Path: path})
		}

		if !covers(path) || !covers(path.Index(0)) {
			t.Errorf("%s, as a finding prints it, does not waive that finding", path)
		}

		if other := fieldpath.New(parent, key+"x"); covers(other) && !strings.ContainsAny(parent+key, "*]") {
			t.Errorf("%s waives %s", path, other)
		}
	})
}
