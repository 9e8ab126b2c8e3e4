//go:build e2e

package e2e

import (
	"flag"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

var (
	mutationSeed  = flag.Uint64("mutation-seed", 1, "the seed from which the mutations are drawn")
	mutationCount = flag.Int("mutations", 4000, "how many mutations of Pods to send")
)

// The classes that the valid Pods name.
const podClasses = `
{"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass", "metadata": {"name": "games"}, "value": 1000, "preemptionPolicy": "Never"}
{"apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass", "metadata": {"name": "sandbox"}, "handler": "sandbox", "overhead": {"podFixed": {"cpu": "100m"}}}
`

func TestPodRulesAgreeWithTheAPIServer(t *testing.T) {
	t.Parallel()

	c := startCluster(t)
	if ended := c.kubectl(t, podClasses, "create", "-f", "-"); ended.code != 0 {
		t.Fatal(ended.stderr)
	}

	server := newDryRunner(t, c)

	t.Run("Pods", func(t *testing.T) {
		mutants := mutate(t, server, "testdata/pods.yaml", *mutationCount)

		reached := map[string]bool{}
		for _, mutant := range mutants {
			reached[mutant.site.field] = true
		}

		for _, field := range podFields(reflect.TypeFor[corev1.PodSpec]()) {
			if !reached[field] {
				t.Errorf("no mutation reaches %s", field)
			}
		}

		if score := compare(t, server, mutants); 100*score.foundInvalid < 98*score.invalid || 100*score.found < 98*score.refused {
			t.Error("fewer than 98% of the refusals are found")
		}
	})

	for name, count := range map[string]int{"workloads": *mutationCount / 4, "kinds": *mutationCount / 2} {
		t.Run(name, func(t *testing.T) {
			if score := compare(t, server, mutate(t, server, "testdata/"+name+".yaml", count)); 100*score.found < 95*score.refused {
				t.Error("fewer than 95% of the refusals are found")
			}
		})
	}
}

// mutate makes sure that both sides accept the objects in a file, and changes them.
func mutate(t *testing.T, server dryRunner, file string, count int) []mutant {
	t.Helper()

	seeds := readSeeds(t, file)
	for i, report := range checkObjects(t, seeds) {
		if _, refusal := server.create(t, seeds[i]); refusal != nil || len(report.Failures)+len(report.Warnings) > 0 {
			t.Fatalf("%s is not valid: %v, %v", seeds[i].GetName(), refusal, report)
		}
	}

	mutants := newMutator(t, seeds, *mutationSeed).mutants(count)
	if len(mutants) < count {
		t.Fatalf("only %d of %d mutations differ", len(mutants), count)
	}

	return mutants
}

// agreement counts verdicts. Invalid objects are those of the refused that could be decoded.
type agreement struct {
	accepted, falseErrors, setAside int
	refused, found                  int
	invalid, foundInvalid           int
}

func compare(t *testing.T, server dryRunner, mutants []mutant) agreement {
	t.Helper()

	objects := make([]*unstructured.Unstructured, len(mutants))
	for i, mutant := range mutants {
		objects[i] = mutant.object
	}

	var score agreement

	for i, report := range checkObjects(t, objects) {
		switch _, refusal := server.create(t, objects[i]); {
		case refusal == nil:
			score.accepted++

			if j := slices.IndexFunc(report.Failures, func(f objectFinding) bool { return claimsRefusal(objects[i], f) }); j >= 0 {
				score.falseErrors++

				t.Errorf("false error: %s\n\t%v", mutants[i].change, report.Failures[j])
			}
		case dependsOnCluster(objects[i], refusal):
			score.setAside++
		default:
			score.countRefusal(!apierrors.IsBadRequest(refusal), len(report.Failures) > 0)

			if len(report.Failures) == 0 {
				t.Logf("missed: %s\n\t%.300v", mutants[i].change, refusal)
			}
		}
	}

	t.Logf("seed %d, %d mutations: %d accepted, with %d false errors; %d refused, with %d found "+
		"(%d of the %d that decode); %d depend on the cluster", *mutationSeed, len(mutants),
		score.accepted, score.falseErrors, score.refused, score.found, score.foundInvalid, score.invalid, score.setAside)

	return score
}

func (a *agreement) countRefusal(decoded, found bool) {
	a.refused++

	if decoded {
		a.invalid++
	}

	if found {
		a.found++
	}

	if decoded && found {
		a.foundInvalid++
	}
}

// claimsRefusal is false for an error that only a workload's controller would meet, since none runs here.
func claimsRefusal(object *unstructured.Unstructured, finding objectFinding) bool {
	return object.GetKind() == "Pod" || !strings.HasSuffix(finding.Message, "can create no Pod)")
}

var (
	// The last is an artefact: a real cluster gives each Pod a service account.
	aboutCluster = regexp.MustCompile(`no PriorityClass with name|RuntimeClass ".*" not found|not configured on this cluster|` +
		`already allocated|not in the valid range|does not match the current range|when serviceAccountName is not set`)
	aboutClass = map[string]*regexp.Regexp{
		"priorityClassName": regexp.MustCompile(`priority admission controller computed`),
		"runtimeClassName":  regexp.MustCompile(`Overhead doesn't match RuntimeClass's|without corresponding RuntimeClass`),
	}
)

// dependsOnCluster says that a refusal follows from what other objects exist or hold, which no file can tell.
func dependsOnCluster(object *unstructured.Unstructured, refusal error) bool {
	for field, about := range aboutClass {
		if class, _, _ := unstructured.NestedString(object.Object, "spec", field); class != "" && about.MatchString(refusal.Error()) {
			return true
		}
	}

	return aboutCluster.MatchString(refusal.Error())
}

// unmutated are the fields that a new Pod cannot have on Kubernetes 1.34 with its default feature gates.
var unmutated = regexp.MustCompile(`\.(ephemeralContainers|evictionResponders|hostnameOverride|schedulingGroup|` +
	`restartPolicyRules|stopSignal|fileKeyRef|bindMountOptions|clusterTrustBundle|podCertificate|defaultUser)$|` +
	`^(Volume\.image|HTTPGetAction\.protocol|(GRPCAction|EmptyDirVolumeSource)\.mode|` +
	`(KeyToPath|DownwardAPIVolumeFile|ServiceAccountTokenProjection)\.user)$`)

// podFields lists the fields of a type of k8s.io/api/core/v1, and of those inside it.
func podFields(goType reflect.Type) []string {
	if goType.Kind() == reflect.Slice {
		return podFields(goType.Elem())
	}

	if goType.Kind() != reflect.Struct || goType.PkgPath() != reflect.TypeFor[corev1.Pod]().PkgPath() {
		return nil
	}

	var names []string

	fields := jsonFields(goType)
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if field := goType.Name() + "." + name; !unmutated.MatchString(field) {
			names = append(append(names, field), podFields(fields[name])...)
		}
	}

	return names
}
