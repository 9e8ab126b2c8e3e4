# METADATA
# title: Input must be readable
# description: |
#   A file that does not parse, exceeds a limit, or holds a value that JSON has no place for (such as
#   `.inf`) cannot be applied, and cannot be checked either. The other files, and the other documents of
#   the same file, are still checked. This is also where kubectl reads a file and loses a part of it:
#   what follows `...`, and bytes in a value that are not UTF-8.
# custom:
#   severity: error
#   basis: reader
#   fix: Correct the file, or list it under ignore in .fleetvet.yaml if it is not meant for a cluster.
#   partial: true
#   written: true
package fleetvet.rules.input.unreadable

findings contains {"path": fault.path, "msg": fault.msg, "covers": [fault.path]} if {
	some fault in input.source.faults
}
