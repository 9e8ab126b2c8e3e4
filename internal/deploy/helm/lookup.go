package helm

import (
	"strings"

	"github.com/fleetvet/fleetvet/internal/deploy/valuetrace"
)

// lookup stands in for Helm's, which has no cluster to ask.
type lookup struct {
	wasCalled bool
	// finds makes it return an object with a name and no content.
	finds bool
}

func (l *lookup) call(apiVersion, kind, namespace, name string) map[string]any {
	l.wasCalled = true
	if !l.finds {
		return map[string]any{}
	}

	object := map[string]any{
		"apiVersion": apiVersion, "kind": kind, "data": map[string]any{}, "spec": map[string]any{}, "status": map[string]any{},
		"metadata": map[string]any{"name": name, "namespace": namespace, "uid": "0", "labels": map[string]any{}, "annotations": map[string]any{}},
	}
	if name == "" {
		return map[string]any{"items": []any{object}}
	}

	return object
}

// needsCluster reports whether a render failed for what a lookup did not find: it succeeds once
// lookups find something, or it fails in a template that looks up, on a line that reads no value.
func (r *renderer) needsCluster(failure *valuetrace.Failure) bool {
	if !r.lookup.wasCalled {
		return false
	}

	r.lookup.finds = true
	if _, err := r.print(); err == nil {
		return true
	}

	template := r.tree.templates[failure.File]
	if template == nil || failure.Line == 0 {
		return false
	}

	// The call is in the same named template, above the line that fails.
	lines := strings.Split(string(template.Data), "\n")
	lines = lines[:min(failure.Line, len(lines))]
	above, line := strings.Join(lines, "\n"), lines[len(lines)-1]

	return strings.Contains(line, "lookup ") ||
		!strings.Contains(line, ".Values") && strings.LastIndex(above, "lookup ") > strings.LastIndex(above, "define ")
}
