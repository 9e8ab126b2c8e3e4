package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// placed is a finding, with what is needed to pair it across revisions.
type placed struct {
	*finding.Finding
	resident
	// file is At.File, under the name that the input has now.
	file string
	// isDisplaced says that the other revision does not have its document in this home.
	isDisplaced bool
	// content is the digest of the file, if the finding says that it cannot be read.
	content finding.Digest
}

// groupings are tried in turn, the strictest first. Two findings can be paired if one of these gives both the same key other than "".
var groupings = []func(placed) string{
	// Any edit to an unreadable file may bring a fault that its old error would hide.
	func(p placed) string { return keyIf(p.content != finding.Digest{}, fmt.Sprint(p.content)) },
	func(p placed) string { return keyIf(!isUnreadable(*p.Finding), p.home, p.title) },
	// The file or the build was renamed.
	func(p placed) string { return keyIf(!isUnreadable(*p.Finding) && p.isDisplaced, p.title) },
	// The same line makes the object under another name, as a hash of its content or a chart's version does.
	func(p placed) string {
		kind, _, _ := strings.Cut(p.title, " ")

		return keyIf(p.isDisplaced && p.Scopes != nil && kind != "", p.home, kind, p.file, p.At.Excerpt)
	},
}

func keyIf(applies bool, parts ...string) string {
	if !applies {
		return ""
	}

	return fmt.Sprintf("%q", parts)
}

// suppressOld checks the base, and marks the findings that it had too.
func (r *run) suppressOld(ctx context.Context) error {
	c := r.base
	if len(r.result.Findings) == 0 {
		return nil
	}

	deploy.Spread(ctx, r.workers(), c.units, c.earlier.unit)

	if err := cmp.Or(c.earlier.err, c.earlier.finish(ctx)); err != nil {
		r.leaveOutBase(r.Input.Paths[0], "the base cannot be checked: "+c.Current(err.Error()))
	}

	now := place(r.result.Findings, r.Input.Tree, c.then, func(name string) string { return name })
	then := slices.DeleteFunc(place(c.earlier.result.Findings, c.Tree, c.now, c.Current), func(old placed) bool {
		return old.IsError() && c.then.isUnbuilt(old.home)
	})

	for _, groupOf := range groupings {
		now, then = pairFindings(now, then, groupOf)
	}

	return ctx.Err()
}

// place sorts the findings, so that the pairs do not depend on the order of the workers.
func place(findings []finding.Finding, tree files.Tree, other *inventory, current func(string) string) []placed {
	slices.SortFunc(findings, finding.Compare)

	all, contents := make([]placed, len(findings)), map[string]finding.Digest{}

	for i := range findings {
		found := &findings[i]
		p := placed{Finding: found, file: current(found.At.File)}
		p.resident = residentOf(cmp.Or(current(strings.Join(found.Scopes, "\n")), p.file), found.Object)
		p.isDisplaced = !other.residents[p.resident]

		if isUnreadable(*found) {
			if _, isRead := contents[found.At.File]; !isRead {
				contents[found.At.File] = digestOf(tree, found.At.File)
			}

			p.content = contents[found.At.File]
		}

		all[i] = p
	}

	return all
}

// pairFindings suppresses each finding that the base has in the same group, and returns those of both revisions that are left.
func pairFindings(now, then []placed, groupOf func(placed) string) (nowLeft, thenLeft []placed) {
	keys := func(all []placed, alone string) []finding.Key {
		list := make([]finding.Key, len(all))

		for i, p := range all {
			// A policy's finding on no document has no key, and only its message tells it apart.
			list[i] = cmp.Or(p.Key, finding.Key{Rule: p.Rule, Field: p.Message})
			list[i].Field = cmp.Or(groupOf(p), alone) + list[i].Field
		}

		return list
	}

	isPaired := make([]bool, len(then))

	for i, same := range finding.Pair(keys(now, "now"), keys(then, "then")) {
		if same < 0 {
			nowLeft = append(nowLeft, now[i])
		} else {
			now[i].Suppressed, isPaired[same] = cmp.Or(now[i].Suppressed, finding.ByBase), true
		}
	}

	for i, old := range then {
		if !isPaired[i] {
			thenLeft = append(thenLeft, old)
		}
	}

	return nowLeft, thenLeft
}
