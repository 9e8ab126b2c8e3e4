//go:build e2e

package e2e

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// studioRules use the library, a builtin with a twin, data, an exception and the request.
const studioRules = `package main

import data.fleetvet.v1

# METADATA
# custom: {id: studio/pinned}
deny contains {"msg": sprintf("<%s runs latest>", [input.metadata.name]), "path": array.concat(container.path, ["image"])} if {
	some container in v1.containers
	endswith(container.value.image, ":latest")
}

# METADATA
# custom: {id: studio/rooms}
deny contains {"msg": sprintf("<%s has %v rooms too many>", [input.metadata.name, excess]), "path": counter.path} if {
	some counter in v1.counters
	excess := bigint.sub(counter.value.capacity, data.limits.rooms)
	excess > 0
}

# METADATA
# custom: {id: studio/sidecar}
deny_sidecar contains sprintf("<%s starts %s>", [input.metadata.name, container.name]) if {
	input.metadata.labels.bare
	some pod in v1.pods
	some container in pod.value.spec.initContainers
}

exception contains ["sidecar"] if input.metadata.name == "excepted"

# METADATA
# custom: {id: studio/frozen}
deny contains sprintf("<%s may not change this>", [v1.request.userInfo.username]) if {
	v1.request.operation == "UPDATE"
	v1.request.oldObject.metadata.name == "good"
}

# METADATA
# custom: {id: studio/unwanted}
deny contains "<this rule is off>"
`

const studioSettings = `policies: {paths: [%q], data: [%q]}
rules: {studio/unwanted: off}
waivers:
- {rule: studio/pinned, kind: Fleet, name: waived, field: "spec.template.spec.template.spec.containers[*]", until: 2999-01-01, reason: a test}
- {rule: studio, name: expired, until: 2020-01-01, reason: a test}
`

func TestOwnRulesAgreeInEveryHost(t *testing.T) {
	const bare = "labels: {bare: x}"

	fleets := []string{
		arenaFleet("good"), arenaFleet("latest", ":2.4", ":latest"), arenaFleet("waived", ":2.4", ":latest"),
		arenaFleet("expired", ":2.4", ":latest"), arenaFleet("crowded", "capacity: 8", "capacity: 11"),
		arenaFleet("bare", "finalizers: []", bare), arenaFleet("excepted", "finalizers: []", bare),
	}
	want := []string{
		"<bare starts agones-gameserver-sidecar> [studio/sidecar]", "<crowded has 3 rooms too many> [studio/rooms]",
		"<expired runs latest> [studio/pinned]", "<latest runs latest> [studio/pinned]",
	}

	expect := func(host, said string) {
		t.Helper()

		got := regexp.MustCompile(`<[^<>]+> \[[\w/]+\]`).FindAllString(said, -1)
		if slices.Sort(got); !slices.Equal(want, got) {
			t.Errorf("%s (-want +got):\n%s\n%s", host, cmp.Diff(want, got), said)
		}
	}

	dir := t.TempDir()
	rules, limits := filepath.Join(dir, "studio.rego"), filepath.Join(dir, "limits.yaml")
	settings := fmt.Sprintf(studioSettings, rules, limits)
	writeText(t, rules, studioRules)
	writeText(t, limits, "limits: {rooms: 8}")
	writeText(t, filepath.Join(dir, ".fleetvet.yaml"), settings)
	writeText(t, filepath.Join(dir, "fleets.yaml"), strings.Join(fleets, "---\n"))

	in := func(program string, args ...string) string {
		got := run(t, commandIn(t, dir, program, args...))
		t.Log(got.stderr)

		return got.stdout
	}

	expect("check", in(fleetvet(t), "check", "fleets.yaml"))

	in(fleetvet(t), "export", "conftest", "exported")
	expect("conftest", in(tool(t, "conftest"), "test", "--no-color", "-p", "exported", "fleets.yaml"))

	exported := in(fleetvet(t), "export", "gatekeeper")
	template, constraint := exportedObject(t, exported, "fleetvetown"), exportedObject(t, exported, "fleetvet-own-deny")
	writeText(t, filepath.Join(dir, "gatekeeper.yaml"), template+"---\n"+constraint)
	expect("gator", strings.NewReplacer(`\u003c`, "<", `\u003e`, ">").Replace(in(tool(t, "gator"), "test", "-f", "gatekeeper.yaml", "-f", "fleets.yaml")))

	const fleet = "{apiVersion: agones.dev/v1, kind: Fleet, metadata: {name: good}, spec: {replicas: %d}}"

	gatorVerify(t, template, constraint, []admissionCase{
		{name: "a creation", operation: "CREATE", user: "admin", object: fmt.Sprintf(fleet, 1)},
		{
			name: "an update", operation: "UPDATE", user: "admin", object: fmt.Sprintf(fleet, 2), old: fmt.Sprintf(fleet, 1),
			want: []string{"admin may not change this"},
		},
	})

	g := startGuardedCluster(t)
	g.apply(t, g.export(t, settings))
	g.mount(t)

	for name, key := range map[string]string{"fleetvet": "data.json", "fleetvet-policy": "studio.rego"} {
		g.write(t, key, g.admits(t, "", "get", "configmap/"+name, "--namespace=fleetvet-system", "-o", fmt.Sprintf("go-template={{index .data %q}}", key)))
	}

	g.serve(t)
	g.awaitAnswer(t, invalidFleet("probe"), deniedByWebhook)

	expect("serve", g.kubectl(t, strings.Join(fleets, "---\n"), "create", "-f", "-").stderr)
	g.answers(t, 1, []string{"<admin may not change this> [studio/frozen]"}, "", "label", "fleet/good", "a=b")
}
