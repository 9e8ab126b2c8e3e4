package input

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/chart"
	"github.com/fleetvet/fleetvet/internal/manifest"
)

// SkippedIgnored is the key under which Skipped counts the paths that the configuration leaves out.
const SkippedIgnored = "ignored path"

// walker collects the units under the named paths.
type walker struct {
	options Options
	found   Found
	// seen holds real paths, so that a link or a repeated argument leads nowhere twice.
	seen map[string]bool
	// links are followed last, so that a file is reported under its own name.
	links      []string
	kustomized kustomized
	// kinds and renderings are by real path.
	kinds      map[string]templated
	renderings map[string]*rendering
}

// Find lists what there is to check. A named path that does not exist is an
// error; whatever else cannot be read becomes an unreadable document.
func Find(ctx context.Context, paths []string, options Options) (Found, error) {
	walk := &walker{
		options: options, found: Found{Skipped: map[string]int{}}, seen: map[string]bool{}, kustomized: newKustomized(),
		kinds: map[string]templated{}, renderings: map[string]*rendering{},
	}

	for _, path := range paths {
		if err := walk.named(ctx, path); err != nil {
			return Found{}, err
		}
	}

	for i := 0; i < len(walk.links); i++ {
		walk.link(ctx, walk.links[i])
	}

	if err := walk.addRenderings(ctx); err != nil {
		return Found{}, err
	}

	// The units keep the walker alive.
	walk.seen = nil

	return walk.found, ctx.Err()
}

func (w *walker) add(unit Unit) {
	// A policy may well demand that Secrets be encrypted, so it has to see those that are.
	if !w.options.ForPolicies {
		unit = withoutEncrypted(unit)
	}

	w.found.Units = append(w.found.Units, unit)
}

func (w *walker) reader(path, realPath string) reader {
	isChartCRD := w.isChartCRD(realPath)

	return reader{name: path, maxSize: w.options.MaxDocumentSize, prepare: func(doc *manifest.Document) {
		assignRole(doc)
		w.kustomized.mark(doc, realPath)
		markCiphertext(doc)
		explain(doc, octalModes(doc))

		if isChartCRD {
			doc.Annotate("chart_crd", ast.InternedTerm(true))
		}
	}}
}

// enters reports whether the path is new and not ignored.
func (w *walker) enters(path, realPath string) bool {
	if w.seen[realPath] {
		return false
	}

	w.seen[realPath] = true

	if w.options.Ignores(path) {
		w.found.Skipped[SkippedIgnored]++

		return false
	}

	return true
}

func (w *walker) named(ctx context.Context, path string) error {
	if path == Stdin {
		w.add(w.reader(Stdin, Stdin).fromStream(w.options.Stdin))

		return nil
	}

	info, err := os.Stat(path)
	if err != nil {
		return err
	}

	path = filepath.Clean(path)

	if !info.IsDir() && !info.Mode().IsRegular() {
		pipe, err := os.Open(path)
		if err != nil {
			return err
		}

		w.add(w.reader(path, path).fromStream(pipe))

		return pipe.Close()
	}

	realPath, err := resolve(path)
	if err != nil {
		return err
	}

	w.kustomized.readAbove(realPath)

	switch isChart := w.kindOf(realPath) == chartFolder || !info.IsDir() && chart.IsArchive(path); {
	case isChart && !w.options.Ignores(path):
		w.meet(path, realPath, chartFolder, byName)
	case w.meetOwner(path, byFile):
		return nil
	}

	switch {
	case info.IsDir():
		w.folder(ctx, path, realPath)
	case chart.IsArchive(path):
		w.enters(path, realPath)
	case w.missesFormat(path):
		return fmt.Errorf("%s is in a format that conftest reads and fleetvet does not: policies get only YAML and JSON", path)
	default:
		w.file(path, realPath, true)
	}

	return nil
}

// meetOwner checks a part of a chart or a package by rendering the whole, and reports whether the path is one.
func (w *walker) meetOwner(path string, how reach) bool {
	if w.options.Ignores(path) {
		return false
	}

	owner, found := w.owner(path)

	realOwner, err := resolve(owner)
	if !found || err != nil {
		return false
	}

	w.meet(owner, realOwner, w.kindOf(realOwner), how)

	return true
}

func (w *walker) file(path, realPath string, isNamed bool) {
	if !w.enters(path, realPath) {
		return
	}

	read := w.reader(path, realPath)
	read.inChart = w.isInChart(filepath.Dir(realPath))

	w.add(func() Batch {
		// A kustomization's word is as good as the user's, and it may be met later in the walk.
		read := read
		read.walked = !isNamed && !w.kustomized.lists(realPath) && !slices.Contains(kustomizationNames, filepath.Base(path))

		return read.fromDisk()
	})
}

func (w *walker) folder(ctx context.Context, path, realPath string) {
	if ctx.Err() != nil || !w.enters(path, realPath) {
		return
	}

	entries, err := os.ReadDir(path)
	if err != nil {
		w.add(func() Batch { return unreadable(path, err) })

		return
	}

	w.kustomized.read(realPath)

	kind := w.kindOf(realPath)
	if kind != plainFolder {
		w.meet(path, realPath, kind, byWalk)
	}

	for _, entry := range entries {
		name := entry.Name()
		child, realChild := filepath.Join(path, name), filepath.Join(realPath, name)

		switch {
		case name == ".git", slices.Contains(ownEntries[kind], name):
		case entry.Type()&fs.ModeSymlink != 0:
			w.links = append(w.links, child)
		case entry.IsDir():
			w.folder(ctx, child, realChild)
		case entry.Type().IsRegular() && isManifestName(name):
			w.file(child, realChild, false)
		case chart.IsArchive(name):
			w.found.Skipped["archive"]++
		case w.missesFormat(child):
			w.found.Skipped[skippedFormat]++
		}
	}
}

func (w *walker) link(ctx context.Context, path string) {
	realPath, err := resolve(path)

	var info fs.FileInfo
	if err == nil {
		info, err = os.Stat(realPath)
	}

	switch {
	case err != nil && isManifestName(path):
		w.add(func() Batch { return unreadable(path, err) })
	case err != nil:
	case w.kindOf(realPath) == plainFolder && w.meetOwner(realPath, byWalk):
	case info.IsDir():
		w.folder(ctx, path, realPath)
	case info.Mode().IsRegular() && isManifestName(path):
		w.file(path, realPath, false)
	case w.missesFormat(path):
		w.found.Skipped[skippedFormat]++
	}
}

// missesFormat reports whether the policies would see this file under conftest, and cannot here.
func (w *walker) missesFormat(path string) bool {
	return w.options.ForPolicies && isOtherFormat(path) && !w.options.Ignores(path)
}

func resolve(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}

	return filepath.EvalSymlinks(absolute)
}

func isManifestName(name string) bool {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".yaml", ".yml", ".json":
		return true
	default:
		return filepath.Base(name) == "Kustomization"
	}
}
