package rules

import (
	"context"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/document"
)

var derivedPod = fixedQuery("lib/k8s/derived.rego", ast.MustParseExpr("answer = data.fleetvet.lib.k8s.derived.pod.value"))

// Pod returns the Pod that the object's controller will make, as the rules see it, or nil if it makes none.
func (c *Checker) Pod(ctx context.Context, doc document.Document) (pod ast.Value, err error) {
	run, end, err := c.beginOn(ctx, nil, doc, nil)
	if err != nil {
		return nil, err
	}
	defer end()

	err = run.answers(ctx, derivedPod, func(found *ast.Term) { pod = found.Value })

	return pod, err
}
