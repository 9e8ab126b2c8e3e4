package fix_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/rules"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/fix"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

const pod = "apiVersion: v1\nkind: Pod\nspec: {containers: [{name: a, image: b}]}\nmetadata:\n  name: a\n"

// quotableFindings returns a function that gives the findings which quotes would fix.
func quotableFindings(tb testing.TB) func(file string, data []byte) []finding.Finding {
	tb.Helper()

	ctx := tb.Context()

	cfg, err := config.Parse(config.FileName, nil)
	if err != nil {
		tb.Fatal(err)
	}

	builtIn, err := rules.New(cfg)
	if err != nil {
		tb.Fatal(err)
	}

	return func(file string, data []byte) (quotable []finding.Finding) {
		for _, doc := range document.Read(file, data) {
			verdict, err := builtIn.Check(ctx, checker.Request{Document: doc})
			if err != nil {
				panic(err)
			}

			for _, found := range verdict.Findings {
				if found.Quotable {
					quotable = append(quotable, found)
				}
			}
		}

		return quotable
	}
}

func TestQuote(t *testing.T) {
	check := quotableFindings(t)

	// Guillemets stand where quotes are to come.
	for name, marked := range map[string]string{
		"an anchor with its aliases": pod + "  labels: {a: &v «1.10», b: *v}",
		"an anchor on its own line":  pod + "  labels:\n    a: &v # why\n      «1.10»\n",
		"an anchor that is a number": pod + "  generation: &v 3\n  labels: {a: *v, b: «3»}",
		"a merged map":               pod + "  labels: &m {a: «on»}\n  annotations: {<<: *m}",
		"a map merged into numbers":  pod + "  labels: &m {a: 5}\nstatus: {<<: *m}",
		"a label that stays invalid": pod + "  labels: {a: +5}\n  annotations: {a: «+5»}",
		"a tag":                      pod + "  labels: {a: !!int 5}",
		"JSON on one line":           `{"a":"é"} {"apiVersion":"v1","kind":"Secret","metadata":{"name":"a","labels":{"é":«1.10»,"b":«true»}}}`,
		"a list":                     "apiVersion: v1\nkind: List\nitems:\n- {apiVersion: v1, kind: Secret, metadata: {name: «5»}}",
	} {
		data, want := unmarked(marked, ""), unmarked(marked, `"`)
		if got, _, err := fix.Quote([]byte(data), check("", []byte(data))); err != nil || string(got) != want {
			t.Errorf("%s: got %v\n%s", name, err, got)
		}
	}
}

func unmarked(text, quote string) string {
	return strings.NewReplacer("«", quote, "»", quote).Replace(text)
}

func TestRefusesToChangeAKey(t *testing.T) {
	data := []byte(pod + "  labels: {a: &v 1.10}\nstatus: {*v : b}")
	if _, _, err := fix.Quote(data, quotableFindings(t)("", data)); err == nil {
		t.Error("the key 1.1 was changed")
	}
}

var encodings = []func(string) []byte{
	func(text string) []byte { return []byte(text) },
	func(text string) []byte { return []byte("\uFEFF" + text) },
	func(text string) []byte { return inUTF16(text, binary.LittleEndian) },
	func(text string) []byte { return inUTF16(text, binary.BigEndian) },
}

func inUTF16(text string, order binary.AppendByteOrder) (data []byte) {
	for _, unit := range utf16.Encode([]rune("\uFEFF" + text)) {
		data = order.AppendUint16(data, unit)
	}

	return data
}

func TestAFileDiffersOnlyByQuotesAndTheFindingsAreGone(t *testing.T) {
	check := quotableFindings(t)
	scalars := rapid.SampledFrom([]string{"«1.10»", "«on»", "«No»", "«0755»", "«1234e56»", "«1_000»", "«-5»", "text", `"1.10"`, "'on'", "é🎮"})
	layouts := rapid.SampledFrom([]string{
		"  annotations:\n    a: %s\n    b:   %s   # 1.10 🎮\n",
		"  annotations: {a: %s,b: %s}\n",
		"  annotations:\n    # on\n    a:\n      %s\n\n    b: &b %s\n    c: *b\n",
	})

	rapid.Check(t, func(t *rapid.T) {
		documents := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) string {
			return pod + fmt.Sprintf(layouts.Draw(t, "layout"), scalars.Draw(t, "a"), scalars.Draw(t, "b"))
		}), 1, 3).Draw(t, "documents")
		marked := strings.ReplaceAll(strings.Join(documents, "--- # next\n"), "\n", rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "line end"))
		encode := encodings[rapid.IntRange(0, len(encodings)-1).Draw(t, "encoding")]

		data := encode(unmarked(marked, ""))

		got, count, err := fix.Quote(data, check("", data))
		if err != nil || !bytes.Equal(got, encode(unmarked(marked, `"`))) || count != strings.Count(marked, "«") {
			t.Fatalf("quoted %d, %v:\n%q", count, err, got)
		}

		if left := check("", got); left != nil {
			t.Fatalf("left: %v", left)
		}
	})
}

func FuzzQuote(f *testing.F) {
	for _, seed := range []string{
		pod + "  labels: {a: &v 1.10, b: *v}", pod + "  labels:\r\n    a: on # é\r\n", pod + "  labels: {a: &v 1}\nstatus: {*v : b}",
		`{"apiVersion":"v1","kind":"Secret","metadata":{"name":5}}`, string(inUTF16(pod+"  namespace: 0x1F", binary.LittleEndian)),
	} {
		f.Add([]byte(seed))
	}

	check := quotableFindings(f)

	f.Fuzz(func(t *testing.T, data []byte) {
		got, count, err := fix.Quote(data, check("", data))
		if err != nil {
			return
		}

		before, _ := yamlread.ToUTF8(data)
		after, _ := yamlread.ToUTF8(got)

		if len(after) != len(before)+2*count || !bytes.Equal(bytes.ReplaceAll(before, []byte(`"`), nil), bytes.ReplaceAll(after, []byte(`"`), nil)) {
			t.Fatalf("more than quotes changed: %q", got)
		}

		if _, again, _ := fix.Quote(got, check("", got)); again > 0 {
			t.Fatalf("a second run changes %q", got)
		}
	})
}

func TestWrite(t *testing.T) {
	dir, data := t.TempDir(), []byte(pod+"  labels: {a: 5}\n")
	file, link := filepath.Join(dir, "pod.yaml"), filepath.Join(dir, "link.yaml")

	if err := errors.Join(os.WriteFile(file, data, 0o700), os.Symlink(file, link)); err != nil {
		t.Fatal(err)
	}

	edits, problems := fix.Plan(quotableFindings(t)(link, data))
	if len(edits) != 1 || problems != nil {
		t.Fatalf("%d edits, %v", len(edits), problems)
	}

	if err := edits[0].Write(); err != nil {
		t.Fatal(err)
	}

	got, _ := os.ReadFile(file)
	entries, _ := os.ReadDir(dir)

	if info, _ := os.Stat(file); info.Mode() != 0o700 || !bytes.Contains(got, []byte(`"5"`)) || len(entries) != 2 || entries[0].Type() != os.ModeSymlink {
		t.Errorf("mode %v, entries %v, content %s", info.Mode(), entries, got)
	}

	if err := edits[0].Write(); err == nil {
		t.Error("it wrote over a file that had changed since it was read")
	}
}
