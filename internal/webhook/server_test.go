package webhook

import (
	"bufio"
	"bytes"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/fleetvet/fleetvet/internal/checker"
)

// running is a server on loopback, whose files are in dir.
type running struct {
	dir, addr, plainAddr string

	trusted *x509.CertPool
	logs    *lockedBuffer
	stop    context.CancelFunc
	ended   chan error
}

func start(t *testing.T) *running {
	t.Helper()

	r := &running{dir: t.TempDir(), logs: &lockedBuffer{}, ended: make(chan error, 1)}
	r.trusted = r.issue(t, time.Hour)
	write(t, r.path("config.yaml"), "")
	must(0, os.Mkdir(r.path("policy"), 0o700))
	write(t, r.path("policy/a.rego"), "package main\ndeny contains \"no\" if false")

	options := Options{
		CertFile: r.path("tls.crt"), KeyFile: r.path("tls.key"), ConfigFile: r.path("config.yaml"),
		Policies: checker.PolicyOptions{Policies: []string{r.path("policy")}}, Log: slog.New(slog.NewJSONHandler(r.logs, nil)),
	}
	server, listener := must(New(t.Context(), options)), must(net.Listen("tcp", "127.0.0.1:0"))
	plain := must(net.Listen("tcp", "127.0.0.1:0"))

	var ctx context.Context

	ctx, r.stop = context.WithCancel(t.Context())
	r.addr, r.plainAddr = listener.Addr().String(), plain.Addr().String()

	go func() { r.ended <- server.Serve(ctx, listener, plain) }()

	t.Cleanup(func() {
		if err := <-r.ended; err != nil {
			t.Errorf("the server ended with %v", err)
		}
	})

	return r
}

func (r *running) path(name string) string { return filepath.Join(r.dir, name) }

// issue writes a new certificate and key, and returns a pool that trusts only them.
func (r *running) issue(t *testing.T, validity time.Duration) *x509.CertPool {
	t.Helper()

	public, private, err := ed25519.GenerateKey(nil)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(validity)}
	der := must(x509.CreateCertificate(rand.Reader, template, template, must(public, err), private))

	write(t, r.path("tls.crt"), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})))
	write(t, r.path("tls.key"), string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(private))})))

	pool := x509.NewCertPool()
	pool.AddCert(must(x509.ParseCertificate(der)))

	return pool
}

// call makes a new connection each time, so that it sees the certificate of the moment.
func (r *running) call(t *testing.T, method, path string, body []byte) (int, []byte) {
	t.Helper()

	request := must(http.NewRequestWithContext(t.Context(), method, "https://"+r.addr+path, bytes.NewReader(body)))
	request.Header.Set("Content-Type", "application/json")

	response, err := (&http.Transport{TLSClientConfig: &tls.Config{RootCAs: r.trusted}, DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}

	content, err := io.ReadAll(response.Body)

	return response.StatusCode, must(content, errors.Join(err, response.Body.Close()))
}

func (r *running) ask(t *testing.T, request review) answer {
	t.Helper()

	_, body := r.call(t, http.MethodPost, "/validate", request.body())

	return readAnswer(t, body)
}

func (r *running) expectMetric(t *testing.T, line string) {
	t.Helper()

	_, page := r.call(t, http.MethodGet, "/metrics", nil)
	contains(t, string(page), line)
}

// after makes a change, and waits until the server has logged the phrase once more.
func (r *running) after(t *testing.T, phrase string, change func()) {
	t.Helper()

	before := strings.Count(r.logs.String(), phrase)
	change()

	for deadline := time.Now().Add(time.Minute); strings.Count(r.logs.String(), phrase) == before; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("no %q in:\n%s", phrase, r.logs)
		}
	}
}

// begin sends the head of a request, and waits until the handler asks for the body.
func (r *running) begin(t *testing.T, target string, length int) (net.Conn, *bufio.Reader) {
	t.Helper()

	conn := must(tls.Dial("tcp", r.addr, &tls.Config{RootCAs: r.trusted}))
	t.Cleanup(func() { _ = conn.Close() })

	must(0, conn.SetDeadline(time.Now().Add(time.Minute)))
	fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: a\r\nContent-Type: application/json\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n", target, length)

	replies := bufio.NewReader(conn)
	contains(t, must(replies.ReadString('\n'))+must(replies.ReadString('\n')), "100 Continue")

	return conn, replies
}

func TestRoutes(t *testing.T) {
	t.Parallel()

	r := start(t)

	for path, want := range map[string]int{"/healthz": 200, "/readyz": 200, "/metrics": 200, "/validate": 405, "/": 404} {
		if got, _ := r.call(t, http.MethodGet, path, nil); got != want {
			t.Errorf("GET %s: %d, want %d", path, got, want)
		}
	}
}

func TestTheCertificateReloads(t *testing.T) {
	t.Parallel()

	r := start(t)

	for _, breakIt := range []func(){
		func() { write(t, r.path("tls.key"), "half a key") },
		func() { r.issue(t, -time.Hour) },
	} {
		r.after(t, "keeping the last good certificate", breakIt)
		r.expectMetric(t, `fleetvet_reload_failed{source="certificate"} 1`)
	}

	r.after(t, "reloaded the certificate", func() { r.trusted = r.issue(t, time.Hour) })
	r.expectMetric(t, `fleetvet_reload_failed{source="certificate"} 0`)
}

func TestTheConfigurationReloads(t *testing.T) {
	t.Parallel()

	r, bad := start(t), create(fleet(badLabel))
	r.ask(t, bad).expect(t, "denied")

	// As the kubelet updates a ConfigMap.
	r.after(t, "reloaded the configuration", func() {
		write(t, r.path("next.yaml"), "admission: {enforcement: warn}")
		must(0, os.Symlink("next.yaml", r.path("link")))
		must(0, os.Rename(r.path("link"), r.path("config.yaml")))
	})
	r.ask(t, bad).expect(t, "warned")

	r.after(t, "config.yaml:1: admission.enforcement", func() { write(t, r.path("next.yaml"), "admission: {enforcement: block}") })
	r.after(t, "keeping the last good configuration", func() { must(0, os.Remove(r.path("next.yaml"))) })
	r.ask(t, bad).expect(t, "warned")
	r.expectMetric(t, `fleetvet_reload_failed{source="configuration"} 1`)
}

func TestPoliciesReload(t *testing.T) {
	t.Parallel()

	r := start(t)
	r.after(t, "--allow-host", func() {
		write(t, r.path("policy/b.rego"), "package main\ndeny contains \"no\" if http.send({})")
	})
	r.ask(t, create(fleet())).expect(t, "admitted")

	r.after(t, "reloaded the configuration", func() { write(t, r.path("policy/b.rego"), "package main\ndeny contains \"frozen\"") })
	r.ask(t, create(fleet())).expect(t, "denied", "frozen")
}

func TestSlowClientsAreCutOff(t *testing.T) {
	t.Parallel()

	r := start(t)
	silent := must(net.Dial("tcp", r.addr))
	_, unhurried := r.begin(t, "/validate", 1000)
	_, hurried := r.begin(t, "/validate?timeout=1s", 1000)

	r.ask(t, create(fleet())).expect(t, "admitted")

	for _, replies := range []*bufio.Reader{hurried, unhurried} {
		contains(t, must(replies.ReadString('\n')), "408")
	}

	must(0, silent.SetDeadline(time.Now().Add(time.Minute)))

	if _, err := io.ReadAll(silent); errors.Join(err, silent.Close()) != nil {
		t.Errorf("a client that says nothing keeps its connection: %v", err)
	}
}

func TestDraining(t *testing.T) {
	t.Parallel()

	r, body := start(t), create(fleet(badLabel)).body()
	conn, replies := r.begin(t, "/validate", len(body))

	r.after(t, "draining", r.stop)

	select {
	case err := <-r.ended:
		r.ended <- err

		t.Fatal("the server left a request behind")
	case <-time.After(200 * time.Millisecond):
	}

	must(conn.Write(body))
	contains(t, string(must(io.ReadAll(replies))), "200 OK", "[metadata/labels]")
}
