package report

import (
	"bufio"
	"cmp"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/triage"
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
		RelatedLocations    []sarifLocation   `json:"relatedLocations,omitempty"`
		PartialFingerprints map[string]string `json:"partialFingerprints"`
	}
	sarifLocation struct {
		ID               int       `json:"id,omitempty"`
		Message          sarifText `json:"message,omitzero"`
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
	sarifOverflow = `,
		"invocations": [{"executionSuccessful": true, "toolExecutionNotifications": [
			{"level": "warning", "message": {"text": "Left out: %s, since GitHub takes only %d."}}
		]}]`
	sarifClosing = "\n\t}]\n}\n"
)

// maxSARIFResults is the most that GitHub takes. It refuses a file with more.
const maxSARIFResults = 25_000

func writeSARIF(out *bufio.Writer, result *triage.Result, options Options) error {
	rules, indexes, err := sarifRules(result)
	if err != nil {
		return err
	}

	driver, err := marshal(sarifDriver{Name: "fleetvet", Version: options.Version, Rules: rules}, "\t\t")
	if err != nil {
		return err
	}

	fmt.Fprintf(out, sarifOpening, driver)

	pathOf, prints := options.repositoryPaths(), fingerprints{}
	findings := mostSevere(result.Findings, maxSARIFResults)

	err = writeArray(out, "\t\t", findings, func(found finding.Finding) sarifResult {
		location := sarifPlace(found.At, pathOf(found.At.File))
		fingerprint := prints.next(found, location.PhysicalLocation.ArtifactLocation.URI)

		entry := sarifResult{
			RuleID: found.Rule, RuleIndex: indexes[found.Rule], Level: found.Severity,
			Message:   sarifPlain(strings.Join(append([]string{found.Message}, details(found)...), "\n")),
			Locations: [1]sarifLocation{location},
			// GitHub reads only the second.
			PartialFingerprints: map[string]string{"fleetvet/v1": fingerprint, "primaryLocationLineHash": fingerprint},
		}
		for i, step := range found.Via {
			entry.RelatedLocations = append(entry.RelatedLocations, sarifPlace(step, pathOf(step.File)))
			entry.RelatedLocations[i].ID = i + 1
		}

		return entry
	})

	if dropped := len(result.Findings) - len(findings); dropped > 0 {
		fmt.Fprintf(out, sarifOverflow, counted(dropped, "more finding"), maxSARIFResults)
	}

	fmt.Fprint(out, sarifClosing)

	return err
}

// mostSevere returns at most limit findings. Warnings are the first to go.
func mostSevere(findings []finding.Finding, limit int) []finding.Finding {
	if len(findings) <= limit {
		return findings
	}

	errs := slices.DeleteFunc(slices.Clone(findings), func(found finding.Finding) bool { return !found.IsError() })

	return append(errs, slices.DeleteFunc(slices.Clone(findings), finding.Finding.IsError)...)[:limit]
}

// sarifRules describes the built-in rules, and those of the user's that have a finding.
func sarifRules(result *triage.Result) (rules []sarifRule, indexes map[string]int, err error) {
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

		own := slices.IndexFunc(result.OwnRules, func(rule catalog.Rule) bool { return rule.ID == found.Rule && rule.Title+rule.Description != "" })

		if rule, known := builtin.Rule(found.Rule); known {
			add(describeRule(rule))
		} else if own >= 0 && found.Policy.Enforcement == "" {
			add(describeOwnRule(result.OwnRules[own]))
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

func describeOwnRule(rule catalog.Rule) sarifRule {
	described, about := describeRule(rule), cmp.Or(rule.Description, rule.Title)
	described.ShortDescription, described.FullDescription = sarifPlain(cmp.Or(rule.Title, rule.ID)), sarifPlain(about)

	if rule.Fix != "" {
		about += "\n\nFix: " + rule.Fix
	}

	described.Help = sarifPlain(about)

	return described
}

var sarifPlaceholder = regexp.MustCompile(`\{\d+\}`)

// sarifPlain keeps the user's text from reading as a placeholder, {0}, or as a link, [text](target).
func sarifPlain(text string) sarifText {
	return sarifText{Text: strings.ReplaceAll(sarifPlaceholder.ReplaceAllString(text, "{${0}}"), "](", `\]\(`)}
}

// sarifPlace puts a finding about a whole file on its first line, since GitHub wants one.
func sarifPlace(at finding.Location, path string) sarifLocation {
	address := url.URL{Path: path}
	if filepath.IsAbs(filepath.FromSlash(path)) {
		address.Scheme, address.Path = "file", "/"+strings.TrimPrefix(path, "/")
	}

	var location sarifLocation

	location.PhysicalLocation.ArtifactLocation.URI = address.String()
	location.PhysicalLocation.Region.StartLine = max(at.Line, 1)

	if at.Line > 0 && at.Column > 0 {
		location.PhysicalLocation.Region.StartColumn, location.PhysicalLocation.Region.EndColumn = at.Column, at.Column+max(at.Width, 1)
	}

	if at.Note != "" {
		location.Message = sarifPlain(at.Note)
	}

	return location
}
