package deploy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleetvet/fleetvet/internal/files"
)

// Entry is a file, a directory or a stream at or below the input's paths.
type Entry struct {
	// Path is the name to report. Real is absolute and has no symbolic links.
	Path, Real string
	IsDir      bool
	// Named says that it is itself one of the input's paths.
	Named bool
	// Linked says that Path is a symbolic link.
	Linked bool
	// Listed says that a file such as a kustomization names it as a manifest.
	Listed bool
	// IsFixture says that it lies below a directory of test data, which the user has not named.
	IsFixture bool
	// IsScaffold says the same of a directory of templates for new apps or clusters.
	IsScaffold bool
	// IsVendored says that it is a part of a vendored Go module. That makes it a fixture too.
	IsVendored bool
	// InChart says that it lies below a chart, whose templates may read it as data.
	InChart bool

	// IsStream says that Data holds its content, since a pipe can be read only once.
	IsStream bool
	Data     []byte
	// Err says why the system would not give it.
	Err error
}

// IsManifestName reports whether a walk reads a file of this name.
func IsManifestName(name string) bool {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".yaml", ".yml", ".json":
		return true
	default:
		return filepath.Base(name) == "Kustomization"
	}
}

// MaxFileSize is the limit on one file or stream.
func (in Input) MaxFileSize() int64 { return max(in.MaxDocumentSize, files.MaxSize) }

type walker struct {
	Input
	entries []Entry
	// seen indexes the entries, so that a link or a repeated argument leads nowhere twice.
	seen map[identity]int
	// links are followed last, so that a file is reported under its own name.
	links []string
}

// identity tells a link named fleet.yaml from its target fleet.txt, which no source would read.
type identity struct {
	real       string
	isManifest bool
}

// walk lists each directory before what it holds. It lists an ignored directory, and does not enter it.
func walk(ctx context.Context, input Input) ([]Entry, error) {
	w := &walker{Input: input, seen: map[identity]int{}}

	for _, path := range input.Paths {
		if err := w.named(ctx, path); err != nil {
			return nil, err
		}
	}

	for i := 0; i < len(w.links); i++ {
		w.link(ctx, w.links[i])
	}

	markFixtures(w.entries)

	return w.entries, ctx.Err()
}

func (w *walker) named(ctx context.Context, path string) error {
	if path == Stdin {
		return w.stream(path, w.Stdin)
	}

	info, err := w.Tree.Stat(path)
	if err != nil {
		return err
	}

	path = filepath.Clean(path)

	if !info.IsDir() && !info.Mode().IsRegular() {
		pipe, err := w.Tree.Open(path)
		if err != nil {
			return err
		}

		return errors.Join(w.stream(path, pipe), pipe.Close())
	}

	realPath, err := w.Tree.Resolve(path)
	if err == nil {
		w.add(ctx, Entry{Path: path, Real: realPath, IsDir: info.IsDir(), Named: true})
	}

	return err
}

func (w *walker) stream(path string, stream io.Reader) error {
	if slices.ContainsFunc(w.entries, func(entry Entry) bool { return entry.IsStream && entry.Path == path }) {
		return nil
	}

	data, err := files.ReadAll(stream, w.MaxFileSize())
	if err == nil && isBlank(data) {
		return errEmpty(path)
	}

	w.entries = append(w.entries, Entry{Path: path, Real: path, Named: true, IsStream: true, Data: data, Err: err})

	return nil
}

func isBlank(data []byte) bool { return len(bytes.TrimSpace(data)) == 0 }

// errEmpty keeps a command that failed before the pipe from passing as a clean run, whatever else is checked.
func errEmpty(path string) error {
	if path == Stdin {
		path = "standard input"
	}

	return fmt.Errorf("nothing to check: %s holds no document; did the command that writes it fail?", path)
}

// add lists an entry, and all that lies below it.
func (w *walker) add(ctx context.Context, top Entry) {
	if !w.record(top) {
		return
	}

	realPath := func(path string) string {
		below, _ := filepath.Rel(top.Path, path)

		return filepath.Join(top.Real, below)
	}

	unlisted := w.Tree.Walk(ctx, top.Path, func(path string, entry fs.DirEntry) bool {
		if entry.Type()&fs.ModeSymlink != 0 {
			w.links = append(w.links, path)
		}

		return (entry.IsDir() || entry.Type().IsRegular()) && w.record(Entry{Path: path, Real: realPath(path), IsDir: entry.IsDir()})
	})

	for dir, err := range unlisted {
		w.entries[w.seen[identity{real: realPath(dir)}]].Err = err
	}
}

// record reports whether the entry is a directory that is yet to be entered.
func (w *walker) record(entry Entry) bool {
	id := identity{real: entry.Real, isManifest: !entry.IsDir && IsManifestName(entry.Path)}
	if i, seen := w.seen[id]; seen {
		w.entries[i].Named = w.entries[i].Named || entry.Named

		return false
	}

	w.seen[id], w.entries = len(w.entries), append(w.entries, entry)

	return entry.IsDir && !w.Ignores(entry.Path)
}

func (w *walker) link(ctx context.Context, path string) {
	var info fs.FileInfo

	realPath, err := w.Tree.Resolve(path)
	if err == nil {
		info, err = w.Tree.Stat(realPath)
	}

	switch {
	case errors.Is(err, files.ErrOutside) && files.IsDir(w.Tree, path), err != nil && IsManifestName(path):
		w.entries = append(w.entries, Entry{Path: path, Real: path, Linked: true, Err: err})
	case err == nil && (info.IsDir() || info.Mode().IsRegular()):
		w.add(ctx, Entry{Path: path, Real: realPath, IsDir: info.IsDir(), Linked: true})
	}
}

// IsChartTemplate reports whether a real path lies among a chart's templates.
func (in Input) IsChartTemplate(realPath string) bool {
	return slices.ContainsFunc(files.Above(realPath), func(dir string) bool {
		return filepath.Base(dir) == "templates" && files.IsRegular(in.Tree, filepath.Join(dir, "..", "Chart.yaml"))
	})
}
