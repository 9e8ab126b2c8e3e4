package deploy

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/fleetvet/fleetvet/internal/files"
)

// Covers returns a test for whether a file is one of the input's paths or lies below
// one. Find goes further: for one file of a chart or a package, it gives all of that.
func (in Input) Covers() func(file string) bool {
	// Without a working directory, relative names are compared as they are.
	workDir, _ := in.Tree.Abs(".")
	absolute := func(path string) string {
		if filepath.IsAbs(path) {
			return filepath.Clean(path)
		}

		return filepath.Join(workDir, path)
	}

	named := map[string]bool{}
	for _, path := range in.Paths {
		named[absolute(path)] = true
	}

	return func(file string) bool {
		return named[absolute(file)] || slices.ContainsFunc(files.Above(absolute(file)), func(dir string) bool { return named[dir] })
	}
}

// WithStdinAs returns the input with standard input in a file's place, for every source. That file is among its paths.
func (in Input) WithStdinAs(name string) (Input, error) {
	if info, err := in.Tree.Stat(name); name == Stdin || err == nil && !info.Mode().IsRegular() {
		return in, fmt.Errorf("%s is not the name of a regular file", name)
	}

	data, err := files.ReadAll(in.Stdin, in.MaxFileSize())

	switch {
	case errors.Is(err, files.ErrTooLarge):
		return in, fmt.Errorf("standard input: %w; --max-document-size raises the limit", err)
	case err != nil:
		return in, fmt.Errorf("standard input: %w", err)
	case isBlank(data):
		return in, errEmpty(Stdin)
	}

	in.Tree = in.Tree.With(name, data)
	in.Paths = append(slices.DeleteFunc(slices.Clone(in.Paths), func(path string) bool { return path == Stdin }), name)

	return in, nil
}
