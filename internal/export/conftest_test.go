package export

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"

	"github.com/fleetvet/fleetvet/internal/config"
)

func TestConftestEditionUnderTheOldestOPA(t *testing.T) {
	dir := t.TempDir()
	if _, err := Conftest(t.Context(), dir, &config.Config{}, Own{}); err != nil {
		t.Fatal(err)
	}

	sources := readTree(t, dir)
	sources["broken.rego"] = "package broken\n\npatch(value, _) := value if false"

	compiler, err := compileForOldestOPA(sources)
	if err != nil {
		t.Fatal(err)
	}

	const pod = `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a", "labels": {"b\nc": ""}},
		"spec": {"hostname": null, "containers": [{"name": "a", "image": "a:1"}]}}`

	evaluate := func(query string) (rego.ResultSet, error) {
		return rego.New(rego.Compiler(compiler), rego.Query(query), rego.ParsedInput(ast.MustParseTerm(pod).Value)).Eval(t.Context())
	}

	t.Run("a message is one line", func(t *testing.T) {
		results, err := evaluate(`[result.msg | some result in data.main.deny_fleetvet][0]`)
		if err != nil || len(results) != 1 {
			t.Fatal(results, err)
		}

		if msg := results[0].Expressions[0].String(); !strings.HasPrefix(msg, "Pod a: metadata.labels[b\ufffdc]: ") {
			t.Errorf("got %q", msg)
		}
	})

	t.Run("a builtin that fails in the scan is no pass", func(t *testing.T) {
		results, err := evaluate(`data.main.deny_fleetvet with json.patch as data.broken.patch`)
		if err == nil || !strings.Contains(err.Error(), "eval_conflict_error") {
			t.Error(results, err)
		}
	})
}

func readTree(t *testing.T, dir string) map[string]string {
	t.Helper()

	files := map[string]string{}

	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}

		data, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(data)

		return err
	})
	if err != nil {
		t.Fatal(err)
	}

	return files
}

func TestOwnFilesSurviveGitsLineEnds(t *testing.T) {
	dir := t.TempDir()

	checkedOut := bytes.ReplaceAll(stamp("a.rego", []byte("package a\n")), []byte("\n"), []byte("\r\n"))
	if err := writeFile(filepath.Join(dir, "a.rego"), checkedOut); err != nil {
		t.Fatal(err)
	}

	if err := replaceOwnFiles(dir, map[string][]byte{"a.rego": []byte("package b\n")}); err != nil {
		t.Fatal(err)
	}

	if got := readTree(t, dir)["a.rego"]; !strings.HasSuffix(got, "package b\n") {
		t.Errorf("got %q", got)
	}
}
