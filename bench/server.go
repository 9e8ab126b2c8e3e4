package main

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"slices"
	"time"

	"k8s.io/client-go/util/cert"
)

const loopback = "127.0.0.1"

// server is a process under test. It listens with TLS on loopback.
type server struct {
	// ctx ends with the process.
	ctx                    context.Context
	name, addr, healthPath string
	tls                    *tls.Config
	// clients holds as many connections as the flag says.
	clients []client
}

func (b *bench) startFleetvet(name, program string) (*server, error) {
	return b.start(name, "/readyz", "--tls-key-file", program, "serve", "--config", b.write("config.yaml", nil))
}

func (b *bench) startOPA() (*server, error) {
	// At its default level OPA would spend time on two log lines for each request.
	return b.start("opa run --server", "/health", "--tls-private-key-file",
		"opa", "run", "--server", "--skip-version-check", "--log-level", "error", b.portableEdition())
}

// start adds the flags for an address and a new certificate to a command, and waits until the server is healthy.
func (b *bench) start(name, healthPath, keyFlag string, command ...string) (*server, error) {
	chain, key, certErr := cert.GenerateSelfSignedCertKey(loopback, nil, nil)
	pool, poolErr := cert.NewPoolFromBytes(chain)

	listener, err := net.Listen("tcp", loopback+":0")
	if err != nil {
		return nil, err
	}

	ctx, ended := context.WithCancelCause(b.ctx)
	s := &server{ctx: ctx, name: name, healthPath: healthPath, addr: listener.Addr().String(), tls: &tls.Config{RootCAs: pool}}
	flags := []string{"--addr", s.addr, "--tls-cert-file", b.write(name+".crt", chain), keyFlag, b.write(name+".key", key)}

	if err := errors.Join(certErr, poolErr, listener.Close(), b.err); err != nil {
		ended(err)

		return nil, err
	}

	b.servers.Go(func() {
		// Output keeps only the start and the end of the log.
		_, err := exec.CommandContext(ctx, command[0], slices.Concat(command[1:], flags)...).Output()
		if exit, ok := errors.AsType[*exec.ExitError](err); ok {
			err = fmt.Errorf("%w\n%s", err, exit.Stderr)
		}

		ended(err)
	})

	for started := time.Now(); ctx.Err() == nil && time.Since(started) < time.Minute; time.Sleep(100 * time.Millisecond) {
		if s.clients, err = s.connect(*clients); err == nil {
			return s, nil
		}
	}

	return nil, fmt.Errorf("%s did not start: %w", name, errors.Join(err, context.Cause(ctx)))
}

// client is one connection. It writes prepared bytes, to take little of the processor from the server.
type client struct {
	net.Conn
	replies *bufio.Reader
}

// connect opens connections, and asks for the server's health on each. A server would soon close one that had sent nothing.
func (s *server) connect(count int) ([]client, error) {
	opened := make([]client, count)

	for i := range opened {
		conn, err := (&tls.Dialer{Config: s.tls}).DialContext(s.ctx, "tcp", s.addr)
		if err != nil {
			return nil, err
		}

		context.AfterFunc(s.ctx, func() { _ = conn.Close() })

		opened[i] = client{Conn: conn, replies: bufio.NewReader(conn)}
		if status, _, err := opened[i].exchange(get(s.healthPath)); status != http.StatusOK {
			return nil, errors.Join(fmt.Errorf("%s is not healthy", s.name), err)
		}
	}

	return opened, nil
}

func get(path string) []byte { return []byte("GET " + path + " HTTP/1.1\r\nHost: bench\r\n\r\n") }

func post(path string, body []byte) []byte {
	return fmt.Appendf(nil, "POST %s HTTP/1.1\r\nHost: bench\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", path, len(body), body)
}

func (c client) exchange(request []byte) (status int, reply []byte, err error) {
	if err := c.SetDeadline(time.Now().Add(time.Minute)); err != nil {
		return 0, nil, err
	}

	if _, err := c.Write(request); err != nil {
		return 0, nil, err
	}

	response, err := http.ReadResponse(c.replies, nil)
	if err != nil {
		return 0, nil, err
	}

	reply, err = io.ReadAll(response.Body)

	return response.StatusCode, reply, errors.Join(err, response.Body.Close())
}
