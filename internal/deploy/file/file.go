// Package file is the source of plain YAML and JSON. It comes last, and takes all that is left.
package file

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

// unitBytes is about how much of a long stream or List makes one unit.
const unitBytes = 32 << 10

var archive = finding.Reason{ID: "archive", Noun: "archive", Harmless: true}

// Source reads files as kubectl does.
type Source struct {
	// ForPolicies says that conftest policies will run, whose authors expect its other formats to be read too.
	ForPolicies bool
	// ParsesAnyName says that a named file is in none of those formats, whatever its name.
	ParsesAnyName bool
}

// Claim implements deploy.Source.
func (s Source) Claim(_ context.Context, input deploy.Input, entries []deploy.Entry) (deploy.Claim, error) {
	var (
		units []deploy.Unit
		left  deploy.Batch
	)

	tests := findHarness(input, entries)

	for _, entry := range entries {
		isRead := entry.Named || deploy.IsManifestName(entry.Path)
		isOtherFormat := s.ForPolicies && !entry.IsDir && !entry.IsStream && isOtherFormat(entry.Path) && !input.Ignores(entry.Path) &&
			(!entry.Named || !s.ParsesAnyName)

		switch {
		case (isRead || entry.IsDir || entry.Err != nil) && !entry.IsStream && input.Ignores(entry.Path):
			left.Unchecked = append(left.Unchecked, deploy.Ignored.Of(entry.Path))
		case errors.Is(entry.Err, files.ErrOutside):
			left.Unchecked = append(left.Unchecked, deploy.Outside.Of(entry.Path))
		case entry.Err != nil:
			units = append(units, unreadable(entry.Path, entry.Err).Unit())
		case entry.IsDir:
		case isOtherFormat && entry.Named:
			return deploy.Claim{}, fmt.Errorf("%s is in a format that conftest reads and fleetvet does not: policies get only YAML and JSON", entry.Path)
		case isOtherFormat:
			left.Unchecked = append(left.Unchecked, otherFormat.Of(entry.Path))
		case isRead:
			units = append(units, reader{Input: &input, Entry: entry, isTestFile: entry.IsFixture || tests.owns(entry.Real), forPolicies: s.ForPolicies}.survey)
		case files.IsArchive(entry.Path):
			left.Unchecked = append(left.Unchecked, archive.Of(entry.Path))
		}
	}

	isWalked := walked(input)

	return deploy.Claim{Units: append(units, left.Unit()), Annotate: func(doc document.Document) document.Document {
		return withBuiltPlaceholders(withCiphertextSuppressed(doc), isWalked)
	}}, nil
}

// walked returns a test for whether a file lies below the input's paths, and neither it nor its directory is one of them.
func walked(input deploy.Input) func(file string) bool {
	covers, named := input.Covers(), map[string]bool{}
	for _, path := range input.Paths {
		named[filepath.Clean(path)] = true
	}

	return func(file string) bool { return !named[file] && !named[filepath.Dir(file)] && covers(file) }
}

// reader loads the documents of one file.
type reader struct {
	*deploy.Input
	deploy.Entry
	isTestFile, forPolicies bool
}

func (r reader) read() ([]byte, error) {
	if r.IsStream {
		return r.Data, nil
	}

	return files.Read(r.Tree, r.Path, r.MaxFileSize())
}

// survey defers a file that can teach the target nothing. Reading it again costs less than keeping every file in memory.
func (r reader) survey(context.Context, *cluster.Target) deploy.Batch {
	data, err := r.read()

	return deploy.Batch{More: []deploy.Unit{r.load}, IsDeferred: err == nil && !yamlread.MayHold(data, cluster.LearnedKinds())}
}

func (r reader) load(ctx context.Context, target *cluster.Target) deploy.Batch {
	data, err := r.read()
	if err != nil {
		return unreadable(r.Path, err)
	}

	if reason, isForeign := r.foreign(data); isForeign {
		return r.skip(reason, data)
	}

	texts := r.texts(data)

	var batch deploy.Batch

	for size, start, i := 0, 0, 0; i < len(texts); i++ {
		if size += texts[i].Size(); size >= unitBytes || i == len(texts)-1 {
			batch.More = append(batch.More, r.parser(texts[start:i+1], i+1-start == len(texts)))
			size, start = 0, i+1
		}
	}

	// Workers take the last unit first, and a part of a List is parsed after those before it.
	if slices.Reverse(batch.More); len(batch.More) == 1 {
		batch = batch.More[0](ctx, target)
	}

	batch.Files = []string{r.Path}

	return batch
}

func (r reader) texts(data []byte) []*yamlread.Text {
	var texts []*yamlread.Text
	for _, text := range yamlread.Split(r.Path, data) {
		texts = append(texts, text.Within(r.MaxDocumentSize)...)
	}

	return texts
}

// skip counts another tool's file. As under conftest, the user's policies still see what parses.
func (r reader) skip(reason finding.Reason, data []byte) deploy.Batch {
	batch := deploy.Batch{Unchecked: []finding.Unchecked{reason.Of(r.Path)}}

	if r.forPolicies && r.firstUnreadable(data) == 0 {
		batch.Files = []string{r.Path}

		for doc := range r.documents(data) {
			batch.Documents = append(batch.Documents, doc.As(document.Other))
		}
	}

	return batch
}

// parser returns the unit for some texts of a file. Whether a whole file is deferred has been decided before.
func (r reader) parser(texts []*yamlread.Text, isWhole bool) deploy.Unit {
	parse := func(context.Context, *cluster.Target) (batch deploy.Batch) {
		for _, text := range texts {
			for _, parsed := range text.Documents() {
				doc := r.withStrayNoted(document.New(r.Path, parsed), isWhole && len(texts) == 1)
				if r.isWalked() {
					doc = withPlaceholders(doc)
				}

				batch.Documents = append(batch.Documents, doc)
			}
		}

		return batch
	}

	if isWhole || slices.ContainsFunc(texts, func(text *yamlread.Text) bool { return text.MayHold(cluster.LearnedKinds()) }) {
		return parse
	}

	return deploy.Defer(parse)
}

// unreadable stands for a file or a directory that the system would not give.
func unreadable(name string, err error) deploy.Batch {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}

	reason := "cannot be read: " + err.Error()
	if errors.Is(err, files.ErrTooLarge) {
		reason += "; --max-document-size raises the limit"
	}

	return deploy.Batch{Files: []string{name}, Documents: []document.Document{document.NewUnreadable(name, 0, reason)}}
}
