package main

import (
	"net/http"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/fleetvet/fleetvet/internal/remote/remotetest"
)

type serverKey struct{}

// server drives a script's loopback server, which the first call starts.
//
//	server chart DIR                 publishes a chart in the index and the registry
//	server artifact NAME TAG DIR     publishes a Flux artifact
//	server commit NAME DIR [TAG...]  commits to a git repository
//	server file PATH FILE            serves a file
//	server answers CODE              answers every request with this status, or with 0 as before
//	server requests PART COUNT       counts the requests whose path has a text
//	server fill FILE...              replaces @HOST@ with its address, which is also in $HOST
func server(t *testing.T, script *testscript.TestScript, args []string) {
	t.Helper()

	start, _ := script.Value(serverKey{}).(func() *remotetest.Server)
	s := start()
	script.Setenv("HOST", s.Host)

	folder := func(dir string) remotetest.Files { return remotetest.Folder(t, script.MkAbs(dir)) }

	switch args[0] {
	case "chart":
		s.AddChart(folder(args[1]))
	case "artifact":
		s.AddArtifact(args[1], args[2], folder(args[3]))
	case "commit":
		s.Commit(args[1], folder(args[2]), args[3:]...)
	case "file":
		s.AddFile(args[1], []byte(script.ReadFile(args[2])))
	case "answers":
		s.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
			code, _ := strconv.Atoi(args[1])
			if code != 0 {
				w.WriteHeader(code)
			}

			return code != 0
		})
	case "requests":
		if got := strconv.Itoa(s.Requests(args[1])); got != args[2] {
			script.Fatalf("%s requests for %s, want %s", got, args[1], args[2])
		}
	case "fill":
		for _, file := range args[1:] {
			script.Check(os.WriteFile(script.MkAbs(file), []byte(strings.ReplaceAll(script.ReadFile(file), "@HOST@", s.Host)), 0o600))
		}
	default:
		script.Fatalf("unknown command %q", args[0])
	}
}
