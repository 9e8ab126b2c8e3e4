package gitops

import (
	"bytes"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/files"
)

// kind is one of Flux's or Argo CD's.
type kind int

const (
	otherKind kind = iota
	gitRepository
	fluxKustomization
	helmRelease
	application
	applicationSet
)

var kinds = map[[2]string]kind{
	{"source.toolkit.fluxcd.io", "GitRepository"}:    gitRepository,
	{"kustomize.toolkit.fluxcd.io", "Kustomization"}: fluxKustomization,
	{"helm.toolkit.fluxcd.io", "HelmRelease"}:        helmRelease,
	{"argoproj.io", "Application"}:                   application,
	{"argoproj.io", "ApplicationSet"}:                applicationSet,
}

func kindOf(doc document.Document) kind {
	if doc.Class != document.Object {
		return otherKind
	}

	group, _, _ := strings.Cut(doc.Text("apiVersion"), "/")

	return kinds[[2]string{group, doc.Text("kind")}]
}

func isDeclaration(doc document.Document) bool { return kindOf(doc) > gitRepository }

func isObject(doc document.Document) bool { return doc.Class == document.Object }

func isKustomizeConfig(doc document.Document) bool {
	return strings.HasPrefix(doc.Text("apiVersion"), "kustomize.config.k8s.io/")
}

// mayDeclare looks at the bytes, so that a file without such objects is not parsed here.
func mayDeclare(data []byte) bool {
	return bytes.Contains(data, []byte(".toolkit.fluxcd.io/v")) || bytes.Contains(data, []byte("argoproj.io/v"))
}

// scan finds the Flux and Argo CD objects in and around the input.
func (r *run) scan(entries []deploy.Entry) {
	all := slices.Concat(entries, slices.DeleteFunc(slices.Clone(r.Builder.Around()), func(entry deploy.Entry) bool { return entry.Linked }))
	signposts, isPartial := map[string]bool{}, false

	for i, docs := range r.readMatching(all, mayDeclare) {
		realPath, isAround := all[i].Real, i >= len(entries)
		if !isAround && !all[i].IsDir && !all[i].IsStream {
			r.asked = append(r.asked, realPath)
		}

		for _, doc := range docs {
			if kindOf(doc) == otherKind {
				continue
			}

			name := [2]string{doc.Text("kind"), doc.Text("metadata", "name")}
			r.byName[name] = append(r.byName[name], doc)
			signposts[realPath], isPartial = signposts[realPath] || isSignpost(doc), isPartial || isAround

			if isDeclaration(doc) && (!isAround || isSignpost(doc)) {
				r.declared[realPath] = append(r.declared[realPath], doc)
			}
		}
	}

	if isPartial {
		r.signposts = signposts
	}
}

// readMatching returns, for each entry, its documents if it is a manifest whose bytes pass a test.
func (r *run) readMatching(entries []deploy.Entry, matches func([]byte) bool) [][]document.Document {
	var workers errgroup.Group

	found, count := make([][]document.Document, len(entries)), runtime.GOMAXPROCS(0)

	for first := range count {
		workers.Go(func() error {
			for i := first; i < len(entries) && r.ctx.Err() == nil; i += count {
				entry := entries[i]
				if entry.IsDir || entry.IsStream || entry.IsFixture || entry.Err != nil || !entry.Named && !deploy.IsManifestName(entry.Path) {
					continue
				}

				// The plain source reports a file that cannot be read.
				data, err := files.Read(r.input.Tree, entry.Path, r.input.MaxFileSize())
				if err == nil && matches(data) && !r.input.Ignores(entry.Path) && !r.input.IsChartTemplate(entry.Real) {
					found[i] = r.read(entry.Path, data, shared{isIncidental: !r.Builder.IsAsked(entry.Real)})
				}
			}

			return nil
		})
	}

	_ = workers.Wait()

	return found
}

// read returns a file's documents, in a form that any worker may locate values in.
func (r *run) read(name string, data []byte, origin shared) []document.Document {
	origin.locating = &r.locating

	docs := document.Read(name, data)
	for i := range docs {
		docs[i].Origin = origin
	}

	return docs
}

func (r *run) isFile(name string) bool { return files.IsRegular(r.input.Tree, name) }
