package file

import (
	"bytes"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/source"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// harnessGroups are the API groups of Chainsaw, kuttl, Kyverno's CLI and gator. No cluster serves them.
var harnessGroups = []string{"chainsaw.kyverno.io/", "kuttl.dev/", "cli.kyverno.io/", "test.gatekeeper.sh/"}

var (
	testName = regexp.MustCompile(`(?i)(test|suite).*\.ya?ml$`)
	// kuttl, and Chainsaw without a Test, take a directory's steps from the names of its files.
	stepName      = regexp.MustCompile(`^[0-9]+-`)
	assertionName = regexp.MustCompile(`^[0-9]+-(assert|errors?)([-_.].*)?\.ya?ml$`)
	// appliedField matches the fields of a test that may name a manifest which is also deployed.
	appliedField = regexp.MustCompile(`\b(apply|create|policies|template|constraint)\b`)
)

func isTest(doc document.Document) bool {
	return slices.ContainsFunc(harnessGroups, func(group string) bool { return strings.HasPrefix(doc.Text("apiVersion"), group) })
}

// holdsTest reports whether some document of a file is addressed to a test harness.
func holdsTest(name string, text []byte) bool {
	mentions := func(group string) bool { return bytes.Contains(text, []byte(group)) }

	return slices.ContainsFunc(harnessGroups, mentions) && slices.ContainsFunc(document.Read(name, text), isTest)
}

// harness knows the files that tests assert on or feed in. Those are partial, or wrong on purpose, as often as not.
type harness struct {
	// tests and steps hold directories, and named holds files, by real path.
	tests, steps, named map[string]bool
}

func findHarness(input source.Input, entries []source.Entry) harness {
	h := harness{tests: map[string]bool{}, steps: map[string]bool{}, named: map[string]bool{}}
	roots := map[string]bool{}

	for _, entry := range entries {
		name, dir := filepath.Base(entry.Path), filepath.Dir(entry.Real)

		switch {
		case entry.IsDir:
			roots[entry.Real] = entry.Named
		case entry.IsStream || entry.Err != nil:
		case assertionName.MatchString(name):
			h.steps[dir] = true
		case testName.MatchString(name) && !input.Ignores(entry.Path):
			if data, err := files.ReadRegular(input.Tree, entry.Path); err == nil && holdsTest(name, data) {
				h.add(dir, document.Read(name, data), roots[dir])
			}
		}
	}

	return h
}

// add takes in the tests of one file. A test owns its directory, unless that is where the walk starts.
func (h harness) add(dir string, docs []document.Document, isRoot bool) {
	for _, doc := range docs {
		if !isTest(doc) {
			continue
		}

		h.tests[dir] = h.tests[dir] || !isRoot && doc.Text("kind") == "Test"

		for _, path := range fieldpath.Where(doc.Value, func(_, value *ast.Term) bool { return source.IsManifestName(terms.Text(value)) }) {
			value, _ := doc.Value.Find(ast.Ref(path))
			name := terms.Text(ast.NewTerm(value))

			// A manifest that a test applies from elsewhere is most likely the real one.
			if !appliedField.MatchString(path.Term().String()) || filepath.IsLocal(name) && doc.Text("kind") == "Test" {
				h.named[filepath.Join(dir, name)] = true
			}
		}
	}
}

func (h harness) owns(realPath string) bool {
	if h.named[realPath] || h.steps[filepath.Dir(realPath)] && stepName.MatchString(filepath.Base(realPath)) {
		return true
	}

	for dir := filepath.Dir(realPath); !h.tests[dir]; dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return false
		}
	}

	return true
}
