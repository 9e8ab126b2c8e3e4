package rules

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/secret"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// locate reads what the router returned for a document: {rule, severity, path, msg}, and perhaps {fix, key, quote, data, secret}.
func (c *Checker) locate(raised []*ast.Term, doc document.Document, unsure map[*ast.Term]*document.Gap) ([]finding.Finding, error) {
	if len(raised) == 0 {
		return nil, nil
	}

	findings, locator := make([]finding.Finding, len(raised)), doc.Locator()

	for i, term := range raised {
		rule, _ := c.catalog.Rule(terms.Text(term, "rule"))

		path, ok := fieldpath.FromTerm(terms.At(term, "path"))
		if !ok || terms.Text(term, "msg") == "" {
			return nil, fmt.Errorf("a finding needs a path and a msg: %v", term)
		}

		found := finding.Finding{
			Rule: rule.ID, Basis: rule.Basis, Severity: finding.Severity(terms.Text(term, "severity")), Path: path,
			Message: terms.Text(term, "msg"), Fix: cmp.Or(terms.Text(term, "fix"), rule.Fix), Quotable: terms.IsTrue(term, "quote"),
		}
		found.IsSecret = terms.IsTrue(term, "secret") || secret.MayHold(doc)

		if terms.At(term, "data") != nil {
			found.Data = terms.Object(term, "data")
		}

		part := document.ValuePart
		if terms.IsTrue(term, "key") {
			part = document.KeyPart
		}

		// How a value is written is certain, whatever it stands for.
		if gap := cmp.Or(doc.GapAt(path, part), unsure[term]); gap != nil && !rule.Written {
			found.Gap = new(doc.Count(*gap))
		}

		findings[i] = locator.Locate(found, part)
	}

	return findings, nil
}

// dependOnGaps returns the findings that are gone once the document's unknown values are left out, each with a gap to blame.
// A mount of a volume that is called ${VOLUME} is one: it is reported at the mount, and depends on the volume's name.
func (c *Checker) dependOnGaps(ctx context.Context, target *cluster.Target, doc document.Document, update *ast.Term, raised []*ast.Term) (map[*ast.Term]*document.Gap, error) {
	// At a gap itself, GapAt decides: a key is known whatever its value, though the scan would drop both.
	isBesideGaps := func(term *ast.Term) bool {
		path, _ := fieldpath.FromTerm(terms.At(term, "path"))

		return doc.GapAt(path, document.ValuePart) == nil
	}

	if len(doc.Gaps) == 0 || !slices.ContainsFunc(raised, isBesideGaps) {
		return nil, nil //nolint:nilnil // no finding needs a second look
	}

	masked, gap := doc.Masked()
	if gap == nil {
		return nil, nil //nolint:nilnil // no gap has a value
	}

	run, end, err := c.beginOn(ctx, target, masked, update)
	if err != nil {
		return nil, err
	}
	defer end()

	again, err := run.raise(ctx, masked, math.MaxInt)
	identify := func(term *ast.Term) string { return terms.Text(term, "rule") + terms.At(term, "path").String() }
	remains, unsure := map[string]bool{}, map[*ast.Term]*document.Gap{}

	for _, term := range again {
		remains[identify(term)] = true
	}

	for _, term := range raised {
		if !remains[identify(term)] && isBesideGaps(term) {
			unsure[term] = gap
		}
	}

	return unsure, err
}
