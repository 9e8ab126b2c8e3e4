package conftest_test

import (
	"strings"
	"testing"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/conftest"
)

func TestData(t *testing.T) {
	type files = map[string]string

	for name, test := range map[string]struct {
		files       files
		paths, want string
	}{
		"YAML 1.1":           {files{"d.yaml": "x: [yes, off, 0755, 'no']"}, "d.yaml", `[true,false,493,"no"]`},
		"beyond 64 bits":     {files{"d.yml": "x: 18446744073709551617"}, "d.yml", "18446744073709551617"},
		"JSON":               {files{"d.json": `{"x": 18446744073709551617}`}, "d.json", "18446744073709551617"},
		"a List stays whole": {files{"d.yaml": "{apiVersion: v1, kind: List, items: [{a: 1}]}"}, "x:d.yaml", `"items":[{"a":1}]`},
		"the first document": {files{"d.yaml": "# about\n---\nx: [1]\n---\nx: [2]"}, "d.yaml", "[1]"},
		"the last of two":    {files{"d.yaml": "x: [1]\nx: [2]"}, "d.yaml", "[2]"},
		"folders are keys":   {files{"d/a.yaml": "x: {a: 1}", "d/x/b.yaml": "b: 2", "d/x/c/d.yaml": "[3]", "d/e.txt": "["}, "./d/", `{"a":1,"b":2,"c":[3]}`},
		"a prefix":           {files{"d/b/c.yaml": "c: 1"}, "x.a:d", `{"a":{"b":{"c":1}}}`},
		"a file named twice": {files{"d/a.yaml": "x: [1]"}, "d ./d/a.yaml", "[1]"},
		"a conflict":         {files{"d/a.yaml": "x: {a: 1}", "d/b.yaml": "x: {a: 2}"}, "d", "b.yaml: another file sets data.x.a too"},
		"no map":             {files{"d.yaml": "[1]"}, "d.yaml", "d.yaml: the document must be a map"},
		"not YAML":           {files{"d.yaml": "a: 1\nx: 'b"}, "d.yaml", "d.yaml: line 2: not valid YAML"},
		"a value JSON lacks": {files{"d.yaml": "a: 1\nx: .inf"}, "d.yaml", "d.yaml: line 2: "},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			write(t, "main.rego", "package main\ndeny contains json.marshal(data.x)")

			for file, text := range test.files {
				write(t, file, text)
			}

			set, err := conftest.Load(t.Context(), checker.PolicyOptions{Policies: []string{"main.rego"}, Data: strings.Fields(test.paths)})

			var verdict checker.Verdict
			if err == nil {
				verdict, err = set.Check(t.Context(), request("f.yaml", fleet))
			}

			got := strings.Join(lines(verdict), "|")
			if err != nil {
				got = err.Error()
			}

			if !strings.Contains(got, test.want) {
				t.Errorf("got %s, want %s", got, test.want)
			}
		})
	}
}
