package webhook

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestAFileIsReadAgainOnlyIfItMayHaveChanged(t *testing.T) {
	name, longAgo := filepath.Join(t.TempDir(), "a.yaml"), time.Now().Add(-time.Hour)
	r := &reloader[string]{files: func() []string { return []string{name} }}

	put := func(name, text string, modified time.Time) {
		write(t, name, text)
		must(0, os.Chtimes(name, modified, modified))
	}
	expect := func(what string, want bool, change func()) {
		t.Helper()

		before := r.digest()
		if change(); (r.digest() != before) != want {
			t.Errorf("%s: want a change: %t", what, want)
		}
	}

	expect("a new file", true, func() { put(name, "a", longAgo) })
	expect("an old file that looks the same is not read", false, func() { put(name, "b", longAgo) })
	expect("another file in its place", true, func() {
		put(name+".next", "c", longAgo)
		must(0, os.Rename(name+".next", name))
	})

	// A file counts as young until clockStep after its time stamp, however slow the test.
	soon := time.Now().Add(time.Hour)

	expect("only a new time stamp", false, func() { put(name, "c", soon) })
	expect("a second write within one time stamp", true, func() { put(name, "d", soon) })
}
