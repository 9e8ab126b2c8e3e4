package conftest

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/bundle"
	"github.com/open-policy-agent/opa/v1/loader"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/files"
)

// The limits on what a bundle unpacks to. OPA's loader holds all of it, and limits only each file.
const (
	maxBundleSize = 32 << 20
	// maxBundleSource is for all but JSON, since Rego and YAML take over a hundred times their size to parse.
	maxBundleSource = 8 << 20
	// entryCost is the size of a tar header, so that the limit bounds the number of files too.
	entryCost = 512
)

var bundled = checker.AllBut(".rego", ".json", ".yaml", ".yml", ".gz", bundle.ManifestExt)

// IsBundle reports whether a path is what "opa build" writes, or a directory with a bundle's manifest.
func IsBundle(path string) bool {
	return strings.HasSuffix(path, ".tar.gz") && files.IsRegular(files.Tree{}, path) ||
		files.IsRegular(files.Tree{}, filepath.Join(path, bundle.ManifestExt))
}

// addBundle takes a bundle's modules, in the Rego version that its manifest names, and its data.
// Like "opa eval", it does not verify a signature.
func (s *Source) addBundle(path string, version ast.RegoVersion) error {
	if err := measureBundle(path); err != nil {
		return fmt.Errorf("reading the policies: bundle %s: %w", path, err)
	}

	loaded, err := loader.NewFileLoader().WithProcessAnnotation(true).WithRegoVersion(version).
		WithSkipBundleVerification(true).WithFollowSymlinks(true).WithFilter(bundled).AsBundle(path)
	if err != nil {
		return fmt.Errorf("reading the policies: %w", err)
	}

	for _, file := range loaded.Modules {
		s.Modules[filepath.Join(path, strings.TrimPrefix(file.RelativePath, path))] = file.Parsed
	}

	fillIn(s.Data, loaded.Data)

	return nil
}

// bundleSize adds up a bundle's files.
type bundleSize struct{ total, source int64 }

func (b *bundleSize) add(name string, size int64) error {
	// A header may claim any size.
	size = min(size, maxBundleSize)
	b.total += entryCost + size

	if slices.Contains([]string{".rego", ".yaml", ".yml"}, strings.ToLower(filepath.Ext(name))) {
		b.source += size
	}

	switch {
	case b.total > maxBundleSize:
		return fmt.Errorf("with %s it unpacks to more than %d MiB, which is fleetvet's limit", name, maxBundleSize>>20)
	case b.source > maxBundleSource:
		return fmt.Errorf("with %s it holds more than %d MiB of Rego and YAML, which is fleetvet's limit", name, maxBundleSource>>20)
	default:
		return nil
	}
}

// measureBundle refuses a bundle that is past a limit, before any of it is held.
func measureBundle(path string) error {
	if files.IsRegular(files.Tree{}, path) {
		return measureArchive(path)
	}

	var size bundleSize

	// What cannot be listed or opened, the loader reports.
	names, _ := loader.FilteredPaths([]string{path}, bundled)

	for _, name := range names {
		if info, err := os.Stat(name); err == nil {
			if err := size.add(name, info.Size()); err != nil {
				return err
			}
		}
	}

	return nil
}

func measureArchive(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}

	defer file.Close() //nolint:errcheck // it was only read

	unpacked, err := gzip.NewReader(file)
	if err != nil {
		return err
	}

	var size bundleSize

	for archive := tar.NewReader(unpacked); err == nil; {
		var header *tar.Header
		if header, err = archive.Next(); err == nil {
			err = size.add(header.Name, header.Size)
		}
	}

	if errors.Is(err, io.EOF) {
		return nil
	}

	return err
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
