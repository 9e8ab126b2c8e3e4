# The facts of an object that the base has and the change removes:
# one for itself, and one for each object that is made of it.
package fleetvet.lib.update.removed

import data.fleetvet.lib.across.references
import data.fleetvet.lib.across.targets
import data.fleetvet.lib.views

facts contains fact(views.resource.kind, views.resource.metadata.name)

facts contains fact(one.kind, one.name) if some one in references.made

fact(kind, name) := object.union(targets.packed("Removed", {"target": [kind, name]}), {"of": kind, "name": name})
