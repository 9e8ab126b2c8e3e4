package manifest

import (
	"bytes"
	"fmt"
	"io"
	"os"
)

// ReadFile is os.ReadFile with a limit on the size.
func ReadFile(name string, limit int64) ([]byte, error) {
	file, err := os.Open(name)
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
	_, err = content.ReadFrom(file)

	return content.Bytes(), err
}

// ReadRegular is ReadFile for a name that the user did not give. It does not wait on a pipe that has the name of a file.
func ReadRegular(name string) ([]byte, error) {
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", name)
	}

	return ReadFile(name, MaxFileSize)
}

// Peek reads a file ahead of its turn. One that cannot be opened has no documents.
func Peek(name string) []*Document {
	data, err := ReadRegular(name)
	if err != nil {
		return nil
	}

	return Read(name, data)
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

func errTooLarge(limit int64) error { return fmt.Errorf("it has more than %d bytes", limit) }
