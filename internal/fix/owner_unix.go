//go:build unix

package fix

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner does what the user may: only root can give a file away, but a member of its group can keep that.
func keepOwner(file *os.File, original fs.FileInfo) {
	if stat, ok := original.Sys().(*syscall.Stat_t); ok && file.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		_ = file.Chown(-1, int(stat.Gid))
	}
}
