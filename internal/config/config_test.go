package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/finding"
)

func parse(t *testing.T, text string) *config.Config {
	t.Helper()

	cfg, err := config.Parse("repo/.fleetvet.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}

	return cfg
}

func TestEachMistakeNamesItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"rule: {}":                                   `:1: rule: unknown key "rule"; did you mean "rules"?`,
		"rules:\n  metadata/label: off":              `:2: rules[metadata/label]: unknown rule "metadata/label"; did you mean "metadata/labels"?`,
		"rules:\n  metadata: fatal":                  ":2: rules.metadata: want one of error, warning, off",
		"rules: {}\nrules: {}":                       ":2: rules: the key is given twice",
		"version: 2":                                 ":1: version: this fleetvet reads version 1 only",
		"kubernetes: {version: 1.30}":                ":1: kubernetes.version: this fleetvet knows Kubernetes 1.31 to 1.37, and not 1.30; the nearest is 1.31",
		"agones: {version: latest}":                  `:1: agones.version: "latest" is not a version of Agones`,
		"agones: {cloudProduct: gke}":                ":1: agones.cloudProduct: want one of generic, gke-autopilot",
		"ignore: vendor":                             ":1: ignore: want a list",
		"ignore:\n- \"[\"":                           ":2: ignore[0]: not a valid path pattern",
		"agones:\n  featureGates: {PlayerTrack: on}": `:2: agones.featureGates.PlayerTrack: unknown feature gate "PlayerTrack"; did you mean "PlayerTracking"?`,
		"agones:\n  portRanges: {a: [2, 1]}":         ":2: agones.portRanges.a: want the first and the last port",
		"house:\n  replicas: {min: 3, max: 2}":       ":2: house.replicas: min is above max",
		"house:\n  counterCapacity: {max: 1e19}":     ":2: house.counterCapacity.max: want a whole number from 0 to 9223372036854775807",
		"house:\n  requiredLabels: {team: \"(\"}":    ":2: house.requiredLabels.team: error parsing regexp",
		"house:\n  allowedRegistries: []":            ":2: house.allowedRegistries: want at least one entry",
		"rules: {}\n---\nignore: []":                 ":3: a configuration is one document",
		"rules: [\n":                                 "not valid YAML",
	} {
		if _, err := config.Parse("c.yaml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestARuleBeatsItsFamily(t *testing.T) {
	cfg := parse(t, "rules:\n  metadata: off\n  metadata/labels: warning\n")

	for id, want := range map[string]finding.Severity{"metadata/labels": "warning", "metadata/annotations": "off", "yaml/x": "error"} {
		if got, on := cfg.Severity(catalog.Rule{ID: id, Severity: finding.Error}); got != want || on == (want == "off") {
			t.Errorf("%s: got %s, %t; want %s", id, got, on, want)
		}
	}
}

func TestSettingsKeepEveryDigit(t *testing.T) {
	cfg := parse(t, "house:\n  counterCapacity: {max: 9007199254740993}\nagones:\n  portRanges: {eu: [1, 2]}")

	want := `{"agones": {"portRanges": {"eu": {"max": 2, "min": 1}}}, "house": {"counterCapacity": {"max": "9007199254740993"}}}`
	if got := cfg.Settings().String(); got != want {
		t.Errorf("got %s", got)
	}
}

func TestAFlagWinsOverTheFile(t *testing.T) {
	cfg := parse(t, "kubernetes: {version: v1.33.5-gke.1080000}\nagones: {version: 1.60}")
	if target := cfg.Target(); target.Kubernetes.Minor != 33 || target.Agones.Minor != 60 {
		t.Errorf("got %+v", target)
	}

	cfg.Override(cluster.Profile{Kubernetes: cluster.Version{Major: 1, Minor: 35}})

	if got := cfg.Settings().String(); got != `{"agones": {"minor": 60}, "kubernetes": {"minor": 35}}` {
		t.Errorf("got %s", got)
	}
}

func TestIgnores(t *testing.T) {
	cfg := parse(t, "ignore: [vendor/, '*.tmpl.yaml', /top.yaml, envs/*/old]")

	for path, want := range map[string]bool{
		"repo":                     false,
		"repo/a/vendor":            true,
		"repo/vendor/x/fleet.yaml": true,
		"repo/vendors/fleet.yaml":  false,
		"repo/a/fleet.tmpl.yaml":   true,
		"repo/top.yaml":            true,
		"repo/a/top.yaml":          false,
		"repo/envs/eu/old/f.yaml":  true,
	} {
		if cfg.Ignores(path) != want {
			t.Errorf("%s: want %t", path, want)
		}
	}
}

func TestTheNearestFileAboveIsFound(t *testing.T) {
	root := t.TempDir()
	if err := os.MkdirAll(filepath.Join(root, "a", "b"), 0o755); err != nil {
		t.Fatal(err)
	}

	if err := os.WriteFile(filepath.Join(root, config.FileName), []byte("ignore: [a/b/old]"), 0o644); err != nil {
		t.Fatal(err)
	}

	t.Chdir(filepath.Join(root, "a", "b"))

	if cfg, err := config.Load(""); err != nil || !cfg.Ignores("old") {
		t.Errorf("got %v, %v", cfg, err)
	}
}
