# METADATA
# title: A reference should name its target as kustomize builds it
# description: |
#   kustomize adds its prefix, suffix and generator's hash to a name, and updates only the references that it
#   knows: none inside a Fleet or another custom resource, and none from another namespace or build. The rule
#   reports a name that the deployment lacks, where it holds that name in its changed form.
# related_resources:
#   - https://kubectl.docs.kubernetes.io/references/kustomize/kustomization/configmapgenerator/
# custom:
#   severity: warning
#   fix: Add a nameReference for this field under the kustomization's configurations, or give the name as it is built.
package fleetvet.rules.across.renamed_reference

import data.fleetvet.lib.across.absent
import data.fleetvet.lib.across.renaming
import data.fleetvet.lib.across.wiring
import data.fleetvet.lib.text

seeks contains target if some target in wiring.seeks

facts contains fact if some fact in wiring.facts

findings contains object.union(wiring.finding(referrer, use, fault), {"via": [renaming.via(target)]}) if {
	some [referrer, use, []] in wiring.resolved
	target := absent.renamed(referrer, use)
	fault := sprintf("%s %s is renamed to %s, and this reference is not", [
		use.kind,
		text.show(use.name),
		text.show(target.name),
	])
}
