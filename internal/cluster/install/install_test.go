package install_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/cluster/install"
	"github.com/fleetvet/fleetvet/internal/corpus"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/discover"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

func helmRelease(version, rest string) string {
	return `{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, spec: {chart: {spec: {chart: agones, version: "` + version + `"}}, ` + rest + "}}\n---\n"
}

func application(helm string) string {
	return `{apiVersion: argoproj.io/v1alpha1, kind: Application, spec: {sources: [{ref: a}, {chart: agones, targetRevision: 1.55.0, helm: {` + helm + "}}]}}"
}

// describe reads the releases as the graph does, since only that knows each tool's order of values.
func describe(t *testing.T, text string, configured cluster.Profile) string {
	t.Helper()

	tree := files.Tree{Dir: t.TempDir()}
	if err := corpus.Write(filepath.Join(tree.Dir, "a.yaml"), []byte(text)); err != nil {
		t.Fatal(err)
	}

	input := deploy.Input{Tree: tree, Paths: []string{"a.yaml"}, Ignores: func(string) bool { return false }, MaxDocumentSize: yamlread.MaxDocumentSize}

	graph, err := discover.Find(t.Context(), discover.Options{Input: input}, cluster.Default())
	if err != nil {
		t.Fatal(err)
	}

	return strings.Replace(install.Describe(install.Of(graph.Installs), configured), ", as a.yaml:1 installs it", "", 1)
}

func TestWhatIsAssumed(t *testing.T) {
	const tracking = `{agones: {featureGates: "PlayerTracking=true"}}`

	for name, c := range map[string]struct{ input, want string }{
		"an exact version":     {helmRelease("1.53.0", ""), "Agones 1.53"},
		"a range":              {helmRelease(">=1.51.2 <1.56.0", ""), "Agones 1.55"},
		"a range of patches":   {helmRelease("~1.52.1", ""), "Agones 1.52"},
		"the latest":           {helmRelease("", ""), "Agones 1.61"},
		"too old":              {helmRelease("1.42.0", ""), "Agones 1.50; Agones 1.42 is outside the known 1.50 to 1.61"},
		"a placeholder":        {helmRelease("${V}", ""), `Agones 1.57; version "${V}" names no known release`},
		"another chart":        {strings.Replace(helmRelease("1.53.0", ""), "chart: agones", "chart: agones-fleets", 1), ""},
		"gates":                {helmRelease("1.58.0", `values: {agones: {featureGates: "PortRanges=0&PlayerTracking=True"}}`), "Agones 1.58, PlayerTracking=true, PortRanges=false"},
		"Autopilot":            {helmRelease("1.58.0", `values: {agones: {cloudProduct: gke-autopilot}}`), "Agones 1.58, cloud product gke-autopilot"},
		"values of wrong type": {helmRelease("1.58.0", `values: {agones: []}`), "Agones 1.58; some of its values could not be read"},
		"ports and lists": {
			helmRelease("1.58.0", `values: {gameservers: {maxPort: "7500", additionalPortRanges: {voice: [9000, 9100]}, lists: {maxItems: 5000}}}`),
			"Agones 1.58, port range default 7000-7500, port range voice 9000-9100, lists of up to 5000 items",
		},
		"values from a ConfigMap": {
			helmRelease("1.58.0", "valuesFrom: [{kind: ConfigMap, name: a}]") + `{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {values.yaml: '` + tracking + "'}}",
			"Agones 1.58, PlayerTracking=true",
		},
		"one value from a ConfigMap": {
			helmRelease("1.58.0", "valuesFrom: [{kind: ConfigMap, name: a, valuesKey: k, targetPath: gameservers.minPort}]") + `{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {k: "7100"}}`,
			"Agones 1.58, port range default 7100-8000",
		},
		"values from elsewhere": {helmRelease("1.58.0", "valuesFrom: [{kind: Secret, name: a}]"), "Agones 1.58; some of its values are not in the input"},
		"an OCI chart": {
			"{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, spec: {chartRef: {kind: OCIRepository, name: agones}}}\n---\n" +
				`{apiVersion: source.toolkit.fluxcd.io/v1, kind: OCIRepository, metadata: {name: agones}, spec: {url: "oci://registry.example/agones", ref: {tag: 1.54.0}}}`,
			"Agones 1.54",
		},
		"Argo CD's text":       {application(`values: '` + tracking + `'`), "Agones 1.55, PlayerTracking=true"},
		"replaced by its map":  {application(`values: '` + tracking + `', valuesObject: {}`), "Agones 1.55"},
		"and by its parameter": {application(`valuesObject: ` + tracking + `, parameters: [{name: agones.featureGates, value: "Example=true"}]`), "Agones 1.55, Example=true"},
		"its files":            {application(`valueFiles: [$a/values.yaml]`), "Agones 1.55; some of its values are not in the input"},
		"installs that differ": {
			helmRelease("1.58.0", `values: {agones: {featureGates: "CountsAndLists=false"}}`) + helmRelease("1.54.0", "values: "+tracking),
			"Agones 1.58, PlayerTracking=true, the most that any of 2 installs allows, the first at a.yaml:1",
		},
	} {
		if got := describe(t, c.input, cluster.Profile{}); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestWhatIsConfiguredIsNotAssumed(t *testing.T) {
	input := helmRelease("1.58.0", `values: {agones: {featureGates: "Example=true&PlayerTracking=true"}}`)
	configured := cluster.Profile{Agones: cluster.AgonesReleases.Oldest, FeatureGates: map[string]bool{"PlayerTracking": false}}

	if got := describe(t, input, configured); got != "Example=true" {
		t.Errorf("got %s", got)
	}
}
