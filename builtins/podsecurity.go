package builtins

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/types"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"

	"github.com/fleetvet/fleetvet/builtins/internal/shape"
	"github.com/fleetvet/fleetvet/internal/terms"
)

var podSecurityBuiltins = []builtin{{
	name: "k8s.pod_security",
	description: "Checks a Pod against a Pod Security Standard, with the API server's library. `level` is \"privileged\", " +
		"\"baseline\" or \"restricted\", and `version` is \"latest\" or one such as \"v1.34\". Each violation has the server's " +
		"`reason` and `detail`, and the `path` of the container or volume at fault, or else `[\"spec\"]`.",
	signature: types.NewFunction(
		types.Args(types.Named("level", types.S), types.Named("version", types.S), types.Named("pod", mapOf(types.A))),
		types.NewArray(nil, record(map[string]types.Type{"path": pathType, "reason": types.S, "detail": types.S})),
	),
	call: podSecurity,
}}

var loadPodSecurity = sync.OnceValues(func() (policy.Evaluator, error) { return policy.NewEvaluator(policy.DefaultChecks(), nil) })

func podSecurity(args []*ast.Term) (*ast.Term, error) {
	standard, err := standardArgs(args[0], args[1])
	if err != nil {
		return nil, err
	}

	pod, err := podArg(args[2])
	if err != nil {
		return nil, err
	}

	evaluator, err := loadPodSecurity()
	if err != nil {
		return nil, err
	}

	refusals := func(spec corev1.PodSpec) []policy.CheckResult {
		return slices.DeleteFunc(evaluator.EvaluatePod(standard, &pod.ObjectMeta, &spec), func(result policy.CheckResult) bool { return result.Allowed })
	}

	if len(refusals(pod.Spec)) == 0 {
		return ast.ArrayTerm(), nil
	}

	// The library names no field, so each container and volume is evaluated alone, under the Pod's own settings.
	var (
		violations []*ast.Term
		ofPod      []policy.CheckResult
	)

	for i, part := range podParts(pod.Spec) {
		results := refusals(part.spec)

		for _, result := range results {
			if !slices.Contains(ofPod, result) {
				violations = append(violations, ast.ObjectTerm(
					ast.Item(ast.InternedTerm("path"), part.path),
					ast.InternedItem("reason", result.ForbiddenReason), ast.InternedItem("detail", result.ForbiddenDetail),
				))
			}
		}

		if i == 0 {
			ofPod = results
		}
	}

	return ast.ArrayTerm(violations...), nil
}

// podPart is a Pod that is cut down to what lies at the path.
type podPart struct {
	path *ast.Term
	spec corev1.PodSpec
}

// podParts returns the Pod without containers and volumes, and then with each of them alone.
func podParts(whole corev1.PodSpec) []podPart {
	bare := whole
	bare.InitContainers, bare.Containers, bare.EphemeralContainers, bare.Volumes = nil, nil, nil, nil

	parts := []podPart{{path: ast.ArrayTerm(ast.InternedTerm("spec")), spec: bare}}

	add := func(field string, count int, fill func(spec *corev1.PodSpec, i int)) {
		for i := range count {
			part := podPart{path: ast.ArrayTerm(ast.InternedTerm("spec"), ast.InternedTerm(field), ast.InternedTerm(i)), spec: bare}
			fill(&part.spec, i)
			parts = append(parts, part)
		}
	}

	add("initContainers", len(whole.InitContainers), func(spec *corev1.PodSpec, i int) { spec.InitContainers = whole.InitContainers[i : i+1] })
	add("containers", len(whole.Containers), func(spec *corev1.PodSpec, i int) { spec.Containers = whole.Containers[i : i+1] })
	add("ephemeralContainers", len(whole.EphemeralContainers), func(spec *corev1.PodSpec, i int) { spec.EphemeralContainers = whole.EphemeralContainers[i : i+1] })
	add("volumes", len(whole.Volumes), func(spec *corev1.PodSpec, i int) { spec.Volumes = whole.Volumes[i : i+1] })

	return parts
}

func standardArgs(level, version *ast.Term) (standard api.LevelVersion, err error) {
	levelName, err := stringArg(level)
	if err != nil {
		return standard, err
	}

	versionName, err := stringArg(version)
	if err != nil {
		return standard, err
	}

	if standard.Level, err = api.ParseLevel(levelName); err != nil {
		return standard, fmt.Errorf("level %.40q: %w", levelName, err)
	}

	if standard.Version, err = api.ParseVersion(versionName); err != nil {
		return standard, fmt.Errorf("version %.40q: %w", versionName, err)
	}

	return standard, nil
}

// podArg leaves out what does not fit a Pod's shape, and fills in the one default that the standards read.
func podArg(arg *ast.Term) (*corev1.Pod, error) {
	table, err := shape.For(arg.Value)
	if err != nil {
		return nil, err
	}

	scan := table.Scan(arg)
	if terms.Text(scan, "kind") != "Pod" {
		return nil, errors.New("want a Pod, with its apiVersion and kind")
	}

	var pod corev1.Pod
	if err := json.Unmarshal(terms.JSON(terms.At(scan, "object").Value), &pod); err != nil {
		return nil, err
	}

	for i := range pod.Spec.Volumes {
		if source := &pod.Spec.Volumes[i].VolumeSource; *source == (corev1.VolumeSource{}) {
			source.EmptyDir = &corev1.EmptyDirVolumeSource{}
		}
	}

	return &pod, nil
}
