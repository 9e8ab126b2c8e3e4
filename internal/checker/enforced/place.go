package enforced

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/storage"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/gatekeeper"
	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/cluster/neighbours"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// placeKey is what the documents that meet the same policies share: their cluster, or else their scope and directory.
type placeKey struct {
	target *cluster.Target
	from   neighbours.Place
}

// place is where some documents go, with the policies that apply there.
type place struct {
	placeKey
	*set
	checker *Checker
	// paramsByKind remembers lookups.
	paramsByKind sync.Map
}

func (c *Checker) placeOf(doc document.Document, target *cluster.Target) *place {
	key := placeKey{target: target, from: neighbours.Place{Cluster: doc.Cluster}}
	if doc.Cluster == "" && doc.Stage != document.Admission {
		key.from.Scope, key.from.File = doc.Origin.Scope(), filepath.Join(filepath.Dir(doc.File), "any")
	}

	c.mutex.Lock()
	defer c.mutex.Unlock()

	if c.places[key] == nil {
		c.places[key] = &place{placeKey: key, set: c.setAt(key.from), checker: c}
	}

	return c.places[key]
}

// setAt returns the named policies, with the nearest copy of each deployed one that reaches a place.
func (c *Checker) setAt(from neighbours.Place) *set {
	if c.deployed == nil {
		return c.own
	}

	var (
		resources = slices.Clone(c.named)
		signature strings.Builder
	)

	for _, copies := range c.deployed {
		// A template or a policy does nothing by itself, and often has a build of its own.
		doc, counts := deployedResource(copies[0]).Document, reaches

		isPassive := gatekeeper.IsTemplate(doc) || isAdmissionPolicy(doc)
		if isPassive {
			counts = mayMeet
		}

		object, isFound := nearest(from, copies, counts)
		r := deployedResource(object)

		if r.isFar = isFound && !isPassive && c.isFar(from, object); isFound && (!r.isFar || Enforces(doc)) {
			resources = append(resources, r)
			fmt.Fprintln(&signature, object.At.File, object.At.Line, object.Value.Hash(), object.Doubt, r.isFar)
		}
	}

	s := c.sets[signature.String()]
	if s == nil {
		s = c.newSet(resources)
		c.sets[signature.String()] = s

		// A named Constraint may not fit a deployed template.
		for _, err := range s.refusals {
			s.unrun = append(s.unrun, finding.NotEvaluated.At(finding.Location{File: c.named[0].File}, "%v", checker.FieldErrors(err)[0]))
		}
	}

	return s
}

// reaches reports whether a policy may apply at a place. One in a file that nothing deploys may be applied by hand to any cluster.
func reaches(from neighbours.Place, policy cluster.Object) bool {
	return policy.Stored || policy.Deployment() == from.Deployment() || policy.Deployment() == "" && !policy.IsUnlisted
}

// isFar reports whether only the walk has brought a loose policy together with a place. A repository may hold examples with policies
// of their own. So a policy is sure to govern only what is applied by hand: in the directory above its own, and in the other paths that the user names.
func (c *Checker) isFar(from neighbours.Place, policy cluster.Object) bool {
	return !policy.Stored && policy.Deployment() == "" && (from.Cluster != "" || !files.IsWithin(filepath.Dir(filepath.Dir(policy.File)), from.File) &&
		slices.ContainsFunc(c.paths, func(path string) bool { return files.IsWithin(path, policy.File) && files.IsWithin(path, from.File) }))
}

// mayMeet reports whether an object may be in the cluster of a place. Namespaces and parameters often have a build of their own.
func mayMeet(from neighbours.Place, object cluster.Object) bool {
	return object.Stored || object.Cluster == from.Cluster || object.Cluster == "" || from.Cluster == ""
}

// distance orders the copies of an object: that of the same deployment, then by directory, and last the one that the cluster holds now.
func distance(from neighbours.Place, object cluster.Object) int {
	if !object.Stored && from.Deployment() != "" && object.Deployment() == from.Deployment() {
		return -1
	}

	dirs := files.Above(from.File)
	if object.Stored {
		return len(dirs) + 1
	}

	return len(slices.DeleteFunc(dirs, func(dir string) bool { return files.IsWithin(dir, object.File) }))
}

// nearest chooses among the copies of one object. If the nearest differ, the result has a Doubt.
func nearest(from neighbours.Place, copies []cluster.Object, counts func(neighbours.Place, cluster.Object) bool) (best cluster.Object, isFound bool) {
	for _, object := range copies {
		switch {
		case object.IsIngredient || !counts(from, object):
		case !isFound || distance(from, object) < distance(from, best):
			best, isFound = object, true
		case distance(from, object) == distance(from, best) && !isSame(best, object):
			best.Doubt = fmt.Sprintf("%s %s is defined differently in %s and %s", best.Kind, best.Name, best.At.File, object.At.File)
		}
	}

	return best, isFound
}

func isSame(a, b cluster.Object) bool {
	content := func(object cluster.Object) *ast.Term { return terms.Without(ast.NewTerm(object.Value), "metadata") }

	return content(a).Equal(content(b)) && (a.GroupKind() != cluster.Namespace || maps.Equal(terms.Labels(a.Value), terms.Labels(b.Value)))
}

// namespace returns nil unless the input or the cluster tells what the Namespace is like.
func (p *place) namespace(name string) *ast.Term {
	copies := slices.Concat(p.target.Objects.Named(cluster.Namespace, "", name), p.target.Inventory.Named(cluster.Namespace, "", name))
	if object, isFound := nearest(p.from, copies, mayMeet); isFound && object.Doubt == "" {
		return ast.NewTerm(object.Value)
	}

	return nil
}

// params returns the nearest copy of each object of a kind, as the cluster stores it. One that the user has named wins.
func (p *place) params(ctx context.Context, kind schema.GroupKind) []cluster.Object {
	if known, isKnown := p.paramsByKind.Load(kind); isKnown {
		found, _ := known.([]cluster.Object)

		return found
	}

	var (
		found = slices.DeleteFunc(slices.Clone(p.checker.params), func(object cluster.Object) bool { return object.GroupKind() != kind })
		named = cluster.Objects{}.With(found...)
		all   = cluster.Objects{}.With(slices.Concat(p.target.Objects.OfKind(kind), p.target.Inventory.OfKind(kind))...)
	)

	for rest := all.All(); len(rest) > 0; {
		copies := all.Named(kind, rest[0].Namespace, rest[0].Name)
		if object, isFound := nearest(p.from, copies, mayMeet); isFound && len(named.Named(kind, object.Namespace, object.Name)) == 0 {
			found = append(found, object)
		}

		rest = rest[len(copies):]
	}

	for i, object := range found {
		doc := deployedResource(object).Document
		served := resourceOf(ctx, doc, p.target)

		if created, err := served.create(doc); err == nil {
			found[i].Value = created.Value
		}

		if !served.isNamespaced {
			found[i].Namespace = ""
		}
	}

	p.paramsByKind.Store(kind, found)

	return found
}

type inventoryKey struct {
	placeKey
	masksSecrets bool
}

// inventory holds the cluster's objects, the loose files, the place's own deployment and every Namespace. A loose file sees everything.
func (p *place) inventory(masksSecrets bool) storage.Store {
	key := placeKey{target: p.target, from: neighbours.Place{Cluster: p.from.Cluster, Scope: p.from.Scope}}

	entry, _ := p.checker.inventories.LoadOrStore(inventoryKey{key, masksSecrets}, sync.OnceValue(func() storage.Store {
		own := key.from.Deployment()
		seen := slices.DeleteFunc(slices.Concat(p.target.Objects.All(), p.target.Inventory.All()), func(object cluster.Object) bool {
			return object.IsIngredient ||
				!object.Stored && own != "" && object.Deployment() != "" && object.Deployment() != own && object.GroupKind() != cluster.Namespace
		})

		// The last object of a name is kept.
		slices.SortStableFunc(seen, func(a, b cluster.Object) int { return distance(key.from, b) - distance(key.from, a) })

		values := make([]*ast.Term, len(seen))
		for i, object := range seen {
			if values[i] = ast.NewTerm(object.Value); masksSecrets {
				values[i] = masked(values[i])
			}
		}

		return gatekeeper.NewInventory(values)
	}))
	store, _ := entry.(func() storage.Store)

	return store()
}
