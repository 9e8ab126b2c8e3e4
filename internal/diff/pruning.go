package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fleetvet/fleetvet/internal/deploy/gitops"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// Fate is what a change does to a stored object that leaves its deployment, or whose deployment goes. It is zero if nothing says.
type Fate struct {
	// IsDeleted says that its tool deletes it. IsKept says that it stays by a setting of its own, or since it is still deployed.
	IsDeleted, IsKept bool
	// How follows "is", as in "pruned by Application argocd/lobby".
	How string

	// cause is the scope that the present revision still has, and that drops the object or its owner.
	cause string
}

// pruning decides fates. An object's own settings are those of the base, since the tools read them from the cluster.
type pruning struct {
	*Comparison
	// stored holds each object of the present revision under its cluster, and arrived the clusters in which one is new in a home.
	stored  map[Key]bool
	arrived map[finding.Ref][]string
	// declared holds the present declarations under their clusters.
	declared   map[string]map[finding.Ref]bool
	ownerFates map[string]Fate
}

func newPruning(c *Comparison, all []Pair) pruning {
	p := pruning{
		Comparison: c, stored: map[Key]bool{}, arrived: map[finding.Ref][]string{}, declared: map[string]map[finding.Ref]bool{}, ownerFates: map[string]Fate{},
	}

	for _, pair := range all {
		if next := pair.New; next != nil && c.Now.isOwned(next.Home) {
			if p.stored[Key{next.Subject.Cluster, next.Ref}] = true; pair.Old == nil {
				p.arrived[next.Ref] = append(p.arrived[next.Ref], c.Now.owners[next.Home].Cluster.Name)
			}
		}
	}

	for scope, owner := range c.Now.owners {
		name, ref := owner.Cluster.Name, owner.Doc.Ref().Defaulted()
		if p.declared[name] == nil {
			p.declared[name] = map[finding.Ref]bool{}
		}

		if p.declared[name][ref] = true; !c.Then.isOwned(scope) {
			p.arrived[ref] = append(p.arrived[ref], name)
		}
	}

	return p
}

// clusterOf returns the present name of the cluster whose declaration deploys a home of the base, or "".
func (p pruning) clusterOf(home string) string {
	if !p.Then.isOwned(home) {
		return ""
	}

	return p.Then.Current(p.Then.owners[home].Cluster.Name)
}

// arrives reports whether an object that leaves a home is new somewhere that may be the same cluster.
// Two directories of declarations may be meant for one cluster, unless they declare the same name.
func (p pruning) arrives(ref finding.Ref, home string) bool {
	from := p.clusterOf(home)

	return slices.ContainsFunc(p.arrived[ref], func(to string) bool {
		for declaration := range p.declared[from] {
			if to != from && p.declared[to][declaration] {
				return false
			}
		}

		return true
	})
}

func (p pruning) of(pair Pair) Fate {
	old := pair.Old
	if old == nil || old.Name == "" || hasUnknownName(*old.Doc) {
		return Fate{}
	}

	isMoved := pair.New != nil || p.Now.Documents[old.Key] || p.stored[Key{old.Subject.Cluster, old.Ref}] || p.arrives(old.Ref, old.Home)

	fate := p.decide(*old.Doc, old.Home, isMoved)
	if fate.IsDeleted && pair.New == nil && p.stored[Key{old.Subject.Cluster, old.Ref}] {
		// Whichever of its two owners applied it last holds it now.
		return Fate{IsKept: true, How: "still deployed with another part of its cluster"}
	}

	if pair.New != nil && !fate.IsDeleted {
		return Fate{}
	}

	return fate
}

func hasUnknownName(doc document.Document) bool {
	return cmp.Or(doc.GapAt(fieldpath.New("metadata", "name"), document.ValuePart), doc.GapAt(fieldpath.New("metadata", "namespace"), document.ValuePart)) != nil
}

// decide gives the fate of an object in a home. One that is only moved escapes pruning, but not the deletion of its owner.
func (p pruning) decide(doc document.Document, home string, isMoved bool) Fate {
	owner, next := p.Then.owners[home].Doc, p.Now.owners[home].Doc

	switch gone := p.ofOwner(home); {
	case gone.IsDeleted:
		return cascade(owner, p.Then.owners[p.Then.parentOf(home)].Doc, doc).because(gone.cause)
	case isMoved:
		return Fate{IsKept: true}
	case p.Now.isOwned(home):
		return prune(next, doc, p.Now.Filled[home]).because(home)
	case gone.How != "":
		return Fate{IsKept: gone.IsKept, How: "left in the cluster with " + owner.Title()}
	case doc.Notes.Applied.Tool == document.Helm && p.Now.Filled[home]:
		return verdict(isKeptByHelm(doc), true, "deleted by helm upgrade", "")
	default:
		return Fate{}
	}
}

func (f Fate) because(scope string) Fate {
	f.cause = scope

	return f
}

// ofOwner returns the fate of the declaration that deploys a home.
func (p pruning) ofOwner(home string) Fate {
	fate, isKnown := p.ownerFates[home]
	if isKnown || !p.Then.isOwned(home) {
		return fate
	}

	owner, parent, remains := p.Then.owners[home], p.Then.parentOf(home), p.Now.isOwned(home)

	switch {
	case !remains && p.Then.isHiddenIn(p.Now, home):
	case p.Then.isOwned(parent) || owner.Doc.Notes.Applied.Tool == document.Helm:
		if fate = p.decide(owner.Doc, parent, remains); remains && !fate.IsDeleted {
			fate = Fate{}
		}
	default:
		// Whoever applies a cluster's roots is assumed to delete one that is removed. If all go, the cluster may be gone, or renamed.
		fate.IsDeleted = !remains && p.declared[p.clusterOf(home)] != nil && !p.arrives(owner.Doc.Ref().Defaulted(), home)
	}

	p.ownerFates[home] = fate

	return fate
}

func verdict(isKept, isDeleted bool, deleted, otherwise string) Fate {
	switch {
	case isKept:
		return Fate{IsKept: true, How: "kept in the cluster, as its settings ask"}
	case isDeleted:
		return Fate{IsDeleted: true, How: deleted}
	default:
		return Fate{How: "left in the cluster, since " + otherwise}
	}
}

// prune follows a declaration's next sync, for an object that has left its source.
func prune(owner, doc document.Document, hasOthers bool) Fate {
	spec, isKept, prunes := gitops.FieldOf(owner).At("spec"), false, true

	switch gitops.KindOf(owner) {
	case gitops.Kustomization:
		isKept, prunes = isKeptByFlux(doc), spec.At("prune").IsTrue()
	case gitops.HelmRelease:
		isKept = isKeptByHelm(doc)
	case gitops.ApplicationSet:
		prunes = deletesApplications(owner)
	default:
		automated := spec.At("syncPolicy", "automated")
		isKept = isWithheld("Prune", owner, doc) || annotation(doc, "argocd.argoproj.io/hook")+annotation(doc, helmHook) != ""
		prunes = automated.At("prune").IsTrue() && (automated.At("enabled").IsTrue() || !automated.At("enabled").Exists()) &&
			(hasOthers || automated.At("allowEmpty").IsTrue())
	}

	return verdict(isKept, prunes, "pruned by "+owner.Title(), owner.Title()+" does not prune it")
}

// cascade follows the finalizer of a declaration that is deleted. Its parent may be zero.
func cascade(owner, parent, doc document.Document) Fate {
	spec, isKept, deletes := gitops.FieldOf(owner).At("spec"), false, false
	finalizers := gitops.FieldOf(owner).At("metadata", "finalizers").Items()
	hasFinalizer := slices.ContainsFunc(finalizers, func(one gitops.Field) bool {
		return strings.HasPrefix(one.Text(), "resources-finalizer.argocd.argoproj.io")
	})

	switch gitops.KindOf(owner) {
	case gitops.Kustomization:
		policy := cmp.Or(spec.At("deletionPolicy").Text(), "MirrorPrune")
		isKept, deletes = isKeptByFlux(doc), !spec.At("suspend").IsTrue() && policy != "Orphan" && (policy != "MirrorPrune" || spec.At("prune").IsTrue())
	case gitops.HelmRelease:
		isKept, deletes = isKeptByHelm(doc), !spec.At("suspend").IsTrue()
	case gitops.ApplicationSet:
		// The garbage collector deletes its Applications, unless its finalizer lets it disown them first.
		deletes = deletesApplications(owner) || !hasFinalizer
	default:
		isKept = isWithheld("Delete", owner, doc) || annotation(doc, helmPolicy) == "keep" || doc.Kind() == "CustomResourceDefinition"
		deletes = hasFinalizer || len(finalizers) == 0 && gitops.KindOf(parent) == gitops.ApplicationSet &&
			!gitops.FieldOf(parent).At("spec", "syncPolicy", "preserveResourcesOnDeletion").IsTrue()
	}

	return verdict(isKept, deletes, "deleted with "+owner.Title(), owner.Title()+" is deleted without its objects")
}

const helmHook, helmPolicy = "helm.sh/hook", "helm.sh/resource-policy"

func annotation(doc document.Document, key string) string {
	return doc.Text("metadata", "annotations", key)
}

func isKeptByHelm(doc document.Document) bool {
	return annotation(doc, helmPolicy) == "keep" || annotation(doc, helmHook) != "" || doc.Notes.ChartCRD
}

// isKeptByFlux reads labels and annotations, in any letter case.
func isKeptByFlux(doc document.Document) bool {
	has := func(name, value string) bool {
		key := "kustomize.toolkit.fluxcd.io/" + name

		return strings.EqualFold(annotation(doc, key), value) || strings.EqualFold(doc.Text("metadata", "labels", key), value)
	}

	return has("prune", "disabled") || has("reconcile", "disabled") || has("ssa", "ignore")
}

func deletesApplications(set document.Document) bool {
	return !slices.Contains([]string{"create-only", "create-update"}, set.Text("spec", "syncPolicy", "applicationsSync"))
}

// isWithheld reports whether a sync option forbids a deletion, or makes it wait for a person. The object's wins over the Application's.
func isWithheld(option string, app, doc document.Document) bool {
	given := strings.Split(annotation(doc, "argocd.argoproj.io/sync-options"), ",")
	for _, one := range gitops.FieldOf(app).At("spec", "syncPolicy", "syncOptions").Items() {
		given = append(given, one.Text())
	}

	for _, one := range given {
		if value, isSet := strings.CutPrefix(strings.TrimSpace(one), option+"="); isSet {
			return value == "false" || value == "confirm"
		}
	}

	return false
}
