# What differs between the releases of Kubernetes and of Agones. A rule asks for a switch, never for a number.
# The guards skip a body that needs a switch which is off, but they do not look past a "not".
package fleetvet.lib.versions

# The minor release: 34 for 1.34.
default kubernetes := 34

kubernetes := input.settings.kubernetes.minor

default agones := 57

agones := input.settings.agones.minor

# For messages.
kubernetes_name := sprintf("Kubernetes 1.%d", [kubernetes])

agones_name := sprintf("Agones 1.%d", [agones])

# Kubernetes' validation.

env_names_are_identifiers if kubernetes < 32

search_domains_are_subdomains if kubernetes < 33

sleep_is_positive if kubernetes < 33

endpoints_are_deprecated if kubernetes >= 33

stateful_set_templates_are_unvalidated if kubernetes < 34

only_sidecars_have_restart_policy if kubernetes < 34

user_namespaces_exclude_devices if kubernetes >= 34

validates_scale_target if kubernetes >= 34

volume_attributes_classes if kubernetes >= 34

service_names_may_start_with_digit if kubernetes >= 36

scales_to_zero if kubernetes >= 37

suspended_jobs_take_resources if kubernetes >= 36

selinux_mount_option_is_off if kubernetes < 37

# The first release in which each of Kubernetes' feature gates is on by default. The others are off up to 1.37.
on_by_default_since := {
	"ClusterTrustBundleProjection": 37,
	"ContainerRestartRules": 35,
	"DynamicResourceAllocation": 34,
	"EnvFiles": 35,
	"HostnameOverride": 35,
	"ImageVolume": 35,
	"InPlacePodVerticalScaling": 33,
	"PodCertificateRequest": 37,
	"PodLevelResources": 34,
	"ProcMountType": 33,
	"SELinuxChangePolicy": 33,
	"SupplementalGroupsPolicy": 33,
	"UserNamespacesSupport": 33,
}

has_gate(gate) if kubernetes >= on_by_default_since[gate]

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

# The release of Kubernetes whose Pod fields are in Agones' CRDs.
default agones_pod_fields := 35

agones_pod_fields := 32 if {
	agones < 54
} else := 33 if {
	agones < 57
} else := 34 if {
	agones < 60
}
