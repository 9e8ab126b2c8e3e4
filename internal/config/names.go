package config

import (
	"errors"
	"slices"
	"strings"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/spell"
)

// ruleNames collects the rule names in the file that are not built in. They are checked once the user's policies are loaded.
type ruleNames struct {
	builtIn *catalog.Catalog
	own     []ownName
}

// ownName is a name that no built-in rule has, and the place that uses it.
type ownName struct {
	name string
	at   node
}

func (r *ruleNames) note(name string, at node) {
	if _, err := r.builtIn.Select(name); err != nil {
		r.own = append(r.own, ownName{name: name, at: at})
	}
}

// all returns the ids and the families of the built-in rules.
func (r *ruleNames) all() (names []string) {
	for _, rule := range r.builtIn.Rules {
		names = append(names, rule.Family(), rule.ID)
	}

	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// check records a failure at each name that none of these rules has either.
// Until the input is read, it passes over one that may be that of a deployed policy.
func (r *ruleNames) check(own []catalog.Rule, isComplete bool, failures *[]error) {
	all := catalog.Catalog{Rules: slices.Concat(r.builtIn.Rules, own)}

	for _, used := range r.own {
		if _, err := all.Select(used.name); err != nil && (isComplete || !mayBeDeployed(used.name, all.Rules)) {
			used.at.errors = failures
			used.at.fail(err.Error())
		}
	}
}

// mayBeDeployed reports whether a name is an admission policy's, or may be a Constraint's: its family is not known, and is no slip for one that is.
func mayBeDeployed(name string, known []catalog.Rule) bool {
	family, _, isID := strings.Cut(name, "/")

	return family == catalog.PolicyFamily || isID && !slices.ContainsFunc(known, func(rule catalog.Rule) bool {
		return rule.Family() == family || spell.IsTypo(family, []string{rule.Family()})
	})
}

// namesOf returns the names by which the configuration can mean a rule, the more specific first.
// The name of a built-in family never means an own rule, whose package may be called the same.
func (r *ruleNames) namesOf(rule catalog.Rule) []string {
	names := []string{rule.ID, rule.Family()}
	if !rule.Own {
		return names
	}

	return slices.DeleteFunc(names, func(name string) bool {
		return r == nil || !slices.ContainsFunc(r.own, func(used ownName) bool { return used.name == name })
	})
}

// CheckIDs fails for each rule that the file names and that is neither built in nor among the user's own.
// Where there are no policies, Parse has already done that. Both leave the ids of deployed policies alone, unless isComplete says that own has those too.
func (c *Config) CheckIDs(own []catalog.Rule, isComplete bool) error {
	var failures []error

	if c.names != nil {
		c.names.check(own, isComplete, &failures)
	}

	return errors.Join(failures...)
}

// Dir returns the directory of the file. It is "" for the defaults.
func (c *Config) Dir() string { return c.dir }
