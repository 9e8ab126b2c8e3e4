package file

import (
	"bytes"
	"encoding/json"
	"iter"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

var (
	commentedJSON = finding.Reason{ID: "not-kubernetes", Noun: "commented JSON file", Harmless: true}
	notJSON       = finding.Reason{ID: "not-kubernetes", Noun: "text file{s} named as JSON", Harmless: true}
	chartData     = finding.Reason{ID: "chart-data", Noun: "chart data file", Harmless: true}
	otherTemplate = finding.Reason{ID: "not-kubernetes", Noun: "non-Kubernetes template", Harmless: true}
	template      = finding.Reason{ID: "template", Noun: "template{s} of another tool", Advice: "pipe in what it renders"}
	testFile      = finding.Reason{ID: "test-file", Noun: "test file", Advice: "name one to have it checked"}
	locked        = finding.Reason{ID: "encrypted", Noun: "file{s} encrypted by git-crypt", Advice: "run git-crypt unlock"}
	vendored      = finding.Reason{ID: "vendored", Noun: "file{s} of vendored Go modules", Advice: "name one to have it checked"}
)

// IsOtherTools reports whether a reason stands for manifests that another tool renders or tests with.
func IsOtherTools(reason finding.Reason) bool {
	return reason == template || reason == testFile || reason == deploy.Outside
}

var (
	jsonComment = regexp.MustCompile(`(?m)(^|[\s,{\[])/[/*]`)
	jsonStart   = regexp.MustCompile(`^\s*[{\[]`)
	// yttAnnotation is a comment that ytt runs, such as "#@ load(...)" or "#@overlay/match".
	yttAnnotation = regexp.MustCompile(`(?m)(^|[ \t])#@( |[a-z]+/)`)
)

// isWalked reports whether only a walk has met the file. One that is named, piped or listed is about to be applied.
func (r reader) isWalked() bool { return !r.Named && !r.Listed }

// foreign recognises a file that has the name of a manifest, and is not what a cluster will get.
func (r reader) foreign(data []byte) (finding.Reason, bool) {
	if !r.isWalked() {
		return finding.Reason{}, false
	}

	if r.IsVendored {
		return vendored, true
	}

	if bytes.HasPrefix(data, []byte("\x00GITCRYPT\x00")) {
		return locked, true
	}

	text, err := yamlread.ToUTF8(data)
	if err != nil {
		return finding.Reason{}, false
	}

	isTyped := bytes.Contains(text, []byte("apiVersion"))
	isBrokenJSON := !isTyped && strings.EqualFold(filepath.Ext(r.Path), ".json") && !json.Valid(text)

	switch {
	case r.isTestFile && (isTyped || bytes.Contains(text, []byte("kind")) || r.firstUnreadable(text) > 0), len(testsIn(r.Path, text)) > 0:
		return testFile, true
	case isBrokenJSON && jsonComment.Match(text):
		return commentedJSON, true
	case isBrokenJSON && !jsonStart.Match(text) && r.firstUnreadable(text) > 0:
		return notJSON, true
	case r.InChart && filepath.Base(filepath.Dir(r.Path)) == "crds":
		// Helm applies these as they are.
		return finding.Reason{}, false
	case r.InChart:
		// A chart reads its data through .Files and tpl.
		return chartData, !isTyped && r.firstUnreadable(text) > 0 || isTyped && (r.isTemplate(text) || r.hasActions(text))
	case !isTyped:
		return otherTemplate, r.isYtt(text) || deploy.HasTemplateSyntax(text) && r.firstUnreadable(text) > 0
	default:
		return template, r.isYtt(text) || r.isTemplate(text)
	}
}

func (r reader) isTemplate(text []byte) bool { return deploy.IsTemplate(text, r.firstUnreadable) }

// hasActions reports whether a text that parses is still a template: an action is unquoted, or makes an object's name.
func (r reader) hasActions(text []byte) bool {
	if !bytes.Contains(text, []byte("{{")) {
		return false
	}

	for doc := range r.documents(text) {
		if slices.ContainsFunc(doc.Notes.Faults, func(fault yamlread.Fault) bool { return fault.IsCollectionKey }) || strings.Contains(doc.Title(), "{{") {
			return true
		}
	}

	return false
}

// isYtt reports whether the text has annotations of its own, beside those of any template that it holds in a string.
func (r reader) isYtt(text []byte) bool {
	if !bytes.Contains(text, []byte("#@")) {
		return false
	}

	count := len(yttAnnotation.FindAllIndex(text, -1))

	for doc := range r.documents(text) {
		fieldpath.Where(doc.Value, func(_, value *ast.Term) bool {
			count -= len(yttAnnotation.FindAllStringIndex(terms.Text(value), -1))

			return false
		})
	}

	return count > 0
}

// firstUnreadable returns the line of the first fault that spoils a whole document, or 0.
func (r reader) firstUnreadable(text []byte) int {
	for doc := range r.documents(text) {
		if slices.ContainsFunc(doc.Notes.Faults, func(fault yamlread.Fault) bool { return len(fault.Path) == 0 }) {
			return doc.Start().Line
		}
	}

	return 0
}

// documents keeps none, so that a long file takes little memory.
func (r reader) documents(text []byte) iter.Seq[document.Document] {
	return func(yield func(document.Document) bool) {
		for _, part := range r.texts(text) {
			for _, parsed := range part.Documents() {
				if !yield(document.New(r.Path, parsed)) {
					return
				}
			}
		}
	}
}
