package conftest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// findings reads the value of a rule. A finding's id is the result's own "rule", or else the rule's.
func (r Rule) findings(value *ast.Term, subject subject, group finding.Group) ([]finding.Finding, error) {
	switch value.Value.(type) {
	case ast.Set, *ast.Array:
	default:
		return nil, fmt.Errorf("is %v, which is not a set of messages", value)
	}

	var findings []finding.Finding

	locators := map[*document.Document]document.Locator{}

	for _, result := range terms.Items(value) {
		found := finding.Finding{
			Rule: cmp.Or(terms.Text(result, "rule"), r.ID), Severity: r.Severity, Message: terms.Text(result),
			Fix: cmp.Or(terms.Text(result, "fix"), r.Fix),
			At:  finding.Location{File: subject.name}, Policy: &finding.Policy{Group: group, Query: r.query},
		}

		if object, ok := result.Value.(ast.Object); ok {
			found.Message = terms.Text(result, "msg")
			found.Policy.Metadata = object.Diff(ast.NewObject(ast.InternedItem("msg", ""), ast.InternedItem("_loc", "")))
		}

		if found.Message == "" {
			return nil, fmt.Errorf("holds %v, which is neither a message nor an object with one as its msg", result)
		}

		if doc, path := subject.resolve(checker.PathOf(terms.At(result, "path"), subject.value)); doc != nil {
			if _, known := locators[doc]; !known {
				locators[doc] = doc.Locator()
			}

			found.Path = path
			found = locators[doc].Locate(found, document.ValuePart)
		}

		found.At = moved(found.At, terms.At(result, "_loc"))
		findings = append(findings, found)
	}

	return findings, nil
}

// failed returns an error for each rule that could not be evaluated, at the start of the document.
func (c *Checker) failed(failures []topdown.Error, subject subject) (findings []finding.Finding) {
	var queried []Rule
	for _, space := range c.namespaces {
		queried = append(queried, space.rules...)
	}

	isReported := map[int]bool{}

	for _, failure := range failures {
		line := lineOfQuery(failure.StackTrace)
		if isReported[line] {
			continue
		}

		isReported[line] = true
		rule := queried[line-1]
		group := finding.Group{Input: subject.name, Namespace: strings.TrimPrefix(rule.Path.String(), "data.")}
		found := finding.Finding{
			Rule: rule.ID, Severity: finding.Error, Message: "the rule could not be evaluated: " + failure.Error(),
			Fix: "Correct the value, or make the rule test it before it uses it.",
			At:  finding.Location{File: subject.name}, Policy: &finding.Policy{Group: group, Query: rule.query, IsFailure: true},
		}

		if doc, _ := subject.resolve(nil); doc != nil {
			found = doc.Locator().Locate(found, document.ValuePart)
		}

		findings = append(findings, found)
	}

	return findings
}

// lineOfQuery returns the line of queryFor's text from which the evaluation entered the user's files.
func lineOfQuery(trace topdown.StackTrace) int {
	line := 1

	for _, frame := range slices.Backward(trace) {
		if at := frame.Location; at != nil && at.File != "" {
			break
		} else if at != nil {
			line = at.Row
		}
	}

	return line
}

// moved applies a result's _loc, which may be nil.
func moved(at finding.Location, loc *ast.Term) finding.Location {
	if file := terms.Text(loc, "file"); file != "" && file != at.File {
		at = finding.Location{File: file}
	}

	if line, ok := terms.Int(loc, "line"); ok && line > 0 && line != at.Line {
		at = finding.Location{File: at.File, Position: finding.Position{Line: line}}
	}

	return at
}
