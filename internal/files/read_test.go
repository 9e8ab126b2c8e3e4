package files_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fleetvet/fleetvet/internal/files"
)

func TestReadingStopsAtTheLimit(t *testing.T) {
	name := filepath.Join(t.TempDir(), "f.yaml")
	if err := os.WriteFile(name, []byte("a: 1"), 0o600); err != nil {
		t.Fatal(err)
	}

	for source, read := range map[string]func(limit int64) ([]byte, error){
		"file":   func(limit int64) ([]byte, error) { return files.Read(files.Tree{}, name, limit) },
		"stream": func(limit int64) ([]byte, error) { return files.ReadAll(strings.NewReader("a: 1"), limit) },
	} {
		if data, err := read(4); err != nil || string(data) != "a: 1" {
			t.Errorf("%s at the limit: %q, %v", source, data, err)
		}

		if _, err := read(3); err == nil || err.Error() != "it has more than 3 bytes" {
			t.Errorf("%s past the limit: %v", source, err)
		}
	}
}
