package diff

import (
	"maps"

	"github.com/fleetvet/fleetvet/internal/deploy/gitops"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// deployed returns the declarations by scope, without those that are switched off and only followed to check their files.
// Such a one lies where a parent might produce it, or a parent does produce it in the other revision.
func (r Revision) deployed(other Revision) map[string]gitops.Declaration {
	name := func(one gitops.Declaration) finding.Ref { return gitops.Ref(one.Doc.Kind(), "", one.Doc.Name()) }
	owners, isOff := map[string]gitops.Declaration{}, map[string]bool{}
	wasProduced, wasRoot := map[finding.Ref]bool{}, map[string]bool{}

	for scope, one := range r.Declarations {
		owners[r.Current(scope)] = one
	}

	for scope, one := range other.Declarations {
		if _, parentRemains := owners[other.Current(one.Doc.Origin.Scope())]; parentRemains {
			wasProduced[name(one)] = true
		} else {
			wasRoot[other.Current(scope)] = true
		}
	}

	for scope, one := range owners {
		if !one.HasParent && wasProduced[name(one)] && !wasRoot[scope] {
			isOff[one.Lineage[0]] = true
		}
	}

	maps.DeleteFunc(owners, func(_ string, one gitops.Declaration) bool { return one.MayBePatched || isOff[one.Lineage[0]] })

	return owners
}

// isOwned reports whether Flux or Argo CD deploys a home.
func (v *Inventory) isOwned(home string) bool {
	_, isOwned := v.owners[home]

	return isOwned
}

// parentOf returns the home of the declaration that deploys another home.
func (v *Inventory) parentOf(home string) string { return v.Current(KeyOf(v.owners[home].Doc).Home) }
