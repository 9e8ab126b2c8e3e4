package gatekeeper

import (
	"fmt"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/terms"
)

const pod = `{"apiVersion": "v1", "kind": "Pod", "spec": {"args": ["a", "b"], "containers": [{"name": "a", "image": "x"}, {"name": "b.c"}]}}`

// mutated returns the spec of the Pod after one mutator.
func mutated(kind, location, parameters string) (*ast.Term, error) {
	var pipeline Pipeline

	text := fmt.Sprintf(`{apiVersion: mutations.gatekeeper.sh/v1, kind: %s, spec: {applyTo: [{groups: [""], versions: [v1], kinds: [Pod]}], location: %s, parameters: %s}}`,
		kind, terms.JSON(ast.String(location)), parameters)
	if err := pipeline.Add(document.Read("m.yaml", []byte(text))[0]); err != nil {
		return nil, err
	}

	subjects, err := pipeline.Expand(checker.NewReview(checker.Request{Document: document.Read("p.json", []byte(pod))[0]}), true)
	known, _ := subjects[0].Document.WithoutUnknown()

	return terms.At(ast.NewTerm(known.Value), "spec"), err
}

func TestWhatAMutatorSets(t *testing.T) {
	const one = "{assign: {value: 1}}"

	for _, c := range []struct{ kind, location, parameters, key, want string }{
		{"Assign", "spec.a.b", one, "a", `{"b": 1}`},
		{"Assign", `spec."a.b"`, one, "a.b", `1`},
		{"Assign", "spec.containers[name: *].image", one, "containers", `[{"name": "a", "image": 1}, {"name": "b.c", "image": 1}]`},
		{"Assign", `spec.containers[name:"b.c"].image`, one, "containers", `[{"name": "a", "image": "x"}, {"name": "b.c", "image": 1}]`},
		{"Assign", "spec.volumes[name: v].size", one, "volumes", `[{"name": "v", "size": 1}]`},
		{"Assign", "spec.containers[name: a]", "{assign: {value: {name: a}}}", "containers", `[{"name": "a"}, {"name": "b.c"}]`},
		{
			"Assign", "spec.containers[name: *].image", `{assign: {value: 1}, pathTests: [{subPath: "spec.containers[name: *].image", condition: MustExist}]}`,
			"containers", `[{"name": "a", "image": 1}, {"name": "b.c"}]`,
		},
		{"AssignImage", "spec.containers[name: a].image", "{assignTag: ':1'}", "containers", `[{"name": "a"}, {"name": "b.c"}]`},
		{"ModifySet", "spec.args", "{values: {fromList: [c]}}", "args", `["a", "b", "c"]`},
		{"ModifySet", "spec.args", "{operation: prune, values: {fromList: [a]}}", "args", `["b"]`},
	} {
		if spec, err := mutated(c.kind, c.location, c.parameters); err != nil || !ast.MustParseTerm(c.want).Equal(terms.At(spec, c.key)) {
			t.Errorf("%s %s: got %v, %v; want %s", c.kind, c.location, spec, err, c.want)
		}
	}
}

func FuzzAnyLocationIsRefusedOrFollowed(f *testing.F) {
	for _, location := range []string{"spec.containers[name: *].image", `spec."a\"b"[k:'v']`, "[a:b][c:d]", "spec.args[a:*].b", "spec..a", "kind.a"} {
		f.Add(location)
	}

	f.Fuzz(func(t *testing.T, location string) {
		_, withValue := mutated("Assign", location, "{assign: {value: 1}}")
		if _, computed := mutated("AssignImage", location, "{}"); (withValue == nil) != (computed == nil) {
			t.Errorf("one kind takes %q, and the other does not: %v, %v", location, withValue, computed)
		}
	})
}
