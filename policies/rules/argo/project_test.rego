package fleetvet.rules.argo.project_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.argo.project as rule

project(spec) := fixture.argo("AppProject", "studio", object.union(
	{"sourceRepos": ["https://git.example/studio/*"], "destinations": [{"server": "https://eu", "namespace": "games-*"}]},
	spec,
))

app(spec) := fixture.argo("Application", "lobby", object.union(
	{
		"project": "studio",
		"source": {"repoURL": "https://git.example/Studio/deploy.git"},
		"destination": {"server": "https://eu", "namespace": "games-eu"},
	},
	spec,
))

synced(base) := fixture.with_source(base, {"applied": {"project": "studio"}})

test_applications[name] if {
	namespace := synced(fixture.core("Namespace", "games-eu", {}))
	map := synced(fixture.in_namespace(fixture.core("ConfigMap", "maps", {}), "kube-system"))
	ssh := [project({"sourceRepos": ["ssh://git@host/studio/*"]}), app({"source": {"repoURL": "git@host:studio/deploy"}})]
	some name, [documents, want] in {
		"allowed": [[project({}), app({})], []],
		"no project": [[app({})], []],
		"by SSH": [ssh, []],
		"deeper": [[project({}), app({"source": {"repoURL": "https://git.example/studio/a/b"}})], ["repository"]],
		"a namespace": [[project({}), app({"destination": {"namespace": "chat"}})], [`the namespace "chat"`]],
		"a server": [[project({}), app({"destination": {"server": "https://us"}})], [`the cluster "https://us"`]],
		"by name": [[project({"destinations": [{"name": "eu", "namespace": "*"}]}), app({})], []],
		"a cluster-scoped kind": [[project({}), namespace], [`the kind "Namespace"`]],
		"a listed kind": [[project({"clusterResourceWhitelist": [{"group": "", "kind": "*"}]}), namespace], []],
		"a custom resource": [[project({}), synced(fixture.widget({}))], []],
		"an object's namespace": [[project({}), map], [`the namespace "kube-system"`]],
	}
	found := rule.findings with input as fixture.repository("argo/project", {"argocd.yaml": documents})
	fixture.says(found, want)
}
