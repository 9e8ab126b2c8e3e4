package main

import (
	"bufio"
	"bytes"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	metricType   = regexp.MustCompile(`(?m)^# TYPE (fleetvet_\w+ \w+)$`)
	metricSeries = regexp.MustCompile(`(?m)^(fleetvet_\w+)\{(.*)\} `)
)

// listMetrics first requests each of the release's routes, since some series appear only after a review.
func listMetrics(t *testing.T, r release) (entries []string) {
	t.Helper()

	request := r.serve(t)

	for _, route := range r.lines(t, "routes.txt") {
		request(route)
	}

	metrics := request("GET /metrics")

	for _, match := range metricType.FindAllStringSubmatch(metrics, -1) {
		entries = append(entries, match[1])
	}

	for _, match := range metricSeries.FindAllStringSubmatch(metrics, -1) {
		for label := range strings.SplitSeq(match[2], ",") {
			if !strings.HasPrefix(label, "le=") {
				entries = append(entries, match[1]+"{"+label+"}")
			}
		}
	}

	return entries
}

// serve starts the webhook. The function that it returns requests "METHOD PATH [SAMPLE]", and requires status 200.
func (r release) serve(t *testing.T) func(route string) string {
	t.Helper()

	certFile, keyFile, client := loopbackCertificate(t)
	command := r.command(t, "serve", "--addr", "127.0.0.1:0", "--config", "every-key.yaml", "--tls-cert-file", certFile, "--tls-key-file", keyFile)

	log, err := command.StderrPipe()
	if err != nil {
		t.Fatal(err)
	}

	if err := command.Start(); err != nil {
		t.Fatal(err)
	}

	// The test's context kills the process, so Wait always reports an error.
	t.Cleanup(func() { _ = command.Wait() })

	var started struct{ Addr string }

	for lines := bufio.NewScanner(log); started.Addr == ""; {
		if !lines.Scan() || json.Unmarshal(lines.Bytes(), &started) != nil {
			t.Fatalf("the webhook did not start: %s", lines.Text())
		}
	}

	return func(route string) string {
		var body []byte

		fields := strings.Fields(route)
		if len(fields) > 2 {
			body = r.read(t, filepath.Join("samples", fields[2]))
		}

		request, err := http.NewRequestWithContext(t.Context(), fields[0], "https://"+started.Addr+fields[1], bytes.NewReader(body))
		if err != nil {
			t.Fatal(err)
		}

		request.Header.Set("Content-Type", "application/json")

		response, err := client.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = response.Body.Close() }()

		answer, err := io.ReadAll(response.Body)
		if err != nil || response.StatusCode != http.StatusOK {
			t.Errorf("%s: status %d, error %v, body %q", route, response.StatusCode, err, answer)
		}

		return string(answer)
	}
}

// loopbackCertificate writes httptest's certificate for 127.0.0.1 to files, and returns a client that trusts it.
func loopbackCertificate(t *testing.T) (certFile, keyFile string, client *http.Client) {
	t.Helper()

	server := httptest.NewTLSServer(nil)
	defer server.Close()

	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}

	write := func(blockType string, data []byte) string {
		name := filepath.Join(t.TempDir(), "tls.pem")
		if err := os.WriteFile(name, pem.EncodeToMemory(&pem.Block{Type: blockType, Bytes: data}), 0o600); err != nil {
			t.Fatal(err)
		}

		return name
	}

	return write("CERTIFICATE", server.Certificate().Raw), write("PRIVATE KEY", key), server.Client()
}
