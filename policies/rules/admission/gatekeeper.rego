# METADATA
# title: Gatekeeper must be able to load a template, a Constraint or a mutator
# description: |
#   A template must compile, and a Constraint must fit its template's schema. Gatekeeper refuses one that does not,
#   or drops the field that it does not know, and then enforces something other than what is written.
# custom:
#   severity: error
#   fix: Correct the resource, and test it with fleetvet verify.
package fleetvet.rules.admission.gatekeeper

findings contains {"path": fault.path, "msg": fault.detail} if some fault in input.source.refusals.gatekeeper
