package report_test

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"os"
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/open-policy-agent/conftest/output"
	"github.com/open-policy-agent/opa/v1/ast"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/report"
	"github.com/fleetvet/fleetvet/internal/triage"
)

// awkward holds what means something to one of the formats. Each command in it is called "x".
const awkward = "::x::a,b\n::x::\r ##vso[x] ##[x] <x>&]]> %0A # TODO \x1b[2J\x00\u009b\u2028\u202e {0} [x](1)"

// TestMain leaves this repository, from whose root some formats would give the paths.
func TestMain(m *testing.M) {
	if err := os.Chdir(os.TempDir()); err != nil {
		panic(err)
	}

	os.Exit(m.Run())
}

func render(t *testing.T, name string, result *triage.Result, options report.Options) string {
	t.Helper()

	format, err := report.FormatNamed(name)
	if err != nil {
		t.Fatal(err)
	}

	var out strings.Builder
	if err := format.Write(&out, result, options); err != nil {
		t.Fatal(err)
	}

	return out.String()
}

func labelFinding() finding.Finding {
	return finding.Finding{
		Rule: "metadata/labels", Severity: finding.Error, Message: "bad value", Fix: "Change it.", Object: finding.Ref{GroupKind: schema.GroupKind{Kind: "Fleet"}, Name: "arena"},
		Path: fieldpath.Path{ast.StringTerm("metadata"), ast.StringTerm("labels"), ast.StringTerm("build")},
		At:   finding.Location{File: "f.yaml", Position: finding.Position{Line: 5, Column: 12, Width: 3, Excerpt: "    build: a+b", ExcerptColumn: 1}},
	}
}

func resultOf(findings ...finding.Finding) *triage.Result {
	return &triage.Result{Files: []string{findings[0].At.File}, Findings: findings, Objects: 1}
}

// withText puts the text in every place that a user controls.
func withText(text string) *triage.Result {
	found := labelFinding()
	found.At.File, found.Message, found.Object.Name, found.At.Excerpt = text, text, text, text
	found.Path = fieldpath.Path{ast.StringTerm(text)}

	scope := finding.Group{Input: text, Namespace: text}
	own := found
	own.Policy = &finding.Policy{Group: scope, Query: text}
	own.Rule, own.Fix = text, text

	result := resultOf(found)
	result.Findings = append(result.Findings, own)
	result.Tallies = []finding.Tally{{Group: scope, Successes: 1, Exceptions: []string{text}}}

	return result
}

func TestTheUsersTextStaysText(t *testing.T) {
	command := regexp.MustCompile(`(?m)^\s*::x|##(vso)?\[x`)

	for _, name := range report.Formats() {
		t.Run(name, func(t *testing.T) {
			got := render(t, name, withText(awkward+"\xff"), report.Options{})

			if found := command.FindString(got); found != "" {
				t.Errorf("a CI runner would obey %q in:\n%s", found, got)
			}

			if strings.ContainsFunc(got, func(char rune) bool { return unicode.IsControl(char) && char != '\n' && char != '\t' }) || !utf8.ValidString(got) {
				t.Errorf("the output holds a control character or a broken one: %q", got)
			}

			if plain := render(t, name, withText("plain"), report.Options{}); strings.Count(got, "\n") != strings.Count(plain, "\n") {
				t.Errorf("the text changed the number of lines:\n%s", got)
			}
		})
	}
}

func TestEachFormatShowsTheRuleAndTheField(t *testing.T) {
	rendered := labelFinding()
	rendered.At.Position = finding.Position{}

	zero := regexp.MustCompile(`(?i)(line|col|column)"?[=: ]+0|f\.yaml:0`)

	for _, name := range report.Formats() {
		for _, found := range []finding.Finding{labelFinding(), rendered} {
			got := render(t, name, resultOf(found), report.Options{})
			for _, want := range []string{"f.yaml", "bad value", "metadata/labels", "metadata.labels[build]", "Fleet arena"} {
				if !strings.Contains(got, want) {
					t.Errorf("%s lacks %q:\n%s", name, want, got)
				}
			}

			if zero.MatchString(got) {
				t.Errorf("%s names a line or column 0:\n%s", name, got)
			}
		}
	}
}

func TestEscapesOfEachFormat(t *testing.T) {
	for name, want := range map[string]string{
		"github":      "::error file=a%3A%2C%0A%250A# TODO,line=5,col=12,endColumn=14,title=metadata/labels::a:,%0A%250A# TODO [metadata/labels]%0A",
		"azuredevops": `##vso[task.logissue type=error] file=a:,\n%AZP250A# TODO --> a:,\n%AZP250A# TODO` + "\n",
		"tap":         `not ok 1 - a:,\\n%0A\# TODO - fleetvet - `,
	} {
		if got := render(t, name, withText("a:,\n%0A# TODO"), report.Options{}); !strings.Contains(got, want) {
			t.Errorf("%s lacks %s in:\n%s", name, want, got)
		}
	}
}

func TestJSONKeepsTheTextExactly(t *testing.T) {
	var results output.CheckResults
	if err := json.Unmarshal([]byte(render(t, "json", withText(awkward), report.Options{})), &results); err != nil {
		t.Fatal(err)
	}

	if len(results) != 2 || results[0].FileName != awkward || results[1].Failures[0].Message != awkward {
		t.Errorf("got %+v", results)
	}
}

func TestJUnitParsesAndAddsUp(t *testing.T) {
	var parsed struct {
		Suites []struct {
			Tests    int `xml:"tests,attr"`
			Failures int `xml:"failures,attr"`
			Cases    []struct {
				Failure string `xml:"failure"`
			} `xml:"testcase"`
		} `xml:"testsuite"`
	}

	if err := xml.Unmarshal([]byte(render(t, "junit", withText(awkward), report.Options{})), &parsed); err != nil {
		t.Fatal(err)
	}

	own := parsed.Suites[1]
	if own.Tests != 2 || own.Failures != 1 || len(own.Cases) != 2 || !strings.Contains(own.Cases[0].Failure, "a,b\n::x::") ||
		!strings.Contains(own.Cases[0].Failure, "<x>&]]>") {
		t.Errorf("got %+v", own)
	}
}

func TestAResultWithNoFileIsStillValid(t *testing.T) {
	for name, want := range map[string]string{"json": "[]\n", "tap": "1..0\n", "junit": xml.Header + "<testsuites>\n</testsuites>\n"} {
		if got := render(t, name, &triage.Result{}, report.Options{}); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestAFindingOutsideTheFilesGetsAnEntry(t *testing.T) {
	result := resultOf(labelFinding())
	result.Files = []string{"a.yaml", "z.yaml"}

	want := "1..3\n# successes\nok 1 - a.yaml - fleetvet - SUCCESS\nnot ok 2 - f.yaml - "
	if got := render(t, "tap", result, report.Options{}); !strings.HasPrefix(got, want) || !strings.Contains(got, "ok 3 - z.yaml") {
		t.Errorf("got:\n%s", got)
	}
}

func TestTheCaretStandsUnderTheValue(t *testing.T) {
	for excerpt, want := range map[string]string{
		"  名前: 日本語":     "  5 |   名前: 日本語\n    |         ^^^^^^\n",
		"\t\x07ab: abc": "  5 |  \\aab: abc\n    |        ^^^\n",
	} {
		found := labelFinding()
		found.At.Excerpt, found.At.Column = excerpt, 7

		if got := render(t, "text", resultOf(found), report.Options{}); !strings.Contains(got, want) {
			t.Errorf("got:\n%s\nwant:\n%s", got, want)
		}
	}
}

func TestColourOnlyWhenAskedFor(t *testing.T) {
	for _, name := range []string{"text", "stdout"} {
		for _, colour := range []bool{true, false} {
			if got := render(t, name, resultOf(labelFinding()), report.Options{Colour: colour}); strings.Contains(got, "\x1b[") != colour {
				t.Errorf("%s with colour %t: %q", name, colour, got)
			}
		}
	}
}

var errFull = errors.New("disk full")

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestAFailedWriteIsAnError(t *testing.T) {
	for _, name := range report.Formats() {
		format, _ := report.FormatNamed(name)
		if err := format.Write(fullDisk{}, resultOf(labelFinding()), report.Options{}); !errors.Is(err, errFull) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
