package discover_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fleetvet/fleetvet/internal/check"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/corpus"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
)

func TestExpansionHasALimit(t *testing.T) {
	list := func(key string, count int) string {
		var elements strings.Builder
		for i := range count {
			fmt.Fprintf(&elements, "{%s: '%d'},", key, i)
		}

		return "list: {elements: [" + elements.String() + "]}"
	}
	matrix := func(a, b string) string { return "matrix: {generators: [{" + a + "}, {" + b + "}]}" }

	for name, test := range map[string]struct {
		generator          string
		sets, applications int
		want               string
	}{
		"at the limit":   {matrix(list("a", 40), list("b", 50)), 1, 2000, ""},
		"one more":       {list("a", 2001), 1, 2000, "only the first 2000 of its Applications"},
		"a billion":      {matrix(list("c", 1000), matrix(list("a", 1000), list("b", 1000))), 1, 2000, "only the first 2000 combinations"},
		"with a filter":  {matrix(list("a", 50), list("b", 50)) + ", selector: {matchLabels: {b: '1'}}", 1, 40, "only the first 2000 combinations"},
		"sets of a size": {matrix(list("a", 40), list("b", 50)), 20, 6000, "more than 5000 deployments"},
	} {
		t.Run(name, func(t *testing.T) {
			var sets strings.Builder
			for i := range test.sets {
				fmt.Fprintf(&sets, "---\n{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: s%d}, "+
					"spec: {generators: [{%s}], template: {metadata: {name: 's%[1]d-{{a}}-{{b}}'}}}}\n", i, test.generator)
			}

			dir := t.TempDir()
			if err := corpus.Write(filepath.Join(dir, "sets.yaml"), []byte(sets.String())); err != nil {
				t.Fatal(err)
			}

			batch, err := check.Load(t.Context(), check.Options{
				Input: deploy.Input{Tree: files.Tree{Dir: dir}, Paths: []string{"."}}, Config: &config.Config{}, Sources: check.SourceOptions{RenderTime: time.Minute},
			})
			if err != nil {
				t.Fatal(err)
			}

			applications := 0

			for _, doc := range batch.Documents {
				if doc.Kind() == "Application" {
					applications++
				}
			}

			isCounted := slices.ContainsFunc(batch.Unchecked, func(left finding.Unchecked) bool { return strings.Contains(left.Message, test.want) })
			if applications != test.applications || isCounted != (test.want != "") {
				t.Errorf("%d Applications, and %.500v", applications, fmt.Sprint(batch.Unchecked))
			}
		})
	}
}
