package fix

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
)

// replace renames a finished copy over the file, so that it is never seen half written or with another owner.
func replace(file string, content []byte) error {
	original, err := os.Stat(file)
	if err != nil {
		return err
	}

	temporary, err := os.CreateTemp(filepath.Dir(file), ".fleetvet-")
	if err != nil {
		return err
	}

	_, err = temporary.Write(content)

	// A change of owner clears some bits of the mode, so it comes first.
	keepOwner(temporary, original)

	if err = errors.Join(err, temporary.Chmod(original.Mode()), temporary.Sync(), temporary.Close()); err == nil {
		err = atomic.ReplaceFile(temporary.Name(), file)
	}

	if err != nil {
		return errors.Join(err, os.Remove(temporary.Name()))
	}

	return nil
}
