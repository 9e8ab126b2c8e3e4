//go:build e2e

package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/fleetvet/fleetvet/internal/corpus"
)

var combinations = flag.Int("combinations", 30, "how many seeded combinations of options to give to Argo CD, Flux and kustomize")

// repositoryURL is the remote of every scenario. Nothing fetches it.
const repositoryURL = "https://git.example/studio/ops.git"

// fields is a part of an object.
type fields = map[string]any

// scenario is a repository for a real tool to deploy: the suite's files, with some more.
type scenario struct {
	// Spec is merged into the suite's declaration, such as an Application.
	Spec fields `json:"spec"`
	// Set, if given, is the spec of an ApplicationSet that has the Application as its template.
	Set   fields            `json:"set"`
	Files map[string]string `json:"files"`
	// Refusal is a part of the tool's error. Without one the tool must succeed, except in a seeded combination.
	Refusal string `json:"refusal"`
}

// suite is the scenarios for one tool, from testdata/NAME.yaml and testdata/NAME.txtar.
type suite struct {
	Scenarios map[string]scenario `json:"scenarios"`
	// Choices holds, for each family, lists of scenarios. A combination merges one scenario of some of a family's lists.
	Choices map[string][][]scenario `json:"choices"`

	files map[string]string
}

func readSuite(t *testing.T, name string) suite {
	t.Helper()

	read := suite{files: map[string]string{}}

	text, err := os.ReadFile(filepath.Join("testdata", name+".yaml"))
	if err == nil {
		err = yaml.UnmarshalStrict(text, &read, func(decoder *json.Decoder) *json.Decoder {
			decoder.UseNumber()

			return decoder
		})
	}

	if err != nil {
		t.Fatal(err)
	}

	archive, err := txtar.ParseFile(filepath.Join("testdata", name+".txtar"))
	if err != nil {
		t.Fatal(err)
	}

	for _, file := range archive.Files {
		read.files[file.Name] = string(file.Data)
	}

	return read
}

// each gives every scenario and the seeded combinations to a function that returns the real tool's errors.
func (s suite) each(t *testing.T, deploy func(*testing.T, scenario) (failure string)) {
	t.Helper()

	for _, name := range slices.Sorted(maps.Keys(s.Scenarios)) {
		t.Run(name, func(t *testing.T) {
			want := s.Scenarios[name].Refusal
			if got := deploy(t, s.Scenarios[name]); (got != "") != (want != "") || !strings.Contains(got, want) {
				t.Errorf("want the refusal %q, got %q", want, got)
			}
		})
	}

	families, ran, refused := slices.Sorted(maps.Keys(s.Choices)), 0, 0

	for i := range *combinations {
		family := families[i%len(families)]

		t.Run(fmt.Sprintf("seeded %s %d", family, i), func(t *testing.T) {
			failure := deploy(t, combine(rand.New(rand.NewPCG(*mutationSeed, uint64(i))), s.Choices[family]))
			if ran++; failure != "" {
				refused++

				t.Log("refused:", failure)
			}
		})
	}

	// If the tool were set up wrongly, it might refuse everything.
	if t.Logf("the tool refused %d of %d combinations", refused, ran); ran >= 10 && refused > ran*3/4 {
		t.Error("too few combinations were deployed to compare their objects")
	}
}

// combine merges a scenario of the first list with one of about half of the others.
func combine(random *rand.Rand, choices [][]scenario) scenario {
	combined := scenario{Files: map[string]string{}}

	for i, list := range choices {
		if chosen := list[random.IntN(len(list))]; i == 0 || random.IntN(2) == 0 {
			combined.Spec, combined.Set = merged(combined.Spec, chosen.Spec), merged(combined.Set, chosen.Set)
			maps.Copy(combined.Files, chosen.Files)
		}
	}

	return combined
}

// merged returns the base with the fields of the overlay. Objects are merged, and a null removes a field of the base.
func merged(base, overlay fields) fields {
	result := fields{}
	maps.Copy(result, base)

	for key, value := range overlay {
		below, isObject := result[key].(fields)

		switch above, ok := value.(fields); {
		case ok && isObject:
			result[key] = merged(below, above)
		case value == nil && result[key] != nil:
			delete(result, key)
		default:
			result[key] = value
		}
	}

	return result
}

func toYAML(t *testing.T, object fields) string {
	t.Helper()

	text, err := yaml.Marshal(object)
	if err != nil {
		t.Fatal(err)
	}

	return string(text)
}

// repository is a git work tree whose remote is repositoryURL. The flag -artifacts keeps it.
type repository struct {
	dir   string
	files map[string]string
}

// newRepository makes a repository of sets of files. A later set wins.
func newRepository(t *testing.T, sets ...map[string]string) repository {
	t.Helper()

	repo := repository{dir: filepath.Join(t.ArtifactDir(), "ops"), files: map[string]string{}}
	for _, files := range sets {
		maps.Copy(repo.files, files)
	}

	repo.writeTo(t, repo.dir, repositoryURL)
	git(t, repo.dir, "remote", "add", "origin", repositoryURL)

	return repo
}

// writeTo writes the files into a new git repository, with another URL in place of repositoryURL.
func (r repository) writeTo(t *testing.T, dir, url string) {
	t.Helper()

	for name, text := range r.files {
		if err := corpus.Write(filepath.Join(dir, name), []byte(strings.ReplaceAll(text, repositoryURL, url))); err != nil {
			t.Fatal(err)
		}
	}

	git(t, dir, "init", "--template=", "--initial-branch=main")
}

func git(t *testing.T, dir string, args ...string) {
	t.Helper()

	mustRunIn(t, dir, tool(t, "git"), append(strings.Fields("-c user.name=e2e -c user.email=e2e@example.com -c commit.gpgSign=false"), args...)...)
}

// agrees holds fleetvet to a real tool: check has an error just if the tool failed, and otherwise
// render prints the tool's objects under the scopes that start with the prefix.
func (r repository) agrees(t *testing.T, scopePrefix string, objects []string, failure string) {
	t.Helper()

	checked := run(t, commandIn(t, r.dir, fleetvet(t), "check", "."))
	if checked.code > 1 || (checked.code == 1) != (failure != "") {
		t.Errorf("the tool's error: %q\nfleetvet check exits with %d:\n%s%s", failure, checked.code, checked.stdout, checked.stderr)
	}

	if failure != "" || t.Failed() {
		return
	}

	rendered := run(t, commandIn(t, r.dir, fleetvet(t), "render", "."))
	ours := slices.DeleteFunc(strings.Split("\n"+rendered.stdout, "\n---\n"), func(text string) bool {
		return !strings.HasPrefix(text, "# Scope: "+scopePrefix)
	})

	want := normalized(t, objects)
	if want == "" {
		t.Error("the tool deployed nothing")
	}

	if diff := cmp.Diff(want, normalized(t, ours)); diff != "" || rendered.code != 0 {
		t.Errorf("-the tool +fleetvet render:\n%s%s", diff, rendered.stderr)
	}
}

// normalized returns the objects as a stream in one form and order, without what a tool adds for its own bookkeeping.
func normalized(t *testing.T, objects []string) string {
	t.Helper()

	var texts []string

	for _, text := range objects {
		var object unstructured.Unstructured

		data, err := yaml.YAMLToJSON([]byte(text))
		if err == nil {
			err = utiljson.Unmarshal(data, &object.Object)
		}

		if err != nil {
			t.Fatalf("%v in:\n%s", err, text)
		}

		unstructured.RemoveNestedField(object.Object, "metadata", "annotations", "argocd.argoproj.io/tracking-id")

		if slices.Equal(object.GetFinalizers(), []string{"argocd.argoproj.io/hook-finalizer"}) {
			object.SetFinalizers(nil)
		}

		// Client-side apply adds an empty map.
		if len(object.GetAnnotations()) == 0 {
			object.SetAnnotations(nil)
		}

		if object.Object != nil {
			texts = append(texts, toYAML(t, object.Object))
		}
	}

	slices.Sort(texts)

	return strings.Join(slices.Compact(texts), "---\n")
}
