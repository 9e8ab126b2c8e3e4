package kustomize

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fleetvet/fleetvet/internal/deploy/sandbox"
)

// The task goes straight to a child, so the guard in offline.go leaves nothing out.
func TestTheChildStaysOfflineWithoutTheGuard(t *testing.T) {
	var requests atomic.Int32

	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()

	git := filepath.Join(t.TempDir(), "git")
	if err := os.WriteFile(git, []byte("#!/bin/sh\n: > \"$0.ran\"\n"), 0o700); err != nil {
		t.Fatal(err)
	}

	t.Setenv("PATH", filepath.Dir(git))

	for form, want := range map[string]string{
		"patches: [{path: 'URL/a.yaml'}]":           "fleetvet does not use the network",
		"components: ['URL/org/repo//base?ref=v1']": "no 'git' program on path",
	} {
		dir, err := filepath.EvalSymlinks(t.TempDir())
		if err != nil {
			t.Fatal(err)
		}

		served := map[string][]byte{filepath.Join(dir, "kustomization.yaml"): []byte(strings.ReplaceAll(form, "URL", server.URL))}

		// A child of the pool may have started with another PATH.
		result, err := pool.Job.Run(t.Context(), task{Dir: dir, Kustomizations: served}, sandbox.Terms{Limit: time.Minute})
		if err != nil || !strings.Contains(result.Error, want) {
			t.Errorf("%s: got %q and %v, want %q", form, result.Error, err, want)
		}
	}

	if _, err := os.Stat(git + ".ran"); err == nil || requests.Load() > 0 {
		t.Errorf("%d requests were made; git ran: %t", requests.Load(), err == nil)
	}
}
