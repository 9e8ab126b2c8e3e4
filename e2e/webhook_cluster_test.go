//go:build e2e

package e2e

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/fleetvet/fleetvet/internal/corpus"
)

// guardedCluster runs the exported manifests as far as a cluster without nodes
// can: a process stands in for the Deployment, with the exported Secret and
// ConfigMap as its files, and the Service leads to loopback.
type guardedCluster struct {
	cluster

	dir, port string
	stop      func() error
}

// minimalCRD keeps every field, so that only the webhook checks the object.
func minimalCRD(group, kind string) string {
	return "---\n" + corpus.CRD(group, kind, `
    subresources:
      status: {}
      scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {replicas: {type: integer}}}
          status: {type: object, x-kubernetes-preserve-unknown-fields: true}
`)
}

func startGuardedCluster(t *testing.T) *guardedCluster {
	t.Helper()

	g := &guardedCluster{cluster: startCluster(t), dir: t.TempDir()}

	g.admits(t, minimalCRD("agones.dev", "Fleet")+minimalCRD("agones.dev", "GameServerSet")+minimalCRD("agones.dev", "GameServer")+
		minimalCRD("cert-manager.io", "Issuer")+minimalCRD("cert-manager.io", "Certificate"), "create", "-f", "-")
	g.admits(t, "", "wait", "--for=condition=Established", "crd", "--all")
	g.admits(t, "", "create", "namespace", "games")
	g.admits(t, "", "config", "set-context", "--current", "--namespace=games")

	return g
}

func (g *guardedCluster) path(name string) string { return filepath.Join(g.dir, name) }

func (g *guardedCluster) write(t *testing.T, name, content string) {
	t.Helper()

	if err := os.WriteFile(g.path(name), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

// admits runs kubectl, which must succeed and warn of nothing.
func (g *guardedCluster) admits(t *testing.T, stdin string, args ...string) string {
	t.Helper()

	got := g.kubectl(t, stdin, args...)
	if got.code != 0 || got.stderr != "" {
		t.Fatalf("kubectl %s: exit code %d\n%s", strings.Join(args, " "), got.code, got.stderr)
	}

	return got.stdout
}

// answers runs kubectl, which must end with this code and say these things.
func (g *guardedCluster) answers(t *testing.T, code int, phrases []string, stdin string, args ...string) string {
	t.Helper()

	got := g.kubectl(t, stdin, args...)
	for _, phrase := range phrases {
		if got.code != code || !strings.Contains(got.stderr, phrase) {
			t.Fatalf("kubectl %s: want exit code %d and %q, got %d\n%s", strings.Join(args, " "), code, phrase, got.code, got.stderr)
		}
	}

	return got.stderr
}

func (g *guardedCluster) export(t *testing.T, configuration string, flags ...string) string {
	t.Helper()

	g.write(t, "source.yaml", configuration)

	args := append([]string{"export", "webhook", "--image=registry.example/fleetvet:1", "--config", g.path("source.yaml")}, flags...)

	got := run(t, exec.CommandContext(t.Context(), fleetvet(t), args...))
	if got.code != 0 {
		t.Fatal(got.stderr)
	}

	return got.stdout
}

// apply applies exported manifests, with the Service turned towards the process.
func (g *guardedCluster) apply(t *testing.T, manifests string) {
	t.Helper()

	if g.port == "" {
		listener, err := net.Listen("tcp", loopback+":0")
		if err != nil {
			t.Fatal(err)
		}

		_, g.port, _ = net.SplitHostPort(listener.Addr().String())

		if err := listener.Close(); err != nil {
			t.Fatal(err)
		}
	}

	manifests = strings.NewReplacer(
		"spec:\n  selector:\n", "spec:\n  type: ExternalName\n  externalName: "+loopback+"\n  selector:\n",
		"path: /validate\n", "path: /validate\n      port: "+g.port+"\n",
	).Replace(manifests)

	if got := g.kubectl(t, manifests, "apply", "-f", "-"); got.code != 0 {
		t.Fatal(got.stderr)
	}
}

// mount does what the kubelet would: it copies the Secret and the ConfigMap into files.
func (g *guardedCluster) mount(t *testing.T) {
	t.Helper()

	get := func(object, key string) string {
		return g.admits(t, "", "get", object, "--namespace=fleetvet-system", "-o", fmt.Sprintf("go-template={{index .data %q}}", key))
	}

	g.write(t, "fleetvet.yaml", get("configmap/fleetvet", "fleetvet.yaml"))

	for _, key := range []string{"ca.crt", "tls.crt", "tls.key"} {
		content, err := base64.StdEncoding.DecodeString(get("secret/fleetvet-tls", key))
		if err != nil {
			t.Fatal(err)
		}

		g.write(t, key, string(content))
	}
}

// serve starts the process with the arguments of the Deployment.
func (g *guardedCluster) serve(t *testing.T) {
	t.Helper()

	args := g.admits(t, "", "get", "deployment/fleetvet", "--namespace=fleetvet-system", "-o", "jsonpath={.spec.template.spec.containers[0].args[*]}")
	words := strings.Fields(strings.Replace(args, ":8443", loopback+":"+g.port, 1))

	for i, word := range words {
		words[i] = regexp.MustCompile(`/etc/fleetvet/\w+`).ReplaceAllLiteralString(word, g.dir)
	}

	logs, err := os.Create(g.path("log"))
	if err != nil {
		t.Fatal(err)
	}

	server := exec.Command(fleetvet(t), words...)
	server.Stderr = logs

	if err := server.Start(); err != nil {
		t.Fatal(err)
	}

	g.stop = sync.OnceValue(func() error {
		return errors.Join(server.Process.Signal(syscall.SIGTERM), server.Wait(), logs.Close())
	})

	t.Cleanup(func() {
		if err := g.stop(); err != nil || t.Failed() {
			t.Errorf("the server ended with %v, and logged:\n%s", err, g.logs(t))
		}
	})
}

func (g *guardedCluster) logs(t *testing.T) string {
	t.Helper()

	text, err := os.ReadFile(g.path("log"))
	if err != nil {
		t.Fatal(err)
	}

	return string(text)
}

// awaitAnswer repeats a server-side dry run until kubectl says the phrase, since configuration takes a moment to arrive.
func (g *guardedCluster) awaitAnswer(t *testing.T, object, phrase string) {
	t.Helper()

	for deadline := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
		got := g.kubectl(t, object, "create", "--dry-run=server", "-f", "-")
		if strings.Contains(got.stdout+got.stderr, phrase) {
			return
		}

		if time.Now().After(deadline) {
			t.Fatalf("kubectl never said %q, but:\n%s%s", phrase, got.stdout, got.stderr)
		}
	}
}
