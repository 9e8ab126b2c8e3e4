// Package cluster describes the cluster that the input is meant for.
package cluster

import "fmt"

// Version is a minor release, such as 1.34.
type Version struct{ Major, Minor int }

func (v Version) String() string { return fmt.Sprintf("%d.%d", v.Major, v.Minor) }

// Target is what is known of the cluster. Sources render for it, and checkers validate against it.
type Target struct {
	Kubernetes, Agones Version
}

// Default returns the target of a user who names none.
func Default() *Target {
	return &Target{Kubernetes: Version{Major: 1, Minor: 34}, Agones: Version{Major: 1, Minor: 57}}
}
