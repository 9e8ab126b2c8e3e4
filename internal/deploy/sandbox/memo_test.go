package sandbox_test

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/fleetvet/fleetvet/internal/deploy/sandbox"
	"github.com/fleetvet/fleetvet/internal/files"
)

type reading struct {
	Tree files.Tree
	Dir  string
}

// reader gives another answer on each run, so an equal one was remembered.
var reader = sandbox.NewPool(sandbox.Job[reading, string]{Name: "reader", Work: func(asked reading, _ *sandbox.Watch) string {
	_, _ = asked.Tree.ReadDir(filepath.Join(asked.Dir, "listed"))
	_, _ = files.ReadRegular(asked.Tree, filepath.Join(asked.Dir, "read"))
	_, _ = asked.Tree.Stat(filepath.Join(asked.Dir, "absent"))

	return rand.Text()
}})

func init() { reader.Serve() }

func TestTheBaseRepeatsAJobOnlyIfItsFilesDiffer(t *testing.T) {
	for changed, isRepeated := range map[string]bool{"other": false, "listed/a": false, "read": true, "absent": true, "listed/b": true} {
		present, earlier := t.TempDir(), t.TempDir()

		for _, name := range []string{present + "/read", present + "/listed/a", earlier + "/read", earlier + "/listed/a", earlier + "/" + changed + ":changed"} {
			name, text, _ := strings.Cut(name, ":")
			if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
				t.Fatal(err)
			}

			if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}

		memo := sandbox.NewMemo(present, earlier)
		run := func(dir string, memo *sandbox.Memo) string {
			got, err := reader.Run(t.Context(), reading{Tree: files.Tree{Dir: dir}, Dir: dir}, sandbox.Terms{Limit: time.Minute, Memo: memo})
			if err != nil {
				t.Fatal(err)
			}

			return got
		}

		if got := run(present, memo) != run(earlier, memo.Earlier()); got != isRepeated {
			t.Errorf("after a change to %s, repeated is %t", changed, got)
		}
	}
}
