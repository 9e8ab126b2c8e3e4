# What differs between the releases of Kubernetes and of Agones. A rule asks for a switch, never for a number.
# A switch that is off by default is cheapest: the guards skip a body that needs it.
package fleetvet.lib.versions

# The minor release: 34 for 1.34.
default kubernetes := 34

kubernetes := input.settings.kubernetes.minor

default agones := 57

agones := input.settings.agones.minor

# For messages.
kubernetes_name := sprintf("Kubernetes 1.%d", [kubernetes])

agones_name := sprintf("Agones 1.%d", [agones])

autopilot if input.settings.agones.cloudProduct == "gke-autopilot"
