# The admission requests that are not validated.
# The export lists them in configured.exemptions, as the webhook has them.
# One holds if the request meets all its parts. In an audit and in `gator test` a review has no operation and no user.
package fleetvet.portable.hosts.exemptions

import data.fleetvet.configured

holds if {
	some exemption in configured.exemptions
	every part, wanted in exemption {
		meets(part, wanted)
	}
}

subresource := object.get(input.review, "subResource", "")

meets("operations", wanted) if object.get(input.review, "operation", "") in wanted

meets("resource", wanted) if is_of_kind(input.review.object, wanted)

# A Scale does not name the kind of its parent.
meets("resource", wanted) if {
	input.review.resource.group == wanted.group
	input.review.resource.resource == wanted.resource
}

meets("subresources", wanted) if subresource in wanted

meets("except_subresources", wanted) if not subresource in wanted

meets("users", wanted) if input.review.userInfo.username in wanted

meets("groups", wanted) if {
	some group in input.review.userInfo.groups
	group in wanted
}

meets("terminating", true) if is_string(input.review.object.metadata.deletionTimestamp)

meets("controller", wanted) if {
	some owner in input.review.object.metadata.ownerReferences
	owner.controller == true
	is_of_kind(owner, wanted)
}

meets("unchanged", wanted) if content(input.review.object, wanted) == content(input.review.oldObject, wanted)

# The part of an object that must not change.
content(resource, prefixes) := [object.remove(resource, ["metadata", "status"]), entries] if {
	entries := {[field, key, value] |
		some field in ["labels", "annotations"]
		some key, value in resource.metadata[field]
		not strings.any_prefix_match(key, prefixes)
	}
}

is_of_kind(resource, wanted) if {
	resource.kind == wanted.kind
	regex.replace(resource.apiVersion, `/?[^/]*$`, "") == wanted.group
}
