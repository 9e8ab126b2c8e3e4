package file

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

var (
	commentedJSON = finding.Reason{ID: "not-kubernetes", Noun: "commented JSON file", Harmless: true}
	chartData     = finding.Reason{ID: "chart-data", Noun: "chart data file", Harmless: true}
	otherTemplate = finding.Reason{ID: "not-kubernetes", Noun: "non-Kubernetes template", Harmless: true}
)

var jsonComment = regexp.MustCompile(`(?m)(^|[\s,{\[])/[/*]`)

// foreign recognises a file that has the name of a manifest, would not parse as one, and plainly is none.
func (r reader) foreign(data []byte) (finding.Reason, bool) {
	isWalked := !r.Named && !r.Listed
	isJSON := isWalked && strings.EqualFold(filepath.Ext(r.Path), ".json")
	hasActions := isWalked && bytes.Contains(data, []byte("{{"))

	if !isJSON && !hasActions && !r.InChart {
		return finding.Reason{}, false
	}

	text, err := yamlread.ToUTF8(data)
	if err != nil {
		return finding.Reason{}, false
	}

	isTyped := bytes.Contains(text, []byte("apiVersion"))

	switch {
	case isJSON && !isTyped && !json.Valid(text) && jsonComment.Match(text):
		return commentedJSON, true
	case r.InChart && isChartData(r.Path, text, isTyped):
		return chartData, true
	default:
		return otherTemplate, hasActions && !isTyped && yamlread.FirstError(r.Path, text) != nil
	}
}

// isChartData recognises the files that a chart reads through .Files and tpl.
// Its crds/ are applied as they are.
func isChartData(name string, text []byte, isTyped bool) bool {
	if filepath.Base(filepath.Dir(name)) == "crds" || isTyped && !bytes.Contains(text, []byte("{{")) {
		return false
	}

	return slices.ContainsFunc(document.Read(name, text), func(doc document.Document) bool {
		return doc.Class == document.Unreadable || isTyped && (doc.Notes.Problems() != nil || strings.Contains(doc.Title(), "{{"))
	})
}
