//go:build !linux

package files

import "os"

// openLinkless is a shortcut that only Linux has.
func openLinkless(string) *os.File { return nil }
