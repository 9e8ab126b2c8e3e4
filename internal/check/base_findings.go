package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/fleetvet/fleetvet/internal/diff"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/triage"
)

// placed is a finding, with what is needed to pair it across revisions.
type placed struct {
	*finding.Finding
	key diff.Key
	// file is At.File, under the name that the input has now.
	file string
	// isMoved says that the object is in another file or build in the other revision.
	isMoved bool
	// content is the digest of the file, if the finding says that it cannot be read.
	content finding.Digest
}

// groupings are tried in turn, the strictest first. Two findings can be paired if one of these gives both the same key other than "".
var groupings = []func(placed) string{
	// Any edit to an unreadable file may bring a fault that its old error would hide.
	func(p placed) string { return keyIf(p.content != finding.Digest{}, fmt.Sprint(p.content)) },
	func(p placed) string { return keyIf(!p.IsUnreadable(), p.key.Home, p.key.String()) },
	// The file or the build was renamed.
	func(p placed) string { return keyIf(!p.IsUnreadable() && p.isMoved, p.key.String()) },
	// The same line makes the object under another name, as a hash of its content or a chart's version does.
	func(p placed) string {
		return keyIf(p.isMoved && p.Scopes != nil && p.key.Kind != "", p.key.Home, p.key.Kind, p.file, p.At.Excerpt)
	},
}

func keyIf(applies bool, parts ...string) string {
	if !applies {
		return ""
	}

	return fmt.Sprintf("%q", parts)
}

// markOld checks the base, and marks the findings and the gaps that it had too.
func (r *run) markOld(ctx context.Context) {
	c := r.base
	if len(r.result.Findings) == 0 && (!c.ComparesGaps || !slices.ContainsFunc(r.result.Unchecked, finding.Unchecked.Fails)) {
		return
	}

	now := place(r.result.Findings, r.Input.Tree, c.Then, func(name string) string { return name })
	if !c.ComparesGaps && !r.hasCompared {
		c.earlier.skips = unrelatedTo(now, c.Current)
	}

	if err := c.earlier.checkNodes(ctx); err != nil {
		r.leaveOutBase(r.Input.Paths[0], "the base cannot be checked: "+c.earlier.secrets.Output(c.Current(err.Error())))
	}

	then := slices.DeleteFunc(place(c.earlier.result.Findings, c.Tree, c.Now, c.Current), func(old placed) bool {
		return old.IsError() && c.Then.IsUnbuilt(old.key.Home)
	})

	for _, groupOf := range groupings {
		now, then = pairFindings(now, then, groupOf)
	}

	if c.ComparesGaps {
		r.result.Unchecked = triage.Distinct(r.result.Unchecked)
		pairGaps(r.result.Unchecked, triage.Distinct(c.earlier.result.Unchecked), c.Current)
	}
}

// unrelatedTo returns the test for an object of the base that none of the groupings can pair with these findings.
func unrelatedTo(now []placed, current func(string) string) func(document.Document) bool {
	refs, kinds := map[finding.Ref]bool{}, map[[2]string]bool{}
	for _, p := range now {
		refs[p.key.Ref], kinds[[2]string{p.key.Home, p.key.Kind}] = true, true
	}

	return func(doc document.Document) bool {
		key := diff.KeyOf(doc)

		// A finding without an object, such as that of a user's policy on a whole file, may come from any document of its home.
		return doc.Class == document.Object && len(doc.Notes.Faults) == 0 && !refs[key.Ref] &&
			!kinds[[2]string{current(key.Home), key.Kind}] && !kinds[[2]string{current(key.Home), ""}]
	}
}

// pairGaps marks each gap that the base has too: in the same file or, if it is about an object that has moved, in any.
func pairGaps(now, then []finding.Unchecked, current func(string) string) {
	type key struct {
		reason, file, message string
		object                finding.Ref
	}

	isPaired := make([]bool, len(then))

	for _, anyFile := range []bool{false, true} {
		keyOf := func(left finding.Unchecked, file, message string) key {
			if anyFile && left.Object.Name != "" {
				file = ""
			}

			return key{reason: left.Reason.ID, file: file, message: message, object: left.Object}
		}
		waiting := map[key][]int{}

		for j, old := range then {
			if id := keyOf(old, current(old.At.File), current(old.Message)); !isPaired[j] {
				waiting[id] = append(waiting[id], j)
			}
		}

		for i, left := range now {
			if id := keyOf(left, left.At.File, left.Message); !left.IsOld && len(waiting[id]) > 0 {
				now[i].IsOld, isPaired[waiting[id][0]], waiting[id] = true, true, waiting[id][1:]
			}
		}
	}
}

// place sorts the findings, so that the pairs do not depend on the order of the workers.
func place(findings []finding.Finding, tree files.Tree, other *diff.Inventory, current func(string) string) []placed {
	slices.SortFunc(findings, finding.Compare)

	var all []placed

	contents := map[string]finding.Digest{}

	for i := range findings {
		// What was only counted in the base is new once it is certain.
		found := &findings[i]
		if found.Gap != nil {
			continue
		}
		p := placed{Finding: found, file: current(found.At.File)}
		p.key = diff.Key{Home: cmp.Or(current(strings.Join(found.Scopes, "\n")), p.file), Ref: found.Object.Defaulted()}
		p.isMoved = !other.Documents[p.key]

		if found.IsUnreadable() {
			if _, isRead := contents[found.At.File]; !isRead {
				contents[found.At.File] = digestOf(tree, found.At.File)
			}

			p.content = contents[found.At.File]
		}

		all = append(all, p)
	}

	return all
}

// pairFindings marks each finding that the base has in the same group, and returns those of both revisions that are left.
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
			now[i].IsOld, isPaired[same] = true, true
		}
	}

	for i, old := range then {
		if !isPaired[i] {
			thenLeft = append(thenLeft, old)
		}
	}

	return nowLeft, thenLeft
}
