# METADATA
# title: Settings must suit the Pod's operating system
# description: |
#   `os.name` forbids the other system's security settings. Agones' sidecar has settings for Linux, so a
#   GameServer must choose Windows by `nodeSelector` alone. Host processes are all or nothing, and need the
#   host's network.
# custom:
#   severity: error
#   fix: Remove the setting, or os.
package fleetvet.rules.pod.os

import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains object.union(outcome.invalid(path, fault), {"key": true, "covers": [path]}) if {
	system := pods.spec.value.os.name
	some type, fields in forbidden[system]
	some node in views.nodes[type]
	some field in pods.given(node, fields)
	not [field, node.value[field]] in unset
	path := paths.below(node, [field])
	fault := sprintf("%s cannot be set when os.name is %s", [field, system])
}

findings contains outcome.invalid(paths.below(pods.spec, ["os", "name"]), fault) if {
	pods.spec.value.os.name == "windows"
	pods.by_agones
	fault := "Agones' sidecar sets runAsUser and allowPrivilegeEscalation, which os.name windows forbids"
}

findings contains outcome.invalid(paths.below(options, ["hostProcess"]), host_process_fault) if {
	some options in views.nodes.WindowsSecurityContextOptions
	options.value.hostProcess == true
}

findings contains outcome.invalid(paths.below(options, ["runAsUserName"]), fault) if {
	some options in views.nodes.WindowsSecurityContextOptions
	name := options.value.runAsUserName
	not is_account(split(name, `\`))
	fault := sprintf(`runAsUserName %s is not a Windows account such as USER or DOMAIN\USER`, [text.show(name)])
}

forbidden := {
	"linux": {"PodSecurityContext": ["windowsOptions"], "SecurityContext": ["windowsOptions"]},
	"windows": {
		"PodSpec": ["hostIPC", "hostPID", "hostUsers", "resources", "shareProcessNamespace"],
		"PodSecurityContext": [
			"appArmorProfile", "fsGroup", "fsGroupChangePolicy", "runAsGroup", "runAsUser", "seLinuxChangePolicy",
			"seLinuxOptions", "seccompProfile", "supplementalGroups", "supplementalGroupsPolicy", "sysctls",
		],
		"SecurityContext": [
			"allowPrivilegeEscalation", "appArmorProfile", "capabilities", "privileged", "procMount",
			"readOnlyRootFilesystem", "runAsGroup", "runAsUser", "seLinuxOptions", "seccompProfile",
		],
	},
}

unset := {["hostIPC", false], ["hostPID", false], ["sysctls", []]}

host_process_fault := "hostProcess must be the same for the Pod and all its containers" if {
	some options in views.nodes.WindowsSecurityContextOptions
	options.value.hostProcess == false
} else := "hostProcess must be set for the Pod, to cover Agones' sidecar" if {
	pods.by_agones
	not runs_on_host(pods.spec)
} else := "hostProcess must be set for the Pod, or for all its containers" if {
	not runs_on_host(pods.spec)
	some container in views.nodes.Container
	not runs_on_host(container)
} else := fault if {
	not pods.spec.value.hostNetwork
	fault := "hostProcess needs hostNetwork: true"
}

runs_on_host(node) if node.value.securityContext.windowsOptions.hostProcess

is_account([user]) if is_user(user)

is_account([domain, user]) if {
	count(domain) < 256
	regex.match(domain_pattern, domain)
	is_user(user)
}

is_user(name) if {
	regex.match(`^[^"/:;|=,+*?<>@\[\][:cntrl:]]{1,104}$`, name)
	trim(name, ". ") != ""
}

# A NetBIOS name or a DNS name.
domain_pattern := concat("|", [
	`^[^/:*?"<>|.[:cntrl:]][^/:*?"<>|[:cntrl:]]{0,14}$`,
	`(?i)^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?(\.[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?)*$`,
])
