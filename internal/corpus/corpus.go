// Package corpus gives tests the labelled cases of testdata/corpus, and compares results with them.
package corpus

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
)

// What a case expects.
const (
	ExpectError   = "error"
	ExpectFinding = "finding"
	ExpectClean   = "clean"
)

// Case is one line of expected.jsonl.
type Case struct {
	// Name is the path inside the corpus; its first folder is the case's group.
	Name   string `json:"file"`
	Expect string `json:"expect"`
	Stage  string `json:"stage"`
	// Fields holds the places where the fault may be reported.
	Fields fields `json:"field"`
	Why    string `json:"why"`
	// AtFile and AtLine, if set, are where the fault was written.
	AtFile string `json:"at_file"`
	AtLine int    `json:"at_line"`
	// Inside, if set, is the path in the folder that the user names.
	Inside string `json:"path"`
	// Unchecked says that something must be counted as not checked.
	Unchecked bool `json:"unchecked"`
	// Says, if set, is a part of the finding's message. Quiet forbids any warning in a clean case.
	Says  string `json:"says"`
	Quiet bool   `json:"quiet"`
	// Args are the flags of check that the case needs.
	Args []string `json:"args"`
	// Dir is the case's folder, or the one that holds its file. Path is the file or folder to check.
	Dir  string `json:"-"`
	Path string `json:"-"`
}

// Group is the case's folder, such as "pod".
func (c Case) Group() string {
	group, _, _ := strings.Cut(c.Name, "/")

	return group
}

type fields []string

func (f *fields) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte(`"`)) {
		data = []byte("[" + string(data) + "]")
	}

	return json.Unmarshal(data, (*[]string)(f))
}

// Unpack writes the corpus into dir, with its large cases expanded, and returns the cases.
func Unpack(dir string) ([]Case, error) {
	_, thisFile, _, _ := runtime.Caller(0)
	source := os.DirFS(filepath.Join(filepath.Dir(thisFile), "..", "..", "testdata", "corpus"))

	err := fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}

		data, err := fs.ReadFile(source, name)
		if err != nil {
			return err
		}

		return Write(filepath.Join(dir, name), data)
	})
	if err != nil {
		return nil, err
	}

	labels, err := fs.ReadFile(source, "expected.jsonl")
	if err != nil {
		return nil, err
	}

	var cases []Case

	for decoder := json.NewDecoder(bytes.NewReader(labels)); ; {
		var next Case
		if err := decoder.Decode(&next); errors.Is(err, io.EOF) {
			return cases, nil
		} else if err != nil {
			return nil, err
		}

		next.Dir, next.Path = filepath.Join(dir, next.Name), filepath.Join(dir, next.Name, next.Inside)
		if info, err := fs.Stat(source, next.Name); err == nil && !info.IsDir() {
			next.Dir = filepath.Dir(next.Dir)
		}

		cases = append(cases, next)
	}
}

var repetition = regexp.MustCompile(`<([^<>\n]+) repeated ([0-9]+) times>`)

// Write creates a file and its folder. It expands "<TEXT repeated N times>",
// with \n for a line end, so that no large file needs to be stored.
func Write(path string, data []byte) error {
	data = repetition.ReplaceAllFunc(data, func(match []byte) []byte {
		parts := repetition.FindSubmatch(match)
		count, _ := strconv.Atoi(string(parts[2]))

		return bytes.Repeat(bytes.ReplaceAll(parts[1], []byte(`\n`), []byte("\n")), count)
	})

	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}

	return os.WriteFile(path, data, 0o644)
}
