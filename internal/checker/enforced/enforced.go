// Package enforced is the checker for the policies that a cluster enforces at admission: Gatekeeper's Constraints and
// ValidatingAdmissionPolicies. The user names some, which apply to every object. The others are
// deployed by the input or held by the cluster, and apply to the objects that go to the same cluster.
package enforced

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/cel"
	"github.com/fleetvet/fleetvet/internal/checker/gatekeeper"
	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// Checker implements checker.Checker. It is safe for concurrent use.
type Checker struct {
	*compiler
	// named are the user's policies, params their parameters, and own the set that they make by themselves.
	named  []resource
	params []cluster.Object
	own    *set
	// deployed holds the copies of each other policy.
	deployed [][]cluster.Object
	// paths are those of the input.
	paths []string

	mutex  sync.Mutex
	sets   map[string]*set
	places map[placeKey]*place
	// inventories holds Gatekeeper's store for each deployment.
	inventories sync.Map
}

// Load compiles the policies that the user has named, which may be none, and fails on any fault in them.
func Load(docs []document.Document, options checker.PolicyOptions) (*Checker, error) {
	c, seen := &Checker{compiler: &compiler{options: options}, places: map[placeKey]*place{}}, map[string]document.Document{}

	for _, doc := range docs {
		object, _ := cluster.NewObject(doc)
		first, isRepeated := seen[doc.Title()]

		switch seen[doc.Title()] = doc; {
		case isRepeated && first.Value.Compare(doc.Value) != 0:
			return nil, doc.Wrap(fmt.Errorf("%s is defined differently at %s:%d", doc.Title(), first.File, first.Start().Line))
		case isRepeated:
		case cluster.IsPolicy(object.GroupKind()):
			c.named = append(c.named, resource{Document: doc})
		default:
			c.params = append(c.params, object)
		}
	}

	if c.own = c.newSet(slices.Clone(c.named)); c.own.refusals != nil {
		return nil, errors.Join(slices.CompactFunc(c.own.refusals, func(a, b error) bool { return a.Error() == b.Error() })...)
	}

	for _, r := range c.named {
		switch {
		case gatekeeper.IsTemplate(r.Document) && !gatekeeper.IsExported(r.Document) &&
			!slices.ContainsFunc(c.named, func(other resource) bool { return other.Kind() == r.Text("spec", "crd", "spec", "names", "kind") }):
			c.own.note(r, "it has no Constraint")
		case isAdmissionPolicy(r.Document) &&
			!slices.ContainsFunc(c.named, func(other resource) bool { return other.Text("spec", "policyName") == r.Name() }):
			c.own.note(r, "it has no binding")
		}
	}

	for _, note := range slices.Compact(c.own.notes) {
		options.Notef("%s", note)
	}

	return c, nil
}

// IsIdle reports whether it has neither a rule nor a policy to count.
func (c *Checker) IsIdle() bool { return c.own.rules == nil && c.own.unrun == nil }

// WithDeployed returns a checker that also runs the policies among a target's objects. A named policy replaces a deployed one of its name.
func (c *Checker) WithDeployed(target *cluster.Target, paths []string) *Checker {
	next := &Checker{compiler: c.compiler, named: c.named, params: c.params, own: c.own, paths: paths, sets: map[string]*set{}, places: map[placeKey]*place{}}
	indexes := map[string]int{}

	for _, r := range c.named {
		indexes[r.title()] = -1
	}

	for _, object := range target.Objects.All() {
		if !cluster.IsPolicy(object.GroupKind()) || object.IsIngredient {
			continue
		}

		title := object.Kind + " " + object.Name
		if cluster.ForeignEngine(object.GroupKind()) != "" {
			title += " in " + object.Namespace
		}

		if i, isKnown := indexes[title]; !isKnown {
			indexes[title], next.deployed = len(next.deployed), append(next.deployed, []cluster.Object{object})
		} else if i >= 0 {
			next.deployed[i] = append(next.deployed[i], object)
		}
	}

	return next
}

// all returns every copy of every policy.
func (c *Checker) all() []resource {
	all := slices.Clone(c.named)
	for _, object := range slices.Concat(c.deployed...) {
		all = append(all, deployedResource(object))
	}

	return all
}

// Wants returns the test for the further objects that the policies look up, which belong in the target's Inventory. It is nil if there are none.
func (c *Checker) Wants() func(cluster.Object) bool {
	all, constrained, paramKinds := c.all(), map[string]bool{}, map[schema.GroupKind]bool{}

	for _, r := range all {
		if kind := cel.ParamKindOf(r.Value); isAdmissionPolicy(r.Document) && !kind.Empty() {
			paramKinds[kind] = true
		} else if gatekeeper.IsConstraint(r.Document) && (c.options.Alone || !gatekeeper.IsExported(r.Document)) {
			constrained[r.Kind()] = true
		}
	}

	// The text tells, so that no template has to be compiled before the workers start.
	readsInventory := slices.ContainsFunc(all, func(r resource) bool {
		return gatekeeper.IsTemplate(r.Document) && constrained[r.Text("spec", "crd", "spec", "names", "kind")] && strings.Contains(r.Value.String(), "inventory")
	})
	if !readsInventory && len(paramKinds) == 0 {
		return nil
	}

	return func(object cluster.Object) bool { return readsInventory || paramKinds[object.GroupKind()] }
}

// NeedsNamespaces reports whether one of the named policies reads more of a Namespace than its name.
func (c *Checker) NeedsNamespaces() bool {
	return slices.ContainsFunc(c.own.named, (*gatekeeper.Constraint).NeedsNamespaces) || slices.ContainsFunc(c.own.validating, (*cel.Binding).NeedsNamespaces)
}

// Name implements checker.Checker.
func (c *Checker) Name() string {
	if c.own.validating == nil {
		return "Constraints"
	}

	return "admission policies"
}

// Rules implements checker.Checker. A deployed policy may have another action in each cluster, and is listed with the strictest.
func (c *Checker) Rules() []catalog.Rule {
	rules := slices.Clone(c.own.rules)

	for _, r := range c.all() {
		rule := catalog.Rule{Title: r.title(), Severity: finding.Error, Own: true}

		if gatekeeper.IsConstraint(r.Document) {
			rule.ID = gatekeeper.RuleID(r.Kind(), r.Name())
		} else if isKind(r.Document, validatingPolicy) {
			rule.ID = cel.RuleID(r.Name())
		}

		if rule.ID != "" && r.deployed != nil {
			rules = append(rules, rule)
		}
	}

	return rules
}

// Finish implements checker.Checker.
func (*Checker) Finish(context.Context, *cluster.Target, []checker.Subject) (checker.Verdict, error) {
	return checker.Verdict{}, nil
}

// Unrun returns the policies that could not be run on the documents so far.
func (c *Checker) Unrun() (left []finding.Unchecked) {
	c.mutex.Lock()
	defer c.mutex.Unlock()

	if len(c.sets) == 0 {
		return c.own.unrun
	}

	for _, one := range c.sets {
		left = append(left, one.unrun...)
	}

	return left
}
