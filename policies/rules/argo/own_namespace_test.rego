package fleetvet.rules.argo.own_namespace_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.argo.own_namespace as rule

app(name, project, home) := fixture.in_namespace(fixture.argo("Application", name, {"project": project}), home)

test_namespaces[name] if {
	[closed, open] := [fixture.argo("AppProject", "studio", spec) | some spec in [{}, {"sourceNamespaces": ["games"]}]]
	[chat, ladder] := [app(one, "default", "argocd") | some one in ["chat", "ladder"]]
	some name, [documents, want] in {
		"with its project": [[closed, app("lobby", "studio", "argocd")], []],
		"apart from it": [[closed, app("lobby", "studio", "games")], [`its project in "argocd"`]],
		"in any namespace": [[open, app("lobby", "studio", "games")], []],
		"alone": [[chat, ladder, app("lobby", "default", "games")], [`all those beside it in "argocd"`]],
		"one against one": [[chat, app("lobby", "default", "games")], []],
	}
	found := rule.findings with input as fixture.repository("argo/own_namespace", {"argocd.yaml": documents})
	fixture.says(found, want)
}
