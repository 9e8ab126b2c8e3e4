package explain_test

import (
	"strings"
	"testing"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/explain"
	"github.com/fleetvet/fleetvet/internal/finding"
)

func TestAnOwnRulesPageLeavesOutWhatIsMissingAndEscapesTheRest(t *testing.T) {
	var page strings.Builder

	rule := catalog.Rule{ID: "team/owner", Own: true, Severity: finding.Warning, Description: "One\ntwo \x1b[2J", File: "p.rego"}
	if err := explain.OwnRulePage(&page, rule, "calls http.send"); err != nil {
		t.Fatal(err)
	}

	want := "## team/owner\n\nA rule of your own (warning).\n\nOne\ntwo \\x1b[2J\n\nPortable: no, it calls http.send.\n\nDefined in p.rego.\n"
	if page.String() != want {
		t.Errorf("got %q", &page)
	}
}
