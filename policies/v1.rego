# The library for a user's own rules. It is public, and means the same in every host.
# Each list holds {path, value}, where the path starts at the input.
package fleetvet.v1

import data.fleetvet.lib.parts

# The objects that a cluster gets. A chart's or a kustomization's own files are none, and nor is a patch.
objects := parts.deployed

# Init containers too.
containers := parts.of_type("Container")

pod_specs := parts.of_type("PodSpec")

# The labels of objects and templates, and those that selectors match.
label_maps := parts.of_type("Labels")

# Those of a GameServer. The last step of the path is the counter's name.
counters := parts.of_type("Counter")

# The Pod that a controller will make, with what Agones injects. The path is that of its template.
pods := parts.pods

# This is the value for a file. A host that has an admission request puts that in its place.
request := {"operation": "", "subResource": "", "userInfo": parts.untyped({}), "oldObject": parts.untyped(null)}
