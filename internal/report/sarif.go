package report

import (
	"bufio"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/check"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// The part of SARIF 2.1.0 that fleetvet writes.
type (
	sarifDriver struct {
		Name    string      `json:"name"`
		Version string      `json:"version,omitempty"`
		Rules   []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID                   string     `json:"id"`
		ShortDescription     sarifText  `json:"shortDescription"`
		FullDescription      sarifText  `json:"fullDescription"`
		Help                 sarifText  `json:"help"`
		HelpURI              string     `json:"helpUri,omitempty"`
		DefaultConfiguration sarifLevel `json:"defaultConfiguration"`
	}
	sarifLevel struct {
		Level finding.Severity `json:"level"`
	}
	sarifText struct {
		Text     string `json:"text"`
		Markdown string `json:"markdown,omitempty"`
	}
	sarifResult struct {
		RuleID              string            `json:"ruleId"`
		RuleIndex           int               `json:"ruleIndex"`
		Level               finding.Severity  `json:"level"`
		Message             sarifText         `json:"message"`
		Locations           [1]sarifLocation  `json:"locations"`
		PartialFingerprints map[string]string `json:"partialFingerprints"`
	}
	sarifLocation struct {
		PhysicalLocation struct {
			ArtifactLocation struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region sarifRegion `json:"region,omitzero"`
		} `json:"physicalLocation"`
	}
	sarifRegion struct {
		StartLine   int `json:"startLine"`
		StartColumn int `json:"startColumn,omitempty"`
		EndColumn   int `json:"endColumn,omitempty"`
	}
)

const (
	sarifOpening = `{
	"$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
	"version": "2.1.0",
	"runs": [{
		"tool": {"driver": %s},
		"columnKind": "unicodeCodePoints",
		"results": `
	sarifClosing = "\n\t}]\n}\n"
)

func writeSARIF(out *bufio.Writer, result *check.Result, options Options) error {
	rules, indexes, err := sarifRules(result)
	if err != nil {
		return err
	}

	driver, err := marshal(sarifDriver{Name: "fleetvet", Version: options.Version, Rules: rules}, "\t\t")
	if err != nil {
		return err
	}

	fmt.Fprintf(out, sarifOpening, driver)

	var prints fingerprints

	err = writeArray(out, "\t\t", func(yield func(sarifResult) bool) {
		for _, found := range result.Findings {
			location := sarifPlace(found, options.WorkDir)
			if !yield(sarifResult{
				RuleID: found.Rule, RuleIndex: indexes[found.Rule], Level: found.Severity,
				Message:             sarifPlain(strings.Join(append([]string{found.Message}, details(found)...), "\n")),
				Locations:           [1]sarifLocation{location},
				PartialFingerprints: map[string]string{"fleetvet/v1": prints.next(found, location.PhysicalLocation.ArtifactLocation.URI)},
			}) {
				return
			}
		}
	})

	fmt.Fprint(out, sarifClosing)

	return err
}

// sarifRules describes the built-in rules, and those of the user's that have a finding.
func sarifRules(result *check.Result) (rules []sarifRule, indexes map[string]int, err error) {
	builtin, err := catalog.Load()
	if err != nil {
		return nil, nil, err
	}

	rules, indexes = []sarifRule{}, map[string]int{}

	add := func(rule sarifRule) {
		indexes[rule.ID] = len(rules)
		rules = append(rules, rule)
	}

	if !result.PoliciesOnly {
		for _, rule := range builtin.Rules {
			add(describeRule(rule))
		}
	}

	for _, found := range result.Findings {
		if _, listed := indexes[found.Rule]; listed {
			continue
		}

		if rule, known := builtin.Rule(found.Rule); known {
			add(describeRule(rule))
		} else {
			about := sarifPlain("A result of the policy " + found.Policy.Query + ".")
			add(sarifRule{
				ID: found.Rule, ShortDescription: sarifPlain(found.Rule), FullDescription: about, Help: about,
				DefaultConfiguration: sarifLevel{found.Severity},
			})
		}
	}

	return rules, indexes, nil
}

func describeRule(rule catalog.Rule) sarifRule {
	help := fmt.Sprintf("%s\n\nFix: %s\n\n`fleetvet rules %s` shows a bad and a good example.", rule.Description, rule.Fix, rule.ID)

	described := sarifRule{
		ID: rule.ID, ShortDescription: sarifText{Text: rule.Title}, FullDescription: sarifText{Text: rule.Description},
		Help: sarifText{Text: help, Markdown: help}, DefaultConfiguration: sarifLevel{rule.Severity},
	}
	if len(rule.Links) > 0 {
		described.HelpURI = rule.Links[0]
	}

	return described
}

var sarifPlaceholder = regexp.MustCompile(`\{\d+\}`)

// sarifPlain keeps the user's text from reading as a placeholder, {0}, or as a link, [text](target).
func sarifPlain(text string) sarifText {
	return sarifText{Text: strings.ReplaceAll(sarifPlaceholder.ReplaceAllString(text, "{${0}}"), "](", `\]\(`)}
}

// sarifPlace gives no region to a finding about a whole file, as in a rendered chart.
func sarifPlace(found finding.Finding, workDir string) sarifLocation {
	address := url.URL{Path: relative(found.At.File, workDir)}
	if filepath.IsAbs(filepath.FromSlash(address.Path)) {
		address.Scheme, address.Path = "file", "/"+strings.TrimPrefix(address.Path, "/")
	}

	var location sarifLocation

	location.PhysicalLocation.ArtifactLocation.URI = address.String()

	if position := found.At.Position; position.Line > 0 {
		region := sarifRegion{StartLine: position.Line, StartColumn: position.Column}
		if position.Column > 0 {
			region.EndColumn = position.Column + max(position.Width, 1)
		}

		location.PhysicalLocation.Region = region
	}

	return location
}

// fingerprints name findings in a way that survives a move to another line.
type fingerprints struct {
	// seen counts the findings of the current file that would otherwise share a name.
	uri  string
	seen map[finding.Digest]int
}

func (f *fingerprints) next(found finding.Finding, uri string) string {
	if f.seen == nil || uri != f.uri {
		f.uri, f.seen = uri, map[finding.Digest]int{}
	}

	sum := found.Fingerprint(uri)
	f.seen[sum]++

	return fmt.Sprintf("%x:%d", sum[:16], f.seen[sum])
}
