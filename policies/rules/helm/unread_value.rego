# METADATA
# title: A chart should read each value that it is given
# description: |
#   Helm accepts any key, so one that is misspelt, at the wrong level or dropped by the chart leaves the release as it
#   was. fleetvet follows every branch of the templates, so a key behind a feature that is off counts as read, and then
#   renders the chart with the value changed. It keeps quiet about a value that equals its default, `global`, a YAML
#   anchor, a line that another chart reads, and a key that a local chart declares, which your other tools may read. In
#   a chart of your own, it also reports a template that reads a key which nothing sets, if `values.yaml` has one of
#   nearly that name which nothing reads. It looks at up to 500 unread keys of a file.
# custom:
#   severity: warning
#   fix: Remove the key, or look in the chart's values.yaml for the one that replaces it.
package fleetvet.rules.helm.unread_value

import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths

findings contains object.union(reported(note), {"key": true, "data": {"unread": i}}) if {
	some i, note in input.source.unread
}

reported(note) := object.union(outcome.finding(note.path, fault, "the template gets no value"), {"fix": fix}) if {
	note.template
	names := [meant(note), paths.field(note.path)]
	fault := sprintf("the template reads %s, which nothing sets, and nothing reads %s", names)
	fix := "Spell the key in the same way in the template and in the values."
} else := object.union(unread(note, sprintf("; did you mean %q?", [note.meant])), {"fix": "Rename the key."}) if {
	note.meant
} else := object.union(unread(note, sprintf("; it reads %s", [concat(" and ", homes)])), {"fix": "Move the key."}) if {
	homes := [paths.field(home) | some home in array.slice(note.homes, 0, 3)]
	homes != []
} else := unread(note, "")

meant(note) := paths.field(array.concat(paths.parent(note.path), [note.meant]))

unread(note, hint) := outcome.finding(
	note.path,
	sprintf("the chart does not read %s%s", [paths.field(note.path), hint]),
	"the value has no effect",
)
