package shape_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/builtins/internal/shape"
)

// scanContainer scans a Pod whose one container has these fields beside its name and image.
func scanContainer(t *testing.T, fields string) *ast.Term {
	t.Helper()

	table, err := shape.Load()
	if err != nil {
		t.Fatal(err)
	}

	return table.Scan(ast.MustParseTerm(fmt.Sprintf(
		`{"apiVersion": "v1", "kind": "Pod", "spec": {"containers": [{"name": "a", "image": "a", %s}]}}`, fields)))
}

func TestEachLimitGivesItsProblem(t *testing.T) {
	for fields, want := range map[string][]string{
		`"tty": null`:                               nil,
		`"tty": "yes"`:                              {"type"},
		`"TTY": true`:                               {"unknown"},
		`"imagePullPolicy": "always"`:               {"enum"},
		`"restartPolicyRules": []`:                  {"recent"},
		`"ports": [{"containerPort": 65535}]`:       nil,
		`"ports": [{"containerPort": 65536}]`:       {"range"},
		`"ports": [{"containerPort": 4e9}]`:         {"overflow"},
		`"env": [{"name": ""}]`:                     {"required"},
		`"env": [{"name": "a=b"}]`:                  {"format"},
		`"env": [null]`:                             {"null", "required"},
		`"args": [null]`:                            {"null"},
		`"resources": {"limits": {"cpu": 2}}`:       {"bare_quantity"},
		`"startupProbe": {"exec": {"command": []}}`: {"items"},
		`"volumeMounts": [{"name": "a", "mountPath": "/"}, {"name": "b", "mountPath": "/"}]`: {"duplicate"},
	} {
		var got []string

		problems, _ := scanContainer(t, fields).Get(ast.StringTerm("problems")).Value.(ast.Object)
		for _, key := range problems.Keys() {
			kind, _ := key.Value.(ast.String)
			got = append(got, string(kind))
		}

		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", fields, got, want)
		}
	}
}

func TestOnlyRareValuesAreListedUnderAFilteredAlias(t *testing.T) {
	for _, c := range []struct {
		fields, alias string
		listed        bool
	}{
		{`"env": [{"name": "MAP"}]`, "SdkVariable", false},
		{`"env": [{"name": "AGONES_SDK_HTTP_PORT"}]`, "SdkVariable", true},
		{`"resources": {"limits": {"cpu": "0.25", "memory": "1Gi"}}`, "UnusualResources", false},
		{`"resources": {"limits": {"cpu": "0.25", "memory": "1m"}}`, "UnusualResources", true},
		{`"resources": {"limits": {"cpu": -1}}`, "UnusualResources", true},
		{`"resources": {"requests": {"gpu": "1"}}`, "UnusualResources", true},
	} {
		if listed := scanContainer(t, c.fields).Get(ast.StringTerm("nodes")).Get(ast.StringTerm(c.alias)) != nil; listed != c.listed {
			t.Errorf("%s: listed under %s = %t", c.fields, c.alias, listed)
		}
	}
}

func TestAConditionListsWhatTheRuleMustSee(t *testing.T) {
	for resources, isListed := range map[string]bool{
		`{"requests": {"cpu": "1"}}`:                                          false,
		`{"limits": {"cpu": "1"}}`:                                            false,
		`{"requests": {"cpu": "1"}, "limits": {"cpu": "1000m"}}`:              false,
		`{"requests": {"cpu": "2x"}, "limits": {"cpu": "1"}}`:                 false,
		`{"requests": {"cpu": 1.5}, "limits": {"cpu": "1"}}`:                  true,
		`{"requests": {"a/b": 2, "cpu": 1}, "limits": {"a/b": 1, "cpu": 10}}`: true,
	} {
		_, err := scanContainer(t, `"resources": `+resources).Value.Find(ast.MustParseRef("x.nodes.ExceededLimits")[1:])
		if (err == nil) != isListed {
			t.Errorf("%s: listed = %t", resources, err == nil)
		}
	}
}
