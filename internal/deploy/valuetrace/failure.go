package valuetrace

import (
	"fmt"
	"io/fs"
	"regexp"
	"strconv"
	"strings"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

// maxOutput is far above what Helm can store for a release.
const maxOutput = 16 << 20

// Failure is why templates did not render, or why their tool would refuse them. Line 0 blames the file as a whole.
type Failure struct {
	File   string
	Line   int
	Reason string
	// Of says which rule reports it. Path, if set, is the field of File to blame, in place of a line.
	Of   document.FailureKind
	Path fieldpath.Path
	// Output, if set, is the ID of one that is not YAML, from OutputLine on.
	Output     string
	OutputLine int
	// IsCertain says that no values could mend it, and AsksForValues that the templates say which they lack.
	IsCertain, AsksForValues bool
}

// Location returns the failure's place, with the text of its line if the file can be read.
func (f *Failure) Location(fsys fs.FS) finding.Location {
	at := finding.Location{File: f.File, Position: finding.Position{Line: f.Line}}

	data, _ := files.ReadRegular(fsys, f.File)
	if len(f.Path) > 0 {
		for _, doc := range document.Read(f.File, data) {
			return doc.Locate(f.Path)
		}
	}

	if lines := strings.Split(string(data), "\n"); data != nil && f.Line > 0 && f.Line <= len(lines) {
		line := lines[f.Line-1]
		at.Position = position(line, len(line)-len(strings.TrimLeft(line, " \t")), f.Line, "")
	}

	return at
}

// Unchecked counts what did not render.
func (f *Failure) Unchecked(reason finding.Reason) finding.Unchecked {
	return finding.Unchecked{Reason: reason, At: finding.Location{File: f.File, Position: finding.Position{Line: f.Line}}, Message: "not rendered: " + f.Reason}
}

var (
	templatePlace = regexp.MustCompile(`([^\s():"]+):([0-9]+)(:[0-9]+)?`)
	// The engine reports required and fail as an "execution error". A parent chart gives the global values.
	asksForValues = regexp.MustCompile(`^execution error |at <\$?\.Values\.global\.[^>]*>: nil pointer`)
	failingCall   = regexp.MustCompile(`(?s).*executing "[^"]*" (at <)`)
)

// Blame places a template's error. Files maps the engine's names of templates
// to their paths, and fallback is blamed if the error names none.
func Blame(err error, files map[string]string, fallback string) *Failure {
	text := strings.Join(strings.Fields(err.Error()), " ")
	failure := &Failure{File: fallback, Reason: text}
	failure.IsCertain, failure.AsksForValues = strings.HasPrefix(text, "parse error "), asksForValues.MatchString(text)

	// Places after a tpl call are in the text that it was given, not in a file.
	inFiles, _, _ := strings.Cut(text, "error calling tpl")

	for _, at := range templatePlace.FindAllStringSubmatchIndex(inFiles, -1) {
		// "unclosed action started at FILE:LINE" ends in a place.
		if file, known := files[text[at[2]:at[3]]]; known && at[1] < len(text) {
			failure.File, failure.Reason = file, strings.TrimLeft(text[at[1]:], "): ")
			failure.Line, _ = strconv.Atoi(text[at[4]:at[5]])
		}
	}

	failure.Reason = failingCall.ReplaceAllString(failure.Reason, "$1")

	return failure
}

// BlameFile places the error of a tool that could not load a YAML file. That error may quote a value, so the reader's own comes first.
func BlameFile(err error, file string, data []byte) *Failure {
	for _, doc := range yamlread.Read(file, data) {
		if faults := doc.Notes.Faults; faults != nil {
			return &Failure{File: file, Line: doc.Locate(faults[0].Path).Line, Reason: faults[0].Reason}
		}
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
			return &Failure{File: output.File, Reason: "its output is " + broken.Reason, Output: output.ID(), OutputLine: broken.Line}
		}
	}

	return nil
}
