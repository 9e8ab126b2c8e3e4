package builtins_test

import (
	"context"
	"fmt"
	"log"

	"github.com/open-policy-agent/opa/v1/rego"

	"github.com/fleetvet/fleetvet/builtins"
)

func ExampleRegister() {
	builtins.Register()

	results, err := rego.New(
		rego.Query(`k8s.validate_labels(input.labels)[0].msg; bigint.via_float64(input.capacity)`),
		rego.Input(map[string]any{
			"labels":   map[string]string{"build": "1.4.0+eu"},
			"capacity": int64(8611686018427387904),
		}),
		rego.StrictBuiltinErrors(true),
	).Eval(context.Background())
	if err != nil {
		log.Fatal(err)
	}

	for _, expression := range results[0].Expressions {
		fmt.Println(expression.Value)
	}

	// Output:
	// label value "1.4.0+eu" contains "+"; use only letters, digits, "-", "_" and "."
	// 8611686018427388000
}
