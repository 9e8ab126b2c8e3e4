package rules

import (
	"maps"
	"slices"

	"github.com/fleetvet/fleetvet/internal/checker"
)

// maxBorrowed limits the loose objects of one name that a deployment is compared with, so that the time stays linear.
const maxBorrowed = 32

// deployment is what the rules across objects compare in one evaluation.
type deployment struct {
	// name is "" for the loose files.
	name    string
	members []checker.Subject
	// elsewhere says who else has the names that it lacks.
	elsewhere []holder
}

// deployments returns, for each deployment, the subjects that seek others and those that they seek.
// Two deployments never see each other. A loose file may be applied beside any of them, so it sees
// them all, and they see it where it has a name that they lack.
func deployments(subjects []checker.Subject) []deployment {
	members := map[string][]checker.Subject{}
	loose := map[checker.Ref][]checker.Subject{}

	for _, subject := range subjects {
		name := subject.Place().Deployment()
		if members[name] = append(members[name], subject); name == "" {
			for _, ref := range subject.Names() {
				loose[ref] = append(loose[ref], subject)
			}
		}
	}

	var groups []deployment

	others := indexHolders(subjects)

	for _, name := range slices.Sorted(maps.Keys(members)) {
		own := members[name]
		wanted, missing := wantedBy(own)

		group := slices.DeleteFunc(slices.Clone(own), func(subject checker.Subject) bool {
			return subject.Seeks == nil && !wanted.holds(subject)
		})

		if name == "" {
			group = append(group, deployedAndSought(own, subjects, missing)...)
		} else {
			for ref := range missing {
				if len(loose[ref]) <= maxBorrowed {
					group = append(group, loose[ref]...)
				}
			}
		}

		groups = append(groups, deployment{name: name, members: group, elsewhere: others.of(name, own, missing)})
	}

	return groups
}

type refSet map[checker.Ref]bool

func (s refSet) holds(subject checker.Subject) bool {
	return slices.ContainsFunc(subject.Names(), func(ref checker.Ref) bool { return s[ref] || s[checker.Ref{Kind: ref.Kind}] })
}

// wantedBy returns what the subjects seek, and the names among it that none of them has.
// Whoever seeks a missing name gets all of that kind, to suggest another.
func wantedBy(subjects []checker.Subject) (wanted, missing refSet) {
	wanted = refSet{}

	for _, subject := range subjects {
		for _, ref := range subject.Seeks {
			wanted[ref] = true
		}
	}

	missing = maps.Clone(wanted)
	for _, subject := range subjects {
		for _, ref := range subject.Names() {
			delete(missing, ref)
		}
	}

	for ref := range missing {
		if wanted[checker.Ref{Kind: ref.Kind}] = true; ref.Name == "" {
			delete(missing, ref)
		}
	}

	return wanted, missing
}

// deployedAndSought returns the subjects of builds and releases that the loose ones refer to.
func deployedAndSought(loose, all []checker.Subject, missing refSet) []checker.Subject {
	wanted := refSet{}

	for _, subject := range loose {
		for _, ref := range subject.Seeks {
			// An object seeks its own kind to meet its patches and rivals, which are in no other deployment.
			if ref.Kind == subject.Kind {
				continue
			}

			if wanted[ref] = true; missing[ref] {
				wanted[checker.Ref{Kind: ref.Kind}] = true
			}
		}
	}

	return slices.DeleteFunc(slices.Clone(all), func(subject checker.Subject) bool {
		return subject.Place().Deployment() == "" || !wanted.holds(subject)
	})
}
