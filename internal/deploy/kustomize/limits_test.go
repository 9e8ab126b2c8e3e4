package kustomize_test

import (
	"fmt"
	"testing"
	"time"
)

func TestNestingHasALimit(t *testing.T) {
	for depth, want := range map[int][]string{
		64: {"l64/a.yaml:3 label value"},
		65: {"l64/kustomization.yaml:1 .*nested more than 64 deep", "l65/a.yaml:3 label value"},
	} {
		tree := map[string]string{}
		for i := 1; i < depth; i++ {
			tree[fmt.Sprintf("l%d/kustomization.yaml", i)] = fmt.Sprintf("resources: [../l%d]", i+1)
		}

		tree[fmt.Sprintf("l%d/kustomization.yaml", depth)], tree[fmt.Sprintf("l%d/a.yaml", depth)] = "resources: [a.yaml]", badLabel

		wantFindings(t, checkTree(t, tree, time.Minute, "l1"), want...)
	}
}

func TestFanOutHasALimit(t *testing.T) {
	// Each level includes the next twice, which makes a billion objects.
	const levels = 30

	tree := map[string]string{"l30/kustomization.yaml": "resources: [a.yaml]", "l30/a.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"}

	for i := range levels {
		tree[fmt.Sprintf("l%d/kustomization.yaml", i)] = fmt.Sprintf("resources: [../a%d, ../b%[1]d]", i)

		for _, side := range []string{"a", "b"} {
			tree[fmt.Sprintf("%s%d/kustomization.yaml", side, i)] = fmt.Sprintf("{namePrefix: %s, resources: [../l%d]}", side, i+1)
		}
	}

	wantFindings(t, checkTree(t, tree, time.Minute, "."), "l0/kustomization.yaml:0 .*includes kustomizations more than 5000 times")
}
