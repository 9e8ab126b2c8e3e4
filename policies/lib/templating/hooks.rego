# Helm's annotations on an object that Helm itself installs.
package fleetvet.lib.templating.hooks

events := {
	"pre-install", "post-install", "pre-delete", "post-delete", "pre-upgrade",
	"post-upgrade", "pre-rollback", "post-rollback", "test", "test-success",
}

# Charts keep these for Helm 2, and mean later versions to skip them.
retired := {"crd-install", "test-failure"}

annotations[key] := value if {
	input.source.applied.tool == "helm"
	some key, value in input.object.metadata.annotations
	startswith(key, "helm.sh/")
	is_string(value)
}

# The items of an annotation's list, as Helm reads them.
words(key) := {lower(trim_space(word)) | some word in split(annotations[key], ",")}

path(key) := ["metadata", "annotations", key]
