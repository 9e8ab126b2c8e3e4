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

	for _, cell := range regexp.MustCompile("(?m)^\\| (`[^|]+`) \\|").FindAllSubmatch(page, -1) {
		for name := range strings.SplitSeq(strings.ReplaceAll(string(cell[1]), "`", ""), ", ") {
			if !slices.Contains([]string{"cmd/fleetvet", "policies", "builtins"}, name) {
				name = "internal/" + name
			}

			layers = append(layers, module+name)
		}
	}

	layerOf := func(name string) int {
		// A package that is not listed belongs to the nearest directory above it that is.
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
				t.Errorf("%s imports %s, which does not come after it", names[0], imported)
			}
		}
	}
}
