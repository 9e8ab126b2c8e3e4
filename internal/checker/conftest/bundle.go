package conftest

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/bundle"
	"github.com/open-policy-agent/opa/v1/loader"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/files"
)

// IsBundle reports whether a path is what "opa build" writes, or a directory with a bundle's manifest.
func IsBundle(path string) bool {
	return strings.HasSuffix(path, ".tar.gz") && files.IsRegular(files.Tree{}, path) ||
		files.IsRegular(files.Tree{}, filepath.Join(path, bundle.ManifestExt))
}

// addBundle takes a bundle's modules, in the Rego version that its manifest names, and its data.
// Like "opa eval", it does not verify a signature.
func (s *Source) addBundle(path string, version ast.RegoVersion) error {
	loaded, err := loader.NewFileLoader().WithProcessAnnotation(true).WithRegoVersion(version).
		WithSkipBundleVerification(true).WithFollowSymlinks(true).WithFilter(checker.AllBut(".rego", ".json", ".yaml", ".yml", ".gz", bundle.ManifestExt)).AsBundle(path)
	if err != nil {
		return fmt.Errorf("reading the policies: %w", err)
	}

	for _, file := range loaded.Modules {
		s.Modules[filepath.Join(path, strings.TrimPrefix(file.RelativePath, path))] = file.Parsed
	}

	fillIn(s.Data, loaded.Data)

	return nil
}

// fillIn adds what is missing, so that the user's own data wins over a bundle's.
func fillIn(data, defaults map[string]any) {
	for key, value := range defaults {
		given, isGiven := data[key]
		if !isGiven {
			data[key] = value
		}

		inner, isMap := given.(map[string]any)
		if more, hasMore := value.(map[string]any); isMap && hasMore {
			fillIn(inner, more)
		}
	}
}
