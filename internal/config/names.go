package config

import (
	"errors"
	"slices"

	"github.com/fleetvet/fleetvet/internal/catalog"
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

// check records a failure at each name that none of these rules has either.
func (r *ruleNames) check(own []catalog.Rule, failures *[]error) {
	for _, used := range r.own {
		all := catalog.Catalog{Rules: slices.Concat(r.builtIn.Rules, own)}
		if _, err := all.Select(used.name); err != nil {
			used.at.errors = failures
			used.at.fail(err.Error())
		}
	}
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
// Where there are no policies, Parse has already done that.
func (c *Config) CheckIDs(own []catalog.Rule) error {
	var failures []error

	if c.names != nil {
		c.names.check(own, &failures)
	}

	return errors.Join(failures...)
}
