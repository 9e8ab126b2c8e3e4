# Valid objects of Agones' other kinds, for the tests to break.
package fleetvet.lib.fixture

game_server_set(fields) := fleet(object.union({"kind": "GameServerSet"}, fields))

set_with_game_server_spec(fields) := game_server_set({"spec": {"template": {"spec": fields}}})

# Merges fields into the object that an envelope holds.
changed(base, fields) := object.union(base, {"object": fields})

as_exported(base) := changed(base, {"metadata": {"resourceVersion": "7"}})

with_gates(base, gates) := with_settings(base, {"agones": {"featureGates": gates}})

with_dev_address(base, address) := changed(base, {"metadata": {"annotations": {"agones.dev/dev-address": address}}})

autoscaler(policy) := envelope({
	"apiVersion": "autoscaling.agones.dev/v1",
	"kind": "FleetAutoscaler",
	"metadata": {"name": "arena"},
	"spec": {"fleetName": "arena", "policy": policy},
})

buffer_policy(fields) := {"type": "Buffer", "buffer": object.union({"bufferSize": 2, "maxReplicas": 10}, fields)}

counter_policy(fields) := {
	"type": "Counter",
	"counter": object.union({"key": "rooms", "bufferSize": 2, "maxCapacity": 10}, fields),
}

webhook_policy(fields) := {"type": "Webhook", "webhook": fields}

schedule_policy(fields) := {"type": "Schedule", "schedule": object.union(
	{"between": {"start": "2020-01-01T00:00:00Z", "end": "2199-01-01T00:00:00Z"}, "policy": buffer_policy({})},
	fields,
)}

scheduled(policy) := schedule_policy({"policy": policy})

chain_policy(entries) := {"type": "Chain", "chain": entries}

allocation(spec) := envelope({"apiVersion": "allocation.agones.dev/v1", "kind": "GameServerAllocation", "spec": spec})

allocation_policy(fields) := envelope({
	"apiVersion": "multicluster.agones.dev/v1",
	"kind": "GameServerAllocationPolicy",
	"metadata": {"name": "eu"},
	"spec": object.union({"priority": 1, "weight": 1}, fields),
})

# Self-signed; its key was never kept.
certificate := `-----BEGIN CERTIFICATE-----
MIIBMjCB5aADAgECAhRktCoVOmKbAr3IVfWlRXOiYrH4tTAFBgMrZXAwDzENMAsG
A1UEAwwEdGVzdDAeFw0yNjEyMjUxMjI3MjlaFw0yNjEyMjYxMjI3MjlaMA8xDTAL
BgNVBAMMBHRlc3QwKjAFBgMrZXADIQDi1KIfPKeI3cbUoaYWthfpuXIGryaZSyR9
s3tXMsr9IqNTMFEwHQYDVR0OBBYEFBRwZd8exZKPQnYZbPSJGCurMSyiMB8GA1Ud
IwQYMBaAFBRwZd8exZKPQnYZbPSJGCurMSyiMA8GA1UdEwEB/wQFMAMBAf8wBQYD
K2VwA0EAR2SBrZwBF1uIqPs4waLk2GCE9pEP04hgjZQWftF/AcFeBI+TiEM1kYDq
A5VFgpkkjKc5+QK3E/C5ScTDyGVvDQ==
-----END CERTIFICATE-----
`
