package source

import "path/filepath"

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
		for path := absolute(file); !named[path]; path = filepath.Dir(path) {
			if path == filepath.Dir(path) {
				return false
			}
		}

		return true
	}
}
