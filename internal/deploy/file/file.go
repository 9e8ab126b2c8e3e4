// Package file reads plain YAML and JSON as kubectl does.
package file

import (
	"context"
	"errors"
	"io/fs"
	"iter"
	"slices"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

// partBytes is about how much of a long stream or List makes one node.
const partBytes = 32 << 10

// File is one file or stream.
type File struct {
	Input *deploy.Input
	Path  string
	// Data holds the content of a stream, since a pipe can be read only once.
	Data []byte
	// IsNamed says that the user named it, so it is about to be given to kubectl.
	IsNamed bool
}

// Read returns its bytes. Reading a file again costs less than keeping every file in memory.
func (f File) Read() ([]byte, error) {
	if f.Data != nil {
		return f.Data, nil
	}

	return files.Read(f.Input.Tree, f.Path, f.Input.MaxFileSize())
}

// Render implements deploy.Unit.
func (f File) Render(ctx context.Context, target *cluster.Target) deploy.Output {
	data, err := f.Read()
	if err != nil {
		return Unreadable(f.Path, err)
	}

	var (
		texts  = f.texts(data)
		output deploy.Output
	)

	for size, start, i := 0, 0, 0; i < len(texts); i++ {
		if size += texts[i].Size(); size >= partBytes || i == len(texts)-1 {
			output.Nodes = append(output.Nodes, f.part(texts[start:i+1], len(texts)))
			size, start = 0, i+1
		}
	}

	// Workers take the last node first, and a part of a List is parsed after those before it.
	if slices.Reverse(output.Nodes); len(output.Nodes) == 1 {
		output = output.Nodes[0].Render(ctx, target)
	}

	output.Files = []string{f.Path}

	return output
}

func (f File) texts(data []byte) []*yamlread.Text {
	var texts []*yamlread.Text
	for _, text := range yamlread.Split(f.Path, data) {
		texts = append(texts, text.Within(f.Input.MaxDocumentSize)...)
	}

	return texts
}

// part returns the node for some of a file's texts.
func (f File) part(texts []*yamlread.Text, total int) *deploy.Node {
	teaches := func(text *yamlread.Text) bool { return text.MayHold(cluster.LearnedKinds()) }

	return &deploy.Node{
		IsDeferred: len(texts) < total && !slices.ContainsFunc(texts, teaches),
		Render: func(context.Context, *cluster.Target) (output deploy.Output) {
			for _, text := range texts {
				for _, parsed := range text.Documents() {
					output.Documents = append(output.Documents, f.withStrayNoted(document.New(f.Path, parsed), total == 1))
				}
			}

			return output
		},
	}
}

// Documents yields those of a text, and keeps none, so that a long file takes little memory.
func (f File) Documents(data []byte) iter.Seq[document.Document] {
	return func(yield func(document.Document) bool) {
		for _, text := range f.texts(data) {
			for _, parsed := range text.Documents() {
				if !yield(document.New(f.Path, parsed)) {
					return
				}
			}
		}
	}
}

// Unreadable stands for a file or a directory that the system would not give.
func Unreadable(name string, err error) deploy.Output {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}

	reason := "cannot be read: " + err.Error()
	if errors.Is(err, files.ErrTooLarge) {
		reason += "; --max-document-size raises the limit"
	}

	return deploy.Output{Files: []string{name}, Documents: []document.Document{document.NewUnreadable(name, 0, reason)}}
}
