package webhook

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	admissionv1 "k8s.io/api/admission/v1"
	"sigs.k8s.io/yaml"

	"github.com/fleetvet/fleetvet/internal/checker/rules"
	"github.com/fleetvet/fleetvet/internal/config"
)

func TestADenialListsEveryFault(t *testing.T) {
	got := newHook(t, "{}").ask(t, create(fleet(badLabel, overfull, "replicas: 500")))
	got.expect(t, "denied", "[numbers/count-above-capacity]")

	lines := strings.Split(got.message(), "\n")
	if len(lines) != 5 || lines[0] != "Fleet games/arena has 2 faults:" || !strings.HasPrefix(lines[2], "  fix: ") {
		t.Fatalf("the message reads:\n%s", got.message())
	}

	contains(t, lines[1], "- spec.replicas: replicas 500", "[house/replicas]")
	contains(t, lines[3], `- spec.template.metadata.labels[build]: `, "1.4+eu", "[metadata/labels]")

	if got.Result.Code != http.StatusForbidden || got.Result.Details != nil {
		t.Errorf("kubectl would hide the message of %v", got.Result)
	}
}

func TestEnforcement(t *testing.T) {
	var (
		bad     = create(fleet(badLabel))
		gold    = merge(fleet(), "metadata: {labels: {tier: gold}}")
		badGold = merge(gold, "spec: {"+badLabel+"}")
		byTier  = "{match: {labelSelector: {matchLabels: {tier: gold}}}}"
		staged  = "{rules: {metadata: [{enforcement: warn}, {enforcement: deny, match: {namespaces: [prod-*]}}]}}"
	)

	for name, test := range map[string]struct {
		admission string
		review    review
		want      string
	}{
		"a good object":            {"{}", create(fleet()), "admitted"},
		"an error":                 {"{}", bad, "denied"},
		"a warning":                {"{}", create(fleet(overfull)), "warned"},
		"an assumed gate":          {"{}", create(fleet("template: {spec: {players: {initialCapacity: 4}}}")), "warned"},
		"a server-side dry run":    {"{}", bad.with(func(r *review) { r.DryRun = new(true) }), "denied"},
		"warn overall":             {"{enforcement: warn}", bad, "warned"},
		"dryrun overall":           {"{enforcement: dryrun}", create(fleet(badLabel, overfull)), "admitted"},
		"one rule ahead":           {"{enforcement: dryrun, rules: {metadata/labels: deny}}", bad, "denied"},
		"a warning that denies":    {"{rules: {numbers: deny}}", create(fleet(overfull)), "denied"},
		"another kind":             {"{match: {kinds: [GameServer]}}", bad, "admitted"},
		"an excluded namespace":    {"{match: {excludedNamespaces: [games]}}", bad, "admitted"},
		"one constraint matches":   {staged, bad, "warned"},
		"the strictest decides":    {staged, bad.with(func(r *review) { r.Namespace = "prod-eu" }), "denied"},
		"other labels":             {byTier, bad, "admitted"},
		"these labels":             {byTier, create(badGold), "denied"},
		"the label dropped":        {byTier, update(gold, fleet(badLabel)), "denied"},
		"scaled within bounds":     {"{}", scale("fleets", 3, 100), "admitted"},
		"scaled above":             {"{}", scale("fleets", 3, 101), "denied"},
		"scaled up from zero":      {"{}", scale("fleets", 0, 1), "admitted"},
		"scaled to zero":           {"{}", scale("fleets", 3, 0), "denied"},
		"a scale goes by its kind": {"{match: {kinds: [Fleet]}}", scale("fleets", 3, 101), "denied"},
		"and not by another":       {"{match: {kinds: [Fleet]}}", scale("gameserversets", 3, 101), "admitted"},
		"a scale has no labels":    {byTier, scale("fleets", 3, 101), "warned"},
		"a generated name":         {"{}", create(merge(fleet(), "metadata: {name: arena-x7k2p, generateName: arena-}")), "admitted"},
		"a status update":          {"{}", update(fleet(), fleet(badLabel)).with(func(r *review) { r.SubResource = "status" }), "admitted"},
		"a deletion": {"{}", update(fleet(badLabel), fleet()).with(func(r *review) {
			r.Operation, r.Object.Raw = admissionv1.Delete, nil
		}), "admitted"},
		"a kind named like a list": {
			"{}", create([]byte(`{"apiVersion": "example.com/v1", "kind": "AllowList", "metadata": {"name": "a", "labels": {"a": "+"}}, "items": []}`)), "denied",
		},
	} {
		t.Run(name, func(t *testing.T) { newHook(t, test.admission).ask(t, test.review).expect(t, test.want) })
	}
}

func TestAnUpdateIsDeniedOnlyForWhatItBrings(t *testing.T) {
	const (
		game    = `{name: game, image: "registry.example/arena:2.4"}`
		broken  = `{name: logs, image: "registry.example/logs:1", imagePullPolicy: Sometimes}`
		another = `{name: stats, image: "registry.example/logs:1", imagePullPolicy: Sometimes}`
		odd     = `{operator: Exists, effect: Sometimes}`
	)

	pod := func(fields string) []byte { return fleet("template: {spec: {template: {spec: {" + fields + "}}}}") }
	containers := func(list ...string) []byte { return pod("containers: [" + game + "," + strings.Join(list, ",") + "]") }
	tolerations := func(list ...string) []byte { return pod("tolerations: [" + strings.Join(list, ",") + "]") }
	terminating := `metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}`

	for name, test := range map[string]struct {
		old, object []byte
		want        string
	}{
		"a new fault":                {fleet(), fleet(badLabel), "denied"},
		"fixed":                      {fleet(badLabel), fleet(), "admitted"},
		"scaled with an old fault":   {fleet(badLabel), fleet(badLabel, "replicas: 5"), "warned"},
		"another bad value":          {fleet(badLabel), fleet(`template: {metadata: {labels: {build: "1.5+eu"}}}`), "denied"},
		"the value in another place": {fleet(badLabel), fleet(`template: {metadata: {labels: {tag: "1.4+eu"}}}`), "denied"},
		"a named entry moved":        {containers(broken), containers(`{name: first, image: "registry.example/a:1"}`, broken), "warned"},
		"another entry in its place": {containers(broken), containers(another), "denied"},
		"an unnamed entry moved":     {tolerations(odd), tolerations("{operator: Exists}", odd), "warned"},
		"an unnamed entry doubled":   {tolerations(odd), tolerations(odd, `{key: a, operator: Exists, effect: Sometimes}`), "denied"},
		"a field still missing":      {containers("{name: logs}"), containers("{name: logs, args: [-v]}"), "warned"},
		"a finalizer removed":        {merge(merge(fleet(badLabel), terminating), "metadata: {finalizers: [a.b/c]}"), merge(fleet(badLabel), terminating), "admitted"},
		"a fault while terminating":  {merge(fleet(), terminating), merge(fleet(badLabel), terminating), "denied"},
		"a feature that may be off":  {fleet(), fleet("template: {spec: {players: {initialCapacity: 8}}}"), "warned"},
		"a host port on a Dynamic port": {
			fleet(), fleet("template: {spec: {ports: [{name: game, portPolicy: Dynamic, containerPort: 7654, hostPort: 7001}]}}"), "denied",
		},
	} {
		t.Run(name, func(t *testing.T) { newHook(t, "{}").ask(t, update(test.old, test.object)).expect(t, test.want) })
	}

	got := newHook(t, "{}").ask(t, update(fleet(badLabel), fleet(badLabel, "replicas: 101")))
	got.expect(t, "denied", "has 1 new fault:\n- spec.replicas", "as before, spec.template.metadata.labels[build]")
}

func TestRoundingThatHasHappened(t *testing.T) {
	withCapacity := func(capacity string) []byte {
		return fleet("template: {spec: {counters: {rooms: {capacity: "+capacity+"}}}}", "replicas: 1")
	}
	applied := func(written, arrived string) []byte {
		return merge(withCapacity(arrived),
			fmt.Sprintf("metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: %q}}", withCapacity(written)))
	}

	h, rounded := newHook(t, "{}"), applied("8611686018427387904", "8611686018427388000")

	got := h.ask(t, update(applied("8", "8"), rounded))
	got.expect(t, "denied", "has 1 new fault", "8611686018427387904", "8611686018427388000", "[numbers/already-rounded]")

	if len(got.Warnings) > 0 {
		t.Errorf("one mistake also gave %q", got.Warnings)
	}

	h.ask(t, update(rounded, merge(rounded, "metadata: {labels: {team: red}}"))).expect(t, "warned", "as before")
	h.ask(t, update(rounded, applied("8611686018427387904", "100"))).expect(t, "admitted")
	h.ask(t, create(withCapacity("9007199254740993"))).expect(t, "denied", "9007199254740993 becomes 9007199254740992")
}

func live(name string) []byte {
	return must(yaml.YAMLToJSON(must(os.ReadFile("../../testdata/corpus/live/" + name + ".yaml"))))
}

func TestWhatAgonesWritesIsNoFault(t *testing.T) {
	for _, admission := range []string{"{}", "{agones: {exempt: false}}"} {
		h := newHook(t, admission)

		for _, name := range []string{"fleet", "set", "gameserver", "pod"} {
			t.Run(admission+"/"+name, func(t *testing.T) {
				h.ask(t, create(merge(live(name), "metadata: {resourceVersion: null}")).by(controller)).expect(t, "admitted")
				h.ask(t, update(live(name), live(name))).expect(t, "admitted")
			})
		}

		h.ask(t, update(live("gameserver"), live("gameserver-ready")).by(controller)).expect(t, "admitted")
	}
}

func TestTheAgonesExemption(t *testing.T) {
	const (
		fault = `metadata: {resourceVersion: null, labels: {build: "1.4+eu"}}`
		tied  = "{agones: {serviceAccount: agones/controller}}"
		named = "system:serviceaccount:agones:controller"
	)

	server, set := merge(live("gameserver"), fault), merge(live("set"), fault)
	ownedBy := func(object []byte, owner string) review {
		return create(merge(object, "metadata: {ownerReferences: [{name: a, uid: b, "+owner+"}]}")).by(controller)
	}

	for name, test := range map[string]struct {
		admission string
		review    review
		want      string
	}{
		"a GameServer of a set":      {"{}", create(server).by(controller), "admitted"},
		"a set of a Fleet":           {"{}", create(set).by(controller), "admitted"},
		"a Pod of a GameServer":      {"{}", create(merge(live("pod"), fault)).by(controller), "admitted"},
		"a user's GameServer update": {"{}", update(live("gameserver"), server), "denied"},
		"one with an old fault":      {"{}", update(server, merge(server, "metadata: {labels: {a: b}}")), "warned"},
		"one with Agones' ports":     {"{}", update(live("gameserver-ready"), merge(live("gameserver-ready"), "metadata: {labels: {a: b}}")), "admitted"},
		"the SDK":                    {"{existing: deny}", update(server, merge(server, "status: {state: Ready}")), "admitted"},
		"the named allocator":        {tied, update(live("gameserver"), server).by("system:serviceaccount:agones:agones-allocator"), "admitted"},
		"the autoscaler":             {"{}", update(fleet(), fleet("replicas: 500")).by(controller), "admitted"},
		"no owner":                   {"{}", create(merge(server, "metadata: {ownerReferences: null}")).by(controller), "denied"},
		"an owner without control":   {"{}", ownedBy(server, "apiVersion: agones.dev/v1, kind: GameServerSet"), "denied"},
		"an owner of another group":  {"{}", ownedBy(server, "apiVersion: example.com/v1, kind: GameServerSet, controller: true"), "denied"},
		"a Fleet is never derived":   {"{}", ownedBy(fleet(badLabel), "apiVersion: agones.dev/v1, kind: Fleet, controller: true"), "denied"},
		"a forged owner":             {"{}", create(server), "denied"},
		"the named account":          {tied, create(server).by(named), "admitted"},
		"the stock account replaced": {tied, create(server).by(controller), "denied"},
		"no exemption":               {"{agones: {exempt: false}}", create(server).by(controller), "denied"},
	} {
		t.Run(name, func(t *testing.T) { newHook(t, test.admission).ask(t, test.review).expect(t, test.want) })
	}
}

func TestHouseRulesBelieveOnlyAControllersOwnerReference(t *testing.T) {
	cfg := must(config.Parse("c.yaml", []byte("{house: {requiredLabels: {team: }, replicas: {min: 1}}, admission: {agones: {exempt: false}}}")))
	h := hookWith(cfg, must(rules.New(cfg)))
	set := merge(live("set"), "{metadata: {resourceVersion: null}, spec: {replicas: 0}}")

	for _, user := range []string{controller, "system:kube-controller-manager", "system:serviceaccount:kube-system:replicaset-controller"} {
		h.ask(t, create(set).by(user)).expect(t, "admitted")
	}

	for _, user := range []string{"dana", "system:serviceaccount:games:agones-sdk", controller + "-2", "oidc:" + controller} {
		h.ask(t, create(set).by(user)).expect(t, "denied", "[house/required-labels]", "[house/replicas]")
	}

	h.ask(t, update(set, merge(set, "metadata: {labels: {a: b}}"))).expect(t, "warned", "as before")
	h.ask(t, update(merge(set, "metadata: {labels: {team: red}}"), set)).expect(t, "denied", "[house/required-labels]")
}

func TestWarningsSurviveTheAPIServer(t *testing.T) {
	labels := []string{`"line\nbreak": a`, "? " + strings.Repeat("k", 5000) + " : a"}
	for i := range 60 {
		labels = append(labels, fmt.Sprintf(`z%02d: "a+b"`, i))
	}

	object := fleet("template: {metadata: {labels: {" + strings.Join(labels, ",") + "}}}")

	got := newHook(t, "{enforcement: warn}").ask(t, create(object))
	got.expect(t, "warned", `line\nbreak`, fmt.Sprintf("and %d more", len(labels)-len(got.Warnings)+1))

	if all := strings.Join(got.Warnings, ""); utf8.RuneCountInString(all) > 4096 || strings.Contains(all, "\n") {
		t.Errorf("some would be cut or dropped: %q", got.Warnings)
	}

	newHook(t, "{}").ask(t, create(object)).expect(t, "denied", "has 62 faults", "labels[z59]")
}

func TestPolicies(t *testing.T) {
	const source = `
deny contains "name a team" if not input.metadata.labels.team
deny contains "too many" if bigint.cmp(input.spec.replicas, 10) > 0
warn contains "spread it" if input.spec.scheduling == "Packed"`

	h, team := newHook(t, "{}", source), "metadata: {labels: {team: red}}"
	h.ask(t, create(merge(fleet(), team))).expect(t, "admitted")
	h.ask(t, create(fleet(badLabel))).expect(t, "denied", "has 2 faults", "- name a team [main/deny]")
	h.ask(t, create(merge(fleet("scheduling: Packed"), team))).expect(t, "warned", "spread it")
	h.ask(t, update(fleet(), fleet("replicas: 2"))).expect(t, "warned", "as before, name a team")
	h.ask(t, update(fleet(), merge(fleet("replicas: 11"), team))).expect(t, "denied", "too many")

	// A Scale has none of the fields that a policy for the parent asks for.
	h.ask(t, scale("fleets", 3, 5)).expect(t, "admitted")
	h.ask(t, scale("fleets", 3, 11)).expect(t, "denied", "too many")

	newHook(t, "{policies: warn}", source).ask(t, create(fleet())).expect(t, "warned")
}

func TestAnEvaluationErrorIsNeverSilent(t *testing.T) {
	const source = `deny contains "no" if to_number(input.metadata.labels.weight) > 9`

	odd := merge(fleet(), "metadata: {labels: {weight: classified}}")
	h := newHook(t, "{}", source)

	h.ask(t, create(odd)).expect(t, "denied", "could not be checked", "could not evaluate its policies", "to_number")
	h.ask(t, update(fleet(), odd)).expect(t, "denied")
	h.ask(t, update(odd, merge(odd, "spec: {replicas: 2}"))).expect(t, "warned", "could not evaluate")
	h.ask(t, update(odd, merge(odd, "spec: {scheduling: Packed}"))).expect(t, "denied", "could not evaluate")
	h.ask(t, update(odd, fleet("scheduling: Packed"))).expect(t, "admitted")
	h.ask(t, update(odd, merge(odd, "spec: {"+badLabel+"}"))).expect(t, "denied", "[metadata/labels]")
	newHook(t, "{enforcement: dryrun}", source).ask(t, create(odd)).expect(t, "warned", "could not evaluate")

	contains(t, h.logs.String(), `"level":"ERROR"`, "eval_builtin_error at ", "policy.rego:2")

	if strings.Contains(h.logs.String(), "classified") {
		t.Errorf("the log quotes the object: %s", h.logs)
	}

	faultyHook(func() { panic("a bug") }).ask(t, create(fleet())).expect(t, "denied", "panic: a bug")
}
