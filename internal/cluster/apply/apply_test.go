package apply_test

import (
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetvet/fleetvet/internal/cluster/apply"
)

func TestWhatIsStored(t *testing.T) {
	var (
		gameServer = schema.FromAPIVersionAndKind("agones.dev/v1", "GameServer")
		job        = schema.FromAPIVersionAndKind("batch/v1", "Job")
		pod        = schema.FromAPIVersionAndKind("v1", "Pod")
		secret     = schema.FromAPIVersionAndKind("v1", "Secret")
	)

	for name, c := range map[string]struct {
		kind            schema.GroupVersionKind
		old, next, path string
		isSame          bool
	}{
		"Agones' defaults are written out": {
			gameServer, `{"spec": {"ports": [{"containerPort": 7}], "counters": {"rooms": {}}}}`,
			`{"spec": {"scheduling": "Packed", "ports": [{"containerPort": 7, "protocol": "UDP"}], "counters": {"rooms": {"capacity": 1000}}}}`, "spec", true,
		},
		"a counter changes in its last digit": {
			gameServer, `{"spec": {"counters": {"xp": {"count": 9007199254740993}}}}`, `{"spec": {"counters": {"xp": {"count": 9007199254740992}}}}`, "spec", false,
		},
		"a default that was never written outlives its cause": {
			pod, `{"spec": {"containers": [{"name": "a", "image": "a"}]}}`, `{"spec": {"containers": [{"name": "a", "image": "a:1"}]}}`,
			"spec.containers[0].imagePullPolicy", true,
		},
		"a removed field goes back to its default": {job, `{"spec": {"completionMode": "NonIndexed"}}`, `{"spec": {}}`, "spec", true},
		"a removed account stays": {
			job, `{"spec": {"template": {"spec": {"serviceAccountName": "a"}}}}`, `{"spec": {"template": {"spec": {}}}}`, "spec.template", true,
		},
		"a false pointer is not absent": {
			pod, `{"spec": {}}`, `{"spec": {"automountServiceAccountToken": false}}`, "spec", false,
		},
		"data moves to stringData": {secret, `{"data": {"a": "Yg=="}}`, `{"stringData": {"a": "b"}}`, "data", true},
	} {
		t.Run(name, func(t *testing.T) {
			before, after, err := apply.Update(c.kind, ast.MustParseTerm(c.old).Value, ast.MustParseTerm(c.next).Value)
			if err != nil {
				t.Fatal(err)
			}

			path := ast.MustParseRef("input." + c.path)[1:]

			was, err := before.Find(path)
			if err != nil {
				t.Fatal(err)
			}

			if is, _ := after.Find(path); (is != nil && was.Compare(is) == 0) != c.isSame {
				t.Errorf("it was %v, and is %v", was, is)
			}
		})
	}
}
