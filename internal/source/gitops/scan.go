package gitops

import (
	"bytes"
	"context"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/source"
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

// mayDeclare looks at the bytes, so that a file without such objects is not parsed here.
func mayDeclare(data []byte) bool {
	return bytes.Contains(data, []byte(".toolkit.fluxcd.io/v")) || bytes.Contains(data, []byte("argoproj.io/v"))
}

// scan finds the Flux and Argo CD objects in the input's files.
func (r *run) scan(ctx context.Context) {
	found := r.readMatching(ctx, r.entries, mayDeclare)

	for i, docs := range found {
		for _, doc := range docs {
			if kindOf(doc) == otherKind {
				continue
			}

			name := [2]string{doc.Text("kind"), doc.Text("metadata", "name")}
			r.byName[name] = append(r.byName[name], doc)

			if realPath := r.entries[i].Real; isDeclaration(doc) {
				r.declared[realPath] = append(r.declared[realPath], doc)
			}
		}
	}
}

// readMatching returns, for each entry, its documents if it is a manifest whose bytes pass a test.
func (r *run) readMatching(ctx context.Context, entries []source.Entry, matches func([]byte) bool) [][]document.Document {
	var workers errgroup.Group

	found, count := make([][]document.Document, len(entries)), runtime.GOMAXPROCS(0)

	for first := range count {
		workers.Go(func() error {
			for i := first; i < len(entries) && ctx.Err() == nil; i += count {
				entry := entries[i]
				if entry.IsDir || entry.IsStream || entry.Err != nil || !entry.Named && !source.IsManifestName(entry.Path) {
					continue
				}

				// The plain source reports a file that cannot be read.
				data, err := files.Read(r.input.Tree, entry.Path, r.input.MaxFileSize())
				if err == nil && matches(data) && !r.input.Ignores(entry.Path) && !r.isTemplate(entry.Real) {
					found[i] = r.read(entry.Path, data)
				}
			}

			return nil
		})
	}

	_ = workers.Wait()

	return found
}

// read returns a file's documents, in a form that any worker may locate values in.
func (r *run) read(name string, data []byte) []document.Document {
	docs := document.Read(name, data)
	for i := range docs {
		docs[i].Origin = shared{locating: &r.locating}
	}

	return docs
}

// isTemplate reports whether a file lies among a chart's templates.
func (r *run) isTemplate(realPath string) bool {
	return slices.ContainsFunc(above(realPath), func(dir string) bool {
		return filepath.Base(dir) == "templates" && r.isFile(filepath.Join(dir, "..", chartFile))
	})
}

func (r *run) isFile(name string) bool { return files.IsRegular(r.input.Tree, name) }

// above returns the directories that hold a path, from the nearest on.
func above(path string) []string {
	var dirs []string
	for dir := filepath.Dir(path); dir != path; path, dir = dir, filepath.Dir(dir) {
		dirs = append(dirs, dir)
	}

	return dirs
}

func isWithin(dir, path string) bool {
	below, err := filepath.Rel(dir, path)

	return err == nil && filepath.IsLocal(below)
}

// walk calls visit with each path below a directory, and enters the directories for which it returns true.
// It follows no link to a directory, and neither do Flux and Argo CD.
func (r *run) walk(dir string, visit func(path string, isDir bool) bool) {
	// The walk of the input reports a directory that cannot be listed.
	children, _ := r.input.Tree.ReadDir(dir)

	for _, child := range children {
		path := filepath.Join(dir, child.Name())
		if child.Name() != ".git" && visit(path, child.IsDir()) && child.IsDir() {
			r.walk(path, visit)
		}
	}
}
