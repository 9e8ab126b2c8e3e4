// Package catalog knows the built-in rules: their modules, and what their
// METADATA says about them.
package catalog

import (
	_ "embed"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/spell"
)

// Rule is one file under policies/rules.
type Rule struct {
	// ID is the rule's path with dashes for underscores, such as schema/unknown-fields.
	ID          string
	Title       string
	Description string
	Fix         string
	Severity    finding.Severity
	Links       []string
	// Partial says that the rule holds for a patch too, since it never reports a missing field.
	Partial bool
	// Written says that the rule looks at how a file is written, which a build does not show.
	Written bool
	// Assumes lists the settings that the rule's errors may rest on. policies/assumptions.rego says what follows.
	Assumes []string      `json:",omitempty"`
	Basis   finding.Basis `json:",omitempty"`
	File    string
	// Own marks a rule of the user's policies, which has no file here.
	Own bool
	// Package names the rule under data.fleetvet.rules.
	Package [2]string
}

// PolicyFamily is that of the findings of ValidatingAdmissionPolicies.
const PolicyFamily = "vap"

// Family is the first part of the id.
func (r Rule) Family() string {
	family, _, _ := strings.Cut(r.ID, "/")

	return family
}

// Catalog is the embedded policy. Callers must not change it.
type Catalog struct {
	// Rules are sorted by id.
	Rules []Rule
}

// described is what Describe gives, so that a run need not parse the rules to know them. "make generate" rewrites it.
//
//go:embed rules.json
var described []byte

// Load returns the built-in rules.
var Load = sync.OnceValues(func() (*Catalog, error) {
	var catalog Catalog

	return &catalog, json.Unmarshal(described, &catalog.Rules)
})

// Rule finds a rule by id.
func (c *Catalog) Rule(id string) (Rule, bool) {
	i, found := slices.BinarySearchFunc(c.Rules, id, func(rule Rule, id string) int { return strings.Compare(rule.ID, id) })
	if !found {
		return Rule{}, false
	}

	return c.Rules[i], true
}

// Select returns the rule with this id, or the rules of this family.
func (c *Catalog) Select(name string) ([]Rule, error) {
	var (
		selected []Rule
		known    []string
	)

	for _, rule := range c.Rules {
		if rule.ID == name || rule.Family() == name {
			selected = append(selected, rule)
		}

		known = append(known, rule.ID, rule.Family())
	}

	if selected == nil {
		return nil, errors.New(spell.Unknown("rule", name, known))
	}

	return selected, nil
}

// Reason finds a reason by the name that a waiver gives it.
func Reason(name string) (finding.Reason, error) {
	var known []string

	for _, reason := range finding.Reasons {
		if known = append(known, reason.Rule()); reason.Rule() == name {
			return reason, nil
		}
	}

	return finding.Reason{}, errors.New(spell.Unknown("reason", name, known))
}
