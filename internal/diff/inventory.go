package diff

import (
	"cmp"
	"context"
	"crypto/sha256"
	"path/filepath"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/gitops"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/secret"
)

// Revision is one side of a comparison.
type Revision struct {
	Nodes        []*deploy.Node
	Declarations map[string]gitops.Declaration
	Target       *cluster.Target
	// Current translates the names of its files and scopes to those that the input has now.
	Current func(string) string
	// Secrets learns the values of its Secrets.
	Secrets *secret.Set
}

// Inventory lists what a revision holds, without keeping any document. It uses the names that the input has now.
//
// A document's home is its build or release, or else its file.
type Inventory struct {
	Revision

	objects []*Entry
	// patches are those that no build uses.
	patches []*Entry
	// Homes has every home, and Filled those that have an object.
	Homes, Filled map[string]bool
	// Documents has every one.
	Documents map[Key]bool
	// Failures says, for each home, why something in it did not build.
	Failures map[string]finding.Unchecked
	// Unreadable says why a file was not read. Unlike the others, it uses the revision's own name for the file.
	Unreadable map[string]string
	// Gaps holds the message of each thing that the sources left out.
	Gaps map[Gap]string

	// holes holds, for each home that was rendered, what was left out of it or failed.
	holes map[string][]hole
	// paths holds each file that has a document, and the directories above it. kustomizations is by directory.
	paths          map[string]bool
	kustomizations map[string]document.Document
	// builtKinds says, for each kind that it has, whether a build or a release makes one.
	builtKinds map[schema.GroupKind]bool
	// owners holds the declarations that are deployed, by scope.
	owners map[string]gitops.Declaration
}

// Key is a document's home and, if it is an object, its name.
type Key struct {
	Home string
	finding.Ref
}

// hole is something that a revision does not show. Unlike the rest of an inventory, it uses the revision's own names.
type hole struct {
	finding.Unchecked
	// digest is that of its node's files. Only the node's first hole has it.
	digest func() finding.Digest
}

// Gap is a reason for which something in a file is not checked.
type Gap struct{ Reason, File string }

// KeyOf returns that of a document of the present revision.
func KeyOf(doc document.Document) Key {
	return Key{Home: cmp.Or(doc.Origin.Scope(), doc.File), Ref: doc.Ref().Defaulted()}
}

// Entry is an object that is applied to a cluster.
type Entry struct {
	Key
	Subject    checker.Subject
	APIVersion string
	// Doc is loaded only if the object differs between the revisions.
	Doc *document.Document

	digest  finding.Digest
	isWhole bool
}

// IsWhole reports whether a document is a whole object that can replace a stored one.
func IsWhole(doc document.Document) bool {
	return doc.IsDeployed() && !doc.IsPartial() && doc.Name() != ""
}

func takeInventory(ctx context.Context, workers int, revision Revision) *Inventory {
	var mutex sync.Mutex

	v := &Inventory{
		Revision: revision, Homes: map[string]bool{}, Filled: map[string]bool{}, Documents: map[Key]bool{}, Failures: map[string]finding.Unchecked{},
		Unreadable: map[string]string{}, Gaps: map[Gap]string{}, holes: map[string][]hole{},
		paths: map[string]bool{}, kustomizations: map[string]document.Document{}, builtKinds: map[schema.GroupKind]bool{},
	}

	// Spread empties the slice that it is given.
	deploy.Spread(ctx, workers, slices.Clone(v.Nodes), func(ctx context.Context, node *deploy.Node) []*deploy.Node {
		output := node.Render(ctx, v.Target)
		entries := v.entriesOf(node, output)

		mutex.Lock()
		defer mutex.Unlock()

		v.add(node, output, entries)

		return output.Nodes
	})

	v.Nodes = nil

	slices.SortFunc(v.objects, compareEntries)
	slices.SortFunc(v.patches, compareEntries)

	return v
}

func (v *Inventory) entriesOf(node *deploy.Node, output deploy.Output) (entries []*Entry) {
	for file, values := range output.Secrets {
		v.Secrets.Add(v.Current(file), values...)
	}

	for i, doc := range output.Documents {
		v.Secrets.Learn(doc)

		one := &Entry{Key: KeyOf(doc), APIVersion: doc.Text("apiVersion"), isWhole: IsWhole(doc), Subject: checker.Subject{
			File: v.Current(doc.File), Order: node.Order, Line: doc.Start().Line, Scope: v.Current(doc.Origin.Scope()), Cluster: v.Current(doc.Cluster), Unit: &node.Render, Index: i,
		}}
		if one.Home = v.Current(one.Home); doc.IsDeployed() || isUnusedPatch(doc) {
			one.digest = sha256.Sum256([]byte(doc.Value.String()))
		}

		entries = append(entries, one)
	}

	return entries
}

// add enters the output of a node.
func (v *Inventory) add(node *deploy.Node, output deploy.Output, entries []*Entry) {
	var holes []hole

	home := v.Current(node.Scope)

	for i, doc := range output.Documents {
		home, holes = cmp.Or(home, entries[i].Home), append(holes, v.addDocument(doc, entries[i])...)
	}

	hasFailed := holes != nil

	for _, left := range output.Unchecked {
		if left.Message = cmp.Or(left.Message, left.Reason.ID); !left.Reason.Harmless {
			gap := Gap{left.Reason.ID, v.Current(left.At.File)}
			v.Gaps[gap] = max(v.Gaps[gap], left.Message)

			// A failure's own document has said why.
			if left.Reason != finding.NotBuilt || !hasFailed {
				holes = append(holes, hole{Unchecked: left})
			}
		}
	}

	// A build has no document for a failure that one of its files reports.
	if node.Kind == deploy.Build && !output.IsMade && holes == nil {
		file := cmp.Or(v.Declarations[node.Scope].Doc.File, node.Scope)
		holes = []hole{{Unchecked: finding.NotBuilt.At(finding.Location{File: file}, "the build of %s fails", node.Scope)}}
	}

	if holes != nil && node.Digest != nil {
		holes[0].digest = sync.OnceValue(node.Digest)
	}

	v.holes[home] = append(v.holes[home], holes...)
}

// addDocument returns the hole that a document stands for, if it does.
func (v *Inventory) addDocument(doc document.Document, one *Entry) []hole {
	v.Homes[one.Home], v.Documents[one.Key] = true, true

	for path := one.Subject.File; !v.paths[path]; path = filepath.Dir(path) {
		v.paths[path] = true
	}

	switch {
	case doc.Class == document.Kustomization:
		v.kustomizations[filepath.Dir(one.Subject.File)] = doc
	case isUnusedPatch(doc):
		one.Doc, v.Filled[one.Home], v.patches = new(doc), true, append(v.patches, one)
	case doc.Class == document.Object:
		if v.Filled[one.Home] = true; doc.IsDeployed() {
			v.objects, v.builtKinds[one.GroupKind] = append(v.objects, one), v.builtKinds[one.GroupKind] || one.Subject.Scope != ""
		}
	case doc.Class == document.Unreadable:
		reason := doc.Notes.Faults[0].Reason
		if secret.MayHold(doc) {
			reason = secret.WithoutValues(reason)
		}

		v.Unreadable[doc.File] = max(v.Unreadable[doc.File], reason)

		return []hole{{Unchecked: finding.Unreadable.At(doc.Start(), "%s", reason)}}
	case doc.Notes.Failure != nil:
		failed := finding.NotBuilt.At(doc.Start(), "%s", doc.Notes.Failure.Reason)
		if failed.Message > v.Failures[one.Home].Message {
			v.Failures[one.Home] = failed
		}

		return []hole{{Unchecked: failed}}
	}

	return nil
}

// IsUnbuilt reports whether a build or a render failed, and gave no object.
func (v *Inventory) IsUnbuilt(home string) bool {
	_, failed := v.Failures[home]

	return failed && !v.Filled[home]
}

// load gives each entry its document.
func (v *Inventory) load(ctx context.Context, entries []*Entry) error {
	entries = slices.DeleteFunc(slices.Clone(entries), func(one *Entry) bool { return one == nil || one.Doc != nil })

	subjects := make([]checker.Subject, len(entries))
	for i, one := range entries {
		subjects[i] = one.Subject
	}

	return checker.Reload(ctx, v.Target, subjects, func(i int, doc document.Document) error {
		entries[i].Doc = &doc

		return nil
	})
}

func compareEntries(a, b *Entry) int {
	return cmp.Or(
		cmp.Compare(a.Home, b.Home), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Group, b.Group),
		cmp.Compare(a.Subject.Order, b.Subject.Order), cmp.Compare(a.Subject.Line, b.Subject.Line), cmp.Compare(a.Subject.Index, b.Subject.Index),
	)
}
