// Package files is the one way to the files that are checked.
package files

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Tree is an fs.FS that takes names as a user writes them, so they may be absolute or start with "..".
// It is plain data, so that the sandbox's child process can be given the same one.
type Tree struct {
	// Dir is where relative names start. It is "" for the working directory.
	Dir string
	// Overlay, if set, takes the place of one file. See With.
	Overlay *Overlay
	// Boundaries, if set, hold all that may be read. See Confine.
	Boundaries []Boundary
	// Mounts, if set, hold the fetched sources.
	Mounts *Mounts

	cache *cache
}

// Touched is told each name that a Tree of this process looks up. The sandbox's child sets it, to learn a job's inputs.
var Touched func(name string)

// Listed ends the name that Touched gets for a directory whose entries are read.
const Listed = separator + "."

func (t Tree) onDisk(name string) string {
	if Touched != nil {
		Touched(name)
	}

	if IsFetched(name) {
		if mount, below := t.Mounts.find(name); mount.Real != "" {
			return filepath.Join(mount.Real, below)
		}
	}

	if t.Dir == "" || filepath.IsAbs(name) {
		return name
	}

	return filepath.Join(t.Dir, name)
}

// Open implements fs.FS.
func (t Tree) Open(name string) (fs.File, error) {
	if t.IsOverlaid(name) {
		return overlayFile{Reader: bytes.NewReader(t.Overlay.Data), info: t.Overlay.info(name)}, nil
	}

	return t.open(name)
}

// Stat implements fs.StatFS, so that a pipe need not be opened to be recognised.
func (t Tree) Stat(name string) (fs.FileInfo, error) {
	if t.IsOverlaid(name) {
		return t.Overlay.info(name), nil
	}

	info, err := os.Stat(t.onDisk(name))
	if err != nil && t.towardsOverlay(name) != nil {
		return overlayInfo{name: filepath.Base(name), mode: fs.ModeDir | 0o555}, nil
	}

	return info, err
}

// ReadDir implements fs.ReadDirFS.
func (t Tree) ReadDir(name string) ([]fs.DirEntry, error) {
	if Touched != nil {
		Touched(name + Listed)
	}

	entries, err := t.list(name)

	next := t.towardsOverlay(name)
	if next == nil || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return entries, err
	}

	at, exists := slices.BinarySearchFunc(entries, next.Name(), func(entry fs.DirEntry, name string) int { return strings.Compare(entry.Name(), name) })
	if !exists {
		entries = slices.Insert(entries, at, fs.FileInfoToDirEntry(next))
	}

	return entries, nil
}

func (t Tree) list(name string) ([]fs.DirEntry, error) {
	dir, err := t.open(name)
	if err != nil {
		return nil, err
	}
	defer dir.Close() //nolint:errcheck // it was only read

	entries, err := dir.ReadDir(-1)
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })

	return entries, err
}

// Abs returns the absolute form of a name.
func (t Tree) Abs(name string) (string, error) {
	if name = t.onDisk(name); t.cache != nil && filepath.IsLocal(name) {
		name = filepath.Join(t.cache.workDir, name)
	}

	return filepath.Abs(name)
}

// Resolve returns a file's real path: absolute, and without symbolic links. It fails for one outside the boundaries.
func (t Tree) Resolve(name string) (string, error) {
	absolute, err := t.Abs(name)
	if err != nil {
		return "", err
	}

	resolved, err := filepath.EvalSymlinks(absolute)
	if err != nil && (t.IsOverlaid(name) || t.towardsOverlay(name) != nil) {
		resolved, err = t.realPath(name), nil
	}

	if err == nil && t.Boundaries != nil && !t.holds(absolute, resolved) {
		return "", fmt.Errorf("%s %w", name, ErrOutside)
	}

	return resolved, err
}

// IsRegular reports whether the name leads to an ordinary file.
func IsRegular(fsys fs.FS, name string) bool {
	info, err := fs.Stat(fsys, name)

	return err == nil && info.Mode().IsRegular()
}

// IsDir reports whether the name leads to a directory.
func IsDir(fsys fs.FS, name string) bool {
	info, err := fs.Stat(fsys, name)

	return err == nil && info.IsDir()
}

// IsArchive reports whether the name is that of a gzipped tar file, such as a packaged chart.
func IsArchive(name string) bool {
	return strings.HasSuffix(name, ".tgz") || strings.HasSuffix(name, ".tar.gz")
}
