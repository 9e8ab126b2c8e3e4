// Package fix corrects the findings for which quotes are the whole fix, and changes no other byte.
package fix

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

// Edit is the change to one file.
type Edit struct {
	File string
	// Quoted is the number of scalars that get quotes.
	Quoted int

	before, after []byte
}

// Plan returns the edits for these findings, in the order of the files, and why some files get none.
func Plan(findings []finding.Finding) (edits []Edit, problems []error) {
	byFile := map[string][]finding.Finding{}

	for _, found := range findings {
		// A finding without a line is in the output of a template.
		if found.Quotable && found.At.Line > 0 {
			byFile[found.At.File] = append(byFile[found.At.File], found)
		}
	}

	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		edit, err := plan(file, byFile[file])
		if err != nil {
			problems = append(problems, fmt.Errorf("%s is left as it is: %w", file, err))
		} else if edit.Quoted > 0 {
			edits = append(edits, edit)
		}
	}

	return edits, problems
}

func plan(file string, findings []finding.Finding) (Edit, error) {
	edit := Edit{File: file}

	info, err := os.Stat(file)
	if err == nil && !info.Mode().IsRegular() {
		err = errors.New("it is not a regular file")
	}

	if err == nil {
		edit.before, err = os.ReadFile(file)
	}

	if err == nil {
		edit.after, edit.Quoted, err = Quote(edit.before, findings)
	}

	return edit, err
}

// Diff returns the edit as a unified diff. That of a UTF-16 file is in UTF-8.
func (e Edit) Diff() []byte {
	before, after := e.before, e.after
	if bytes.IndexByte(before, 0) >= 0 {
		before, _ = yamlread.ToUTF8(before)
		after, _ = yamlread.ToUTF8(after)
	}

	name := filepath.ToSlash(e.File)
	_, hunks, _ := bytes.Cut(diff.Diff(name, before, name, after), []byte("\n"))

	return hunks
}

// Write replaces the file in one step. It keeps the file's mode and owner, and a symbolic link stays a link.
func (e Edit) Write() error {
	target, err := filepath.EvalSymlinks(e.File)
	if err != nil {
		return err
	}

	// Renaming over a file would get past its being read-only.
	probe, err := os.OpenFile(target, os.O_WRONLY, 0)
	if err != nil {
		return err
	}

	if err := probe.Close(); err != nil {
		return err
	}

	if now, err := os.ReadFile(target); err != nil || !bytes.Equal(now, e.before) {
		return errors.Join(fmt.Errorf("%s changed while it was checked", e.File), err)
	}

	return replace(target, e.after)
}
