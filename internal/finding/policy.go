package finding

import "github.com/open-policy-agent/opa/v1/ast"

// Group is what conftest groups its results by.
type Group struct {
	// Input is the file that was evaluated, or the name that stands for all files together.
	Input     string
	Namespace string
}

// Policy says which of the user's own policies gave a finding.
type Policy struct {
	Group
	// Query is the Rego rule, as in data.main.deny_root.
	Query string
	// Metadata is the result without msg and _loc. It is nil for a plain message.
	Metadata ast.Object
	// Enforcement is the action of a Gatekeeper Constraint: deny, warn or dryrun. It is "" for other policies.
	Enforcement string
	// IsFailure says that the rule could not be evaluated, which is an error whatever its own severity.
	IsFailure bool
}

// Tally counts the tests of one group that gave no finding, which conftest's formats report.
type Tally struct {
	Group
	Successes int
	// Exceptions are the queries that exempted the input from a rule.
	Exceptions []string
}
