package deploy

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/fleetvet/fleetvet/internal/files"
)

var (
	// fixtureDir matches the directories in which unit tests keep their input and what they expect.
	fixtureDir = regexp.MustCompile(`(?i)/_*(` + strings.Join([]string{
		`tests?[-_/]?(data|files|resources|assets|cases)|(test[-_]?)?fixtures|snapshots__|test/(expected|golden|e2e|integration)`,
		// No environment has such a name.
		`tests|(e2e|integration|acceptance|functional|unit|\.\w+)[-_]tests?`,
	}, "|") + `)_*$`)
	// scaffoldDir matches the directories that a generator copies to another place, and fills in.
	scaffoldDir = regexp.MustCompile(`(?i)^[._]?(templates?|skeletons?|scaffolds?|boilerplates?)$|\{\{`)
	// suiteName also matches the name of an environment, so such a directory counts only if it holds testCode.
	suiteName = regexp.MustCompile(`(?i)^(.+[-_])?(tests?|e2e)$`)
	testCode  = regexp.MustCompile(`_test\.(go|py)$|^test_.+\.py$|\.bats$|\.(spec|test)\.[jt]s$|Tests?\.(java|kt|cs)$|_spec\.rb$`)
)

// IsFixtureDir reports whether a real path is that of a directory of test data, which is often wrong on purpose.
func IsFixtureDir(realPath string) bool { return fixtureDir.MatchString(filepath.ToSlash(realPath)) }

// markFixtures says which entries lie below a directory that is not deployed as it stands.
func markFixtures(entries []Entry) {
	holdsTestCode, holdsModules := map[string]bool{}, map[string]bool{}

	for _, entry := range entries {
		switch name := filepath.Base(entry.Path); {
		case name == "modules.txt":
			holdsModules[filepath.Dir(entry.Real)] = true
		case !entry.IsDir && !IsManifestName(name) && testCode.MatchString(name):
			for _, dir := range files.Above(entry.Real) {
				holdsTestCode[dir] = true
			}
		}
	}

	// inside holds the marks that each directory gives to its entries.
	inside := map[string]Entry{}

	for i := range entries {
		entry := &entries[i]
		if entry.Named {
			continue
		}

		marks, name := inside[filepath.Dir(entry.Real)], filepath.Base(entry.Real)
		entry.IsFixture, entry.IsScaffold, entry.IsVendored = marks.IsFixture, marks.IsScaffold, marks.IsVendored

		if entry.IsDir {
			marks.IsVendored = marks.IsVendored || name == "vendor" && holdsModules[entry.Real]
			marks.IsFixture = marks.IsFixture || marks.IsVendored || IsFixtureDir(entry.Real) || holdsTestCode[entry.Real] && suiteName.MatchString(name)
			marks.IsScaffold = marks.IsScaffold || scaffoldDir.MatchString(name)
			inside[entry.Real] = marks
		}
	}
}
