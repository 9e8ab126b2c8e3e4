package builtins

import (
	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/types"

	"github.com/fleetvet/fleetvet/builtins/internal/shape"
)

var (
	pathType = types.NewArray(nil, types.NewAny(types.S, types.N))
	nodeList = types.NewArray(nil, record(map[string]types.Type{"path": pathType, "value": types.A}))
)

var shapeBuiltins = []builtin{
	{
		name: "shape.scan",
		description: "Walks a Kubernetes object along the table of shapes. `kind` is the name of its type there; " +
			"`object` is a copy without nulls, in which every " +
			"known field has its right type; `nodes` lists the parts of that copy by type name; `problems` lists what does " +
			"not fit, by kind; `large_integers` lists those outside ±(2^53-1). Without `apiVersion` and `kind`, all are empty.",
		signature: types.NewFunction(types.Args(types.Named("object", types.A)), record(map[string]types.Type{
			"kind":           types.S,
			"object":         mapOf(types.A),
			"nodes":          mapOf(nodeList),
			"problems":       mapOf(types.NewArray(nil, mapOf(types.A))),
			"large_integers": nodeList,
		})),
		call: func(args []*ast.Term) (*ast.Term, error) {
			table, err := shape.For(args[0].Value)
			if err != nil {
				return nil, err
			}

			return table.Scan(args[0]), nil
		},
	},
	{
		name: "shape.table",
		description: "Returns the table of shapes: `kinds` maps an apiVersion and a kind to a type name, " +
			"and `types` maps a type name to its fields.",
		signature: types.NewFunction(nil, record(map[string]types.Type{
			"kinds": mapOf(mapOf(types.S)),
			"types": mapOf(mapOf(types.A)),
		})),
		call: func([]*ast.Term) (*ast.Term, error) {
			table, err := shape.Load()
			if err != nil {
				return nil, err
			}

			return table.Term(), nil
		},
	},
}
