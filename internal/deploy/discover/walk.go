package discover

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/gitops"
	"github.com/fleetvet/fleetvet/internal/deploy/helm"
	"github.com/fleetvet/fleetvet/internal/deploy/kustomize"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/files"
)

// entry is a file, a directory or a stream in or around the input.
type entry struct {
	// path is the name to report. real is absolute and has no symbolic links.
	path, real string
	isDir      bool
	// isNamed says that it is itself one of the input's paths, and isLinked that path is a symbolic link.
	isNamed, isLinked bool
	// isAround says that it lies outside the input, and is only read to see how the input is deployed.
	isAround bool
	// isOwned says that it is checked by rendering a chart or a package.
	isOwned bool
	// data holds the content of a stream, since a pipe can be read only once.
	data []byte
	// err says why the system would not give it.
	err error

	surveyed
}

// identity tells a link named fleet.yaml from its target fleet.txt, which a walk would not read.
type identity struct {
	real       string
	isManifest bool
}

type walker struct {
	deploy.Input
	entries []*entry
	// seen indexes the entries, so that a link or a repeated argument leads nowhere twice.
	seen map[identity]*entry
	// links are followed last, so that a file is reported under its own name.
	links []string
}

// walk lists the input and what lies around it, each directory before what it holds.
func (g *graph) walk() error {
	input := &g.Options.Input
	input.Tree = input.Tree.Confine(g.trusted()...).Caching()
	input.Tree.Mounts = &files.Mounts{}
	g.Fetcher = deploy.NewFetcher(g.ctx, input.Tree, g.Store, g.LocalSources)
	input.Fetcher = g.Fetcher

	for _, source := range g.LocalSources {
		if _, err := input.Tree.Stat(source.Path); err != nil {
			return fmt.Errorf("%s:%d: sources: %w", source.At.File, source.At.Line, err)
		}
	}

	w := &walker{Input: *input, seen: map[identity]*entry{}}

	for _, path := range input.Paths {
		if err := w.named(g.ctx, path); err != nil {
			return err
		}
	}

	for i := 0; i < len(w.links); i++ {
		w.link(g.ctx, w.links[i])
	}

	names := map[string]string{}
	g.entries, g.byReal = w.entries, map[string]*entry{}

	for _, one := range slices.Backward(w.entries) {
		names[one.real], g.byReal[one.real] = one.path, one
	}

	opened := input.Open(names)
	g.Checkout = &gitops.Checkout{
		Input: opened, Sources: map[string][]document.Document{},
		Builder: &kustomize.Builder{Input: opened, Sandbox: g.Sandbox, NoBuild: g.NoBuild},
		Charts:  helm.Renderer{Input: opened, Sandbox: g.Sandbox, APIVersions: g.Helm.APIVersions, Sharing: &helm.Sharing{}},
	}

	g.Builder.Charts, g.Builder.Target = g.Charts, g.target
	g.charts, g.packages = g.claim(charts), g.claim(packages)
	g.lookAround()

	return g.ctx.Err()
}

// trusted returns the paths that the command line or the configuration names, and the chart or package of each named file.
func (g *graph) trusted() []string {
	input := g.Options.Input
	paths := slices.DeleteFunc(slices.Clone(input.Paths), func(path string) bool { return path == deploy.Stdin })

	for _, path := range paths {
		for _, kind := range []layout{charts, packages} {
			if owner := kind.owner(input.Tree, path); owner != "" {
				paths = append(paths, owner)
			}
		}
	}

	for _, environment := range g.Environments {
		paths = append(paths, environment.Chart)

		for _, file := range environment.ValueFiles {
			paths = append(paths, file.Name)
		}
	}

	for _, source := range g.LocalSources {
		paths = append(paths, source.Path)
	}

	return append(paths, g.Helm.Files()...)
}

func (w *walker) named(ctx context.Context, path string) error {
	if path == deploy.Stdin {
		return w.stream(path, w.Stdin)
	}

	info, err := w.Tree.Stat(path)
	if err != nil {
		return err
	}

	path = filepath.Clean(path)

	if !info.IsDir() && !info.Mode().IsRegular() {
		pipe, err := w.Tree.Unconfined().Open(path)
		if err != nil {
			return err
		}

		return errors.Join(w.stream(path, pipe), pipe.Close())
	}

	realPath, err := w.Tree.Resolve(path)
	if err == nil {
		w.add(ctx, &entry{path: path, real: realPath, isDir: info.IsDir(), isNamed: true})
	}

	return err
}

func (w *walker) stream(path string, stream io.Reader) error {
	if w.seen[identity{real: path}] != nil {
		return nil
	}

	data, err := w.ReadStream(path, stream)
	if errors.Is(err, deploy.ErrNothingToCheck) {
		return err
	}

	one := &entry{path: path, real: path, isNamed: true, data: data, err: err}
	w.seen[identity{real: path}], w.entries = one, append(w.entries, one)

	return nil
}

// add lists an entry, and all that lies below it.
func (w *walker) add(ctx context.Context, top *entry) {
	if !w.record(top) {
		return
	}

	realPath := func(path string) string {
		below, _ := filepath.Rel(top.path, path)

		return filepath.Join(top.real, below)
	}

	unlisted := w.Tree.Walk(ctx, top.path, func(path string, met fs.DirEntry) bool {
		if met.Type()&fs.ModeSymlink != 0 {
			w.links = append(w.links, path)
		}

		return (met.IsDir() || met.Type().IsRegular()) && w.record(&entry{path: path, real: realPath(path), isDir: met.IsDir()})
	})
	for dir, err := range unlisted {
		w.seen[identity{real: realPath(dir)}].err = err
	}
}

// record reports whether the entry is a directory that is yet to be entered. An ignored one is listed, and not entered.
func (w *walker) record(one *entry) bool {
	id := identity{real: one.real, isManifest: !one.isDir && deploy.IsManifestName(one.path)}
	if earlier := w.seen[id]; earlier != nil {
		earlier.isNamed = earlier.isNamed || one.isNamed

		return false
	}

	w.seen[id], w.entries = one, append(w.entries, one)

	return one.isDir && !w.Ignores(one.path)
}

func (w *walker) link(ctx context.Context, path string) {
	var info fs.FileInfo

	realPath, err := w.Tree.Resolve(path)
	if err == nil {
		info, err = w.Tree.Stat(realPath)
	}

	switch {
	case errors.Is(err, files.ErrOutside) && files.IsDir(w.Tree, path), err != nil && deploy.IsManifestName(path):
		w.entries = append(w.entries, &entry{path: path, real: path, isLinked: true, err: err})
	case err == nil && (info.IsDir() || info.Mode().IsRegular()):
		w.add(ctx, &entry{path: path, real: realPath, isDir: info.IsDir(), isLinked: true})
	}
}

// lookAround lists the rest of each named path's repository, where the objects that deploy it may stand.
func (g *graph) lookAround() {
	roots := map[string]bool{}

	for _, one := range g.entries {
		if one.isNamed && one.data == nil && one.err == nil {
			roots[g.searchRoot(g.directoryOf(one))] = true
		}
	}

	// What cannot be listed here was not asked for.
	for _, root := range slices.Sorted(maps.Keys(roots)) {
		if root == "" || g.byReal[root] != nil {
			continue
		}

		g.input().Tree.Walk(g.ctx, root, func(path string, met fs.DirEntry) bool {
			isRead := met.IsDir() || met.Type().IsRegular() && filepath.Ext(path) != ".json" && deploy.IsManifestName(path) || MarksDirectory(met.Name())
			if !isRead || g.byReal[path] != nil || g.input().Ignores(g.input().Name(path)) || met.Name() == "templates" && helm.IsChart(g.input().Tree, filepath.Dir(path)) {
				return false
			}

			g.byReal[path] = &entry{path: g.input().Name(path), real: path, isDir: met.IsDir(), isAround: true}
			g.entries = append(g.entries, g.byReal[path])

			return true
		})
	}
}

// directoryOf returns the real path of a directory, or of the one that a file stands in.
func (g *graph) directoryOf(one *entry) string {
	switch {
	case one.isDir:
		return one.real
	case !one.isLinked && !one.isNamed:
		return filepath.Dir(one.real)
	}

	dir, _ := g.input().Tree.Resolve(filepath.Dir(one.path))

	return dir
}

// searchRoot returns the directory in which to look for what deploys a named one, or "".
// Outside a git repository nothing says where a project ends, so it searches only if kustomize is in use there.
func (g *graph) searchRoot(dir string) string {
	root := g.input().Tree.OuterGitRoot(dir)
	if root != "" || !slices.ContainsFunc(append(files.Above(dir), dir), g.Builder.HasKustomization) {
		return root
	}

	if workDir, err := g.input().Tree.Resolve("."); err == nil && files.IsWithin(workDir, dir) {
		return workDir
	}

	return dir
}

// isAsked reports whether a real path is in the input.
func (g *graph) isAsked(realPath string) bool {
	one := g.byReal[realPath]

	return one != nil && !one.isAround && !g.input().Ignores(one.path)
}
