package main

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"k8s.io/client-go/util/cert"
)

const loopback = "127.0.0.1"

// server is a process under test.
type server struct {
	name, url string
	client    *http.Client
	tls       *tls.Config
	process   *os.Process
	ended     chan struct{}
}

// startServers returns the servers that it started even when it fails.
func startServers(ctx context.Context, dir string) (ours, theirs, baseline *server, err error) {
	in := func(name string) string { return filepath.Join(dir, name) }

	chain, key, err := cert.GenerateSelfSignedCertKey(loopback, nil, nil)
	if err != nil {
		return nil, nil, nil, err
	}

	pool, err := cert.NewPoolFromBytes(chain)

	err = errors.Join(err,
		os.WriteFile(in("tls.crt"), chain, 0o600), os.WriteFile(in("tls.key"), key, 0o600), os.WriteFile(in("config.yaml"), nil, 0o600))
	if err != nil {
		return nil, nil, nil, err
	}

	export := exec.CommandContext(ctx, *fleetvetPath, "export", "conftest", "--config", in("config.yaml"), in("policy"))
	if output, err := export.CombinedOutput(); err != nil {
		return nil, nil, nil, fmt.Errorf("%v: %w\n%s", export, err, output)
	}

	client := &http.Client{
		Timeout:   time.Minute,
		Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: pool}, MaxIdleConnsPerHost: *clients},
	}

	ours = &server{name: "fleetvet serve", client: client, tls: &tls.Config{RootCAs: pool}}
	theirs = &server{name: "opa run --server", client: client}

	serve := []string{"serve", "--config", in("config.yaml"), "--tls-cert-file", in("tls.crt"), "--tls-key-file", in("tls.key")}

	err = ours.start(ctx, in("fleetvet.log"), "/readyz", *fleetvetPath, serve...)
	if err == nil && *baselinePath != "" {
		baseline = &server{name: "the baseline", client: client}
		err = baseline.start(ctx, in("baseline.log"), "/readyz", *baselinePath, serve...)
	}

	if err == nil {
		// At its default level OPA would spend time on two log lines for each request.
		err = theirs.start(ctx, in("opa.log"), "/health", *opaPath, "run", "--server", "--skip-version-check", "--log-level", "error",
			"--tls-cert-file", in("tls.crt"), "--tls-private-key-file", in("tls.key"), in("policy"))
	}

	return ours, theirs, baseline, err
}

func (s *server) start(ctx context.Context, logFile, healthPath, program string, args ...string) error {
	listener, err := net.Listen("tcp", loopback+":0")
	if err != nil {
		return err
	}

	addr := listener.Addr().String()
	s.url = "https://" + addr

	logs, err := os.Create(logFile)
	if err := errors.Join(err, listener.Close()); err != nil {
		return err
	}

	process := exec.CommandContext(ctx, program, append(args, "--addr", addr)...)
	process.Stdout, process.Stderr = logs, logs

	if err := errors.Join(process.Start(), logs.Close()); err != nil {
		return err
	}

	s.process, s.ended = process.Process, make(chan struct{})

	starting, giveUp := context.WithTimeout(ctx, time.Minute)
	defer giveUp()

	go func() {
		_ = process.Wait() // an early end shows in the log, and any other is ours

		giveUp()
		close(s.ended)
	}()

	for ; starting.Err() == nil; time.Sleep(100 * time.Millisecond) {
		if status, _, _ := s.call(starting, http.MethodGet, healthPath, nil); status == http.StatusOK {
			return nil
		}
	}

	said, err := os.ReadFile(logFile)

	return errors.Join(fmt.Errorf("%s did not start:\n%s", s.name, said), err)
}

func (s *server) stop() {
	if s != nil && s.process != nil {
		_ = s.process.Kill() // fails only if it has ended already

		<-s.ended
	}
}

func (s *server) call(ctx context.Context, method, path string, body []byte) (status int, reply []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, method, s.url+path, bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}

	request.Header.Set("Content-Type", "application/json")

	response, err := s.client.Do(request)
	if err != nil {
		return 0, nil, err
	}

	reply, err = io.ReadAll(response.Body)

	return response.StatusCode, reply, errors.Join(err, response.Body.Close())
}
