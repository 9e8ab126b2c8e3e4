package input

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/fleetvet/fleetvet/internal/manifest"
)

var jsonComment = regexp.MustCompile(`(?m)(^|[\s,{\[])/[/*]`)

// foreign names what a file is, if it is plainly no manifest though it has the
// name of one and would not parse as one. It returns "" for a file to be read.
func (r reader) foreign(data []byte) string {
	isJSON := r.walked && strings.EqualFold(filepath.Ext(r.name), ".json")
	hasActions := r.walked && bytes.Contains(data, []byte("{{"))

	if !isJSON && !hasActions && !r.inChart {
		return ""
	}

	text, err := manifest.ToUTF8(data)
	if err != nil {
		return ""
	}

	isTyped := bytes.Contains(text, []byte("apiVersion"))

	switch {
	case isJSON && !isTyped && !json.Valid(text) && jsonComment.Match(text):
		return "commented JSON file"
	case r.inChart && isChartData(r.name, text, isTyped):
		return "chart data file"
	case hasActions && !isTyped && manifest.FirstUnreadable(manifest.Read(r.name, text)) != nil:
		return "non-Kubernetes template"
	default:
		return ""
	}
}

// isChartData recognises the files that a chart reads through .Files and tpl.
// Its crds/ are applied as they are.
func isChartData(name string, text []byte, isTyped bool) bool {
	if filepath.Base(filepath.Dir(name)) == "crds" || isTyped && !bytes.Contains(text, []byte("{{")) {
		return false
	}

	return slices.ContainsFunc(manifest.Read(name, text), func(doc *manifest.Document) bool {
		return doc.Role == manifest.RoleUnreadable || isTyped && (doc.Faults() != nil || strings.Contains(doc.Title(), "{{"))
	})
}
