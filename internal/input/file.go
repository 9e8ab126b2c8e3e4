package input

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/fleetvet/fleetvet/internal/manifest"
)

// unitSize is about how many bytes of a long stream, or items of a long list, make one unit.
const (
	unitBytes = 32 << 10
	unitItems = 32
)

// reader loads the documents of one file.
type reader struct {
	name    string
	maxSize int64
	// prepare tells each document what its place in the tree implies.
	prepare func(*manifest.Document)
	// walked says that the user did not name the file, and inChart that it lies below a chart.
	walked, inChart bool
}

// fromDisk returns a unit that reads the file when it is called.
func (r reader) fromDisk() Unit {
	return func() Batch { return r.batch(os.ReadFile(r.name)) }
}

// fromStream reads at once, since a pipe gives its content only one time.
func (r reader) fromStream(stream io.Reader) Unit {
	data, err := io.ReadAll(stream)

	return func() Batch { return r.batch(data, err) }
}

func (r reader) batch(data []byte, err error) Batch {
	if err != nil {
		return unreadable(r.name, err)
	}

	if what := r.foreign(data); what != "" {
		return Batch{Skipped: map[string]int{what: 1}}
	}

	var batch Batch

	texts := manifest.Split(r.name, data)
	for size, start, i := 0, 0, 0; i < len(texts); i++ {
		if size += texts[i].Size(); size >= unitBytes || i == len(texts)-1 {
			group := texts[start : i+1]
			batch.More = append(batch.More, func() Batch { return r.parse(group) })
			size, start = 0, i+1
		}
	}

	if len(batch.More) == 1 {
		batch = batch.More[0]()
	}

	batch.Files = []string{r.name}

	return batch
}

func (r reader) parse(texts []*manifest.Text) Batch {
	var batch Batch

	for _, text := range texts {
		if int64(text.Size()) > r.maxSize {
			batch.Documents = append(batch.Documents, text.Oversized(r.maxSize))

			continue
		}

		for _, tree := range text.Parse() {
			items := tree.Items()
			if len(items) <= unitItems {
				batch.Documents = append(batch.Documents, r.build(items)...)

				continue
			}

			for group := range slices.Chunk(items, unitItems) {
				batch.More = append(batch.More, func() Batch { return Batch{Documents: r.build(group)} })
			}
		}
	}

	return batch
}

func (r reader) build(trees []manifest.Tree) []*manifest.Document {
	docs := make([]*manifest.Document, len(trees))
	for i, tree := range trees {
		docs[i] = tree.Document()
		r.prepare(docs[i])
	}

	return docs
}

// unreadable stands for a file or folder that the system would not give.
func unreadable(name string, err error) Batch {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}

	return Batch{Files: []string{name}, Documents: []*manifest.Document{manifest.Unreadable(name, 0, "cannot be read: "+err.Error())}}
}
