# METADATA
# title: Security settings must not contradict each other
# description: |
#   Covers privilege escalation, seccomp and AppArmor profiles, and the namespaces that a Pod shares with
#   its host.
# custom:
#   severity: error
#   fix: Remove one of the two settings.
#   assumes: [kubernetes.version, kubernetes.featureGates]
package fleetvet.rules.pod.security

import data.fleetvet.lib.k8s.features
import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.versions
import data.fleetvet.lib.views

findings contains outcome.invalid(paths.below(context, ["allowPrivilegeEscalation"]), fault) if {
	some context in views.nodes.SecurityContext
	context.value.allowPrivilegeEscalation == false
	fault := sprintf("allowPrivilegeEscalation: false excludes %s", [escalation(context.value)])
}

findings contains outcome.invalid(paths.below(context, ["procMount"]), "procMount Unmasked needs hostUsers: false") if {
	not pods.spec.value.hostUsers == false
	some context in views.nodes.SecurityContext
	context.value.procMount == "Unmasked"
}

findings contains outcome.invalid(paths.below(profile, ["localhostProfile"]), fault) if {
	some profile in profiles
	profile.value.type == "Localhost"
	not profile.value.localhostProfile
	fault := "type Localhost needs a localhostProfile"
}

findings contains outcome.invalid(paths.below(profile, ["localhostProfile"]), fault) if {
	some profile in profiles
	profile.value.localhostProfile
	profile.value.type in {"RuntimeDefault", "Unconfined"}
	fault := "localhostProfile needs type: Localhost"
}

findings contains outcome.invalid(paths.below(pods.spec, ["shareProcessNamespace"]), fault) if {
	pods.spec.value.shareProcessNamespace == true
	pods.spec.value.hostPID == true
	fault := "shareProcessNamespace excludes hostPID"
}

findings contains outcome.invalid(paths.below(pods.spec, [field]), fault) if {
	has_user_namespace
	some field in ["hostNetwork", "hostPID", "hostIPC"]
	pods.spec.value[field] == true
	fault := sprintf("%s excludes hostUsers: false", [field])
}

findings contains outcome.invalid(paths.below(container, ["volumeDevices"]), fault) if {
	has_user_namespace
	versions.user_namespaces_exclude_devices
	some container in views.nodes.Container
	count(container.value.volumeDevices) > 0
	fault := "volumeDevices excludes hostUsers: false"
}

findings contains outcome.invalid(paths.below(sysctl, ["name"]), fault) if {
	some sysctl in views.nodes.Sysctl
	some field, pattern in host_sysctls
	pods.spec.value[field] == true
	regex.match(pattern, sysctl.value.name)
	fault := sprintf("sysctl %s would change the host, because of %s", [text.show(sysctl.value.name), field])
}

findings contains outcome.invalid(paths.below(context, ["seLinuxChangePolicy"]), fault) if {
	not versions.has_gate("SELinuxMount")
	some context in views.nodes.PodSecurityContext
	context.value.seLinuxChangePolicy == "MountOption"
	fault := sprintf("MountOption needs the feature gate SELinuxMount, which is off in %s", [versions.kubernetes_name])
}

has_user_namespace if {
	pods.spec.value.hostUsers == false
	features.keeps(pods.spec, "hostUsers")
}

escalation(context) := "privileged: true" if {
	context.privileged == true
} else := "the capability CAP_SYS_ADMIN" if "CAP_SYS_ADMIN" in context.capabilities.add

profiles contains profile if some profile in views.nodes.SeccompProfile

profiles contains profile if some profile in views.nodes.AppArmorProfile

host_sysctls := {
	"hostNetwork": `^net[./]`,
	"hostIPC": `^(fs\.mqueue\.|fs/mqueue/|kernel[./](sem|shm(all|max|mni|_rmid_forced)?|msg(max|mnb|mni)?)$)`,
}
