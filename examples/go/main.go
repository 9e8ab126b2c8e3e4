// Command go checks a Fleet with fleetvet's built-in rules and with a policy of its own, inside a Go program.
//
//	go run ./examples/go examples/studio/policy/labels.rego examples/faults/fleet.yaml
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/open-policy-agent/opa/v1/rego"
	"github.com/open-policy-agent/opa/v1/util"

	"github.com/fleetvet/fleetvet/policies"
)

// report is a module and not a query, since OPA loads the library for the modules that refer to it.
const report = `package report

lines contains sprintf("%s: %s", [finding.rule, finding.msg]) if some finding in data.fleetvet.findings

lines contains sprintf("studio: %s", [finding.msg]) if some finding in data.studio.deny
`

func main() {
	policies.Register()

	if err := check(context.Background(), os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func check(ctx context.Context, args []string) error {
	if len(args) != 2 {
		return errors.New("name a policy in the package studio, and a manifest")
	}

	query, err := rego.New(
		rego.Load(args[:1], nil), rego.Module("report.rego", report),
		rego.Query("data.report.lines[line]"), rego.StrictBuiltinErrors(true),
	).PrepareForEval(ctx)
	if err != nil {
		return err
	}

	manifest, err := os.ReadFile(args[1])
	if err != nil {
		return err
	}

	// OPA's decoder keeps every digit of a 64-bit integer, where encoding/json would round it.
	var object any
	if err := util.Unmarshal(manifest, &object); err != nil {
		return err
	}

	results, err := query.Eval(ctx, rego.EvalInput(object))
	for _, result := range results {
		fmt.Println(result.Bindings["line"])
	}

	return err
}
