package flux_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/fleetvet/fleetvet/internal/check"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/corpus"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/files"
)

// Each of these ends where a case may add fields to the spec.
const (
	kustomization = `-- flux.yaml --
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: lobby, namespace: flux-system}
spec:
  interval: 10m
  prune: true
  sourceRef: {kind: GitRepository, name: flux-system}
  path: ./app
`
	chart = `-- chart/Chart.yaml --
{apiVersion: v2, name: lobby, version: 1.0.0}
-- chart/values.yaml --
tier: gold
site: {region: north, zone: a}
-- chart/templates/pod.yaml --
apiVersion: v1
kind: Pod
metadata:
  name: lobby
  labels:
    tier: {{ .Values.tier | quote }}
    region: {{ .Values.site.region | quote }}
    zone: {{ .Values.site.zone | quote }}
spec:
  containers:
  - {name: main, image: "registry.example/lobby:1"}
-- flux.yaml --
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: lobby, namespace: games}
spec:
  interval: 10m
`
	release = chart + `  chart:
    spec:
      chart: ./chart
      sourceRef: {kind: GitRepository, name: flux-system}
`
	settings = `---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings, namespace: games}
data: {good: south, bad: -south}
`
	generator = `-- app/kustomization.yaml --
namespace: games
configMapGenerator: [{name: art, files: [logo.png]}]
-- app/logo.png --
image
`
	encrypted = `-- app/secret.yaml --
apiVersion: v1
kind: Secret
metadata: {name: key, namespace: games}
stringData: {key: "ENC[AES256_GCM,data:YQ==,iv:YQ==,tag:YQ==,type:str]"}
sops: {version: 3.9.0, mac: "ENC[AES256_GCM,data:YQ==,iv:YQ==,tag:YQ==,type:str]"}
`
	variables = "  postBuild: {substitute: {REGION: north}}\n"
)

func site(value string) string {
	return "-- app/site.yaml --\n{apiVersion: v1, kind: ConfigMap, metadata: {name: site, namespace: games}, data: {a: '" + value + "'}}\n"
}

func source(spec string) string {
	return "---\n{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: flux-system, namespace: flux-system}, " +
		"spec: {interval: 1m, url: 'https://git.example/games', " + spec + "}}\n"
}

// controller returns a root Kustomization that installs kustomize-controller, and deploys flux.yaml.
func controller(tag, args string) string {
	return strings.NewReplacer("flux.yaml", "root/sync.yaml", "lobby", "flux-system", "./app", "./root").Replace(kustomization) +
		"-- root/kustomization.yaml --\nresources: [sync.yaml, controller.yaml, ../flux.yaml]\n-- root/controller.yaml --\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: kustomize-controller, namespace: flux-system}, spec: {selector: {matchLabels: {a: b}}, " +
		"template: {metadata: {labels: {a: b}}, spec: {containers: [{name: manager, image: 'ghcr.io/fluxcd/kustomize-controller:" + tag + "', args: [" + args + "]}]}}}}\n"
}

func target(key, path string) string {
	return "  - {kind: ConfigMap, name: settings, valuesKey: " + key + ", targetPath: " + path + "}\n"
}

func postRenderer(operation string) string {
	return "  - kustomize:\n      patches:\n      - target: {kind: Pod, name: lobby}\n        patch: |\n          - {op: test, path: /kind, value: Pod}\n          - " + operation + "\n"
}

// cases holds, by name, a repository and its findings, each as "rule file:line field".
type cases map[string][2]string

func (all cases) run(t *testing.T) {
	t.Helper()

	for name, one := range all {
		t.Run(name, func(t *testing.T) {
			t.Parallel()

			if diff := cmp.Diff(one[1], findings(t, write(t, one[0]))); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func write(t *testing.T, archive string) string {
	t.Helper()

	dir := t.TempDir()
	for _, file := range txtar.Parse([]byte(archive)).Files {
		if err := corpus.Write(filepath.Join(dir, file.Name), file.Data); err != nil {
			t.Fatal(err)
		}
	}

	return dir
}

func options(dir string) check.Options {
	return check.Options{
		Input: deploy.Input{Tree: files.Tree{Dir: dir}, Paths: []string{"."}}, Config: &config.Config{}, Sources: check.SourceOptions{RenderTime: time.Minute},
	}
}

func findings(t *testing.T, dir string) string {
	t.Helper()

	result, err := check.Run(t.Context(), options(dir))
	if err != nil {
		t.Fatal(err)
	}

	lines := make([]string, len(result.Findings))
	for i, found := range result.Findings {
		lines[i] = fmt.Sprintf("%s %s:%d %s", found.Rule, filepath.ToSlash(found.At.File), found.At.Line, found.Path)
		t.Log(found.Message)
	}

	return strings.Join(lines, "\n")
}

func TestTheArtifactLacksWhatIsIgnored(t *testing.T) {
	const lacksLogo = "kustomize/build app/kustomization.yaml:2 configMapGenerator[0]"

	cases{
		"the default list":             {kustomization + generator, lacksLogo},
		"any pattern switches it off":  {kustomization + generator + "-- docs/.sourceignore --\n*.md\n", ""},
		"a comment is no pattern":      {kustomization + generator + "-- .sourceignore --\n# none\n", lacksLogo},
		"a pattern of a directory":     {kustomization + generator + "-- app/.sourceignore --\n/logo.png\n", lacksLogo},
		"the source has the last word": {kustomization + source("ignore: '!logo.png'") + generator + "-- .sourceignore --\n*.png\n", ""},
		"the path itself":              {kustomization + source("ignore: /app") + site("b"), "flux/build flux.yaml:8 spec.path"},
		"a file that is brought back":  {kustomization + site("b") + "-- .sourceignore --\n/*\n!/app/site.yaml\n", ""},
		"an ignored file of values":    {kustomization + site("b") + "-- app/values.yaml --\na: b\n-- .sourceignore --\nvalues.yaml\n", ""},
		"another pattern hides none":   {kustomization + site("b") + "-- app/values.yaml --\na: b\n-- .sourceignore --\n*.md\n", "kustomize/build flux.yaml:8 resources[0]"},
		"a chart":                      {release + "-- .sourceignore --\n/chart\n", "flux/build flux.yaml:8 spec.chart.spec.chart"},
	}.run(t)
}

func TestTheArtifactHasNoSymbolicLink(t *testing.T) {
	dir := write(t, kustomization+site("b")+"-- app/kustomization.yaml --\nresources: [link.yaml]\n")
	if err := os.Symlink("site.yaml", filepath.Join(dir, "app", "link.yaml")); err != nil {
		t.Skip(err)
	}

	if got := findings(t, dir); got != "kustomize/build app/kustomization.yaml:1 resources[0]" {
		t.Error(got)
	}
}

func TestKustomization(t *testing.T) {
	own := func(text string) string {
		return kustomization + site("b") + "-- app/kustomization.yaml --\nresources: [site.yaml]\n" + text + "\n"
	}
	missing := "-- app/kustomization.yaml --\nresources: [gone.yaml]\n"

	cases{
		"a tag that stays":    {own("images: [{name: a, newTag: 20310}]"), ""},
		"a tag that changes":  {own("images: [{name: a, newTag: 1.10}]"), "kustomize/new-tag app/kustomization.yaml:2 images[0].newTag"},
		"an unknown key":      {own("patchs: []"), "flux/unused app/kustomization.yaml:2 patchs"},
		"a base stays strict": {own("components: [part]\n-- app/part/kustomization.yaml --\nkind: Component\npatchs: []"), "kustomize/build app/part/kustomization.yaml:2 patchs"},
		"a remote component":  {kustomization + "  components: ['https://git.example/a']\n" + site("b"), "flux/build flux.yaml:9 spec.components[0]"},
		"no decryption":       {kustomization + encrypted, "flux/build flux.yaml:4 spec.decryption"},
		"decryption":          {kustomization + "  decryption: {provider: sops}\n" + encrypted, ""},
		"a branch by name":    {kustomization + "  postBuild: {}\n" + source("ref: {name: refs/heads/main, tag: v1}") + site("${A:=b}"), "flux/unreplaced-variable flux.yaml:9 spec.postBuild"},
		"a path above":        {strings.Replace(kustomization, "./app", "../../app", 1) + missing, "kustomize/build app/kustomization.yaml:1 resources[0]"},
		"labels as a list":    {kustomization + strings.Replace(site("b"), "name: site", "name: site, labels: [a]", 1), "schema/types app/site.yaml:1 metadata.labels"},
	}.run(t)
}

func TestAWarningIsNoFailureToRender(t *testing.T) {
	dir := write(t, kustomization+"  patches: [{target: {name: gone}, patch: '{kind: ConfigMap, metadata: {name: a}}'}]\n"+site("${A:=b}"))
	if got := findings(t, dir); !strings.Contains(got, "flux/unused") || !strings.Contains(got, "flux/unreplaced-variable") {
		t.Errorf("got %q", got)
	}

	batch, err := check.Load(t.Context(), options(dir))
	if err != nil || slices.ContainsFunc(batch.Documents, func(doc document.Document) bool { return doc.Notes.Failure != nil }) {
		t.Errorf("it does not render: %v", err)
	}
}

func TestVariables(t *testing.T) {
	const (
		unset = "flux/unset-variable app/site.yaml:1 data.a"
		stops = "flux/strict-variable app/site.yaml:1 data.a"
		gate  = "--feature-gates=StrictPostBuildSubstitutions="
		open  = "  postBuild: {substituteFrom: [{kind: Secret, name: site}]}\n"
	)

	other := "-- other/a.yaml --\n{apiVersion: v1, kind: Namespace, metadata: {name: games}}\n" +
		strings.NewReplacer("flux.yaml", "other.yaml", "lobby", "other", "./app", "./other").Replace(kustomization) + variables

	instance := func(version string) string {
		root, _, _ := strings.Cut(controller("", ""), "{apiVersion: apps/v1")

		return root + "{apiVersion: fluxcd.controlplane.io/v1, kind: FluxInstance, metadata: {name: flux, namespace: flux-system}, " +
			"spec: {distribution: {version: " + version + "}}}\n"
	}

	cases{
		"an earlier controller":    {kustomization + variables + controller("v1.8.5", "") + site("a${B}"), unset},
		"a strict controller":      {kustomization + variables + controller("v1.10.0", "") + site("a${B}"), stops},
		"the gate is on":           {kustomization + variables + controller("v1.8.5", gate+"true") + site("a${B}"), stops},
		"the gate is off":          {kustomization + variables + controller("v1.9.0", gate+"false") + site("a${B}"), unset},
		"a strict FluxInstance":    {kustomization + variables + instance("2.9.x") + site("a${B}"), stops},
		"any version of Flux":      {kustomization + variables + instance("2.x") + site("a${B}"), unset},
		"a Secret may set it":      {kustomization + open + controller("v1.9.0", "") + site("a${B}"), ""},
		"a script beside a Secret": {kustomization + open + site("B=1; echo ${B}"), "flux/script-variable app/site.yaml:1 data.a"},
		"set elsewhere":            {kustomization + site("a.${REGION}") + other, "flux/unreplaced-variable flux.yaml:4 spec.postBuild"},
		"set nowhere":              {kustomization + site("a.${HOME}") + other, ""},
		"set by the script too":    {kustomization + site("REGION=a; echo ${REGION}") + other, ""},
		"a script's default":       {kustomization + site("echo ${B:=c}"), ""},
	}.run(t)
}

func TestValues(t *testing.T) {
	const from = "  valuesFrom:\n"

	cases{
		"a targetPath wins in a map":   {release + "  values: {site: {region: -a}}\n" + from + target("good", "site.region") + settings, ""},
		"and is then the line to edit": {release + "  values: {site: {region: a}}\n" + from + target("bad", "site.region") + settings, "metadata/labels flux.yaml:17 metadata.labels[region]"},
		"but not at the top":           {release + "  values: {tier: -a}\n" + from + target("good", "tier") + settings, "metadata/labels flux.yaml:10 metadata.labels[tier]"},
		"nor a second time in one map": {
			release + "  values: {site: {region: -a, zone: -b}}\n" + from + target("good", "site.region") + target("good", "site.zone") + settings,
			"metadata/labels flux.yaml:10 metadata.labels[zone]",
		},
		"a long release name":     {release + "  releaseName: <a repeated 54 times>\n", "schema/values flux.yaml:10 spec.releaseName"},
		"an optional key":         {release + from + "  - {kind: ConfigMap, name: settings, optional: true}\n" + settings, ""},
		"a remote chart's key":    {chart + "  chartRef: {kind: OCIRepository, name: a}\n" + from + target("god", "tier") + settings, "flux/build flux.yaml:8 spec.valuesFrom[0]"},
		"a number that is spoilt": {release + "  values: {site: {zone: 12345678}}\n", "helm/altered flux.yaml:10 spec.values.site.zone"},
	}.run(t)
}

func TestTheChartAsFluxPackagesIt(t *testing.T) {
	template := func(labels string) string {
		return "-- chart/templates/site.yaml --\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: site\n  labels:\n" + labels
	}
	version, invalid := template("    chart: {{ .Chart.Version }}\n"), "metadata/labels chart/templates/site.yaml:6 metadata.labels[chart]"

	cases{
		"its own version":   {release + version, ""},
		"a revision":        {release + "      reconcileStrategy: Revision\n" + version, invalid},
		"a generation":      {release + "      valuesFiles: [chart/values.yaml]\n" + version, invalid},
		"a repeated key":    {release + template("    a: b\n    a: b\n"), "yaml/duplicate-keys chart/templates/site.yaml:7 metadata.labels[a]"},
		"a repeated object": {release + template("    a: b\n") + strings.Replace(template("    a: b\n"), "site.yaml", "twin.yaml", 1), "flux/build chart/templates/twin.yaml:4 metadata.name"},
	}.run(t)
}

func TestPostRenderers(t *testing.T) {
	const renderers = release + "  postRenderers:\n"

	setTier := func(value string) string {
		return postRenderer("{op: add, path: /metadata/labels/tier, value: " + value + "}")
	}
	badTier, failing := "  values: {tier: -a}\n", postRenderer("{op: remove, path: /spec/volumes}")
	sidecar := postRenderer("{op: add, path: /spec/containers/0, value: {name: side, image: 'registry.example/side:1'}}")

	cases{
		"the line of the patch":  {renderers + setTier("-b") + sidecar, "metadata/labels flux.yaml:16 metadata.labels[tier]"},
		"the last one wins":      {renderers + setTier("-b") + setTier("-c"), "metadata/labels flux.yaml:22 metadata.labels[tier]"},
		"a mended value":         {renderers + setTier("b") + badTier, ""},
		"a value left as it is":  {renderers + sidecar + badTier, "metadata/labels flux.yaml:17 metadata.labels[tier]"},
		"a field that it takes":  {renderers + postRenderer("{op: remove, path: /spec/containers/0/image}"), "schema/required flux.yaml:16 spec.containers[0].image"},
		"a patch that fails":     {renderers + failing, "kustomize/build flux.yaml:16 patches[0]"},
		"unless values are lost": {renderers + failing + "  valuesFrom: [{kind: Secret, name: a}]\n", ""},
		"an unknown variable":    {renderers + setTier("'${TIER}'"), ""},
		"no target":              {renderers + strings.Replace(sidecar, "name: lobby", "name: loby", 1), "flux/unused flux.yaml:13 spec.postRenderers[0].kustomize.patches[0].target"},
		"an image": {
			renderers + "  - kustomize:\n      images:\n      - name: registry.example/lobby\n        newTag: 'a+b'\n", "pod/image-tag flux.yaml:14 spec.containers[0].image",
		},
		"a hook that is kept out": {
			renderers + strings.Replace(failing, "Pod, name: lobby", "ConfigMap", 1) + "  postRenderStrategy: nohooks\n" +
				"-- chart/templates/hook.yaml --\n{apiVersion: v1, kind: ConfigMap, metadata: {name: a, annotations: {helm.sh/hook: pre-install}}}\n", "",
		},
	}.run(t)
}
