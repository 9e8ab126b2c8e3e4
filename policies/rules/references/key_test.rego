package fleetvet.rules.references.key_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.references.key as rule

together(documents) := fixture.repository("references/key", {"all.yaml": documents})

secret(fields) := fixture.core("Secret", "ledger", fields)

login := secret({"stringData": {"login": "hunter2"}})

reader(fields) := fixture.deployment_with_container({"env": [{
	"name": "LOGIN",
	"valueFrom": {"secretKeyRef": object.union({"name": "ledger", "key": "logon"}, fields)},
}]})

mounting(source, mount) := fixture.deployment({
	"volumes": [{"name": "data", "secret": object.union({"secretName": "ledger"}, source)}],
	"containers": [fixture.container({"volumeMounts": [object.union({"name": "data", "mountPath": "/a"}, mount)]})],
})

test_keys[name] if {
	made := fixture.named({
		"apiVersion": "external-secrets.io/v1",
		"kind": "ExternalSecret",
		"spec": {"target": {"name": "ledger"}},
	})
	some name, [documents, want] in {
		"missing": [[login, reader({})], [`no key "logon"; did you mean "login"?`]],
		"there": [[login, reader({"key": "login"})], []],
		"there, without a value": [[secret({"data": {"a": "", "logon": null}}), reader({})], []],
		"optional": [[login, reader({"optional": true})], []],
		"not given": [[reader({})], []],
		"empty": [[secret({}), reader({})], []],
		"merged into by a controller": [[login, made, reader({})], []],
		"in another namespace": [[fixture.in_namespace(login, "a"), fixture.in_namespace(reader({}), "b")], []],
		"an item": [[login, mounting({"items": [{"key": "user", "path": "a"}]}, {})], ["never mounted"]],
		"a subPath": [[login, mounting({}, {"subPath": "user"})], ["an empty directory"]],
		"a subPath of an item": [[login, mounting({"items": [{"key": "login", "path": "user"}]}, {"subPath": "user"})], []],
	}
	found := rule.findings with input as together(documents)
	fixture.says(found, want)
}

test_other_directories[namespace] if {
	some namespace, want in {"": 0, "games": 1}
	files := {
		"a/secret.yaml": [fixture.in_namespace(login, namespace)],
		"b/app.yaml": [fixture.in_namespace(reader({}), namespace)],
	}
	count(rule.findings) == want with input as fixture.repository("references/key", files)
}

test_no_value_is_kept if {
	kept := rule.facts with input as login
	count(kept) == 1
	not contains(json.marshal(kept), "hunter2")
}

test_makers[name] if {
	variable := {"name": "USER", "valueFrom": {"secretKeyRef": {"name": "arena", "key": "user"}}}
	fetched := [{"secretKey": "login"}]
	some name, [kind, spec, want] in {
		"sealed": ["SealedSecret", {"encryptedData": {"user": "AgA"}}, 0],
		"sealed under another key": ["SealedSecret", {"encryptedData": {"login": "AgA"}}, 1],
		"fetched under another key": ["ExternalSecret", {"data": fetched}, 1],
		"templated": ["ExternalSecret", {"data": fetched, "target": {"template": {"data": {"user": "a"}}}}, 0],
		"fetched whole": ["ExternalSecret", {"data": fetched, "dataFrom": [{}]}, 0],
		"merged into another": ["ExternalSecret", {"data": fetched, "target": {"creationPolicy": "Merge"}}, 0],
	}
	given := [fixture.widget({"kind": kind, "metadata": {"name": "arena"}, "spec": spec}), reader_of(variable)]
	count(rule.findings) == want with input as fixture.repository("references/key", {"all.yaml": given})
}

reader_of(variable) := fixture.deployment_with_container({"env": [variable]})
