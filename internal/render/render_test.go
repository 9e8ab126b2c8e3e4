package render_test

import (
	"strings"
	"testing"

	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/render"
)

func TestObjectsArePrintedAndTheRestIsNamed(t *testing.T) {
	const input = "{apiVersion: v1, kind: ConfigMap, big: 9007199254740993}\n---\nreplicas: 1\n---\na: [\n"

	output := render.Of(deploy.Output{
		Documents: document.Read("a.yaml", []byte("# three documents\n"+input)),
		Unchecked: []finding.Unchecked{finding.Ignored.Of("b.yaml"), finding.Outside.Of("c.yaml")},
	})
	if len(output.Failures) != 1 || !strings.HasPrefix(output.Failures[0], "a.yaml:6: not valid YAML") {
		t.Errorf("the failures are %q", output.Failures)
	}

	if len(output.Omissions) != 1 || output.Omissions[0] != "c.yaml: outside-repository" {
		t.Errorf("the omissions are %q", output.Omissions)
	}

	var text strings.Builder

	want := "---\n# Source: a.yaml\napiVersion: v1\nbig: 9007199254740993\nkind: ConfigMap\n"
	if err := render.Write(&text, output.Objects); err != nil || text.String() != want {
		t.Errorf("got %q, %v", &text, err)
	}
}
