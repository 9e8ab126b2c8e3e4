package enforced_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fleetvet/fleetvet/internal/check"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// tree holds the text of each file.
type tree map[string]string

// outcome checks a tree, and returns each finding as "severity id file field", and then the reason of each gap.
func outcome(t *testing.T, input tree) string {
	t.Helper()

	dir := t.TempDir()
	for name, text := range input {
		if err := os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700); err != nil {
			t.Fatal(err)
		}

		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}

	cfg, err := config.Parse(filepath.Join(dir, config.FileName), []byte(input[config.FileName]))
	if err != nil {
		return "refused"
	}

	result, err := check.Run(t.Context(), check.Options{Input: deploy.Input{Tree: files.Tree{Dir: dir}, Paths: []string{"."}}, Config: cfg})
	if err != nil {
		return "refused"
	}

	var lines []string
	for _, found := range result.Findings {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s %s %s", found.Severity, found.Rule, found.At.File, found.Path)))
	}

	for _, left := range result.Unchecked {
		if t.Log(left.Message); left.Reason != finding.NoSchema && !left.Reason.Harmless {
			lines = append(lines, left.Reason.ID)
		}
	}

	return strings.Join(slices.Compact(lines), "; ")
}

type cases map[string]struct {
	input tree
	want  string
}

func expect(t *testing.T, all cases) {
	t.Helper()

	for name, c := range all {
		t.Run(name, func(t *testing.T) {
			t.Parallel()

			if got := outcome(t, c.input); got != c.want {
				t.Errorf("got  %q\nwant %q", got, c.want)
			}
		})
	}
}

func object(apiVersion, kind, metadata, rest string) string {
	return fmt.Sprintf("---\napiVersion: %s\nkind: %s\nmetadata: {%s}\n%s\n", apiVersion, kind, metadata, rest)
}

const (
	registration = "admissionregistration.k8s.io/v1"
	onAll        = `matchConstraints: {resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], operations: [CREATE], resources: [pods, fleets, gateways]}]}`
)

// policy returns one that is called studio, and its binding. Each part of a spec ends in a comma.
func policy(expression, spec, binding string) string {
	if !strings.Contains(binding, "validationActions") {
		binding += "validationActions: [Deny],"
	}

	return object(registration, "ValidatingAdmissionPolicy", "name: studio", fmt.Sprintf("spec: {%s %s, validations: [{expression: %q}]}", spec, onAll, expression)) +
		object(registration, "ValidatingAdmissionPolicyBinding", "name: studio", fmt.Sprintf("spec: {%s policyName: studio}", binding))
}

const podSpec = `{containers: [{name: a, image: "good/a:1"}, {name: b, image: "bad/b:1"}, {name: c, image: "good/c:1"}]}`

var (
	pod   = object("v1", "Pod", "name: arena, namespace: games", "spec: "+podSpec)
	fleet = object("agones.dev/v1", "Fleet", "name: arena, namespace: games",
		"spec: {replicas: 5, template: {spec: {container: a, ports: [{containerPort: 7654}], template: {spec: "+podSpec+"}}}}")
	never = policy("false", "", "")
)

const (
	denied    = "error vap/studio o.yaml"
	goodImage = "object.spec.containers.all(c, c.image.startsWith('good/'))"
	byName    = "paramRef: {name: limits, parameterNotFoundAction: Deny},"
	ofMaps    = "paramKind: {apiVersion: v1, kind: ConfigMap},"
	exempting = `matchConditions: [{name: a, expression: "request.userInfo.username != 'admin'"}],`
	inLive    = "matchResources: {namespaceSelector: {matchLabels: {tier: live}}},"
)

func limits(namespace, most string) string {
	return object("v1", "ConfigMap", "name: limits, namespace: "+namespace, fmt.Sprintf("data: {max: %q}", most))
}

func TestAFindingPointsAtWhatTheExpressionReads(t *testing.T) {
	all := cases{}

	for expression, field := range map[string]string{
		goodImage: " spec.containers[1].image",
		"object.spec.containers.filter(c, c.image.startsWith('bad/')).map(c, c.name) == []": " spec.containers[1].image",
		"object.spec.containers.exists(c, c.name == 'd')":                                   " spec.containers",
		"object.spec.containers.all(c, c.name != 'c')":                                      " spec.containers[2].name",
		"object.spec.containers[1].image == 'x'":                                            " spec.containers[1].image",
		"object.kind != 'Pod' || object.metadata.labels.team != ''":                         " metadata.labels",
		"object.spec.restartPolicy == 'Always' && has(object.spec.hostname)":                " spec.hostname",
		"object.kind != 'Pod'": "",
	} {
		one := all[expression]
		one.input, one.want = tree{"p.yaml": policy(expression, "", ""), "o.yaml": pod}, denied+field
		all[expression] = one
	}

	expect(t, all)
}

func TestAdmissionPolicies(t *testing.T) {
	underMax := policy("object.spec.replicas <= int(params.data.max)", ofMaps, byName)
	gateway := object("gateway.networking.k8s.io/v1", "Gateway", "name: edge, namespace: games", "spec: {}")

	expect(t, cases{
		"a warning":                        {tree{"p.yaml": policy("false", "", "validationActions: [Warn],"), "o.yaml": pod}, "warning vap/studio o.yaml"},
		"a Fleet's defaults":               {tree{"p.yaml": policy("object.spec.scheduling == 'Packed'", "", ""), "o.yaml": fleet}, ""},
		"an error is ignored":              {tree{"p.yaml": policy("object.spec.nothing == 1", "failurePolicy: Ignore,", ""), "o.yaml": pod}, ""},
		"a match condition":                {tree{"p.yaml": policy("false", "matchConditions: [{name: a, expression: 'false'}],", ""), "o.yaml": pod}, ""},
		"double brackets":                  {tree{"p.yaml": policy("((false) || (false))", "", ""), "o.yaml": pod}, denied},
		"an irregular plural":              {tree{"p.yaml": never, "o.yaml": gateway}, denied},
		"an unknown default":               {tree{"p.yaml": policy("object.spec.class == 'a'", "", ""), "o.yaml": gateway}, "not-evaluated"},
		"the user":                         {tree{"p.yaml": policy("request.userInfo.username == 'a'", "", ""), "o.yaml": pod}, "not-evaluated"},
		"a user who does not matter":       {tree{"p.yaml": policy("request.userInfo.username == 'a' || object.kind == 'Pod'", "", ""), "o.yaml": pod}, ""},
		"a user who is barred":             {tree{"p.yaml": policy("request.userInfo.username != 'a' && !('b' in request.userInfo.groups)", "", ""), "o.yaml": pod}, "not-evaluated"},
		"a user who may be absent":         {tree{"p.yaml": policy("request.userInfo.?username.orValue('') != 'a'", "", ""), "o.yaml": pod}, "not-evaluated"},
		"an exempt user and a good object": {tree{"p.yaml": policy("true", exempting, ""), "o.yaml": pod}, ""},
		"an exempt user and a bad object":  {tree{"p.yaml": policy("false", exempting, ""), "o.yaml": pod}, "not-evaluated"},
		"the authorizer":                   {tree{"p.yaml": policy("variables.a", `variables: [{name: a, expression: "authorizer.path('/').check('get').allowed()"}],`, ""), "o.yaml": pod}, "not-evaluated"},
		"parameters":                       {tree{"p.yaml": underMax, "m.yaml": limits("games", "4") + limits("dev", "9"), "o.yaml": fleet}, denied + " spec.replicas"},
		"other parameters":                 {tree{"p.yaml": underMax, "m.yaml": limits("games", "9") + limits("dev", "4"), "o.yaml": fleet}, ""},
		"no parameters":                    {tree{"p.yaml": underMax, "o.yaml": fleet}, "warning vap/studio o.yaml"},
		"a missing Namespace":              {tree{"p.yaml": policy("false", "", inLive), "o.yaml": pod}, "not-evaluated"},
		"one that is not read":             {tree{"p.yaml": policy("true", "", inLive), "o.yaml": pod}, ""},
		"namespaceObject": {tree{
			"p.yaml": policy("namespaceObject.metadata.labels['kubernetes.io/metadata.name'] != 'games'", "", ""),
			"n.yaml": object("v1", "Namespace", "name: games", ""), "o.yaml": pod,
		}, denied},
		"an unknown value":      {tree{"p.yaml": policy(goodImage, "", ""), "o.yaml": strings.Replace(pod, "bad/b:1", "${IMAGE}", 1)}, "placeholder"},
		"a fault beside one":    {tree{"p.yaml": policy(goodImage, "", ""), "o.yaml": strings.Replace(pod, "good/a:1", "good/${IMAGE}", 1)}, denied + " spec.containers[1].image; placeholder"},
		"an unknown number":     {tree{"p.yaml": policy(goodImage, "", ""), "o.yaml": strings.Replace(pod, "{containers", `{priority: "${RANK}", containers`, 1)}, denied + " spec.containers[1].image; placeholder"},
		"a binding by itself":   {tree{"p.yaml": never[strings.LastIndex(never, "---"):], "o.yaml": pod}, "not-evaluated"},
		"it does not compile":   {tree{"p.yaml": policy("params.a", "", ""), "o.yaml": pod}, "error admission/expressions p.yaml spec.validations[0].expression; not-evaluated"},
		"a waiver":              {tree{"p.yaml": never, "o.yaml": pod, config.FileName: "{version: 1, waivers: [{rule: vap/studio, reason: why}]}"}, ""},
		"its family is off":     {tree{"p.yaml": never, "o.yaml": pod, config.FileName: "{version: 1, rules: {vap: off}}"}, ""},
		"an id that is unknown": {tree{"p.yaml": never, "o.yaml": pod, config.FileName: "{version: 1, rules: {vap/stuido: off}}"}, "refused"},
		"Kyverno":               {tree{"p.yaml": object("kyverno.io/v1", "ClusterPolicy", "name: studio", "spec: {}"), "o.yaml": pod}, "not-evaluated"},
	})
}

func application(path, server string) string {
	return object("argoproj.io/v1alpha1", "Application", "name: "+path+", namespace: argocd", fmt.Sprintf(
		"spec: {project: default, destination: {server: %q, namespace: games}, source: {repoURL: https://git.example/ops.git, path: %s}}", server, path))
}

func TestAPolicyReachesItsOwnCluster(t *testing.T) {
	const live, dev = "https://live.example", "https://dev.example"

	builds := func(names string) string { return "resources: [" + names + "]" }

	expect(t, cases{
		"the same cluster": {tree{"argo/a.yaml": application("rules", live) + application("games", live), "rules/p.yaml": never, "games/o.yaml": pod}, "error vap/studio games/o.yaml"},
		"another cluster":  {tree{"argo/a.yaml": application("rules", dev) + application("games", live), "rules/p.yaml": never, "games/o.yaml": pod}, ""},
		"no cluster":       {tree{"argo/a.yaml": application("games", live), "rules/p.yaml": never, "games/o.yaml": pod}, "not-evaluated"},
		"one overlay": {tree{
			"live/kustomization.yaml": builds("p.yaml, o.yaml"), "live/p.yaml": never, "live/o.yaml": pod, "dev/kustomization.yaml": builds("o.yaml"), "dev/o.yaml": pod,
		}, "error vap/studio live/o.yaml"},
		"a build of its own": {tree{
			"rules/kustomization.yaml": builds("p.yaml"), "rules/p.yaml": never[:strings.LastIndex(never, "---")], "b.yaml": never[strings.LastIndex(never, "---"):], "o.yaml": pod,
		}, denied},
		"loose files":         {tree{"rules/p.yaml": never, "games/o.yaml": pod}, "error vap/studio games/o.yaml"},
		"an example":          {tree{"docs/small/rules/p.yaml": never, "docs/small/games/o.yaml": pod, "games/o.yaml": pod}, "error vap/studio docs/small/games/o.yaml; not-evaluated"},
		"the nearest":         {tree{"live/p.yaml": never, "live/o.yaml": pod, "dev/p.yaml": policy("true", "", ""), "dev/o.yaml": pod}, "error vap/studio live/o.yaml"},
		"none is the nearest": {tree{"live/p.yaml": never, "dev/p.yaml": policy("true", "", ""), "games/o.yaml": pod}, "not-evaluated"},
	})
}

// constraint returns a template with this code, and its Constraint studio/all on Pods. Each part of the spec ends in a comma.
func constraint(code, spec, match string) string {
	return object("templates.gatekeeper.sh/v1", "ConstraintTemplate", "name: studio",
		"spec: {crd: {spec: {names: {kind: Studio}}}, targets: [{target: admission.k8s.gatekeeper.sh, code: ["+code+"]}]}") +
		object("constraints.gatekeeper.sh/v1beta1", "Studio", "name: all", "spec: {"+spec+" match: {"+match+" kinds: [{kinds: [Pod]}]}}")
}

func inRego(body string) string {
	return fmt.Sprintf("{engine: Rego, source: {rego: %q}}", "package studio\nviolation[{\"msg\": \"no\"}] {\n"+body+"\n}")
}

func inCEL(expression string) string {
	return fmt.Sprintf("{engine: K8sNativeValidation, source: {validations: [{expression: %q}]}}", expression)
}

var (
	badImage  = inRego(`not startswith(input.review.object.spec.containers[1].image, "good/")`)
	needsTeam = inRego(`not input.review.object.metadata.labels.team`)
	fleetPods = object("expansion.gatekeeper.sh/v1beta1", "ExpansionTemplate", "name: fleets",
		"spec: {applyTo: [{groups: [agones.dev], versions: [v1], kinds: [Fleet]}], templateSource: spec.template.spec.template, generatedGVK: {version: v1, kind: Pod}}")
)

const refused = "error studio/all o.yaml"

func TestDeployedConstraints(t *testing.T) {
	scoped := func(point string) string {
		return constraint(badImage, "enforcementAction: scoped, scopedEnforcementActions: [{action: deny, enforcementPoints: [{name: "+point+".gatekeeper.sh}]}],", "")
	}
	settings := func(process string) string {
		return object("config.gatekeeper.sh/v1alpha1", "Config", "name: config", "spec: {match: [{excludedNamespaces: ['gam*'], processes: ["+process+"]}]}")
	}

	expect(t, cases{
		"CEL wins":          {tree{"p.yaml": constraint(badImage+","+inCEL("true"), "", ""), "o.yaml": pod}, ""},
		"defaults":          {tree{"p.yaml": constraint(inRego("not input.review.object.spec.restartPolicy"), "", ""), "o.yaml": pod}, ""},
		"the webhook":       {tree{"p.yaml": scoped("validation"), "o.yaml": pod}, refused},
		"only gator":        {tree{"p.yaml": scoped("gator"), "o.yaml": pod}, ""},
		"an exclusion":      {tree{"p.yaml": constraint(badImage, "", "") + settings("webhook"), "o.yaml": pod}, ""},
		"one for the audit": {tree{"p.yaml": constraint(badImage, "", "") + settings("audit"), "o.yaml": pod}, refused},
		"a waiver":          {tree{"p.yaml": constraint(badImage, "", ""), "o.yaml": pod, config.FileName: "{version: 1, waivers: [{rule: studio/all, reason: why}]}"}, ""},
		"an unknown value":  {tree{"p.yaml": constraint(badImage, "", ""), "o.yaml": strings.Replace(pod, "bad/b:1", "${IMAGE}", 1)}, "placeholder"},
		"a fault beside it": {tree{"p.yaml": constraint(badImage, "", ""), "o.yaml": strings.Replace(pod, "good/a:1", "${IMAGE}", 1)}, refused + "; placeholder"},
		"the inventory":     {tree{"p.yaml": constraint(inRego("data.inventory.namespace.games.v1.ConfigMap.limits"), "", ""), "m.yaml": limits("games", "1"), "o.yaml": pod}, refused},
		"the network":       {tree{"p.yaml": constraint(inRego(`http.send({"method": "GET", "url": "http://127.0.0.1:1"})`), "", ""), "o.yaml": pod}, "not-evaluated"},
		"the environment":   {tree{"p.yaml": constraint(inRego(`opa.runtime().env.PATH`), "", ""), "o.yaml": pod}, "not-evaluated"},
		"a misspelt match":  {tree{"p.yaml": constraint(badImage, "", "namespace: [a],"), "o.yaml": pod}, "error admission/gatekeeper p.yaml spec.match.namespace; not-evaluated"},
		"broken Rego":       {tree{"p.yaml": constraint(inRego("unsafe"), "", ""), "o.yaml": pod}, "error admission/gatekeeper p.yaml spec.targets[0].code[0].source.rego; not-evaluated"},
		"no expansion":      {tree{"p.yaml": constraint(badImage, "", ""), "o.yaml": fleet}, ""},
		"an expansion":      {tree{"p.yaml": constraint(inCEL(goodImage), "", "") + fleetPods, "o.yaml": fleet}, refused + " spec.template.spec.template.spec.containers[1].image"},
		"only originals":    {tree{"p.yaml": constraint(badImage, "", "source: Original,") + fleetPods, "o.yaml": fleet}, ""},
		"only generated":    {tree{"p.yaml": constraint(badImage, "", "source: Generated,") + fleetPods, "o.yaml": fleet + pod}, refused + " spec.template.spec.template"},
		"a wrong source":    {tree{"p.yaml": constraint(badImage, "", "") + strings.Replace(fleetPods, "spec.template.spec.template", "spec.pod", 1), "o.yaml": fleet}, "not-evaluated"},
	})
}

func TestAMutatorHidesOnlyWhatItMayMend(t *testing.T) {
	mutator := func(kind, spec string) string {
		return object("mutations.gatekeeper.sh/v1", kind, "name: fill", `spec: {applyTo: [{groups: [""], versions: [v1], kinds: [Pod]}], `+spec+"}")
	}
	mutating := func(mutation string) string {
		return object(registration, "MutatingAdmissionPolicy", "name: fill", "spec: {reinvocationPolicy: Never, "+onAll+", mutations: ["+mutation+"]}") +
			object(registration, "MutatingAdmissionPolicyBinding", "name: fill", "spec: {policyName: fill}")
	}
	beside := func(policies, object string) tree {
		return tree{"p.yaml": policies, "o.yaml": object, config.FileName: "{version: 1, kubernetes: {version: '1.36'}}"}
	}

	var (
		team    = mutator("AssignMetadata", "location: metadata.labels.team, parameters: {assign: {value: arena}}")
		images  = mutator("AssignImage", `location: "spec.containers[name: *].image", parameters: {assignDomain: good}`)
		applied = mutating(`{patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{metadata: Object.metadata{labels: {'team': 'arena'}}}"}}`)
		patched = mutating(`{patchType: JSONPatch, jsonPatch: {expression: "[JSONPatch{op: 'replace', path: '/spec/containers/1/image', value: 'good/b'}]"}}`)
		image   = func(name, tests string) string {
			return mutator("Assign", `location: 'spec.containers[name:"`+name+`"].image', parameters: {`+tests+` assign: {value: good/x}}`)
		}
		ifAbsent = `pathTests: [{subPath: "spec.containers[name: b].image", condition: MustNotExist}],`
		atImage  = denied + " spec.containers[1].image"
	)

	expect(t, cases{
		"a label":                 {beside(team+constraint(needsTeam, "", ""), pod), "mutated"},
		"a generated Pod's":       {beside(team+fleetPods+constraint(needsTeam, "", ""), fleet), "mutated"},
		"another field":           {beside(team+constraint(badImage, "", ""), pod), refused},
		"another namespace":       {beside(strings.Replace(team, "location", "match: {namespaces: [dev]}, location", 1)+constraint(needsTeam, "", ""), pod), refused},
		"a computed value":        {beside(images+constraint(badImage, "", ""), pod), "mutated"},
		"a computed value in CEL": {beside(images+policy(goodImage, "", ""), pod), "mutated"},
		"one container":           {beside(image("b", "")+policy(goodImage, "", ""), pod), "mutated"},
		"another container":       {beside(image("a", "")+policy(goodImage, "", ""), pod), atImage},
		"a path test":             {beside(image("b", ifAbsent)+policy(goodImage, "", ""), pod), atImage},
		"an apply configuration":  {beside(applied+constraint(needsTeam, "", ""), pod), "mutated"},
		"one on a Fleet":          {beside(applied+policy("has(object.metadata.labels)", "", ""), fleet), "mutated"},
		"one on another field":    {beside(applied+policy(goodImage, "", ""), pod), atImage},
		"a JSON patch":            {beside(patched+policy(goodImage, "", ""), pod), "mutated"},
		"a patch on other fields": {beside(patched+constraint(needsTeam, "", ""), pod), refused},
	})
}
