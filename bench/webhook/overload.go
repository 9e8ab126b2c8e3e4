package main

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/fleetvet/fleetvet/bench/fleets"
)

const (
	overloadFactor = 3
	// wantedShare is the part of its best rate at which an overloaded server must still give verdicts.
	wantedShare = 0.8
	// callerTimeout is the shortest that an API server can be given. A later answer counts for nothing.
	callerTimeout = time.Second
)

// caller is one connection. It writes prepared bytes, to take little of the processor from the server.
type caller struct {
	net.Conn
	replies *bufio.Reader
}

func (c caller) exchange(request []byte) (status int, reply []byte, err error) {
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

// dial opens connections that last as long as the context. The server would soon close one that had sent nothing.
func (s *server) dial(ctx context.Context, count int) ([]caller, error) {
	callers, dialer := make([]caller, count), tls.Dialer{Config: s.tls}

	for i := range callers {
		conn, err := dialer.DialContext(ctx, "tcp", strings.TrimPrefix(s.url, "https://"))
		if err != nil {
			return nil, err
		}

		context.AfterFunc(ctx, func() { _ = conn.Close() })

		callers[i] = caller{Conn: conn, replies: bufio.NewReader(conn)}
		if _, _, err := callers[i].exchange([]byte("GET /healthz HTTP/1.1\r\nHost: bench\r\n\r\n")); err != nil {
			return nil, err
		}
	}

	return callers, nil
}

// load counts the answers of one run, in requests a second.
type load struct{ offered, verdicts, shed, late float64 }

// offer sends one request in each interval, whatever the server does. With none, each caller sends as soon as it has its answer.
func offer(callers []caller, probes []probe, interval time.Duration) (load, error) {
	var (
		next, verdicts, shed, late atomic.Int64
		senders                    errgroup.Group
	)

	prepared := make([][]byte, len(probes))
	for i, one := range probes {
		prepared[i] = fmt.Appendf(nil, "POST /validate?timeout=%s HTTP/1.1\r\nHost: bench\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s",
			callerTimeout, len(one.body), one.body)
	}

	started := time.Now()

	for _, one := range callers {
		senders.Go(func() error {
			for {
				number := int(next.Add(1))

				due := started.Add(time.Duration(number) * interval)
				if max(due.Sub(started), time.Since(started)) > *overloadTime {
					return nil
				}

				time.Sleep(time.Until(due))

				sent := time.Now()

				switch status, reply, err := one.exchange(prepared[number%len(probes)]); {
				case err != nil:
					return err
				case time.Since(sent) > callerTimeout, bytes.Contains(reply, []byte("timeout ran out")):
					late.Add(1)
				case status == http.StatusServiceUnavailable:
					shed.Add(1)
				case probes[number%len(probes)].isRight(status, reply):
					verdicts.Add(1)
				default:
					return fmt.Errorf("a wrong answer under load: %d %.500s", status, reply)
				}
			}
		})
	}

	err := senders.Wait()
	rate := func(count *atomic.Int64) float64 { return float64(count.Load()) / time.Since(started).Seconds() }
	offered := float64(verdicts.Load()+shed.Load()+late.Load()) / overloadTime.Seconds()

	return load{offered: offered, verdicts: rate(&verdicts), shed: rate(&shed), late: rate(&late)}, err
}

// overload finds the server's best rate, and then offers it three times that.
func overload(ctx context.Context, s *server) error {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()

	probes := make([]probe, *requests)
	for number := range probes {
		probes[number] = reviewProbe(number, fleetJSON(number), nil, !fleets.IsFaulty(number))
	}

	few, err := s.dial(ctx, *clients)
	if err != nil {
		return err
	}

	best, err := offer(few, probes, 0)
	if err != nil {
		return err
	}

	// These are enough to fill the queue of a server that sheds nothing until it answers too late.
	many, err := s.dial(ctx, *clients+int(1.5*best.verdicts*callerTimeout.Seconds()))
	if err != nil {
		return err
	}

	got, err := offer(many, probes, time.Duration(float64(time.Second)/(overloadFactor*best.verdicts)))
	if err != nil {
		return err
	}

	fmt.Printf("\nthe best rate is %.0f verdicts a second. Offered %.0f, it gave %.0f in time (%.0f%%), shed %.0f and was late with %.0f\n",
		best.verdicts, got.offered, got.verdicts, 100*got.verdicts/best.verdicts, got.shed, got.late)

	if got.offered < 0.9*overloadFactor*best.verdicts || got.verdicts < wantedShare*best.verdicts {
		return fmt.Errorf("the target is %.0f%% of the best rate, under %d times that load", 100*wantedShare, overloadFactor)
	}

	return nil
}
