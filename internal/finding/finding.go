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

// Disposition says what becomes of a finding. All but Reported complete "3 findings ..." in the summary.
type Disposition string

// The dispositions.
const (
	Reported  Disposition = ""
	Off       Disposition = "of rules that are off"
	Elsewhere Disposition = "in files that are ignored or not named"
	Unmatched Disposition = "outside the admission settings"
	Shared    Disposition = "on values that are meant for another chart"
	Upstream  Disposition = "on the style of remote sources"
	Uncertain Disposition = "dependent on unknown values"
	Commented Disposition = "ignored by comment"
	Waived    Disposition = "waived"
	Existing  Disposition = "already in the base"
)

// Basis marks the built-in rules that the driver treats specially, so that Go names no rule. It is custom.basis in their METADATA.
type Basis string

// The bases.
const (
	// OnReader says that the document could not be read.
	OnReader Basis = "reader"
	// OnSchema says that a CRD or a JSON schema refuses it.
	OnSchema Basis = "schema"
	// OnSettings marks a house rule, which no cluster enforces by itself.
	OnSettings Basis = "settings"
)

// Finding is one mistake, from any checker.
type Finding struct {
	Rule     string
	Severity Severity
	Message  string
	Fix      string

	Basis Basis

	Object Ref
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
	Written fieldpath.Path
	// Gap, if set, is what the finding depends on and the input does not show.
	Gap *Unchecked
	// IsElsewhere says that it concerns no file that the user asked for, and IsOld that the base had it too.
	IsElsewhere, IsOld bool
	// IsUnmatched says that the webhook does not enforce its rule on this request.
	IsUnmatched bool
	// IsForAnotherChart says that its chart does not read a value, and that the same line serves another chart.
	IsForAnotherChart bool
	// IsUpstream says that only fetched files cause it, so At is the place that names their source.
	IsUpstream bool
	// Disposition is set by triage, from the fields above and the configuration.
	Disposition Disposition

	// Action is set by an audit, and says what the webhook would do, as in deny.
	Action string

	// Policy is nil for a finding of a built-in rule.
	Policy *Policy
}

// IsError reports whether the severity is Error.
func (f Finding) IsError() bool { return f.Severity == Error }

// IsUnreadable reports whether it says that a document could not be read.
func (f Finding) IsUnreadable() bool { return f.Basis == OnReader }

// Compare orders findings as they are reported.
func Compare(a, b Finding) int {
	order := cmp.Or(
		CompareLocations(a.At, b.At),
		cmp.Compare(a.Rule, b.Rule),
		cmp.Compare(a.Object.Kind, b.Object.Kind), cmp.Compare(a.Object.Namespace, b.Object.Namespace), cmp.Compare(a.Object.Name, b.Object.Name),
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
