package deploy

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

// Stdin is the path, and the file name in reports, of standard input.
const Stdin = "-"

// Input is what the user asks to have checked.
type Input struct {
	Tree  files.Tree
	Paths []string
	Stdin io.Reader
	// Ignores reports whether the configuration leaves a path out.
	Ignores func(path string) bool
	// MaxDocumentSize also lifts the limit on a file.
	MaxDocumentSize int64

	// Fetcher is set once the walk has found the tree's boundaries.
	Fetcher *Fetcher

	// Covers and Name are set by Open. Covers reports whether a file is one of the Paths, or lies below one.
	Covers func(file string) bool
	// Name returns the name under which the file at a real path is reported.
	Name func(realPath string) string
}

// Open returns the input with its Covers and Name. Walked holds, by real path, the names that the user knows.
func (in Input) Open(walked map[string]string) *Input {
	// Without a working directory, relative names are compared as they are.
	workDir, _ := in.Tree.Abs(".")
	absolute := func(path string) string {
		if filepath.IsAbs(path) {
			return filepath.Clean(path)
		}

		return filepath.Join(workDir, path)
	}

	named, realWorkDir := map[string]bool{}, ""

	for _, path := range in.Paths {
		if named[absolute(path)] = true; !filepath.IsAbs(path) && realWorkDir == "" {
			realWorkDir, _ = in.Tree.Unconfined().Resolve(".")
		}
	}

	in.Covers = func(file string) bool {
		return !files.IsFetched(file) && (named[absolute(file)] || slices.ContainsFunc(files.Above(absolute(file)), func(dir string) bool { return named[dir] }))
	}
	in.Name = func(realPath string) string {
		// With only absolute paths there is no working directory to start from, and Rel fails.
		relative, _ := filepath.Rel(realWorkDir, realPath)

		return cmp.Or(walked[realPath], in.Tree.Mounts.Name(realPath), relative, realPath)
	}

	return &in
}

// MaxFileSize is the limit on one file or stream.
func (in Input) MaxFileSize() int64 { return max(in.MaxDocumentSize, files.MaxSize) }

// ReadStream reads standard input or a pipe. An empty one is an error, so that a command that failed before it is no clean run.
func (in Input) ReadStream(name string, stream io.Reader) ([]byte, error) {
	if name == Stdin {
		name = "standard input"
	}

	data, err := files.ReadAll(stream, in.MaxFileSize())
	if err == nil && len(bytes.TrimSpace(data)) == 0 {
		return nil, fmt.Errorf("%w: %s holds no document; did the command that writes it fail?", ErrNothingToCheck, name)
	}

	return data, err
}

// ErrNothingToCheck keeps a wrong path or an empty pipe from passing as a clean run.
var ErrNothingToCheck = errors.New("nothing to check")

// WithStdinAs returns the input with standard input in a file's place, for every source. That file is among its paths.
func (in Input) WithStdinAs(name string) (Input, error) {
	if info, err := in.Tree.Stat(name); name == Stdin || err == nil && !info.Mode().IsRegular() {
		return in, fmt.Errorf("%s is not the name of a regular file", name)
	}

	data, err := in.ReadStream(Stdin, in.Stdin)

	switch {
	case errors.Is(err, files.ErrTooLarge):
		return in, fmt.Errorf("standard input: %w; --max-document-size raises the limit", err)
	case err != nil:
		return in, err
	}

	in.Tree = in.Tree.With(name, data)
	in.Paths = append(slices.DeleteFunc(slices.Clone(in.Paths), func(path string) bool { return path == Stdin }), name)

	return in, nil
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

// IsChartTemplate reports whether a real path lies among a chart's templates.
func (in Input) IsChartTemplate(realPath string) bool {
	return slices.ContainsFunc(files.Above(realPath), func(dir string) bool {
		return filepath.Base(dir) == "templates" && files.IsRegular(in.Tree, filepath.Join(dir, "..", "Chart.yaml"))
	})
}

// ReadText returns a file's content as UTF-8, so that a word can be looked for in it however it was saved.
func ReadText(tree files.Tree, name string) ([]byte, error) {
	data, err := files.ReadRegular(tree, name)
	if text, broken := yamlread.ToUTF8(data); broken == nil {
		data = text
	}

	return data, err
}
