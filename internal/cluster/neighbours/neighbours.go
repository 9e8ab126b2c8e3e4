// Package neighbours finds the objects that are deployed with a document: its CRD, its Namespace, or those that it refers to.
//
// A repository holds several environments, which may each define an object of one name. So an object is filed under
// each ring that holds it, such as its build and its cluster, and a document asks its own rings, the narrowest first.
package neighbours

import (
	"cmp"
	"slices"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/files"
)

// Place says where a document is deployed.
type Place struct {
	// Cluster is the one that Flux or Argo CD deploys it to, and Scope the build or release that makes it. Either may be "".
	Cluster, Scope string
	File           string
	// Stored says that the cluster holds it already. The others come from the input.
	Stored bool
}

// PlaceOf returns the place of a document of the input.
func PlaceOf(doc document.Document) Place {
	return Place{Cluster: doc.Cluster, Scope: doc.Origin.Scope(), File: doc.File}
}

// Deployment names the objects that are applied together: a cluster's, or else a scope's. It is "" for a loose file.
func (p Place) Deployment() string { return cmp.Or(p.Cluster, p.Scope) }

// Ring is a set of places, such as one build, or all that lie below one directory.
type Ring struct{ kind, name string }

// The rings that do not depend on who asks.
var (
	// Stored holds the cluster's own objects.
	Stored = Ring{kind: "stored"}
	// Input holds all the others.
	Input = Ring{kind: "input"}
	// Loose holds the files that no build or release includes.
	Loose = Place{}.InDeployment()
)

// InScope returns the ring of the place's build or release. That of a loose file holds nothing.
func (p Place) InScope() Ring { return Ring{"scope", p.Scope} }

// InDeployment returns the ring of the place's deployment.
func (p Place) InDeployment() Ring { return Ring{"deployment", p.Deployment()} }

// Own returns the rings of what is known to be deployed with the place, the narrowest first. A loose file has none.
func (p Place) Own() []Ring {
	if p.Deployment() == "" {
		return nil
	}

	return []Ring{p.InScope(), p.InDeployment()}
}

// Rings returns those that hold the place, apart from its directories.
func (p Place) Rings() []Ring {
	switch {
	case p.Stored:
		return []Ring{Stored}
	case p.Scope == "":
		return []Ring{p.InDeployment(), Input}
	default:
		return append(p.Own(), Input)
	}
}

// Directories returns a ring for the place's file, and for each directory above it. Each holds what a wider ring has there.
func (p Place) Directories(within Ring) (rings []Ring) {
	for _, path := range slices.Concat([]string{p.File}, files.Above(p.File), []string{""}) {
		rings = append(rings, Ring{within.kind + " " + within.name + " below", path})
	}

	return rings
}

// Index holds what is filed under each key, such as a kind, in each ring. A nil one can be read.
type Index[K comparable, V any] map[slot[K]][]V

type slot[K comparable] struct {
	key  K
	ring Ring
}

// Add files a value in each of the rings, unless isRedundant, which may be nil, holds for the values that are there.
func (x Index[K, V]) Add(key K, value V, rings []Ring, isRedundant func([]V) bool) {
	for _, ring := range rings {
		if at := (slot[K]{key, ring}); isRedundant == nil || !isRedundant(x[at]) {
			x[at] = append(x[at], value)
		}
	}
}

// Nearest returns the values of the first ring that has any. Callers must not change them.
func (x Index[K, V]) Nearest(key K, rings ...Ring) []V {
	for _, ring := range rings {
		if found := x[slot[K]{key, ring}]; found != nil {
			return found
		}
	}

	return nil
}
