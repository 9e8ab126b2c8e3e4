package conftest

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fleetvet/fleetvet/internal/checker"
)

// writeBundle writes files of these sizes as a directory and as an archive, and returns both paths.
func writeBundle(t *testing.T, sizes map[string]int) []string {
	t.Helper()

	var packed bytes.Buffer

	dir, path := t.TempDir(), filepath.Join(t.TempDir(), "bundle.tar.gz")
	zipped, err := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	archive := tar.NewWriter(zipped)

	for name, size := range sizes {
		content := []byte(`{"` + strings.Trim(filepath.Ext(name), ".") + `": 1}` + strings.Repeat(" ", size))
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), content, 0o600), archive.WriteHeader(&tar.Header{Name: "/" + name, Size: int64(len(content))}))

		_, failure := archive.Write(content)
		err = errors.Join(err, failure)
	}

	err = errors.Join(err, archive.Close(), zipped.Close())
	if err := errors.Join(err, os.WriteFile(path, packed.Bytes(), 0o600), os.WriteFile(filepath.Join(dir, ".manifest"), []byte("{}"), 0o600)); err != nil {
		t.Fatal(err)
	}

	return []string{dir, path}
}

func TestABundlePastItsLimitIsRefused(t *testing.T) {
	for want, sizes := range map[string]map[string]int{
		"":                                 {"data.json": maxBundleSize - 4*entryCost},
		"unpacks to more than 32 MiB":      {"data.json": maxBundleSize / 2, "other.json": maxBundleSize / 2},
		"more than 8 MiB of Rego and YAML": {"data.yaml": maxBundleSource / 2, "main.rego": maxBundleSource / 2},
	} {
		for _, path := range writeBundle(t, sizes) {
			_, err := Read(checker.PolicyOptions{Policies: []string{path}})
			if (err == nil) != (want == "") || err != nil && (!strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path)) {
				t.Errorf("want %q, got %v", want, err)
			}
		}
	}
}
