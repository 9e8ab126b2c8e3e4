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

// ReadAll is io.ReadAll with a limit on the size, so that an endless stream ends.
func ReadAll(stream io.Reader, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(stream, limit))
	if err == nil && int64(len(data)) == limit {
		if more, _ := io.ReadFull(stream, make([]byte, 1)); more > 0 {
			return nil, errTooLarge(limit)
		}
	}

	return data, err
}

func errTooLarge(limit int64) error { return fmt.Errorf("it has more than %d bytes", limit) }
