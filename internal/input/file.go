package input

import (
	"errors"
	"io"
	"io/fs"

	"github.com/fleetvet/fleetvet/internal/manifest"
)

// unitBytes is about how much of a long stream or list makes one unit.
const unitBytes = 32 << 10

// reader loads the documents of one file.
type reader struct {
	name    string
	maxSize int64
	// prepare tells each document what its place in the tree implies.
	prepare func(*manifest.Document)
	// walked says that the user did not name the file, and inChart that it lies below a chart.
	walked, inChart bool
}

func (r reader) fromDisk() Batch { return r.batch(manifest.ReadFile(r.name, r.maxFileSize())) }

// fromStream reads at once, since a pipe gives its content only one time.
func (r reader) fromStream(stream io.Reader) Unit {
	data, err := manifest.ReadAll(stream, r.maxFileSize())

	return func() Batch { return r.batch(data, err) }
}

func (r reader) maxFileSize() int64 {
	return max(r.maxSize, manifest.MaxFileSize)
}

func (r reader) batch(data []byte, err error) Batch {
	if err != nil {
		return unreadable(r.name, err)
	}

	if what := r.foreign(data); what != "" {
		return Batch{Skipped: map[string]int{what: 1}}
	}

	var texts []*manifest.Text
	for _, text := range manifest.Split(r.name, data) {
		texts = append(texts, text.Within(r.maxSize)...)
	}

	var batch Batch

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
		batch.Documents = append(batch.Documents, text.Documents()...)
	}

	for _, doc := range batch.Documents {
		r.prepare(doc)
	}

	return batch
}

// unreadable stands for a file or folder that the system would not give.
func unreadable(name string, err error) Batch {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}

	return Batch{Files: []string{name}, Documents: []*manifest.Document{manifest.Unreadable(name, 0, "cannot be read: "+err.Error())}}
}
