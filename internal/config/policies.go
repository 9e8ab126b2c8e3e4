package config

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/fleetvet/fleetvet/internal/catalog"
)

// Policies is the section that declares the user's own policies for every command.
type Policies struct {
	Paths, Data, Namespaces []string
	// RegoVersion is "v0", "v1", or "" if it is not given.
	RegoVersion string
	// UndefinedOnError makes a builtin that fails undefined, as conftest does.
	UndefinedOnError bool
}

func (c *Config) readPolicies(section node) {
	policies := &c.Policies

	section.fields(map[string]func(node){
		"paths": func(list node) { policies.Paths = shortest(c.readPaths(list)) },
		"data":  func(list node) { policies.Data = shortest(c.readPaths(list)) },
		"namespaces": func(list node) {
			list.items(func(item node) { policies.Namespaces = append(policies.Namespaces, item.text()) })
		},
		"regoVersion":   func(version node) { policies.RegoVersion = version.oneOf("v0", "v1") },
		"builtinErrors": func(mode node) { policies.UndefinedOnError = mode.oneOf("strict", "undefined") == "undefined" },
	})
}

// shortest spells paths from the working directory where that is shorter, since messages quote them.
func shortest(paths []string) []string {
	dir, _ := os.Getwd()

	for i, path := range paths {
		if relative, err := filepath.Rel(dir, path); err == nil && len(relative) < len(path) {
			paths[i] = relative
		}
	}

	return paths
}

// ruleNames tells the ids and families of built-in rules from those that must be the user's.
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
