package secret_test

import (
	"bytes"
	"flag"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/fleetvet/fleetvet/internal/check"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/corpus"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/report"
)

var (
	seed   = flag.Uint64("seed", 1, "seed of the random edits")
	rounds = flag.Int("rounds", 30, "broken inputs for each route")
)

const (
	chart = `
-- chart/Chart.yaml --
{apiVersion: v2, name: db, version: 1.0.0}
-- chart/templates/secret.yaml --
apiVersion: v1
kind: Secret
metadata:
  name: db
data:
  encoded: {{ .Values.db.login | toString | b64enc }}
stringData:
  plain: {{ .Values.db.login }}
  url: "db://shop:{{ required "no login" .Values.db.login }}@db"
`
	flux = `
-- cluster/apps.yaml --
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps, namespace: flux-system}
spec:
  sourceRef: {kind: GitRepository, name: flux-system}
  path: ./apps
  postBuild:
    substituteFrom: [{kind: ConfigMap, name: settings}]
-- apps/secret.yaml --
apiVersion: v1
kind: Secret
metadata: {name: db, namespace: shop}
data:
  login: ${LOGIN}
stringData:
  plain: ${LOGIN}
`
)

// routes each bring MARKER into a Secret.
var routes = map[string]string{
	"file": `
-- secret.yaml --
apiVersion: v1
kind: Secret
metadata:
  name: db
data:
  login: MARKER
stringData:
  plain: MARKER
  file: |
    user: shop
    login: MARKER
`,
	"json": `
-- secret.json --
{"apiVersion":"v1","kind":"Secret","metadata":{"name":"DB"},"data":{"login":"MARKER"},"stringData":{"plain":"MARKER"}}
`,
	"generator": `
-- app/kustomization.yaml --
secretGenerator:
- name: db
  envs: [db.env]
  literals:
  - login=MARKER
  - other=MARKER
-- app/db.env --
first=MARKER
second=MARKER
`,
	"patch": `
-- app/kustomization.yaml --
resources: [secret.yaml]
patches:
- target: {kind: Secret}
  patch: |
    - op: add
      path: /data/login
      value: MARKER
-- app/secret.yaml --
apiVersion: v1
kind: Secret
metadata: {name: db}
data: {}
`,
	"chart": chart + `-- chart/values.yaml --
db:
  login: MARKER
  host: db
`,
	"variable": flux + `-- cluster/settings.yaml --
apiVersion: v1
kind: ConfigMap
metadata: {name: settings, namespace: flux-system}
data:
  LOGIN: MARKER
`,
}

// markers have the forms that draw a finding. Each holds 918273, or does once it is respelt.
var markers = []string{"Zq918273x!", "91827364554637", "*Zq918273", "Zq918273: x", `Zq918273"`, "{Zq918273", "!!int Zq918273", "9182736455463728190123"}

// broken makes one of the mistakes that people make in an editor.
func broken(random *rand.Rand, text string) string {
	lines := strings.SplitAfter(text, "\n")
	at := random.IntN(len(lines) - 1)
	line := lines[at]

	switch random.IntN(7) {
	case 0:
		line = ""
	case 1:
		line += line
	case 2:
		line = []string{" ", "  ", "\t", "- "}[random.IntN(4)] + line
	case 3:
		line = strings.TrimLeft(line, " ")
	case 4:
		line = strings.Replace(line, []string{":", "=", `"`, "}", " "}[random.IntN(5)], "", 1)
	case 5:
		column := random.IntN(len(line))
		line = line[:column] + line[column+1:]
	default:
		column := random.IntN(len(line))
		line = line[:column] + string(`"'{[:,#&*`[random.IntN(9)]) + line[column:]
	}

	// An edit of these words would leave nothing to look for, or no way into the Secret.
	if strings.Count(line, "MARK") > strings.Count(line, "MARKER") || strings.Contains(lines[at], "LOGIN") && line != "" && !strings.Contains(line, "LOGIN") {
		return text
	}

	lines[at] = line

	return strings.Join(lines, "")
}

func TestNoFormatPrintsASecretsValue(t *testing.T) {
	t.Parallel()

	for route, archive := range routes {
		t.Run(route, func(t *testing.T) {
			t.Parallel()

			random, faults := rand.New(rand.NewPCG(*seed, uint64(len(archive)))), 0 //nolint:gosec // it must repeat

			for round := range *rounds {
				input := txtar.Parse([]byte(archive))

				// The first rounds break nothing but the value.
				if file := &input.Files[random.IntN(len(input.Files))]; round >= len(markers) {
					file.Data = []byte(broken(random, string(file.Data)))
				}

				output, findings := allFormats(t, input, markers[round%len(markers)])
				if faults += findings; strings.Contains(strings.ReplaceAll(output, ".", ""), "918273") {
					t.Fatalf("round %d prints the marker:\n%s\n%.2000s", round, txtar.Format(input), output)
				}
			}

			if faults < *rounds/3 {
				t.Errorf("only %d findings in %d rounds", faults, *rounds)
			}
		})
	}
}

func allFormats(t *testing.T, input *txtar.Archive, marker string) (string, int) {
	t.Helper()

	dir := t.TempDir()

	for _, file := range input.Files {
		if err := corpus.Write(filepath.Join(dir, file.Name), bytes.ReplaceAll(file.Data, []byte("MARKER"), []byte(marker))); err != nil {
			t.Fatal(err)
		}
	}

	result, err := check.Run(t.Context(), check.Options{Input: deploy.Input{Tree: files.Tree{Dir: dir}, Paths: []string{"."}}, Config: &config.Config{}})
	if err != nil {
		return err.Error(), 0
	}

	var output strings.Builder

	for _, name := range slices.Backward(report.Formats()) {
		format, _ := report.FormatNamed(name)
		if err := format.Write(&output, result, report.Options{Verbose: true}); err != nil {
			t.Fatal(err)
		}
	}

	return output.String(), len(result.Findings)
}
