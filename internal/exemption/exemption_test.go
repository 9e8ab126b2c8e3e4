package exemption_test

import (
	"cmp"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/open-policy-agent/opa/v1/rego"
	admissionv1 "k8s.io/api/admission/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/matchconditions"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/environment"
	"sigs.k8s.io/yaml"

	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/exemption"
)

const (
	controller = "system:serviceaccount:agones-system:agones-controller"
	allocator  = "system:serviceaccount:agones-system:agones-allocator"
	sdk        = "system:serviceaccount:games:agones-sdk"
)

// request is an update if it has an old object, an audit's review if it has no user, and otherwise a creation.
type request struct {
	admission, user, old, object string
	exempt                       bool
}

func object(kind, metadata, rest string) string {
	apiVersion := cmp.Or(map[string]string{"Pod": "v1"}[kind], "agones.dev/v1")

	return "{apiVersion: " + apiVersion + ", kind: " + kind + ", metadata: {name: a, " + metadata + "}, " + rest + "}"
}

func owned(kind, owner string) string {
	return object(kind, "ownerReferences: [{apiVersion: agones.dev/v1, kind: "+owner+", name: a, uid: b, controller: true}]", "")
}

func requests() map[string]request {
	const (
		spec, otherSpec = "spec: {hostname: a}", "spec: {hostname: b}"
		team            = "labels: {team: red}"
		deleted         = "deletionTimestamp: '2031-04-05T18:00:00Z', "
		renamed         = "{agones: {serviceAccount: agones/controller}}"
	)

	server := func(metadata, rest string) string { return object("GameServer", metadata, rest) }
	ready, derived := server(team, spec+", status: {state: Ready}"), owned("GameServer", "GameServerSet")
	relabelled := server("labels: {team: blue}", spec)
	all := map[string]request{
		"a set's GameServer":       {user: controller, object: derived, exempt: true},
		"a Fleet's set":            {user: controller, object: owned("GameServerSet", "Fleet"), exempt: true},
		"a GameServer's Pod":       {user: controller, object: owned("Pod", "GameServer"), exempt: true},
		"a forged GameServer":      {user: "dana", object: derived},
		"a forged set":             {user: "dana", object: owned("GameServerSet", "Fleet")},
		"a forged Pod":             {user: sdk, object: owned("Pod", "GameServer")},
		"an owner added by update": {user: "dana", old: ready, object: derived},
		"the allocator creates":    {user: allocator, object: derived},
		"the named controller":     {admission: renamed, user: "system:serviceaccount:agones:controller", object: derived, exempt: true},
		"the stock one, replaced":  {admission: renamed, user: controller, object: derived},
		"no exemption for Agones":  {admission: "{agones: {exempt: false}}", user: controller, object: derived},
		"a stored GameServer":      {object: derived, exempt: true},
		"a stored, owned Fleet":    {object: owned("Fleet", "Fleet")},
		"stored and terminating":   {object: object("Fleet", deleted, ""), exempt: true},
		"created as terminating":   {user: "dana", object: object("Fleet", deleted, "")},

		"the controller sets ports": {user: controller, old: ready, object: server(team, otherSpec), exempt: true},
		"an allocation":             {user: allocator, old: ready, object: relabelled, exempt: true},
		"another install's":         {admission: renamed, user: allocator, old: ready, object: relabelled},
		"the allocator on a Fleet":  {user: allocator, old: object("Fleet", "", spec), object: object("Fleet", "", otherSpec)},
		"SDK.Shutdown":              {user: sdk, old: ready, object: server(team, spec+", status: {state: Shutdown}"), exempt: true},
		"SDK.SetLabel":              {user: sdk, old: server("", spec), object: server("labels: {agones.dev/sdk-map: dunes}", spec), exempt: true},
		"SDK.Allocate":              {user: sdk, old: ready, object: server(team+", annotations: {agones.dev/last-allocated: now}", spec), exempt: true},
		"a changed spec":            {user: sdk, old: ready, object: server(team, otherSpec)},
		"a removed spec":            {user: sdk, old: ready, object: server(team, "")},
		"a changed label":           {user: sdk, old: ready, object: relabelled},
		"a removed label":           {user: sdk, old: ready, object: server("", spec)},
		"another key of Agones":     {user: sdk, old: ready, object: server(team+", annotations: {agones.dev/dev-address: 192.0.2.1}", spec)},
		"an SDK label on a Fleet":   {user: sdk, old: object("Fleet", "", spec), object: object("Fleet", "labels: {agones.dev/sdk-a: b}", spec)},
	}

	for _, kind := range []string{"Fleet", "Pod"} {
		held := object(kind, deleted+team+", finalizers: [example.com/keep]", spec)
		all["a finalized "+kind] = request{user: "dana", old: held, object: object(kind, deleted+team, spec), exempt: true}
		all["a terminating "+kind+"'s spec"] = request{user: "dana", old: held, object: object(kind, deleted+team, otherSpec)}
		all["a terminating "+kind+"'s labels"] = request{user: "dana", old: held, object: object(kind, deleted, spec)}
	}

	return all
}

func TestGoCELAndRegoAgree(t *testing.T) {
	for name, test := range requests() {
		t.Run(name, func(t *testing.T) {
			list := exemption.List(must(config.Parse("c.yaml", []byte("admission: "+test.admission))).Admission(), false)
			review := test.review()

			if got := holdsInGo(list, review); got != test.exempt {
				t.Errorf("Go: exempt is %t", got)
			}

			if got := holdsInRego(t, list, review); got != test.exempt {
				t.Errorf("Rego: exempt is %t", got)
			}

			if review.Operation != exemption.Stored && holdsInCEL(t, list, review) != test.exempt {
				t.Errorf("CEL: exempt is %t", !test.exempt)
			}
		})
	}
}

func (r request) review() *admissionv1.AdmissionRequest {
	review := &admissionv1.AdmissionRequest{UserInfo: authenticationv1.UserInfo{Username: r.user}}
	review.Object.Raw = must(yaml.YAMLToJSON([]byte(r.object)))

	kind := decode(review.Object.Raw).GetObjectKind().GroupVersionKind()
	review.Resource = metav1.GroupVersionResource{Group: kind.Group, Version: kind.Version, Resource: strings.ToLower(kind.Kind) + "s"}

	if r.old != "" {
		review.Operation, review.OldObject.Raw = admissionv1.Update, must(yaml.YAMLToJSON([]byte(r.old)))
	} else if r.user != "" {
		review.Operation = admissionv1.Create
	}

	return review
}

// decode gives a built-in kind its Go type, as the API server does.
func decode(raw []byte) runtime.Object {
	if raw == nil {
		return nil
	}

	var object runtime.Object = &unstructured.Unstructured{}
	if strings.Contains(string(raw), `"kind":"Pod"`) {
		object = &corev1.Pod{}
	}

	return must(object, json.Unmarshal(raw, object))
}

func holdsInGo(list []exemption.Exemption, review *admissionv1.AdmissionRequest) bool {
	var head metav1.PartialObjectMetadata

	must(0, json.Unmarshal(review.Object.Raw, &head))

	object := exemption.Object{Kind: head.GroupVersionKind().GroupKind(), Terminating: head.DeletionTimestamp != nil}
	if owner := metav1.GetControllerOf(&head); owner != nil {
		object.Controllers = []schema.GroupKind{schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind()}
	}

	return slices.ContainsFunc(list, func(one exemption.Exemption) bool { return one.Holds(review, object) })
}

func holdsInRego(t *testing.T, list []exemption.Exemption, review *admissionv1.AdmissionRequest) bool {
	t.Helper()

	return must(rego.New(
		rego.Query("data.fleetvet.portable.hosts.exemptions.holds"),
		rego.Module("exemptions.rego", string(must(os.ReadFile("../../policies/portable/hosts/exemptions.rego")))),
		rego.Module("configured.rego", "package fleetvet.configured\nexemptions := "+string(must(json.Marshal(list)))),
		rego.Input(map[string]any{"review": review}),
	).Eval(t.Context())).Allowed()
}

// holdsInCEL runs the API server's own evaluator. An error there would block the request.
func holdsInCEL(t *testing.T, list []exemption.Exemption, review *admissionv1.AdmissionRequest) bool {
	t.Helper()

	var conditions []cel.ExpressionAccessor

	for _, one := range list {
		if tests := one.CEL(); tests != nil {
			conditions = append(conditions, &matchconditions.MatchCondition{Expression: strings.Join(tests, " && ")})
		}
	}

	compiler := cel.NewConditionCompiler(environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()))
	evaluator := compiler.CompileCondition(conditions, cel.OptionalVariableDeclarations{}, environment.NewExpressions)
	objects := &admission.VersionedAttributes{
		VersionedObject: admission.NewLazyObject(decode(review.Object.Raw)), VersionedOldObject: admission.NewLazyObject(decode(review.OldObject.Raw)),
	}

	results, _, err := evaluator.ForInput(t.Context(), objects, review, cel.OptionalVariableBindings{}, nil, celconfig.RuntimeCELCostBudgetMatchConditions)
	holds := false

	for _, result := range must(results, err) {
		if result.Error != nil {
			t.Fatal(result.Error)
		}

		holds = holds || result.EvalResult.Value() == true
	}

	return holds
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}

	return value
}
