// Package cluster describes the cluster that the input is meant for.
package cluster

import "github.com/fleetvet/fleetvet/internal/cluster/crd"

// Target is what is known of the cluster. Sources render for it, and checkers validate against it.
type Target struct {
	Profile
	// Objects are those that it holds, and those of the learned kinds that the input defines.
	Objects Objects
	// Inventory holds the further objects of the input that admission policies look up, such as their parameters.
	Inventory Objects
	// Namespaces finds the Objects that decide which Pods a namespace admits.
	Namespaces Namespaces
	// Schemas validates custom resources, by the CRDs among the Objects and then by the Catalog. Either may be nil.
	Schemas *crd.Schemas
	Catalog *crd.Catalog
}

// Default returns the target of a user who names none.
func Default() *Target {
	return &Target{Profile: Profile{}.WithDefaults()}
}
