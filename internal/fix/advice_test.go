package fix_test

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fleetvet/fleetvet/internal/check"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/corpus"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/fix"
)

// The objects in which an action stands for @.
const (
	inCounter = `apiVersion: agones.dev/v1
kind: Fleet
metadata: {name: a}
spec:
  replicas: 2
  template:
    spec:
      ports: [{name: game, containerPort: 7654}]
      counters:
        rooms:
          capacity: @
      template:
        spec:
          containers: [{name: a, image: "a:1"}]
`
	inData = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  a: @\n"
)

func chartOf(value, template string) map[string]string {
	return map[string]string{
		"Chart.yaml": "apiVersion: v2\nname: a\nversion: 1.0.0\n", "values.yaml": "v: " + value + "\n",
		"templates/a.yaml": strings.ReplaceAll(template, "$v", ".Values.v"),
	}
}

func packageOf(value, template string) map[string]string {
	return map[string]string{
		"operator.yaml": `apiVersion: kudo.dev/v1beta1
name: a
operatorVersion: 1.0.0
kubernetesVersion: 1.30.0
tasks: [{name: a, kind: Apply, spec: {resources: [a.yaml]}}]
plans: {deploy: {phases: [{name: a, steps: [{name: a, tasks: [a]}]}]}}
`,
		"params.yaml":      "apiVersion: kudo.dev/v1beta1\nparameters:\n  - name: p\n    type: map\n    default:\n      v: " + value + "\n",
		"templates/a.yaml": strings.ReplaceAll(template, "$v", ".Params.p.v"),
	}
}

// Each row has a mistake, the advice for it, and the value and the action of someone who follows that advice.
func TestFollowingTheAdviceGivesACleanRun(t *testing.T) {
	const (
		huge, safe = "8611686018427387904", "9007199254740991"
		smaller    = "Use a number up to " + safe
		quotes     = "Put the value in quotes."
		both       = "Put the value in quotes, and print it through quote in the template."
	)

	for _, test := range []struct{ object, value, action, advice, newValue, newAction string }{
		{inCounter, huge, "{{ $v }}", smaller + ", and print it through int64", safe, "{{ int64 $v }}"},
		{inCounter, "9007199254740993", "{{ int64 $v }}", smaller + ".", safe, ""},
		{inCounter, "9223372036854775807", "{{ int64 $v }}", smaller + ".", safe, ""},
		{inCounter, "10000000000000000", "{{ $v }}", smaller + ",", safe, "{{ int64 $v }}"},
		{inCounter, `"` + huge + `"`, "{{ $v }}", smaller, `"` + safe + `"`, ""},
		{inCounter, `"9223372036854775808"`, "{{ $v }}", "Use a number between -" + safe, `"` + safe + `"`, ""},
		{inCounter, `"5000000000000000000"`, "{{ $v }}", "Use a capacity up to " + safe, `"` + safe + `"`, ""},
		{inCounter, "2000000", "{{ $v }}", "Print the value through int64", "", "{{ int64 $v }}"},
		{inData, huge, "{{ $v }}", both, `"` + huge + `"`, "{{ quote $v }}"},
		{inData, "2000000", "{{ $v }}", both, `"2000000"`, "{{ quote $v }}"},
		{inData, "1.10", "{{ $v }}", both, `"1.10"`, "{{ quote $v }}"},
		{inData, "5", "{{ $v }}", "Print the value through quote", "", "{{ quote $v }}"},
		{inData, huge, "{{ quote $v }}", quotes, "", ""},
		{inData, "1.10", "x{{ $v }}", quotes, "", ""},
		{inData, "5", `x{{ printf "%d" $v }}`, "Pass the value through int64, and give printf the verb %d.", "", `x{{ printf "%d" (int64 $v) }}`},
		{inData, huge, `x{{ printf "%d" $v }}`, "Put the value in quotes, and give printf the verb %s.", `"` + huge + `"`, `x{{ printf "%s" $v }}`},
	} {
		for tool, filesOf := range map[string]func(value, template string) map[string]string{"helm": chartOf, "kudo": packageOf} {
			t.Run(tool+" "+test.value+" "+test.action, func(t *testing.T) {
				t.Parallel()

				options := written(t, filesOf(test.value, strings.Replace(test.object, "@", test.action, 1)))
				wantAdvice(t, options, test.advice)

				// --fix does all of the work, or none of it.
				if _, err := fix.Run(t.Context(), options, fix.Options{Log: func(string) {}}); err != nil {
					t.Fatal(err)
				}

				if test.advice != quotes {
					wantAdvice(t, options, test.advice)
					options = written(t, filesOf(cmp.Or(test.newValue, test.value), strings.Replace(test.object, "@", cmp.Or(test.newAction, test.action), 1)))
				}

				wantAdvice(t, options, "")
			})
		}
	}
}

func TestAHugeCounterThroughToYamlIsNeverToldToGainOrLoseQuotesAlone(t *testing.T) {
	template := strings.Replace(inCounter, "@", "{{ toYaml $v }}", 1)

	wantAdvice(t, written(t, chartOf("8611686018427387904", template)), "Use a number up to 9007199254740991.")
	wantAdvice(t, written(t, chartOf(`"8611686018427387904"`, template)), "Use a number up to 9007199254740991, without quotes.")
	wantAdvice(t, written(t, chartOf("9007199254740991", template)), "")
}

func written(t *testing.T, content map[string]string) check.Options {
	t.Helper()

	dir := t.TempDir()
	for name, text := range content {
		if err := corpus.Write(filepath.Join(dir, name), []byte(text)); err != nil {
			t.Fatal(err)
		}
	}

	return check.Options{Input: deploy.Input{Paths: []string{dir}}, Config: &config.Config{}}
}

// wantAdvice wants no gap, and findings whose fixes start with the advice, or none for "".
func wantAdvice(t *testing.T, options check.Options, advice string) {
	t.Helper()

	result, err := check.Run(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}

	var got []string
	for _, found := range result.Findings {
		got = append(got, found.Fix+" <- "+found.Message)
	}

	isOther := func(fix string) bool { return !strings.HasPrefix(fix, advice) }
	if len(result.Unchecked) > 0 || (got == nil) != (advice == "") || slices.ContainsFunc(got, isOther) {
		t.Fatalf("got %q and the gaps %v, want %q", got, result.Unchecked, advice)
	}
}
