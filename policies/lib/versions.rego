# What differs between the releases of Kubernetes and of Agones. A rule asks for a switch, never for a number.
# The guards skip a body that needs a switch which is off, but they do not look past a "not".
package fleetvet.lib.versions

import data.fleetvet.lib.k8s.gates

# The minor release: 34 for 1.34.
default kubernetes := 34

kubernetes := input.settings.kubernetes.minor

default agones := 57

agones := input.settings.agones.minor

newest_kubernetes := 37

newest_agones := 61

# For messages.
kubernetes_name := sprintf("Kubernetes 1.%d", [kubernetes])

agones_name := sprintf("Agones 1.%d", [agones])

# Kubernetes' validation. A switch that follows a gate also compares the release, which a guard can follow.

env_names_are_identifiers if {
	kubernetes < 34
	not has_gate("RelaxedEnvironmentVariableValidation")
}

search_domains_are_subdomains if {
	kubernetes < 34
	not has_gate("RelaxedDNSSearchValidation")
}

sleep_is_positive if {
	kubernetes < 34
	not has_gate("PodLifecycleSleepActionAllowZero")
}

refuses_ambiguous_addresses if {
	kubernetes >= 36
	has_gate("StrictIPCIDRValidation")
}

refuses_ambiguous_addresses if {
	input.settings.kubernetes.featureGates.StrictIPCIDRValidation
	has_gate("StrictIPCIDRValidation")
}

endpoints_are_deprecated if kubernetes >= 33

stateful_set_templates_are_unvalidated if kubernetes < 34

only_sidecars_have_restart_policy if kubernetes < 34

user_namespaces_exclude_devices if kubernetes >= 34

validates_scale_target if kubernetes >= 34

# Whether one of Kubernetes' feature gates is on. The configuration counts only in a release that lets it be set.
has_gate(gate) := input.settings.kubernetes.featureGates[gate] if {
	has_reached(gate, "since")
	not has_reached(gate, "locked")
} else if {
	has_reached(gate, "on")
	not has_reached(gate, "off")
}

has_reached(gate, stage) if kubernetes >= gates.releases[gate][stage]

# Agones.

autopilot if input.settings.agones.cloudProduct == "gke-autopilot"

scheduled_autoscaler_is_alpha if agones < 51

sidecar_is_last_init_container if agones < 53

lacks_wasm if agones < 53

https_needs_ca_bundle if agones < 54

sdk_variables_reach_init_containers if agones >= 54

autopilot_passthrough_is_gated if agones < 54

sidecar_containers_are_alpha if agones < 56

ports_reach_sidecars if agones >= 57

webhook_checks_init_resources if agones >= 57

lacks_allocations_status if agones < 59

lacks_players_selector if agones >= 59

port_ranges_are_stable if agones >= 59

port_policy_none_is_stable if agones >= 60

crd_has_comparing_tolerations if agones >= 60

sidecar_is_restricted if agones >= 61

# The release of Kubernetes whose Pod fields are in Agones' CRDs.
default agones_pod_fields := 35

agones_pod_fields := 32 if {
	agones < 54
} else := 33 if {
	agones < 57
} else := 34 if {
	agones < 60
}
