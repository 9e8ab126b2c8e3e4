//go:build unix

package fix_test

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/fleetvet/fleetvet/internal/fix"
)

func TestWriteKeepsOwnerAndGroup(t *testing.T) {
	const owner, group, mode = 1234, 5678, 0o750 | os.ModeSetgid

	file, data := filepath.Join(t.TempDir(), "pod.yaml"), []byte(pod+"  labels: {a: 5}\n")
	if err := os.WriteFile(file, data, 0o600); err != nil {
		t.Fatal(err)
	}

	if err := os.Chown(file, owner, group); err != nil {
		t.Skipf("only root can give a file away: %v", err)
	}

	edits, _ := fix.Plan(quotableFindings(t)(file, data))
	if err := errors.Join(os.Chmod(file, mode), edits[0].Write()); err != nil {
		t.Fatal(err)
	}

	info, err := os.Stat(file)
	if err != nil {
		t.Fatal(err)
	}

	if stat, _ := info.Sys().(*syscall.Stat_t); stat.Uid != owner || stat.Gid != group || info.Mode() != mode {
		t.Errorf("owner %d, group %d, mode %v", stat.Uid, stat.Gid, info.Mode())
	}
}
