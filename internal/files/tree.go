// Package files is the one way to the files that are checked.
package files

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Tree is an fs.FS that takes names as a user writes them, so they may be absolute or start with "..".
// It is plain data, so that the sandbox's child process can be given the same one.
type Tree struct {
	// Dir is where relative names start. It is "" for the working directory.
	Dir string
}

// OnDisk returns the name under which a library that takes no fs.FS finds a file.
func (t Tree) OnDisk(name string) string {
	if t.Dir == "" || filepath.IsAbs(name) {
		return name
	}

	return filepath.Join(t.Dir, name)
}

// Open implements fs.FS.
func (t Tree) Open(name string) (fs.File, error) { return os.Open(t.OnDisk(name)) }

// Stat implements fs.StatFS, so that a pipe need not be opened to be recognised.
func (t Tree) Stat(name string) (fs.FileInfo, error) { return os.Stat(t.OnDisk(name)) }

// ReadDir implements fs.ReadDirFS.
func (t Tree) ReadDir(name string) ([]fs.DirEntry, error) { return os.ReadDir(t.OnDisk(name)) }

// Abs returns the absolute form of a name.
func (t Tree) Abs(name string) (string, error) { return filepath.Abs(t.OnDisk(name)) }

// Resolve returns a file's real path: absolute, and without symbolic links.
func (t Tree) Resolve(name string) (string, error) {
	absolute, err := t.Abs(name)
	if err != nil {
		return "", err
	}

	return filepath.EvalSymlinks(absolute)
}

// IsRegular reports whether the name leads to an ordinary file.
func IsRegular(fsys fs.FS, name string) bool {
	info, err := fs.Stat(fsys, name)

	return err == nil && info.Mode().IsRegular()
}

// IsArchive reports whether the name is that of a gzipped tar file, such as a packaged chart.
func IsArchive(name string) bool {
	return strings.HasSuffix(name, ".tgz") || strings.HasSuffix(name, ".tar.gz")
}
