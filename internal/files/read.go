package files

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
)

// MaxSize limits one file or stream, unless the user allows larger documents.
const MaxSize = 256 << 20

// ErrTooLarge starts the error for a file or a stream that is past its limit.
var ErrTooLarge = errors.New("it has more than")

// Read is fs.ReadFile with a limit on the size.
func Read(fsys fs.FS, name string, limit int64) ([]byte, error) {
	tree, _ := fsys.(Tree)
	if data, isCached := tree.cache.get(name); isCached && int64(len(data)) <= limit {
		return data, nil
	}

	file, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}

	defer file.Close() //nolint:errcheck // it was only read

	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return ReadAll(file, limit)
	}

	if info.Size() > limit {
		return nil, errTooLarge(limit)
	}

	content := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if _, err := content.ReadFrom(file); err != nil {
		return nil, err
	}

	tree.cache.put(name, content.Bytes())

	return content.Bytes(), nil
}

// ReadRegular is Read for a name that the user did not give. It does not wait on a pipe that has the name of a file.
func ReadRegular(fsys fs.FS, name string) ([]byte, error) {
	if info, err := fs.Stat(fsys, name); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", name)
	}

	return Read(fsys, name, MaxSize)
}

// ReadAll is io.ReadAll with a limit on the size, so that an endless stream ends.
func ReadAll(stream io.Reader, limit int64) ([]byte, error) {
	const chunkSize = 1 << 20

	// They are joined only at the end, so a stream that is refused is never held twice.
	var chunks [][]byte

	for size := int64(0); size <= limit; {
		chunk, err := io.ReadAll(io.LimitReader(stream, chunkSize))
		if err != nil {
			return nil, err
		}

		chunks, size = append(chunks, chunk), size+int64(len(chunk))
		if len(chunk) < chunkSize && size <= limit {
			return bytes.Join(chunks, nil), nil
		}
	}

	return nil, errTooLarge(limit)
}

func errTooLarge(limit int64) error { return fmt.Errorf("%w %d bytes", ErrTooLarge, limit) }
