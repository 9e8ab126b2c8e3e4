package kustomize_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fleetvet/fleetvet/internal/check"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/corpus"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/triage"
)

func checkTree(t *testing.T, content map[string]string, limit time.Duration, path string) *triage.Result {
	t.Helper()

	dir := t.TempDir()
	for name, text := range content {
		if err := corpus.Write(filepath.Join(dir, name), []byte(text)); err != nil {
			t.Fatal(err)
		}
	}

	result, err := check.Run(t.Context(), check.Options{
		Input:  deploy.Input{Tree: files.Tree{Dir: dir}, Paths: []string{path}},
		Config: &config.Config{}, Sources: check.SourceOptions{RenderTime: limit},
	})
	if err != nil {
		t.Fatal(err)
	}

	return result
}

func wantFindings(t *testing.T, result *triage.Result, want ...string) {
	t.Helper()

	var got []string
	for _, found := range result.Findings {
		got = append(got, fmt.Sprintf("%s:%d %s", filepath.ToSlash(found.At.File), found.At.Line, found.Message))
	}

	if !slices.EqualFunc(got, want, func(line, pattern string) bool { return regexp.MustCompile("^" + pattern).MatchString(line) }) {
		t.Errorf("got %q, want %q", got, want)
	}
}

const badLabel = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, labels: {b: '-'}}\n"

func TestRemoteInputIsCountedAndNeverFetched(t *testing.T) {
	var requests atomic.Int32

	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()

	// Each mock program leaves a file behind if it is run.
	programs := t.TempDir()
	for _, name := range []string{"git", "helm", "mock"} {
		if err := os.WriteFile(filepath.Join(programs, name), []byte("#!/bin/sh\n: > \"$0.ran\"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}

	t.Setenv("PATH", programs)

	for _, form := range []string{
		"bases: [URL/a.yaml]", "Bases: [URL/org/repo//base?ref=v1]", "bases: ['git::URL/org/repo']", "bases: ['ssh://git@HOST/org/repo']",
		"bases: ['git@127.0.0.1:org/repo']", "components: [URL/org/repo]", "crds: [URL/a]", "configurations: [URL/a]",
		"generators: [URL/a]", "transformers: [URL/a]", "validators: [URL/a]", "patches: [{path: URL/a}]", "patchesStrategicMerge: [URL/a]",
		"patchesJson6902: [{path: URL/a, target: {name: a}}]", "replacements: [{path: URL/a}]",
		"configMapGenerator: [{name: c, files: [k=URL/a]}]", "secretGenerator: [{name: c, envs: [URL/a]}]",
		"transformers: [patcher.yaml]", "generators: [plugin.yaml]", "helmCharts: [{name: c, repo: URL}]", "openapi: {path: URL/a}",
	} {
		t.Run(form, func(t *testing.T) {
			fill := strings.NewReplacer("URL", server.URL, "HOST", server.Listener.Addr().String()).Replace
			result := checkTree(t, map[string]string{
				"kustomization.yaml": "resources: [a.yaml]\n" + regexp.MustCompile(`http[^\]},]*\?[^\]},]*`).ReplaceAllString(fill(form), "'$0'"),
				"a.yaml":             badLabel,
				"patcher.yaml":       fill("apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: p}\npath: URL/a\n"),
				"plugin.yaml": "apiVersion: a.example/v1\nkind: Mock\nmetadata:\n  name: p\n  annotations:\n" +
					"    config.kubernetes.io/function: 'exec: {path: " + filepath.Join(programs, "mock") + "}'\n",
			}, 0, ".")

			wantFindings(t, result, "a.yaml:3 label value")

			if !slices.ContainsFunc(result.Unchecked, func(left finding.Unchecked) bool { return left.At.File == "kustomization.yaml" && left.At.Line == 2 }) {
				t.Errorf("line 2 is not among %v", result.Unchecked)
			}
		})
	}

	if ran, _ := filepath.Glob(filepath.Join(programs, "*.ran")); requests.Load() > 0 || ran != nil {
		t.Errorf("%d requests were made, and %v ran", requests.Load(), ran)
	}
}

func TestABuildThatCannotEndLeavesTheOthers(t *testing.T) {
	content := map[string]string{
		"a/kustomization.yaml": "resources: [../b]", "b/kustomization.yaml": "resources: [../a]",
		"crash/kustomization.yaml": "resources: [a.yaml]\npatchesJson6902: [{patch: '[]'}]", "crash/a.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}",
		"fine/kustomization.yaml": "resources: [a.yaml]", "fine/a.yaml": badLabel,
	}

	// Each level doubles the objects of the one below it.
	dir := "slow/"
	for range 10 {
		content[dir+"kustomization.yaml"] = "resources: [l, r]"
		content[dir+"l/kustomization.yaml"], content[dir+"r/kustomization.yaml"] = "resources: [../in]\nnamePrefix: l", "resources: [../in]\nnamePrefix: r"
		dir += "in/"
	}

	content[dir+"kustomization.yaml"] = "configMapGenerator: [{name: a}, {name: b}, {name: c}, {name: d}]"

	wantFindings(t, checkTree(t, content, 70*time.Millisecond, "."),
		"b/kustomization.yaml:1 .*cycle: a includes b includes a", "crash/kustomization.yaml:2 .*kustomize crashed",
		"fine/a.yaml:3 label value", "slow/kustomization.yaml:0 .*it was stopped for running longer than 1.05s, which is 15 times --max-render-time")
}

func TestABuildThatIsSlowForItsSizeIsNoError(t *testing.T) {
	var many strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&many, "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: c%d}}\n", i)
	}

	result := checkTree(t, map[string]string{"kustomization.yaml": "resources: [many.txt]", "many.txt": many.String()}, 20*time.Millisecond, ".")
	wantFindings(t, result)

	if len(result.Unchecked) != 1 || result.Unchecked[0].Reason.ID != "too-large" {
		t.Errorf("unchecked: %v", result.Unchecked)
	}
}

func TestACommentedOutResourceMayLackWhatTheBuildWouldAdd(t *testing.T) {
	const binding = "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: a}, " +
		"roleRef: {kind: ClusterRole, name: view}, subjects: [{kind: ServiceAccount, name: default}]}"

	wantFindings(t, checkTree(t, map[string]string{
		"kustomization.yaml": "namespace: games\nresources:\n#- off.yaml\n", "off.yaml": binding, "stray.yaml": strings.Replace(binding, "name: a", "name: b", 1),
	}, 0, "."), "stray.yaml:1 namespace is required")
}

func TestAFailureGivesOnlyItsCause(t *testing.T) {
	wantFindings(t, checkTree(t, map[string]string{
		"b/kustomization.yaml": "resources: [made.yaml]",
		"b/made.yaml.tmpl":     "",
		"a/kustomization.yaml": "components: [c]", "a/c/kustomization.yaml": "kind: Component\nconfigMapGenerator: [{name: x, behavior: merge}]",
	}, 0, "."), `a/c/kustomization.yaml:2 kustomize cannot build this: ConfigMap "x" does not exist; cannot merge or replace$`)
}

func TestAnEmptyBaseIsBlamedOnce(t *testing.T) {
	wantFindings(t, checkTree(t, map[string]string{
		"base/kustomization.yaml": "kind: Kustomization", "eu/kustomization.yaml": "resources: [../base]", "us/kustomization.yaml": "resources: [../base]",
	}, 0, "."), "base/kustomization.yaml:1 .*is empty")
}

func TestFluxAcceptsAnEmptyKustomization(t *testing.T) {
	content := map[string]string{
		".git/HEAD": "", "apps/kustomization.yaml": "kind: Kustomization",
		"cluster/apps.yaml": "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: apps, namespace: flux-system}\n" +
			"spec: {interval: 5m, prune: true, path: ./apps, sourceRef: {kind: GitRepository, name: flux-system}}\n",
	}
	wantFindings(t, checkTree(t, content, 0, "."))

	delete(content, "cluster/apps.yaml")
	wantFindings(t, checkTree(t, content, 0, "."), "apps/kustomization.yaml:1 .*is empty")
}

func TestAnUnlistedPatchBelowAKustomizationMayLackFields(t *testing.T) {
	wantFindings(t, checkTree(t, map[string]string{
		"kustomization.yaml":     "resources: []",
		"claims/data_patch.yaml": "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {storageClassName: fast}}",
	}, 0, "."))
}

func TestNoFileOutsideTheRepositoryIsRead(t *testing.T) {
	result := checkTree(t, map[string]string{"repo/.git/HEAD": "", "repo/kustomization.yaml": "resources: [../a.yaml]", "a.yaml": badLabel}, 0, "repo")
	wantFindings(t, result)

	if len(result.Unchecked) != 1 || result.Unchecked[0].Reason.ID != "outside-repository" {
		t.Errorf("unchecked: %v", result.Unchecked)
	}
}

// Each layer writes one label in a way of its own, and one layer writes a bad value.
func TestAPlantedFaultIsFoundOnceAtItsLine(t *testing.T) {
	const patch = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n  labels:\n    KEY: VALUE\n"

	ways := []map[string]string{
		{"kustomization.yaml": "labels:\n- pairs:\n    KEY: VALUE\n"},
		{"kustomization.yaml": "patches:\n- path: p.yaml\n", "p.yaml": patch},
		{"kustomization.yaml": "patches:\n- patch: |\n    " + strings.ReplaceAll(patch, "\n", "\n    ")},
		{"kustomization.yaml": "patches:\n- target: {kind: ConfigMap}\n  patch: |\n    - op: add\n      path: /metadata/labels/KEY\n      value: VALUE\n"},
		{"kustomization.yaml": "components: [c]\n", "c/kustomization.yaml": "kind: Component\ncommonLabels:\n  KEY: VALUE\n"},
	}

	for seed := range uint64(25) {
		random := rand.New(rand.NewPCG(seed, 0))
		depth := 2 + random.IntN(3)
		planted, content := random.IntN(depth), map[string]string{".git/HEAD": ""}

		var file, want string

		for level := range depth {
			head, way := "resources: [a.yaml]\n", map[string]string{"kustomization.yaml": "", "a.yaml": patch}
			if level > 0 {
				head, way = fmt.Sprintf("resources: [../l%d]\nnamePrefix: p%d-\n", level-1, level), ways[random.IntN(len(ways))]
			}

			for name, text := range way {
				if name == "kustomization.yaml" {
					text = head + text
				}

				name, value := fmt.Sprintf("l%d/%s", level, name), "good"
				if before, _, has := strings.Cut(text, "VALUE"); has && level == planted {
					file, value, want = name, "bad+", fmt.Sprintf("%s:%d label value", name, 1+strings.Count(before, "\n"))
				}

				content[name] = strings.NewReplacer("KEY", fmt.Sprint("k", level), "VALUE", value).Replace(text)
			}
		}

		for _, region := range []string{"eu", "us"} {
			content[region+"/kustomization.yaml"] = fmt.Sprintf("resources: [../l%d]\nnamespace: %s\n", depth-1, region)
		}

		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			wantFindings(t, checkTree(t, content, 0, "."), want)
			wantFindings(t, checkTree(t, content, 0, file), want)
		})
	}
}

func TestALargeBuildIsTracedToItsResources(t *testing.T) {
	var many strings.Builder
	for i := range 201 {
		fmt.Fprintf(&many, "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: c%d}}\n", i)
	}

	wantFindings(t, checkTree(t, map[string]string{
		"kustomization.yaml": "resources: [many.yaml, base]\nnamePrefix: eu-", "many.yaml": many.String(),
		"base/kustomization.yaml": "resources: [a.yaml]", "base/a.yaml": badLabel,
	}, 0, "."), "base/a.yaml:3 label value")
}

func TestAGeneratedFileIsNotTakenForATemplatesOutput(t *testing.T) {
	wantFindings(t, checkTree(t, map[string]string{
		"kustomization.yaml": "resources: [a.yaml]\nconfigMapGenerator: [{name: c, files: [limits.conf]}]\nnamePrefix: eu-", "limits.conf": "max = 4.32e+08\n",
		"a.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {max: '4.32e+08'}}",
	}, 0, "."), "a.yaml:1 .*how Go prints")
}

func TestOneCommonLabelIsOneFinding(t *testing.T) {
	wantFindings(t, checkTree(t, map[string]string{
		"kustomization.yaml": "resources: [a.yaml]\ncommonLabels:\n  tier: -gold",
		"a.yaml": "{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: {template: {spec: {containers: [{name: a, image: 'a:1'}]}}}}\n---\n" +
			"{apiVersion: v1, kind: Service, metadata: {name: a}, spec: {ports: [{port: 80}]}}",
	}, 0, "."), "kustomization.yaml:3 label value")
}

func TestWhatALargeBuildSkipsIsCounted(t *testing.T) {
	const object = "{apiVersion: a.example/v1, kind: A, metadata: {name: a}, spec: {items: [{name: x, %s: 1}]}}"

	content := map[string]string{
		"a.yaml": fmt.Sprintf(object, "size"),
		"kustomization.yaml": "resources: [a.yaml]\npatches:\n- patch: '" + fmt.Sprintf(object, "weight") + "'\n" +
			"- {target: {kind: B, name: b}, patch: '- {op: remove, path: /spec}'}\n- {target: {kind: A, name: a}, patch: '- {op: add, path: /spec/b, value: 1}'}",
	}
	skipped := func(result *triage.Result) (lines []int) {
		for _, left := range result.Unchecked {
			if left.Reason.ID == "too-large" {
				lines = append(lines, left.At.Line)
			}
		}

		return lines
	}

	small := checkTree(t, content, 0, ".")
	wantFindings(t, small, "kustomization.yaml:3 .*size", "kustomization.yaml:4 .*matches nothing")

	for i := range 200 {
		content["a.yaml"] += fmt.Sprintf("\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: c%d}}", i)
	}

	if large := checkTree(t, content, 0, "."); skipped(small) != nil || !slices.Equal(skipped(large), []int{3, 4}) {
		t.Errorf("skipped the lines %v of the small build, and %v of the large one", skipped(small), skipped(large))
	}
}

func TestServerSideApplyHasNoLimitOnTheLastAppliedAnnotation(t *testing.T) {
	large := "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: b}, data: {a: " + strings.Repeat("x", 300_000) + "}}"
	application := "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: a}, " +
		"spec: {project: default, destination: {name: in-cluster}, source: {repoURL: 'https://git.example/ops', path: app}, syncPolicy: {syncOptions: [%s]}}}"

	for declaration, want := range map[string][]string{
		"{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: a}, " +
			"spec: {interval: 1m, prune: true, path: app, sourceRef: {kind: GitRepository, name: flux-system}}}": nil,
		fmt.Sprintf(application, "ServerSideApply=true"):  nil,
		fmt.Sprintf(application, "ServerSideApply=false"): {"app/a.yaml:1 .*annotations total"},
	} {
		wantFindings(t, checkTree(t, map[string]string{"sync.yaml": declaration, "app/a.yaml": large}, 0, "."), want...)
	}
}
