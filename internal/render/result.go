// Package render is what Helm charts and KUDO packages share: it finds the
// values that change on their way through Go templates, by rendering twice,
// and turns the outcome into documents for the rules.
package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/manifest"
)

// DefaultTimeLimit is the processor time that one render may take.
const DefaultTimeLimit = 2 * time.Second

// Output is one document that a template printed.
type Output struct {
	File string
	Text string
	// Explained holds the paths of strings whose fault is reported at a value.
	Explained [][]any
}

// separator is Helm's: it takes "---" even where a trimming action has joined it to the next line.
var separator = regexp.MustCompile(`(?m)^---[ \t]*`)

// Split cuts what a template printed into its documents.
func Split(file, text string) []Output {
	var outputs []Output

	for _, part := range separator.Split(strings.TrimLeftFunc(text, unicode.IsSpace), -1) {
		if part = strings.TrimLeftFunc(part, unicode.IsSpace); part != "" {
			outputs = append(outputs, Output{File: file, Text: part})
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
	// WrittenFor is the version of Kubernetes that a KUDO package declares.
	WrittenFor string
	Failure    *Failure
	// Untraced counts the suspect values that there was no time to follow.
	Untraced int
	// Skipped counts what was not checked, by a noun phrase.
	Skipped map[string]int
}

// Skip counts one more of something that was not checked.
func (r *Result) Skip(what string) {
	if r.Skipped == nil {
		r.Skipped = map[string]int{}
	}

	r.Skipped[what]++
}

var misprinted = regexp.MustCompile(`[1-9](\.[0-9]+)?e\+[0-9]{2}|%![A-Za-z]?\(`)

// NoteLiterals remembers what a source file itself spells in Go's manner.
func (r *Result) NoteLiterals(source []byte) {
	if !bytes.Contains(source, []byte("e+")) && !bytes.Contains(source, []byte("%!")) {
		return
	}

	for _, match := range misprinted.FindAll(source, -1) {
		r.Literals = append(r.Literals, string(match))
	}

	slices.Sort(r.Literals)
	r.Literals = slices.Compact(r.Literals)
}

// Documents reads an output of the chart or package at origin.
func (r *Result) Documents(output Output, origin string) []*manifest.Document {
	docs := manifest.Read(output.File, []byte(output.Text))
	for i, doc := range docs {
		doc.Rendered = true
		doc.Annotate("rendered", ast.InternedTerm(true))
		doc.Annotate("origin", ast.StringTerm(origin))
		Annotate(doc, "literals", r.Literals)
		Annotate(doc, "explained", slices.Concat(output.Explained, inItem(output.Explained, i)))

		if r.WrittenFor != "" {
			doc.Annotate("written_for", ast.StringTerm(r.WrittenFor))
		}
	}

	return docs
}

// inItem returns the paths that lead into an item of a List, from that item on.
func inItem(paths [][]any, index int) [][]any {
	var inside [][]any

	for _, path := range paths {
		if len(path) > 2 && path[0] == "items" && fmt.Sprint(path[1]) == strconv.Itoa(index) {
			inside = append(inside, path[2:])
		}
	}

	return inside
}

// Annotate hands the rules a list of facts in its JSON form, unless it is empty.
func Annotate[T any](doc *manifest.Document, name string, facts []T) {
	if len(facts) > 0 {
		doc.Annotate(name, Term(facts))
	}
}

// Term returns the JSON form of a value of plain structs, lists and scalars.
func Term[T any](facts T) *ast.Term {
	encoded, err := json.Marshal(facts)
	if err != nil {
		panic(err)
	}

	value, err := ast.ValueFromReader(bytes.NewReader(encoded))
	if err != nil {
		panic(err)
	}

	return ast.NewTerm(value)
}
