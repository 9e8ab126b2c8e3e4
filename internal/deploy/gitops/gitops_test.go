package gitops_test

import (
	"testing"

	"github.com/fleetvet/fleetvet/internal/deploy/gitops"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/remote"
)

func TestWhichURLsMeanThisRepository(t *testing.T) {
	repo := &gitops.Repository{Remotes: []string{remote.Canonical("git@git.example:studio/ops.git")}}

	for url, want := range map[string]gitops.URLMatch{
		"https://user:token@git.example/Studio/ops/": gitops.Exact,
		"ssh://git@git.example:2222/studio/ops.git":  gitops.Exact,
		"https://mirror.example/fork/ops":            gitops.Likely,
		"https://git.example/studio/charts":          gitops.NoMatch,
	} {
		if got := repo.Match(url); got != want {
			t.Errorf("%s matches with %d, want %d", url, got, want)
		}
	}

	if gitops.Exact.On("refs/heads/main") != gitops.Exact || gitops.Exact.On("staging") != gitops.Likely {
		t.Error("only the default branch is certain")
	}
}

func TestAValueTakesItsPlaceAndItsGapAlong(t *testing.T) {
	path := fieldpath.New("spec", "labels", "tier")
	declared := document.Read("app.yaml", []byte("spec:\n  labels:\n    app: web\n    tier: ${TIER}\n"))[0].
		WithUnknown(finding.Unchecked{Reason: finding.UnknownValues}, path)
	labels := fieldpath.New("metadata", "labels")
	doc := gitops.Assign(document.Read("map.yaml", []byte("metadata: {name: a}"))[0], labels, gitops.FieldOf(declared).At("spec", "labels"))

	if at := doc.Locate(labels.Key("app")); at.File != "app.yaml" || at.Line != 3 {
		t.Errorf("the label is at %s:%d", at.File, at.Line)
	}

	if doc.GapAt(labels.Key("tier"), document.ValuePart) == nil || doc.GapAt(labels.Key("app"), document.ValuePart) != nil {
		t.Errorf("the gaps are %v", doc.Gaps)
	}

	if failure := gitops.Failure(document.FailedArgoBuild, gitops.FieldOf(declared).Below(path), "too long"); len(failure.Gaps) != 1 {
		t.Error("a failure at an unknown value is certain")
	}
}
