package file

import (
	"bytes"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// harnessGroups are the API groups of Chainsaw, kuttl, Kyverno's CLI and gator. No cluster serves them.
var harnessGroups = []string{"chainsaw.kyverno.io/", "kuttl.dev/", "cli.kyverno.io/", "test.gatekeeper.sh/"}

var (
	// testName matches the files that may define a test. kuttl's steps have a number.
	testName      = regexp.MustCompile(`(?i)(^[0-9]+-|test|suite).*\.ya?ml$`)
	assertionName = regexp.MustCompile(`^[0-9]+-((assert|errors)([-_.].*)?|error)\.ya?ml$`)
	// appliedField matches the fields of a test that may name a manifest which is also deployed.
	appliedField = regexp.MustCompile(`\b(apply|create|policies|template|constraint)\b`)
)

func isTest(doc document.Document) bool {
	return slices.ContainsFunc(harnessGroups, func(group string) bool { return strings.HasPrefix(doc.Text("apiVersion"), group) })
}

// testsIn returns the documents of a file that are addressed to a test harness.
func testsIn(name string, text []byte) []document.Document {
	if !slices.ContainsFunc(harnessGroups, func(group string) bool { return bytes.Contains(text, []byte(group)) }) {
		return nil
	}

	return slices.DeleteFunc(document.Read(name, text), func(doc document.Document) bool { return !isTest(doc) })
}

// harness knows the files that tests assert on or feed in. Those are partial, or wrong on purpose, as often as not.
type harness struct {
	// These hold real paths. A test owns its directory, unless the user has named that or a part of it.
	dirs, files, named map[string]bool
}

func findHarness(input deploy.Input, entries []deploy.Entry) harness {
	h := harness{dirs: map[string]bool{}, files: map[string]bool{}, named: map[string]bool{}}

	for _, entry := range entries {
		name, dir := filepath.Base(entry.Path), filepath.Dir(entry.Real)

		switch {
		case entry.IsDir:
			h.named[entry.Real] = entry.Named
		case entry.IsStream || entry.Err != nil:
		case assertionName.MatchString(name):
			h.dirs[dir], h.files[entry.Real] = true, true
		case testName.MatchString(name) && !input.Ignores(entry.Path):
			if data, err := files.ReadRegular(input.Tree, entry.Path); err == nil {
				for _, test := range testsIn(name, data) {
					h.add(dir, test)
				}
			}
		}
	}

	return h
}

func (h harness) add(dir string, test document.Document) {
	// A suite only gathers tests, and may stand beside anything.
	isCase := slices.Contains([]string{"Test", "TestStep", "TestAssert"}, test.Text("kind"))
	h.dirs[dir] = h.dirs[dir] || isCase

	for _, path := range fieldpath.Where(test.Value, func(_, value *ast.Term) bool { return deploy.IsManifestName(terms.Text(value)) }) {
		value, _ := test.Value.Find(ast.Ref(path))
		name := terms.Text(ast.NewTerm(value))

		// A manifest that a test applies from elsewhere is most likely the real one.
		if !appliedField.MatchString(path.Term().String()) || isCase && filepath.Base(name) == filepath.Clean(name) {
			h.files[filepath.Join(dir, name)] = true
		}
	}
}

func (h harness) owns(realPath string) bool {
	for dir := filepath.Dir(realPath); !h.named[dir] && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if h.dirs[dir] {
			return true
		}
	}

	return h.files[realPath]
}
