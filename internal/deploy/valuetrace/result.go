// Package valuetrace finds the values that change on their way through Go templates, by rendering twice.
//
// The suspects are the values that Go prints differently from how they are written, and those on which a printf failed.
// The second render keeps them as written. A difference counts only where the first output has the changed spelling and
// the second has the user's in the same place, so int64, toJson and fromYaml are all recognised as safe. Random values,
// dates, keys and digests are held fixed. All suspects go into one render, and are split in half if that fails.
// One that has caused no finding is then replaced by a nearby float or a marker, which finds it after arithmetic.
// A value for which every further render fails is not reported, nor is what a template computes from the printed text.
//
// To trace a finding, one more render puts a mark before each part of each template, which gives the lines.
// A value is then a cause of a field if the field changes when the value does.
package valuetrace

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// DefaultTimeLimit is the processor time that one render may take.
const DefaultTimeLimit = 2 * time.Second

// Output is one document that a template printed.
type Output struct {
	File string
	Text string
	// Ordinal tells apart the outputs of one file.
	Ordinal int
	// IsVerbatim says that Text is the whole file, which is no template.
	IsVerbatim bool
	// Moot holds the paths of strings whose fault is reported at a value.
	Moot []fieldpath.Path
}

// ID names the output across renders.
func (o Output) ID() string { return o.File + "#" + strconv.Itoa(o.Ordinal) }

// Split cuts what a template printed into its documents. Like Helm, it takes "---" even where a trimming action has joined it to the next line.
func Split(file, text string) []Output {
	var outputs []Output

	for part := range strings.SplitAfterSeq("\n"+strings.TrimLeftFunc(text, unicode.IsSpace), "\n---") {
		if cut, isCut := strings.CutSuffix(part, "\n---"); isCut {
			part = cut + "\n"
		}

		if part = strings.TrimLeftFunc(part, unicode.IsSpace); part != "" {
			outputs = append(outputs, Output{File: file, Text: part})
		}
	}

	return outputs
}

// split cuts what each template printed into its documents.
func split(printed []Output) []Output {
	var outputs []Output

	// A subchart with several aliases prints each of its templates several times.
	ordinals := map[string]int{}

	for _, whole := range printed {
		for _, output := range Split(whole.File, whole.Text) {
			output.Ordinal = ordinals[output.File]
			ordinals[output.File]++
			outputs = append(outputs, output)
		}
	}

	return outputs
}

// Result is the outcome of rendering one chart or package.
type Result struct {
	Outputs []Output
	Sources []*Source
	// Literals are the texts in the sources that look as if Go had misprinted them.
	Literals []string
	// Versions are the texts that the next upgrade of a chart changes, as a template may print them.
	Versions []string
	// MentionsSecret says that some template may print a Secret.
	MentionsSecret bool
	Failure        *Failure
	// Problems are what the tool holds against templates that render.
	Problems []Failure
	// Answer is all that a render gives if it was asked a Question.
	Answer Answer
	// Untraced counts the suspect values that there was no time to follow.
	Untraced  int
	Unchecked []finding.Unchecked
}

var misprinted = regexp.MustCompile(`[1-9](\.[0-9]+)?e\+[0-9]{2}|%![A-Za-z]?\(`)

// misprintsIn returns what the files themselves spell as if Go had misprinted it.
func misprintsIn(texts [][]byte) (literals []string) {
	for _, text := range texts {
		for line := range bytes.Lines(text) {
			if bytes.Contains(line, []byte("e+")) || bytes.Contains(line, []byte("%!")) {
				literals = append(literals, misprinted.FindAllString(string(line), -1)...)
			}
		}
	}

	slices.Sort(literals)

	return slices.Compact(literals)
}
