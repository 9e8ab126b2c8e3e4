package config_test

import (
	"strings"
	"testing"
	"time"

	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
)

func TestWaiverConditions(t *testing.T) {
	found := finding.Finding{Rule: "metadata/labels", Path: fieldpath.New("spec", "pods").Index(2).Key("labels").Key("app.example/tier")}
	found.Object.Kind, found.Object.Namespace, found.Object.Name = "Fleet", "games", "arena-eu"
	lastSecond := time.Date(2027, 3, 31, 23, 59, 59, 0, time.UTC)

	for conditions, want := range map[string]bool{
		"rule: metadata/labels": true,
		"rule: metadata/names":  false,
		"rule: metadata, kind: Fleet, namespace: games, name: arena-eu": true,
		"rule: metadata, kind: Flee":                                    false,
		"rule: metadata, namespace: game":                               false,
		"rule: metadata, namespace: 'gam*'":                             true,
		"rule: metadata, name: arena":                                   false,
		"rule: metadata, name: games":                                   false,
		"rule: metadata, name: 'a*-eu'":                                 true,
		"rule: metadata, field: spec.pods":                              true,
		"rule: metadata, field: spec.pod":                               false,
		"rule: metadata, field: pods":                                   false,
		"rule: metadata, field: 'spec.pods[1]'":                         false,
		"rule: metadata, field: 'spec.*[*].labels[app.example/tier]'":   true,
		"rule: metadata, until: 2027-03-31":                             true,
		"rule: metadata, until: 2027-03-30":                             false,
		"rule: metadata, paths: ['**']":                                 false,
	} {
		cfg, err := config.Parse("c.yaml", []byte("waivers: [{reason: why, "+conditions+"}]"))
		if err != nil {
			t.Fatal(err)
		}

		if got := cfg.Waivers[0].Matches(found) && !cfg.Waivers[0].HasExpired(lastSecond); got != want {
			t.Errorf("{%s} waives: %t, want %t", conditions, got, want)
		}
	}
}

func TestBadWaivers(t *testing.T) {
	for entry, want := range map[string]string{
		"{rule: metadata}":                           "c.yaml:2: waivers[0]: a waiver needs a rule and a reason",
		"{reason: why}":                              "needs a rule and a reason",
		"{rule: metadata/lables, reason: why}":       `did you mean "metadata/labels"`,
		"{rule: metadata, reason: why, until: soon}": "want a date",
		"{rule: metadata, reason: why, paths: []}":   "want at least one path",
		"{rule: metadata, reason: why, name: ''}":    "want a name",
		"{rule: metadata, reason: why, field: 'a['}": "want a field",
	} {
		if _, err := config.Parse("c.yaml", []byte("waivers:\n- "+entry)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", entry, err, want)
		}
	}
}

func TestFindsEachWaiverThatCoversAFile(t *testing.T) {
	patterns := []string{"apps", "/apps/", "./apps/eu", "apps/eu/map.yaml", "map.yaml", "eu", "*.yaml", "apps/*/map.yaml", "**/eu/*", "{apps/eu,base}", "apps/e?", "apps/us", "us"}

	for _, pattern := range patterns {
		cfg, err := config.Parse("c.yaml", []byte("waivers: [{reason: why, rule: metadata, paths: [other, '"+pattern+"']}]"))
		if err != nil {
			t.Fatal(err)
		}

		found := finding.Finding{Rule: "metadata/labels", At: finding.Location{File: "apps/eu/map.yaml"}}
		if got, want := cfg.WaiversFor(found) != nil, !strings.HasSuffix(pattern, "us"); got != want {
			t.Errorf("%s waives: %t, want %t", pattern, got, want)
		}
	}
}
