// Package verify runs the tests of the user's policies: Rego tests as conftest does, and suites as gator does.
package verify

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/access"
	"github.com/fleetvet/fleetvet/internal/checker/conftest"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// Options say which tests to run.
type Options struct {
	// Policies hold the Rego tests, and the suites too if none is named. No namespace means every one.
	Policies checker.PolicyOptions
	// Suites are files, folders, or DIR/... for a folder and all below it.
	Suites []string
	// Run selects tests by name: a regular expression, or TEST//CASE with one for each.
	Run string
	// BuiltinErrors fails a Rego test in which a builtin fails.
	BuiltinErrors bool
}

// Status is how a test ended.
type Status int

// The ways to end.
const (
	Passed Status = iota
	Failed
	Skipped
)

// Outcome is the end of one Rego test, or of one case of a suite.
type Outcome struct {
	At finding.Location
	// Group is the Rego package or the suite's test, and Name the rule or the case, if any.
	Group, Name string
	Status      Status
	// Why explains any status but Passed.
	Why string

	// cause is the error behind Failed, if there is one.
	cause error
}

func (o Outcome) failed(cause error) Outcome {
	o.Status, o.Why, o.cause = Failed, cause.Error(), cause

	return o
}

// errNoTest keeps a wrong path or filter from passing.
var errNoTest = errors.New("found no test to run: want test_ rules in Rego, or a Suite of test.gatekeeper.sh")

// Run returns the outcomes of the Rego tests, and then those of the suites.
func Run(ctx context.Context, options Options) ([]Outcome, error) {
	selection, err := newFilter(options.Run)
	if err != nil {
		return nil, err
	}

	suites, err := findSuites(options)
	if err != nil {
		return nil, err
	}

	var all []Outcome

	if slices.ContainsFunc(options.Policies.Policies, conftest.HasRego) {
		if all, err = runRego(ctx, options, selection); err != nil {
			return nil, err
		}
	}

	deploy.Each(ctx, suites, func(one *suite) { one.run(ctx, options.Policies, selection) })

	if err := ctx.Err(); err != nil {
		return nil, err
	}

	for _, one := range suites {
		all = append(all, one.outcomes...)
	}

	// Such a test has not failed: it could not run.
	for _, one := range all {
		if access.IsRefusal(one.cause) {
			return nil, fmt.Errorf("%s:%d: %w", one.At.File, one.At.Line, one.cause)
		}
	}

	switch {
	case len(all) == 0:
		return nil, errNoTest
	case Count(all, Skipped) == len(all):
		return nil, fmt.Errorf("every test was skipped; the first is %s:%d: %s", all[0].At.File, all[0].At.Line, all[0].sentence())
	default:
		return all, nil
	}
}

// Count returns the number of outcomes with a status.
func Count(outcomes []Outcome, status Status) int {
	count := 0

	for _, one := range outcomes {
		if one.Status == status {
			count++
		}
	}

	return count
}

// filter reports whether a test is to be run.
type filter func(group, name string) bool

func newFilter(text string) (filter, error) {
	first, second, isPair := strings.Cut(text, "//")

	groups, groupErr := regexp.Compile(first)
	names, nameErr := regexp.Compile(second)

	if err := errors.Join(groupErr, nameErr); err != nil {
		return nil, fmt.Errorf("--run: %w", err)
	}

	if isPair {
		return func(group, name string) bool { return groups.MatchString(group) && names.MatchString(name) }, nil
	}

	return func(group, name string) bool { return groups.MatchString(group) || groups.MatchString(name) }, nil
}
