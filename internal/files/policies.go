package files

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/bundle"
	"github.com/open-policy-agent/opa/v1/loader"
)

// maxDepth is reached only through a loop of links. OPA's loader would take exponential time on two of those.
const maxDepth = 32

// loaded are the extensions of the files that OPA's loaders read.
var loaded = []string{".rego", ".json", ".yaml", ".yml", ".gz", ".wasm", bundle.ManifestExt}

// CheckPolicies is Check for a path of policies or data, and for each link that OPA's loader would follow below it.
// As for that loader, the path may be a file:// URL, or have a prefix as in "a.b:folder". Names that match a pattern are left out.
func (t Tree) CheckPolicies(path string, ignore ...string) (failure error) {
	if _, err := os.Lstat(path); err == nil && loaderPath(path) != path {
		return fmt.Errorf("%s exists, but OPA reads that name as %s", path, loaderPath(path))
	}

	failure = t.Check(loaderPath(path))

	// What cannot be listed, the loader reports.
	_, _ = loader.FilteredPaths([]string{path}, func(name string, info fs.FileInfo, depth int) bool {
		if failure != nil || !info.IsDir() && !slices.Contains(loaded, strings.ToLower(filepath.Ext(name))) ||
			slices.ContainsFunc(ignore, func(pattern string) bool { return loader.GlobExcludeName(pattern, 1)(name, info, depth) }) {
			return true
		}

		if own, err := os.Lstat(name); depth == 0 || err != nil || own.Mode()&fs.ModeSymlink != 0 {
			if failure = t.Check(name); failure == nil && depth > maxDepth {
				failure = fmt.Errorf("the symbolic links below %s form a loop", path)
			}
		}

		return failure != nil
	})

	return failure
}

// loaderPath returns the file or folder that OPA's loader reads for a path.
func loaderPath(path string) string {
	_, name := loader.SplitPrefix(path)

	return strings.TrimPrefix(name, "file://")
}
