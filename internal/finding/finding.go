// Package finding holds what a check reports: findings, their locations and identity, and what was left unchecked.
package finding

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/fieldpath"
)

// Severity says how sure a rule is.
type Severity string

// An Error is refused, fails later or loses data. A Warning is legal but almost surely a mistake.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Suppression says why a finding is counted and not reported.
type Suppression string

// ByComment is a "# fleetvet:ignore" comment at one of the finding's locations.
const ByComment Suppression = "ignored by comment"

// ByWaiver is an entry under waivers in the configuration.
const ByWaiver Suppression = "waived"

// ByBase marks a finding that the earlier revision had too.
const ByBase Suppression = "already in the base"

// Finding is one mistake, from any checker.
type Finding struct {
	Rule     string
	Severity Severity
	Message  string
	Fix      string

	// Object names the object, as in "Fleet games/arena". It is "" for other documents.
	Object string
	Path   fieldpath.Path
	// At is the place to edit, and Via the other places that made the value.
	At  Location
	Via []Location
	// Scopes are the builds or releases in which the mistake shows. A loose file has none.
	Scopes []string

	Key Key
	// Data holds the values that Go needs from a rule, so that nothing has to parse a message.
	Data ast.Object
	// Quotable says that quoting the scalar at At is the whole fix, and is safe.
	Quotable bool
	// IsSecret says that the line at At may hold a Secret's value.
	IsSecret bool
	// Written, if set, is the path of that scalar in a file of values, where Path is that in the object.
	Written    fieldpath.Path
	Suppressed Suppression

	// Action is set by an audit, and says what the webhook would do, as in deny.
	Action string

	// Policy is nil for a finding of a built-in rule.
	Policy *Policy
}

// IsError reports whether the severity is Error.
func (f Finding) IsError() bool { return f.Severity == Error }

// IsIncidental reports whether it concerns only files that the user did not ask for.
func (f Finding) IsIncidental() bool {
	return f.At.Incidental && !slices.ContainsFunc(f.Via, func(at Location) bool { return !at.Incidental })
}

// Compare orders findings as they are reported.
func Compare(a, b Finding) int {
	order := cmp.Or(
		CompareLocations(a.At, b.At),
		cmp.Compare(a.Rule, b.Rule),
		cmp.Compare(a.Object, b.Object),
		fieldpath.Compare(a.Path, b.Path),
		cmp.Compare(a.Message, b.Message),
		slices.Compare(a.Scopes, b.Scopes),
	)
	if order != 0 || a.Policy == b.Policy {
		return order
	}

	ours := &Policy{}
	first, second := cmp.Or(a.Policy, ours), cmp.Or(b.Policy, ours)

	return cmp.Or(
		cmp.Compare(first.Input, second.Input),
		cmp.Compare(first.Query, second.Query),
		cmp.Compare(fmt.Sprint(first.Metadata), fmt.Sprint(second.Metadata)),
	)
}
