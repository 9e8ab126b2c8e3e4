package docs_test

import (
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/fleetvet/fleetvet/"

func TestImportsPointDownTheTable(t *testing.T) {
	page, err := os.ReadFile("architecture.md")
	if err != nil {
		t.Fatal(err)
	}

	var layers []string
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z/]+)` \\|").FindAllSubmatch(page, -1) {
		layers = append(layers, module+string(row[1]))
	}

	layerOf := func(name string) int {
		// A package without a row of its own belongs to the nearest directory above it that has one.
		for name != "." && !slices.Contains(layers, name) {
			name = path.Dir(name)
		}

		return slices.Index(layers, name)
	}

	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`,
		"../cmd/...", "../internal/...", "../policies/...", "../builtins/...").Output()
	if err != nil {
		t.Fatal(err)
	}

	for _, layer := range layers {
		if !strings.Contains("\n"+string(listing), "\n"+layer+" ") {
			t.Errorf("architecture.md lists %s, which does not exist", layer)
		}
	}

	for line := range strings.Lines(string(listing)) {
		names := strings.Fields(line)
		if layerOf(names[0]) < 0 {
			t.Errorf("architecture.md does not list %s", names[0])
		}

		for _, imported := range names[1:] {
			if strings.HasPrefix(imported, module) && layerOf(imported) < layerOf(names[0]) {
				t.Errorf("%s imports %s, which is not below it", names[0], imported)
			}
		}
	}
}
