package audit

import (
	"context"
	"fmt"
	"io"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/source"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

// maxDumpSize ends an endless stream.
const maxDumpSize = 1 << 30

// Dump is the output of kubectl get, as YAML or JSON. Its text stays in memory, and is parsed a few items at a time.
type Dump struct {
	// Paths name files, or standard input.
	Paths []string
	Stdin io.Reader

	parts []source.Unit
}

func (d *Dump) survey(ctx context.Context, _ Namespaces) (survey, error) {
	var known survey

	isRead := map[string]bool{}

	for _, path := range d.Paths {
		if isRead[path] {
			continue
		}

		definitions, err := d.read(ctx, path)
		if err != nil {
			return survey{}, err
		}

		isRead[path], known.files, known.definitions = true, append(known.files, path), append(known.definitions, definitions...)
	}

	return known, nil
}

// read cuts a file into parts, and returns the CRDs in it.
func (d *Dump) read(ctx context.Context, path string) (definitions []cluster.Object, err error) {
	var data []byte

	if path == source.Stdin {
		data, err = files.ReadAll(d.Stdin, maxDumpSize)
	} else {
		data, err = files.Read(files.Tree{}, path, maxDumpSize)
	}

	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}

	isEmpty, hasSecrets := true, yamlread.MayHold(data, []string{secretKind})

	for _, whole := range yamlread.Split(path, data) {
		for _, text := range whole.Within(int64(max(yamlread.MaxDocumentSize, whole.Size()))) {
			part := dumped(path, text, hasSecrets)
			d.parts = append(d.parts, part)

			if !isEmpty && !text.MayHold([]string{cluster.CRD.Kind}) {
				continue
			}

			for _, doc := range part(ctx, nil).Documents {
				isEmpty = false

				if object, _ := cluster.NewObject(doc); object.GroupKind() == cluster.CRD {
					definitions = append(definitions, object)
				}
			}
		}
	}

	if isEmpty {
		// This is what a kubectl that failed leaves in a pipe.
		return nil, fmt.Errorf("%s is empty: it holds no object, and not even an empty List", path)
	}

	return definitions, nil
}

func dumped(path string, text *yamlread.Text, hasSecrets bool) source.Unit {
	return func(context.Context, *cluster.Target) (batch source.Batch) {
		for _, parsed := range text.Documents() {
			// A syntax error may quote the text around it.
			if parsed.IsUnreadable && hasSecrets {
				parsed = yamlread.Unreadable(parsed.Start().Line, "this cannot be read; "+withheld)
			}

			batch.Documents = append(batch.Documents, document.New(path, parsed))
		}

		return batch
	}
}

//nolint:unparam // it implements Store, and survey has read all of a dump
func (d *Dump) units(ctx context.Context, visit func(source.Unit)) []finding.Unchecked {
	for i := 0; i < len(d.parts) && ctx.Err() == nil; i++ {
		visit(d.parts[i])
	}

	return nil
}
