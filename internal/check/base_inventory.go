package check

import (
	"cmp"
	"context"
	"crypto/sha256"
	"slices"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// inventory lists what one revision holds, without keeping any document. It uses the names that the input has now.
//
// A document's home is its build or release, or else its file.
type inventory struct {
	objects []*entry
	// homes has every home, and filled those that have an object.
	homes, filled map[string]bool
	// documents has every one.
	documents map[docKey]bool
	// failures says, for each home, why something in it did not build.
	failures map[string]finding.Unchecked
	// unreadable says why a file was not read. Unlike the others, it uses the revision's own name for the file.
	unreadable map[string]string
	// gaps holds the message of each thing that the sources left out.
	gaps map[gap]string
}

// docKey is a document's home and, if it is an object, its name.
type docKey struct {
	home string
	finding.Ref
}

type gap struct{ reason, file string }

// entry is a whole object that is applied to a cluster.
type entry struct {
	subject checker.Subject
	docKey
	apiVersion string
	digest     finding.Digest
}

// takeInventory loads every unit. current translates the names of files and scopes.
func (r *run) takeInventory(ctx context.Context, current func(string) string) *inventory {
	all := &inventory{
		homes: map[string]bool{}, filled: map[string]bool{}, documents: map[docKey]bool{},
		failures: map[string]finding.Unchecked{}, unreadable: map[string]string{}, gaps: map[gap]string{},
	}

	// Spread empties the slice that it is given.
	deploy.Spread(ctx, r.workers(), slices.Clone(r.nodes), func(ctx context.Context, node *deploy.Node) []*deploy.Node {
		output := node.Render(ctx, r.target)

		for i, doc := range output.Documents {
			one := &entry{apiVersion: doc.Text("apiVersion"), subject: checker.Subject{
				File: current(doc.File), Line: doc.Start().Line, Scope: current(doc.Origin.Scope()), Cluster: current(doc.Cluster), Unit: &node.Render, Index: i,
			}}
			if one.docKey = keyOf(doc, one.subject.File, one.subject.Scope); isApplied(doc) {
				one.digest = sha256.Sum256([]byte(doc.Value.String()))
			}

			r.record(func() { all.add(doc, one) })
		}

		r.record(func() {
			for _, left := range output.Unchecked {
				if key, message := (gap{left.Reason.ID, current(left.At.File)}), cmp.Or(left.Message, left.Reason.ID); !left.Reason.Harmless {
					all.gaps[key] = max(all.gaps[key], message)
				}
			}
		})

		return output.Nodes
	})

	return all
}

func (v *inventory) add(doc document.Document, one *entry) {
	v.homes[one.home], v.documents[one.docKey] = true, true

	switch {
	case doc.Class == document.Object:
		if v.filled[one.home] = true; isApplied(doc) {
			v.objects = append(v.objects, one)
		}
	case doc.Class == document.Unreadable:
		v.unreadable[doc.File] = max(v.unreadable[doc.File], doc.Notes.Faults[0].Reason)
	case doc.Notes.Failure != nil && doc.Notes.Failure.Reason > v.failures[one.home].Message:
		v.failures[one.home] = finding.Unchecked{At: doc.Start(), Message: doc.Notes.Failure.Reason}
	}
}

// isUnbuilt reports whether a build or a render failed, and gave no object.
func (v *inventory) isUnbuilt(home string) bool {
	_, failed := v.failures[home]

	return failed && !v.filled[home]
}

// isApplied reports whether a document is a whole object that can replace a stored one.
func isApplied(doc document.Document) bool {
	return doc.IsDeployed() && !doc.IsPartial() && doc.Name() != ""
}

func keyOf(doc document.Document, file, scope string) docKey {
	return docKey{home: cmp.Or(scope, file), Ref: doc.Ref().Defaulted()}
}

// digestOf is zero for a file that cannot be read.
func digestOf(tree files.Tree, name string) finding.Digest {
	data, err := files.ReadRegular(tree, name)
	if err != nil {
		return finding.Digest{}
	}

	return sha256.Sum256(data)
}
