package valuetrace

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

// maxOutput is far above what Helm can store for a release.
const maxOutput = 16 << 20

// Failure is why templates did not render. Line 0 blames the file as a whole.
type Failure struct {
	File   string
	Line   int
	Reason string
}

// Document tells the rules of the failure. Of says what did not render, in their terms.
func (f *Failure) Document(of string) document.Document {
	return document.NewRenderFailure(f.File, f.Line, document.Notes{Failure: &document.Failure{Of: of, Reason: f.Reason}})
}

var (
	templatePlace = regexp.MustCompile(`([^\s():"]+):([0-9]+)(:[0-9]+)?`)
	failingCall   = regexp.MustCompile(`(?s).*executing "[^"]*" (at <)`)
)

// Blame places a template's error. Files maps the engine's names of templates
// to their paths, and fallback is blamed if the error names none.
func Blame(err error, files map[string]string, fallback string) *Failure {
	text := strings.Join(strings.Fields(err.Error()), " ")
	failure := &Failure{File: fallback, Reason: text}

	// Places after a tpl call are in the text that it was given, not in a file.
	inFiles, _, _ := strings.Cut(text, "error calling tpl")

	for _, at := range templatePlace.FindAllStringSubmatchIndex(inFiles, -1) {
		if file, known := files[text[at[2]:at[3]]]; known {
			failure.File, failure.Reason = file, strings.TrimLeft(text[at[1]:], "): ")
			failure.Line, _ = strconv.Atoi(text[at[4]:at[5]])
		}
	}

	failure.Reason = fmt.Sprintf("%.400s", failingCall.ReplaceAllString(failure.Reason, "$1"))

	return failure
}

// BlameFile places the error of a tool that could not load a YAML file.
func BlameFile(err error, file string, data []byte) *Failure {
	if broken := yamlread.FirstError(file, data); broken != nil {
		return &Failure{File: file, Line: broken.Line, Reason: broken.Reason}
	}

	return Blame(err, nil, file)
}

// Verify returns why the outputs are of no use to a cluster, or nil.
func Verify(outputs []Output) *Failure {
	size := 0

	for _, output := range outputs {
		if size += len(output.Text); size > maxOutput {
			return &Failure{File: output.File, Reason: fmt.Sprintf("it prints more than %d MiB", maxOutput>>20)}
		}
	}

	for _, output := range outputs {
		if broken := yamlread.FirstError(output.File, []byte(output.Text)); broken != nil {
			return &Failure{File: output.File, Reason: "its output is " + broken.Reason + near(output.Text, broken.Line)}
		}
	}

	return nil
}

// near quotes a line of rendered text, whose number would mislead.
func near(text string, line int) string {
	lines := strings.Split(text, "\n")
	if line < 1 || line > len(lines) {
		return ""
	}

	return fmt.Sprintf(", near %.60q", strings.TrimSpace(lines[line-1]))
}
