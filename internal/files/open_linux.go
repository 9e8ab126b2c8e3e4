package files

import (
	"os"

	"golang.org/x/sys/unix"
)

// openLinkless opens a file in one system call if no part of its path is a symbolic link. Otherwise it returns nil.
// Resolving a path first, and then opening it in a root, takes three calls for each of its directories.
func openLinkless(path string) *os.File {
	fd, err := unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: unix.O_RDONLY | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
	if err != nil {
		return nil
	}

	return os.NewFile(uintptr(fd), path)
}
