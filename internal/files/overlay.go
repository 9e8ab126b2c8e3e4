package files

import (
	"bytes"
	"io/fs"
	"path/filepath"
	"strings"
	"time"
)

// Overlay is content that is read in a file's place, such as an editor's unsaved buffer.
type Overlay struct {
	// Real is the file's absolute path, without symbolic links.
	Real string
	Data []byte
}

// With returns a tree in which the named file holds data. Neither the file nor its directories need exist.
func (t Tree) With(name string, data []byte) Tree {
	t.Overlay = &Overlay{Real: t.realPath(name), Data: data}

	return t
}

// IsOverlaid reports whether the name leads to the overlay.
func (t Tree) IsOverlaid(name string) bool {
	return t.Overlay != nil && t.realPath(name) == t.Overlay.Real
}

// towardsOverlay returns the entry of a directory that is the overlay or holds it, or nil.
func (t Tree) towardsOverlay(dir string) fs.FileInfo {
	if t.Overlay == nil {
		return nil
	}

	below, err := filepath.Rel(t.realPath(dir), t.Overlay.Real)
	if err != nil || below == "." || !filepath.IsLocal(below) {
		return nil
	}

	if next, _, isDir := strings.Cut(below, string(filepath.Separator)); isDir {
		return overlayInfo{name: next, mode: fs.ModeDir | 0o555}
	}

	return t.Overlay.info(below)
}

func (o *Overlay) info(name string) fs.FileInfo {
	return overlayInfo{name: filepath.Base(name), size: int64(len(o.Data)), mode: 0o444}
}

type overlayFile struct {
	*bytes.Reader
	info fs.FileInfo
}

func (f overlayFile) Stat() (fs.FileInfo, error) { return f.info, nil }
func (overlayFile) Close() error                 { return nil }

// overlayInfo describes the overlay, or a directory above it that does not exist.
type overlayInfo struct {
	name string
	size int64
	mode fs.FileMode
}

func (i overlayInfo) Name() string      { return i.name }
func (i overlayInfo) Size() int64       { return i.size }
func (i overlayInfo) Mode() fs.FileMode { return i.mode }
func (i overlayInfo) IsDir() bool       { return i.mode.IsDir() }
func (overlayInfo) ModTime() time.Time  { return time.Time{} }
func (overlayInfo) Sys() any            { return nil }
