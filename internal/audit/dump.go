package audit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

const (
	// maxStreamSize ends an endless stream.
	maxStreamSize = 4 << 30
	// pieceSize is about how much of a dump a worker holds at a time.
	pieceSize = 64 << 10
	// maxReread is above any piece of stored objects, of which etcd takes 1.5 MiB.
	maxReread = 4 << 20
)

// Dump is the output of kubectl get, as YAML or JSON. It is read a few items at a time, and must be closed.
type Dump struct {
	// Paths name files, or standard input.
	Paths []string
	Stdin io.Reader

	closers []func() error
}

// Close closes the files, and removes the copies of streams.
func (d *Dump) Close() (err error) {
	for _, end := range d.closers {
		err = errors.Join(err, end())
	}

	return err
}

func (d *Dump) survey(ctx context.Context, _ scope) (survey, error) {
	var known survey

	for _, path := range d.Paths {
		if slices.Contains(known.files, path) {
			continue
		}

		file, err := d.open(path)
		if err != nil {
			return survey{}, fmt.Errorf("reading %s: %w", path, err)
		}

		if err := dumpFile(path).index(ctx, file, &known); err != nil {
			return survey{}, err
		}

		known.files = append(known.files, path)
	}

	return known, nil
}

func (d *Dump) open(path string) (*io.SectionReader, error) {
	if path == deploy.Stdin {
		return d.spool(d.Stdin)
	}

	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}

	d.closers = append(d.closers, file.Close)

	switch info, err := file.Stat(); {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errors.New("it is a directory; name the files that kubectl wrote")
	case info.Mode().IsRegular():
		return io.NewSectionReader(file, 0, info.Size()), nil
	default:
		return d.spool(file)
	}
}

// spool copies a stream to a temporary file, since a CRD may follow its objects, and the rules across objects read some again.
func (d *Dump) spool(stream io.Reader) (*io.SectionReader, error) {
	file, err := os.CreateTemp("", "fleetvet-dump")
	if err != nil {
		return nil, fmt.Errorf("a stream needs a temporary file; set TMPDIR, or name a file: %w", err)
	}

	// It may hold Secrets, so it loses its name at once. Windows allows that only after it is closed.
	if d.closers = append(d.closers, file.Close); os.Remove(file.Name()) != nil {
		d.closers = append(d.closers, func() error { return os.Remove(file.Name()) })
	}

	size, err := io.Copy(file, io.LimitReader(stream, maxStreamSize+1))
	if size > maxStreamSize {
		err = fmt.Errorf("%w %d bytes; save it to a file first", files.ErrTooLarge, int64(maxStreamSize))
	}

	return io.NewSectionReader(file, 0, size), err
}

// index cuts a file into parts, and notes the CRDs and Namespaces in it.
func (f dumpFile) index(ctx context.Context, content *io.SectionReader, known *survey) error {
	pieces, err := yamlread.Pieces(content, pieceSize)
	if err != nil {
		return fmt.Errorf("reading %s: %w", f, err)
	}

	isEmpty := true

	for _, piece := range pieces {
		texts, err := f.split(piece)
		if err := errors.Join(err, ctx.Err()); err != nil {
			return fmt.Errorf("reading %s: %w", f, err)
		}

		for _, unit := range f.units(piece, texts) {
			known.nodes = append(known.nodes, &deploy.Node{Render: unit})
		}

		for _, text := range texts {
			if isEmpty || text.MayHold([]string{cluster.CRD.Kind, cluster.Namespace.Kind}) {
				docs := f.documents(text)
				isEmpty = isEmpty && len(docs) == 0

				known.learn(docs)
			}
		}
	}

	if isEmpty {
		// This is what a kubectl that failed leaves in a pipe.
		return fmt.Errorf("%s is empty: it holds no object, and not even an empty List", f)
	}

	return nil
}

// dumpFile is one of the paths.
type dumpFile string

func (f dumpFile) split(piece yamlread.Piece) (texts []*yamlread.Text, err error) {
	if piece.Size() > files.MaxSize {
		return nil, fmt.Errorf("%w %d bytes that cannot be read item by item; is it cut off, or not as kubectl wrote it?", files.ErrTooLarge, files.MaxSize)
	}

	documents, err := piece.Split(string(f))
	for _, whole := range documents {
		texts = append(texts, whole.Within(int64(max(yamlread.MaxDocumentSize, whole.Size())))...)
	}

	return texts, err
}

// units returns one that reads the piece again. A List that only the parser could cut, as one in UTF-16, stays in memory.
func (f dumpFile) units(piece yamlread.Piece, texts []*yamlread.Text) (units []deploy.Unit) {
	if piece.Size() > maxReread {
		for _, text := range texts {
			units = append(units, func(context.Context, *cluster.Target) deploy.Output {
				return deploy.Output{Documents: f.documents(text)}
			})
		}

		return units
	}

	return []deploy.Unit{func(context.Context, *cluster.Target) deploy.Output {
		texts, err := f.split(piece)
		if err != nil {
			return deploy.Output{Documents: []document.Document{document.NewUnreadable(string(f), 0, err.Error())}}
		}

		return deploy.Output{Documents: f.documents(texts...)}
	}}
}

func (f dumpFile) documents(texts ...*yamlread.Text) (docs []document.Document) {
	for _, text := range texts {
		for _, parsed := range text.Documents() {
			docs = append(docs, document.New(string(f), parsed))
		}
	}

	return docs
}
