package diff

import (
	"cmp"
	"context"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
)

var namePath = fieldpath.New("metadata", "name")

// Remarks returns a document for the rules about each object that is deleted, and each new file that nothing lists.
func (c *Comparison) Remarks(ctx context.Context) (map[*Change]document.Document, error) {
	var arrivals []*Entry

	added, held := map[Key][]*Entry{}, map[Key][]string{}

	for _, change := range c.Changes {
		if next := change.New; change.Old == nil {
			added[kindIn(next)], arrivals = append(added[kindIn(next)], next), append(arrivals, next)
		}
	}

	for _, one := range c.Now.objects {
		for _, shared := range []finding.Ref{{Namespace: one.Namespace}, {GroupKind: one.GroupKind}} {
			if key := (Key{one.Subject.Cluster, shared}); key.Home != "" {
				held[key] = append(held[key], one.Kind+" "+one.Name)
			}
		}
	}

	if err := c.Now.load(ctx, arrivals); err != nil {
		return nil, err
	}

	remarks, isSaid := map[*Change]document.Document{}, map[document.Unlisted]bool{}

	for _, change := range slices.Concat(c.Changes, c.addedPatches()) {
		if old := change.Old; change.IsDeleted {
			origin := deletion{c, change, successorOf(old, added[kindIn(old)])}
			deleted := &document.Deleted{
				Group: old.Group, Kind: old.Kind, Title: old.Doc.Title(), How: change.How, Tool: old.Doc.Notes.Applied.Tool,
				Spec: terms.JSON(cmp.Or(terms.At(ast.NewTerm(old.Doc.Value), "spec"), ast.ObjectTerm()).Value), Holds: held[Key{old.Subject.Cluster, heldBy(*old.Doc)}],
			}

			if origin.successor != nil {
				deleted.How = "replaced by a new object, " + origin.successor.Doc.Title() + ", and so " + deleted.How
			}

			doc := document.NewRemark(document.Notes{Change: document.ChangeNotes{Deleted: deleted}}, "", finding.Location{})
			doc.Origin = origin
			remarks[change] = doc
		} else if unlisted := c.unlisted(change); unlisted != nil && !isSaid[*unlisted] {
			at := c.Now.kustomizations[change.New.Home]
			if at.Origin == nil {
				at = *change.New.Doc
			}

			remarks[change], isSaid[*unlisted] = document.NewRemark(document.Notes{Change: document.ChangeNotes{Unlisted: unlisted}}, "", at.Locate(nil)), true
		}
	}

	return remarks, nil
}

func kindIn(one *Entry) Key { return Key{one.Home, finding.Ref{GroupKind: one.GroupKind}} }

// successorOf picks the object that takes a deleted one's place, from those of its kind that arrive in its home:
// the one with its name in another namespace, or else the only one.
func successorOf(old *Entry, added []*Entry) *Entry {
	if i := slices.IndexFunc(added, func(next *Entry) bool { return next.Name == old.Name }); i >= 0 {
		return added[i]
	} else if len(added) == 1 {
		return added[0]
	}

	return nil
}

// heldBy returns what the objects that go with a Namespace or a CRD have in common, and zero for any other kind.
func heldBy(doc document.Document) (ref finding.Ref) {
	switch doc.Kind() {
	case "Namespace":
		ref.Namespace = doc.Name()
	case "CustomResourceDefinition":
		ref.Group, ref.Kind = doc.Text("spec", "group"), doc.Text("spec", "names", "kind")
	}

	return ref
}

// Removed returns, as subjects without facts, the objects that a deployment loses. Their documents point into the base.
func (c *Comparison) Removed() map[*checker.Subject]document.Document {
	removed, remains := map[*checker.Subject]document.Document{}, map[Key]bool{}
	for _, one := range c.Now.objects {
		remains[Key{one.Subject.Place().Deployment(), one.Ref}] = true
	}

	for _, change := range c.Changes {
		if old := change.Old; change.New == nil && !change.IsKept && !remains[Key{old.Subject.Place().Deployment(), old.Ref}] {
			doc, subject := *old.Doc, old.Subject
			doc.Origin = inBase{c, old}
			subject.Unit, subject.Index = new(deploy.Output{Documents: []document.Document{doc}}.Unit()), 0
			removed[&subject] = doc
		}
	}

	return removed
}

// inBase is the origin of an object of the base, under the names that its files have now.
type inBase struct {
	*Comparison
	old *Entry
}

// Scope implements document.Origin.
func (b inBase) Scope() string { return b.old.Subject.Scope }

// Locate implements document.Origin.
func (b inBase) Locate(_ document.Document, path fieldpath.Path, _ document.Part) []finding.Location {
	at := b.old.Doc.Locate(path)
	at.File, at.Note = b.Then.Current(at.File), "where the base defines it"

	return []finding.Location{at}
}

// deletion is the origin of a deleted object. It is asked only for a finding, since locating may replay a build.
type deletion struct {
	*Comparison
	change *Change
	// successor takes its place, and may be nil.
	successor *Entry
}

// Scope implements document.Origin.
func (d deletion) Scope() string { return d.change.Old.Home }

// Locate implements document.Origin. It starts from a line of the present revision if it can: the name or namespace
// that replaces the object's or its owner's, or else the name of the declaration which drops it.
func (d deletion) Locate(doc document.Document, _ fieldpath.Path, part document.Part) []finding.Location {
	before := inBase{d.Comparison, d.change.Old}.Locate(doc, namePath, part)

	home := cmp.Or(d.change.New, &Entry{}).Home
	for d.Now.isOwned(home) && d.Then.isOwned(home) {
		home = d.Now.parentOf(home)
	}

	var blamed document.Document

	switch {
	case d.Now.isOwned(home):
		blamed = d.Now.owners[home].Doc
	case d.successor != nil && d.successor.Name == d.change.Old.Name:
		return append([]finding.Location{d.successor.Doc.Locate(fieldpath.New("metadata", "namespace"))}, before...)
	case d.successor != nil:
		blamed = *d.successor.Doc
	case d.Now.isOwned(d.change.cause):
		blamed = d.Now.owners[d.change.cause].Doc
	default:
		return before
	}

	return append([]finding.Location{blamed.Locate(namePath)}, before...)
}

// Revise implements document.Reviser. The finding is about the deleted object, wherever it is shown.
func (d deletion) Revise(_ document.Document, found finding.Finding, _ document.Part) finding.Finding {
	found.Object, found.Key.Field = d.change.Old.Doc.Ref(), d.change.Old.Doc.Title()

	return found
}
