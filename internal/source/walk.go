package source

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

func (w *walker) add(ctx context.Context, entry Entry) {
	id := identity{real: entry.Real, isManifest: !entry.IsDir && IsManifestName(entry.Path)}
	if i, seen := w.seen[id]; seen {
		w.entries[i].Named = w.entries[i].Named || entry.Named

		return
	}

	var children []fs.DirEntry
	if entry.IsDir && ctx.Err() == nil && !w.Ignores(entry.Path) {
		children, entry.Err = w.Tree.ReadDir(entry.Path)
	}

	w.seen[id], w.entries = len(w.entries), append(w.entries, entry)

	for _, child := range children {
		switch path := filepath.Join(entry.Path, child.Name()); {
		case child.Name() == ".git", child.Name() == "node_modules":
		case child.Type()&fs.ModeSymlink != 0:
			w.links = append(w.links, path)
		case child.IsDir(), child.Type().IsRegular():
			w.add(ctx, Entry{Path: path, Real: filepath.Join(entry.Real, child.Name()), IsDir: child.IsDir()})
		}
	}
}

func (w *walker) link(ctx context.Context, path string) {
	var info fs.FileInfo

	realPath, err := w.Tree.Resolve(path)
	if err == nil {
		info, err = w.Tree.Stat(realPath)
	}

	switch {
	case err != nil && IsManifestName(path):
		w.entries = append(w.entries, Entry{Path: path, Real: path, Linked: true, Err: err})
	case err == nil && (info.IsDir() || info.Mode().IsRegular()):
		w.add(ctx, Entry{Path: path, Real: realPath, IsDir: info.IsDir(), Linked: true})
	}
}
