package discover_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/fleetvet/fleetvet/internal/check"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/corpus"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/discover"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/triage"
)

func TestEachGuessExcusesItsCaseAndNoRealFault(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/guesses.txtar")
	if err != nil {
		t.Fatal(err)
	}

	for _, guess := range discover.Guesses() {
		t.Run(guess.Name, func(t *testing.T) {
			t.Parallel()

			excused := checkFolder(t, archive, guess.Name+"/excused/")
			if excused.Count(finding.Error) > 0 || !slices.ContainsFunc(excused.Unchecked, func(left finding.Unchecked) bool { return left.Reason == guess.Reason }) {
				t.Errorf("the guess was not made: %v\n%v", excused.Findings, excused.Unchecked)
			}

			if fault := checkFolder(t, archive, guess.Name+"/fault/"); fault.Count(finding.Error) != 1 {
				t.Errorf("the fault gives %d errors: %v\n%v", fault.Count(finding.Error), fault.Findings, fault.Unchecked)
			}
		})
	}
}

// checkFolder checks one folder of the archive as a repository, with one valid object added.
func checkFolder(t *testing.T, archive *txtar.Archive, folder string) *triage.Result {
	t.Helper()

	content := map[string]string{".git/HEAD": "", "valid.yaml": "{apiVersion: v1, kind: Namespace, metadata: {name: valid}}"}

	for _, file := range archive.Files {
		if name, isInside := strings.CutPrefix(file.Name, folder); isInside {
			content[name] = strings.ReplaceAll(string(file.Data), `\0`, "\x00")
		}
	}

	dir := t.TempDir()
	for name, text := range content {
		if err := corpus.Write(filepath.Join(dir, name), []byte(text)); err != nil {
			t.Fatal(err)
		}
	}

	result, err := check.Run(t.Context(), check.Options{Input: deploy.Input{Tree: files.Tree{Dir: dir}, Paths: []string{"."}}, Config: &config.Config{}})
	if err != nil {
		t.Fatal(err)
	}

	return result
}

func TestFilesSavedAsUTF16AreFollowed(t *testing.T) {
	archive := &txtar.Archive{}

	for name, text := range map[string]string{
		"cluster/apps.yaml": "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: apps}, " +
			"spec: {path: ./testdata, postBuild: {substitute: {TIER: -gold}}, sourceRef: {kind: GitRepository, name: flux-system}}}",
		"cluster/lobby.yaml": "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: lobby}, " +
			"spec: {source: {repoURL: 'https://git.example/a.git', path: archive}}}",
	} {
		archive.Files = append(archive.Files, txtar.File{Name: name, Data: []byte("\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00")})
	}

	archive.Files = append(archive.Files,
		txtar.File{Name: "testdata/map.yaml", Data: []byte("{apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: {tier: '${TIER}'}}}")},
		txtar.File{Name: "archive/map.yaml", Data: []byte("{apiVersion: v1, kind: ConfigMap, metadata: {name: Wrong}}")})

	var rules []string
	for _, found := range checkFolder(t, archive, "").Findings {
		rules = append(rules, found.Rule)
	}

	if !slices.Contains(rules, "metadata/labels") || !slices.Contains(rules, "metadata/names") {
		t.Errorf("got %v", rules)
	}
}
