package rules

import (
	"cmp"
	"fmt"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/secret"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// locate reads what the router returned for a document: {rule, severity, path, msg}, and perhaps {fix, key, quote, data, secret}.
func (c *Checker) locate(raised []*ast.Term, doc document.Document) ([]finding.Finding, error) {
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
			Rule: rule.ID, Severity: finding.Severity(terms.Text(term, "severity")), Path: path,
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

		findings[i] = locator.Locate(found, part)
	}

	return findings, nil
}
