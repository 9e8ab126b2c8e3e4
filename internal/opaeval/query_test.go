package opaeval_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/opaeval"
)

const project = `
-- .fleetvet.yaml --
policies: {paths: [policy], data: [declared.yaml]}
rules: {metadata/names: off}
-- policy/main.rego --
package main
import data.fleetvet.v1
images := [container.value.image | some container in v1.containers]
-- declared.yaml --
{limit: 1, region: eu}
-- flag.json --
{"limit": 2}
-- objects.yaml --
apiVersion: v1
kind: Pod
metadata: {name: Not_A_Name, labels: {build: 1+}}
spec: {activeDeadlineSeconds: 9007199254740993, containers: [{name: game, image: arena}]}
---
apiVersion: v1
kind: List
items:
- {apiVersion: v1, kind: Namespace, metadata: {name: games}}
-- broken.yaml --
kind: [
`

func run(t *testing.T, options opaeval.Options) ([]opaeval.Answer, error) {
	t.Helper()
	t.Chdir(t.TempDir())

	err := txtar.Write(txtar.Parse([]byte(project)), ".")
	if err == nil {
		options.Config, err = config.Load("")
	}

	if err != nil {
		t.Fatal(err)
	}

	return opaeval.Run(t.Context(), options)
}

func TestAnswers(t *testing.T) {
	for name, c := range map[string]struct {
		options opaeval.Options
		// want has LINE=VALUE for each document, and only the line where the query is undefined.
		want string
	}{
		"each document and each item":  {opaeval.Options{Query: "input.kind", Input: "objects.yaml"}, `1="Pod" 9="Namespace"`},
		"every digit":                  {opaeval.Options{Query: "input.spec.activeDeadlineSeconds", Input: "objects.yaml"}, "1=9007199254740993 9"},
		"the library of a policy":      {opaeval.Options{Query: "data.main.images", Input: "objects.yaml"}, `1=["arena"] 9=[]`},
		"the library by an import":     {opaeval.Options{Query: "count(v1.containers)", Imports: []string{"data.fleetvet.v1"}, Input: "objects.yaml"}, "1=1 9=0"},
		"the library as the package":   {opaeval.Options{Query: "count(containers)", Package: "fleetvet.v1", Input: "objects.yaml"}, "1=1 9=0"},
		"a flag's data wins":           {opaeval.Options{Query: "[data.limit, data.region]", Data: []string{"flag.json"}}, `0=[2,"eu"]`},
		"a policy that is named twice": {opaeval.Options{Query: "data.main.images", Data: []string{"./policy/"}}, "0=[]"},
		"a builtin that fails":         {opaeval.Options{Query: `to_number("10Gi")`}, "0"},
		"the configured rules": {
			opaeval.Options{Query: `{f.rule | f := data.fleetvet.findings[_]; startswith(f.rule, "metadata/")}`, Input: "objects.yaml"},
			`1=["metadata/labels"] 9=[]`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			answers, err := run(t, c.options)

			got := make([]string, len(answers))
			for i, answer := range answers {
				if got[i] = fmt.Sprint(answer.Document.Line); answer.Defined() {
					value, _ := json.Marshal(answer.Results[0].Expressions[0].Value)
					got[i] += "=" + string(value)
				}
			}

			if err != nil || strings.Join(got, " ") != c.want {
				t.Errorf("got %s, %v; want %s", got, err, c.want)
			}
		})
	}
}

func TestErrorsAsJSON(t *testing.T) {
	for want, options := range map[string]opaeval.Options{
		`"code": "rego_type_error"`:    {Query: "no.such(1)"},
		`"code": "rego_parse_error"`:   {Query: "input["},
		`"code": "eval_builtin_error"`: {Query: `to_number("10Gi")`, StrictBuiltinErrors: true},
		`"message": "broken.yaml:`:     {Query: "input", Input: "broken.yaml"},
		"holds no document":            {Query: "input", Input: os.DevNull},
	} {
		t.Run(want, func(t *testing.T) {
			_, failure := run(t, options)
			if failure == nil {
				t.Fatal("got no error")
			}

			var out strings.Builder
			if err := opaeval.WriteError(&out, failure); err != nil || !strings.Contains(out.String(), want) {
				t.Errorf("got %s, %v", &out, err)
			}
		})
	}
}
