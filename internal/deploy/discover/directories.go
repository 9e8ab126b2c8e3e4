package discover

import (
	"bytes"
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/file"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// directory is what the guesses know of one.
type directory struct {
	real string
	// holdsTestCode counts the directories below it too.
	holdsTestCode, holdsModules, holdsTestCase bool
}

var (
	// testData leaves out test and integration-test, which are also names of environments.
	testData = regexp.MustCompile(`(?i)/_*(tests?[-_/]?(data|files|resources|assets|cases)|(test[-_]?)?fixtures|snapshots__|` +
		`test/(expected|golden|e2e|integration)|tests|(e2e|integration|acceptance|functional|unit)[-_]tests|\.\w+[-_]tests?)_*$`)
	suiteName   = regexp.MustCompile(`(?i)^(.+[-_])?(tests?|e2e)$`)
	testCode    = regexp.MustCompile(`_test\.(go|py)$|^test_.+\.py$|\.bats$|\.(spec|test)\.[jt]s$|Tests?\.(java|kt|cs)$|_spec\.rb$`)
	archiveName = regexp.MustCompile(`(?i)^[._]*(archived?|archives|attic|deprecated|retired|graveyard)$`)
	// assertion matches the file in which kuttl is told what to expect after a step.
	assertion = regexp.MustCompile(`^[0-9]+-assert([-_.].*)?\.ya?ml$`)
)

func isVendored(dir directory) bool { return dir.holdsModules && filepath.Base(dir.real) == "vendor" }
func isArchive(dir directory) bool  { return archiveName.MatchString(filepath.Base(dir.real)) }
func isTestData(dir directory) bool { return testData.MatchString(filepath.ToSlash(dir.real)) }
func isTestCase(dir directory) bool { return dir.holdsTestCase }

func isTestSuite(dir directory) bool {
	return dir.holdsTestCode && suiteName.MatchString(filepath.Base(dir.real))
}

// MarksDirectory reports whether a file that is no manifest says something of its directory, or may belong to a helmfile.
func MarksDirectory(name string) bool {
	return name == "modules.txt" || strings.HasSuffix(name, ".gotmpl") || testCode.MatchString(name)
}

// harnessGroups are the API groups of Chainsaw, kuttl, Kyverno's CLI and gator. No cluster serves them.
var harnessGroups = []string{"chainsaw.kyverno.io/", "kuttl.dev/", "cli.kyverno.io/", "test.gatekeeper.sh/"}

// testsIn returns the documents of a file that are addressed to a test harness.
func testsIn(c candidate) []document.Document {
	if !slices.ContainsFunc(harnessGroups, func(group string) bool { return bytes.Contains(c.text, []byte(group)) }) {
		return nil
	}

	return slices.DeleteFunc(slices.Collect(c.Documents(c.text)), func(doc document.Document) bool {
		return !slices.ContainsFunc(harnessGroups, func(group string) bool { return strings.HasPrefix(doc.Text("apiVersion"), group) })
	})
}

// appliedField matches the fields of a test that may name a manifest which is also deployed.
var appliedField = regexp.MustCompile(`\b(apply|create|policies|template|constraint)\b`)

// surveyDirectories gives each directory the first guess that holds for it, or for one above it.
// A named path is exempt, and so are the directories that lead to it.
func (g *graph) surveyDirectories() {
	facts, leadsToNamed := map[string]*directory{}, map[string]bool{}
	of := func(dir string) *directory {
		facts[dir] = cmp.Or(facts[dir], &directory{real: dir})

		return facts[dir]
	}

	for _, one := range g.entries {
		name, dir := filepath.Base(one.path), filepath.Dir(one.real)

		for _, above := range files.Above(one.real) {
			if one.isNamed {
				leadsToNamed[above] = true
			} else if one.isDir || deploy.IsManifestName(name) || !testCode.MatchString(name) {
				break
			}

			of(above).holdsTestCode = of(above).holdsTestCode || !one.isNamed
		}

		if name == "modules.txt" {
			of(dir).holdsModules = true
		}

		if one.tests != nil || assertion.MatchString(name) {
			of(dir).holdsTestCase = g.markTest(one) || of(dir).holdsTestCase
		}
	}

	for _, one := range g.entries {
		if one.isDir && !one.isNamed && !leadsToNamed[one.real] {
			one.guess = cmp.Or(g.guessAbove(one), firstGuess(func(row *guess) bool { return row.dir != nil && row.dir(*of(one.real)) }))
		}
	}
}

// markTest marks a test and the files that it asserts on, and reports whether it owns its whole directory.
// A suite only gathers tests, and may stand beside anything.
func (g *graph) markTest(one *entry) (isCase bool) {
	row := firstGuess(func(row *guess) bool { return row.dir != nil && row.dir(directory{holdsTestCase: true}) })
	one.guess, isCase = row, one.tests == nil

	for _, test := range one.tests {
		isCase = isCase || slices.Contains([]string{"Test", "TestStep", "TestAssert"}, test.Kind())

		fieldpath.Walk(test.Value, func(path fieldpath.Path, value *ast.Term) {
			name := terms.Text(value)

			// A manifest that a test applies from elsewhere is most likely the real one.
			if named := g.byReal[filepath.Join(filepath.Dir(one.real), name)]; named != nil && !named.isDir &&
				(!appliedField.MatchString(path.Term().String()) || isCase && filepath.Base(name) == filepath.Clean(name)) {
				named.guess = row
			}
		})
	}

	return isCase
}

// guessAbove returns the guess of the directory that holds an entry, or nil.
func (g *graph) guessAbove(one *entry) *guess {
	if dir := g.byReal[filepath.Dir(one.real)]; dir != nil {
		return dir.guess
	}

	return nil
}

// scaffoldDir matches the directories that a generator copies to another place, and fills in.
var scaffoldDir = regexp.MustCompile(`(?i)^[._]?(templates?|skeletons?|scaffolds?|boilerplates?)$|\{\{`)

func isScaffold(g *graph, failed *task) bool {
	for dir := g.byReal[failed.Root]; dir != nil && !dir.isNamed; dir = g.byReal[filepath.Dir(dir.real)] {
		if scaffoldDir.MatchString(filepath.Base(dir.real)) {
			return true
		}

		if dir.real == filepath.Dir(dir.real) {
			break
		}
	}

	own := []string{filepath.Join(failed.Root, "Chart.yaml"), filepath.Join(failed.Root, "values.yaml")}
	if failed.Kind == deploy.Build {
		own = failed.Inputs[:1]
	}

	return slices.ContainsFunc(own, func(path string) bool {
		c := candidate{File: file.File{Input: g.input(), Path: path}, isTyped: true}
		c.text, _ = deploy.ReadText(g.input().Tree, path)

		return isTemplate(c) || hasBareAction(c)
	})
}

func isGitIgnored(tree files.Tree, path string, _ bool) bool  { return tree.IsGitIgnored(path) }
func isSecretFile(_ files.Tree, _ string, isSecret bool) bool { return isSecret }

func isGenerated(tree files.Tree, path string, _ bool) bool {
	return strings.HasSuffix(path, ".clusterserviceversion.yaml") || strings.Contains(path, "{{") || strings.Contains(path, "${") ||
		slices.ContainsFunc([]string{".tmpl", ".tpl", ".template", ".j2", ".in", ".example", ".sample", ".dist"}, func(suffix string) bool {
			return files.IsRegular(tree, path+suffix)
		})
}
