// Package diff compares two revisions of the input: which objects are the same in both, which are added and removed,
// and what Flux, Argo CD or Helm then deletes. Both check --base and fleetvet diff start from it.
package diff

import (
	"cmp"
	"context"
	"slices"
)

// Comparison is what differs between two revisions. The earlier form of each object in Updates and Changes is loaded.
type Comparison struct {
	Then, Now *Inventory
	// Updates are the stored objects that get another content. Those in Unsure may be updates, or be meant for another cluster.
	Updates, Unsure []Pair
	// Changes hold each object that is added, changed, moved, removed or deleted, in order.
	Changes []*Change
}

// Change is what happens to one object. Old is nil if it is added, and New if it is removed.
type Change struct {
	Pair
	Fate
}

// Entry returns the object in the latest revision that has it.
func (p Pair) Entry() *Entry { return cmp.Or(p.New, p.Old) }

// Compare loads both revisions, and pairs their objects.
func Compare(ctx context.Context, workers int, then, now Revision) (*Comparison, error) {
	c := &Comparison{Then: takeInventory(ctx, workers, then), Now: takeInventory(ctx, workers, now)}
	c.Then.owners, c.Now.owners = then.deployed(now), now.deployed(then)
	whole := func(v *Inventory) []*Entry {
		return slices.DeleteFunc(slices.Clone(v.objects), func(one *Entry) bool { return !one.isWhole })
	}

	pairs, unsure := pairObjects(whole(c.Then), whole(c.Now))
	all := c.complete(pairs)
	tools := newPruning(c, all)

	var earlier []*Entry

	for _, pair := range all {
		if pair.Old == nil || pair.New == nil || pair.isUpdate() || pair.Old.Home != pair.New.Home || tools.ofOwner(pair.Old.Home).IsDeleted {
			c.Changes, earlier = append(c.Changes, &Change{Pair: pair}), append(earlier, pair.Old)
		}
	}

	for _, pair := range pairs {
		if pair.isUpdate() {
			c.Updates, earlier = append(c.Updates, pair), append(earlier, pair.Old)
		}
	}

	if err := c.Then.load(ctx, earlier); err != nil {
		return nil, err
	}

	isDeleted := map[*Entry]bool{}

	for _, change := range c.Changes {
		change.Fate = tools.of(change.Pair)
		isDeleted[change.Old] = change.IsDeleted
	}

	// What is deleted and created again is no update.
	c.Updates, c.Unsure = slices.DeleteFunc(c.Updates, func(pair Pair) bool { return isDeleted[pair.Old] }), unsure

	return c, nil
}

func (p Pair) isUpdate() bool { return p.Old.digest != p.New.digest }

// complete adds to the pairs the objects that only one revision has. An object that Flux or Argo CD starts or ceases
// to deploy is one of those, although its file may be there in both.
func (c *Comparison) complete(pairs []Pair) (all []Pair) {
	isPaired, waiting := map[*Entry]bool{}, map[Key][]*Entry{}
	add := func(pair Pair) { all, isPaired[pair.Old], isPaired[pair.New] = append(all, pair), true, true }

	for _, pair := range pairs {
		if c.Then.isOwned(pair.Old.Home) == c.Now.isOwned(pair.New.Home) {
			add(pair)
		}
	}

	// A home may hold one name twice, as a KUDO package does, and objects without a name. Those are paired in their order.
	for _, old := range c.Then.objects {
		if !isPaired[old] {
			waiting[old.Key] = append(waiting[old.Key], old)
		}
	}

	for _, next := range c.Now.objects {
		if same := waiting[next.Key]; len(same) > 0 && !isPaired[next] {
			add(Pair{Old: same[0], New: next})
			waiting[next.Key] = same[1:]
		}
	}

	for _, pair := range c.relocated(isPaired) {
		add(pair)
	}

	for _, old := range c.Then.lackingIn(c.Now, isPaired) {
		all = append(all, Pair{Old: old})
	}

	for _, next := range c.Now.lackingIn(c.Then, isPaired) {
		all = append(all, Pair{New: next})
	}

	slices.SortStableFunc(all, func(a, b Pair) int { return compareEntries(a.Entry(), b.Entry()) })

	return all
}

// relocated pairs the objects that go unchanged from a home that is gone to a new one, as when a directory is renamed.
// It leaves out a cluster that remains, since that loses the object.
func (c *Comparison) relocated(isPaired map[*Entry]bool) (pairs []Pair) {
	left, remains := map[copyKey][]*Entry{}, map[string]bool{}

	for _, next := range c.Now.objects {
		remains[next.Subject.Cluster] = next.Subject.Cluster != ""
	}

	for _, old := range c.Then.objects {
		if key := (copyKey{old.Ref, old.digest}); !isPaired[old] && !c.Now.Homes[old.Home] && !remains[old.Subject.Cluster] {
			left[key] = append(left[key], old)
		}
	}

	for _, next := range c.Now.objects {
		key := copyKey{next.Ref, next.digest}
		if same := left[key]; len(same) > 0 && !isPaired[next] && !c.Then.Homes[next.Home] && c.Then.isOwned(same[0].Home) == c.Now.isOwned(next.Home) {
			pairs, left[key] = append(pairs, Pair{Old: same[0], New: next}), same[1:]
		}
	}

	return pairs
}

// lackingIn returns the objects that the other revision is known to lack.
func (v *Inventory) lackingIn(other *Inventory, isPaired map[*Entry]bool) []*Entry {
	deployed := map[[2]string]bool{}

	for _, one := range other.objects {
		if !isPaired[one] && other.isOwned(one.Home) {
			deployed[[2]string{one.Kind, one.Name}] = true
		}
	}

	return slices.DeleteFunc(slices.Clone(v.objects), func(one *Entry) bool {
		// The file of an object that is switched off is still found, but the object is not deployed.
		return isPaired[one] || !v.isOwned(one.Home) && deployed[[2]string{one.Kind, one.Name}] || v.isHiddenIn(other, one.Home)
	})
}

// isHiddenIn reports whether the other revision shows less of a home, since it fails to build it or what declares it, or leaves more out.
func (v *Inventory) isHiddenIn(other *Inventory, home string) bool {
	holes, isRendered := other.holes[home]

	switch {
	case isRendered:
		return len(holes) > len(v.holes[home]) || len(holes) > 0 && !other.Filled[home]
	case other.isOwned(home):
		// It reads none of the paths that the user has named.
		return true
	default:
		return v.isOwned(home) && v.isHiddenIn(other, v.parentOf(home))
	}
}
