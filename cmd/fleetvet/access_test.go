package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestAccess gives each script a server at $HOST, which creates the file "requested", and fleet.yaml, which holds its URL.
func TestAccess(t *testing.T) {
	t.Parallel()

	certFile, keyFile, _ := loopbackCertificate(t)

	testscript.Run(t, testscript.Params{
		Dir:  "testdata/access",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
		Setup: func(env *testscript.Env) error {
			server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
				if err := os.WriteFile(filepath.Join(env.WorkDir, "requested"), nil, 0o600); err != nil {
					t.Error(err)
				}
			}))
			env.Defer(server.Close)
			env.Setenv("HOST", server.Listener.Addr().String())
			env.Setenv("CERT", certFile)
			env.Setenv("KEY", keyFile)

			for name, text := range map[string]string{
				"fleet.yaml":  "{apiVersion: agones.dev/v1, kind: Fleet, metadata: {name: arena, namespace: games, annotations: {url: %q}}}",
				"schema.rego": "package schema\n\n# METADATA\n# schemas:\n# - input: {$ref: %q}\nkind := input.kind\n",
			} {
				if err := os.WriteFile(filepath.Join(env.WorkDir, name), fmt.Appendf(nil, text, server.URL), 0o600); err != nil {
					return err
				}
			}

			return nil
		},
	})
}
