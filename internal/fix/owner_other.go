//go:build !unix

package fix

import (
	"io/fs"
	"os"
)

// keepOwner has no owner or group to keep here.
func keepOwner(*os.File, fs.FileInfo) {}
