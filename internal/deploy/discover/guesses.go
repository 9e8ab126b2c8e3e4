package discover

import (
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/helm"
	"github.com/fleetvet/fleetvet/internal/deploy/kustomize"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// guess is a reason to doubt that something is deployed as it stands. It applies only to what nothing declares, and
// whatever it hides is counted. Each has one test, which also says what follows, and a case in testdata/guesses.txtar
// with a real fault that it must not hide.
type guess struct {
	Guess

	// dir makes all below a directory foreign, and file one file. failure does so for a build or a chart that has failed.
	dir     func(directory) bool
	file    func(candidate) bool
	failure func(g *graph, failed *task) bool
	// patch lets a document lack any field, and fields lets it lack these.
	patch  func(g *graph, doc document.Document, realPath string) bool
	fields func(g *graph, doc document.Document) []fieldpath.Path
	// value opens a gap at one key or string.
	value func(doc document.Document, path fieldpath.Path, text string) bool
	// absent leaves out the step of a build that names a missing file.
	absent func(tree files.Tree, path string, isSecret bool) bool
	// blank opens a gap at what a chart's default fills.
	blank func(ast.Value) bool

	// isCertain counts the gap even if it hides no finding. holdsWhenNamed says that the row rests on more than a name or a text.
	isCertain, holdsWhenNamed bool
}

// Guess describes one for the manual.
type Guess struct {
	Name   string
	Reason finding.Reason
	// Says completes "it ...".
	Says string
}

// Guesses lists them all.
func Guesses() []Guess {
	all := make([]Guess, len(guesses))
	for i, row := range guesses {
		all[i] = row.Guess
	}

	return all
}

// guesses are tried in this order. It is set by init, since some tests look at other rows.
var guesses []*guess

func init() {
	guesses = []*guess{
		{Guess: Guess{"vendored", finding.Undeployed, "lies in a Go module's vendor directory"}, dir: isVendored},
		{Guess: Guess{"archived", finding.Undeployed, "lies below a directory such as archive or deprecated"}, dir: isArchive},
		{Guess: Guess{"test-data", finding.TestFile, "lies below a directory such as testdata, fixtures or tests"}, dir: isTestData},
		{Guess: Guess{"test-code", finding.TestFile, "lies below a directory such as test or e2e that holds test code"}, dir: isTestSuite},
		{Guess: Guess{"test-case", finding.TestFile, "belongs to a test of Chainsaw, kuttl, Kyverno's CLI or gator"}, dir: isTestCase},
		{Guess: Guess{"git-crypt", finding.Encrypted, "is locked by git-crypt"}, file: isLocked},
		{Guess: Guess{"other-file", finding.NotKubernetes, "has no apiVersion, and is a template, a chart's data or JSON with comments"}, file: isOtherTools},
		{Guess: Guess{"chart-data", finding.NotKubernetes, "lies in a chart, which fills it in with tpl"}, file: isChartTemplate},
		{Guess: Guess{"ytt", finding.Template, "has ytt's annotations"}, file: isYtt},
		{Guess: Guess{"template", finding.Template, "does not parse because of Go, Jinja, ERB, Terraform or envsubst syntax"}, file: isTemplate},
		{Guess: Guess{"scaffold", finding.Template, "does not build, and is a template or lies below a directory such as templates or skeleton"}, failure: isScaffold},

		{Guess: Guess{"patch-name", finding.Undeployed, "is named as a patch, and no kustomization lists it"}, patch: isNamedAsPatch},
		{Guess: Guess{"patch-shape", finding.Undeployed, "has a $patch directive, or is a workload without a selector or labels beside a kustomization"}, patch: isShapedAsPatch},
		{Guess: Guess{"patch-target", finding.Undeployed, "is commented out of a kustomization, or has the kind and name of an object that one lists nearby"}, patch: restatesResource},
		{Guess: Guess{"patched-field", finding.Undeployed, "may lack a field that Flux or Argo CD patches into each deployed object of its kind"}, fields: patchedFields},

		{Guess: Guess{"variable", finding.Placeholder, "has a variable such as ${NAME}"}, value: isVariable, isCertain: true},
		{Guess: Guess{"token", finding.Placeholder, "has a placeholder such as $NAME, {{ name }}, <name>, __NAME__ or CHANGEME"}, value: isToken},
		{Guess: Guess{"word", finding.Placeholder, "is in no build, and has a word such as REPLACE_ME or PLACEHOLDER"}, value: isWord},
		{Guess: Guess{"capitals", finding.Placeholder, "has capitals that name their own field, as in name: APP_NAME"}, value: namesItsField},
		{Guess: Guess{"secret-stand-in", finding.Placeholder, "has a stand-in such as xxxx or token-here in a Secret's data"}, value: isSecretStandIn},

		{Guess: Guess{"git-ignored", finding.Absent, "is ignored by git, so that another tool must write it"}, absent: isGitIgnored, holdsWhenNamed: true},
		{Guess: Guess{"secret-file", finding.Absent, "is a Secret's file, which is rarely committed"}, absent: isSecretFile},
		{Guess: Guess{"generated-file", finding.Absent, "has a template beside it or in its name, or is for the Operator SDK to generate"}, absent: isGenerated},

		{Guess: Guess{"blank-default", finding.UnknownValues, "comes from a chart's default that is empty or a stand-in"}, blank: isBlank},
	}
}

func firstGuess(matches func(*guess) bool) *guess {
	if i := slices.IndexFunc(guesses, matches); i >= 0 {
		return guesses[i]
	}

	return nil
}

// of returns the entry for a file or a directory.
func (row *guess) of(file string) finding.Unchecked {
	return row.Reason.At(finding.Location{File: file}, "it %s", row.Says)
}

// gap returns one that gets its document's place and title.
func (row *guess) gap(kind document.GapKind, path fieldpath.Path) document.Gap {
	return document.Gap{Kind: kind, Path: slices.Clone(path), IsGuess: !row.isCertain, Unchecked: finding.Unchecked{Reason: row.Reason, Message: row.Says}}
}

// guessFailure returns the guess that makes a failed node foreign, or nil.
func (g *graph) guessFailure(one *task) *guess {
	if one.Evidence != deploy.Found || one.output.IsMade {
		return nil
	}

	return firstGuess(func(row *guess) bool { return row.failure != nil && row.failure(g, one) })
}

// guessPatch checks a document as a patch if it seems to be one.
func (g *graph) guessPatch(doc document.Document, realPath string) document.Document {
	if doc.Class == document.Other {
		return doc
	}

	if row := firstGuess(func(row *guess) bool { return row.patch != nil && row.patch(g, doc, realPath) }); row != nil {
		return kustomize.AsPart(doc, row.gap(document.MayBeAdded, nil).Unchecked, true)
	}

	return doc
}

// guessValues opens a gap at each key and value that seems to be filled in before the object is applied.
func (g *graph) guessValues(doc document.Document) document.Document {
	if doc.Class != document.Object && doc.Class != document.Untyped || doc.Stage == document.Ingredient {
		return doc
	}

	doc = withBareActions(doc)

	var gaps []document.Gap

	try := func(kind document.GapKind, path fieldpath.Path, text string) {
		if !mayBePlaceholder(text) && !isSecretData(doc, path) || isExpanded(path) || slices.ContainsFunc(doc.Notes.Build.Variables, path.HasPrefix) {
			return
		}

		if row := firstGuess(func(row *guess) bool { return row.value != nil && row.value(doc, path, strings.TrimSpace(text)) }); row != nil {
			gaps = append(gaps, row.gap(kind, path))
		}
	}

	fieldpath.Walk(doc.Value, func(path fieldpath.Path, value *ast.Term) {
		if key, _ := path.KeyAt(len(path) - 1); strings.ContainsAny(key, "${<_%@") && token.MatchString(key) {
			try(document.UnknownKey, path, key)
		}

		if text, isText := value.Value.(ast.String); isText {
			try(document.UnknownValue, path, string(text))
		}
	})

	for _, row := range guesses {
		if row.fields != nil {
			for _, path := range row.fields(g, doc) {
				gaps = append(gaps, row.gap(document.MayBeAdded, path))
			}
		}
	}

	return doc.With(gaps...)
}

// guessUnlessNamed is guessValues for a built object, which gets no guess if the user has named its file.
func (g *graph) guessUnlessNamed(doc document.Document) document.Document {
	guessed := g.guessValues(doc)
	if len(guessed.Gaps) > len(doc.Gaps) {
		if realPath, _ := g.input().Tree.Resolve(doc.Place().File); g.byReal[realPath] != nil && g.byReal[realPath].isNamed {
			return doc
		}
	}

	return guessed
}

// whyAbsent returns the test for the missing files of a build that someone makes in a work tree.
func whyAbsent(tree files.Tree, evidence deploy.Evidence) func(path string, isSecret bool) string {
	return func(path string, isSecret bool) string {
		if row := firstGuess(func(row *guess) bool {
			return row.absent != nil && (evidence == deploy.Found || row.holdsWhenNamed) && row.absent(tree, path, isSecret)
		}); row != nil {
			return row.Says
		}

		return ""
	}
}

// guessChart returns the guesses about a chart that is only found.
func guessChart() *helm.Found {
	return &helm.Found{
		IsBlank: func(value ast.Value) bool {
			return firstGuess(func(row *guess) bool { return row.blank != nil && row.blank(value) }) != nil
		},
	}
}
