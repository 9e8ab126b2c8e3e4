// Package webhook serves admission reviews: HTTP, TLS, limits, reloading and metrics.
package webhook

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/fleetvet/fleetvet/internal/admission"
	"github.com/fleetvet/fleetvet/internal/check"
	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/load"
	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/config"
)

// Options name the files that a Server reads, and reads again when they change.
type Options struct {
	CertFile, KeyFile string
	// ConfigFile is "" for the defaults.
	ConfigFile string
	// ConfigIsFound says that the user did not name that file.
	ConfigIsFound bool
	// Versions and Enforcement win over the configuration.
	Versions    cluster.Profile
	Enforcement config.Action
	// Known adds to what the configuration knows of the cluster.
	Known config.Known
	// Policies are the user's own, if any.
	Policies checker.PolicyOptions
	Log      *slog.Logger
}

// Server is the admission webhook.
type Server struct {
	options     Options
	metrics     *metrics
	certificate *reloader[tls.Certificate]
	reviewer    *reloader[admission.Reviewer]
}

// New reads the files and compiles the rules.
func New(ctx context.Context, options Options) (*Server, error) {
	s := &Server{options: options, metrics: newMetrics()}
	s.certificate = newReloader(s, "certificate", s.loadCertificate, func() []string { return []string{options.CertFile, options.KeyFile} })
	s.reviewer = newReloader(s, "configuration", s.loadReviewer, func() []string {
		return append(filesBelow(slices.Concat(options.Policies.Policies, options.Policies.Data, s.configuredPaths())), options.ConfigFile)
	})

	s.metrics.watchExpiry(func() time.Time { return s.certificate.current.Load().Leaf.NotAfter })

	if err := errors.Join(s.certificate.start(ctx), s.reviewer.start(ctx)); err != nil {
		return nil, err
	}

	return s, nil
}

func newReloader[T any](s *Server, name string, load func(context.Context) (*T, error), files func() []string) *reloader[T] {
	return &reloader[T]{name: name, files: files, load: load, log: s.options.Log, failed: s.metrics.stale.WithLabelValues(name)}
}

func (s *Server) loadCertificate(context.Context) (*tls.Certificate, error) {
	pair, err := tls.LoadX509KeyPair(s.options.CertFile, s.options.KeyFile)
	if err != nil {
		return nil, fmt.Errorf("reading the certificate %s and its key %s: %w", s.options.CertFile, s.options.KeyFile, err)
	}

	if expiry := pair.Leaf.NotAfter; time.Now().After(expiry) {
		return nil, fmt.Errorf("the certificate %s expired at %s", s.options.CertFile, expiry.Format(time.RFC3339))
	}

	return &pair, nil
}

func (s *Server) loadConfig() (cfg *config.Config, err error) {
	cfg = &config.Config{}
	if s.options.ConfigIsFound {
		cfg, err = config.Load("", s.options.Policies.Policies...)
	} else if s.options.ConfigFile != "" {
		cfg, err = config.Load(s.options.ConfigFile, s.options.Policies.Policies...)
	}

	if err != nil {
		return nil, err
	}

	cfg.Override(s.options.Versions)
	cfg.Know(s.options.Known)
	cfg.Admission().Enforce(s.options.Enforcement)

	return cfg, nil
}

// configuredPaths returns the files that the configuration names. If it is broken there are none, and repairing it causes a reload anyway.
func (s *Server) configuredPaths() []string {
	cfg, err := s.loadConfig()
	if err != nil {
		return nil
	}

	return slices.Concat(cfg.Cluster, cfg.Policies.Paths, cfg.Policies.Data)
}

func (s *Server) loadReviewer(ctx context.Context) (*admission.Reviewer, error) {
	cfg, err := s.loadConfig()
	if err != nil {
		return nil, err
	}

	if note := cfg.Profile().Note(); note != "" {
		s.options.Log.Warn("newer than the known releases", "note", note)
	}

	target, err := check.Target(ctx, cfg)
	if err != nil {
		return nil, err
	}

	policies := s.options.Policies
	policies.Webhook = true
	policies.Note = func(text string) { s.options.Log.Warn(text) }

	checkers, err := load.Checkers(ctx, cfg, policies)
	if err != nil {
		return nil, err
	}

	return admission.NewReviewer(cfg, target, checkers), nil
}

// Serve answers on the listener until the context ends, then finishes the requests in flight.
// If plain is not nil, it serves metrics and health there too, without TLS, until the last of them is answered.
func (s *Server) Serve(ctx context.Context, listener, plain net.Listener) (err error) {
	var watchers sync.WaitGroup
	defer watchers.Wait()

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	watchers.Go(func() { wait.UntilWithContext(ctx, s.certificate.poll, pollInterval) })
	watchers.Go(func() { wait.UntilWithContext(ctx, s.reviewer.poll, pollInterval) })

	server, ended := s.tlsServer(ctx.Done()), make(chan error, 2)
	attrs := []any{"addr", listener.Addr().String(), "config", s.options.ConfigFile}

	go func() { ended <- server.ServeTLS(listener, "", "") }()

	if plain != nil {
		monitor := s.httpServer(s.monitoringRoutes(ctx.Done()))
		defer func() { err = errors.Join(err, monitor.Close()) }()

		go func() { ended <- monitor.Serve(plain) }()

		attrs = append(attrs, "metricsAddr", plain.Addr().String())
	}

	s.options.Log.Info("serving", attrs...)

	select {
	case err := <-ended:
		return errors.Join(err, server.Close())
	case <-ctx.Done():
	}

	s.options.Log.Info("draining")

	drain, stop := context.WithTimeout(context.WithoutCancel(ctx), maxTimeout)
	defer stop()

	return server.Shutdown(drain)
}

// monitoringRoutes are served once the rules have compiled, so a server is ready until it drains.
func (s *Server) monitoringRoutes(draining <-chan struct{}) *http.ServeMux {
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", promhttp.HandlerFor(s.metrics.registry, promhttp.HandlerOpts{}))
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	routes.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		select {
		case <-draining:
			http.Error(w, "draining", http.StatusServiceUnavailable)
		default:
			fmt.Fprintln(w, "ok")
		}
	})

	return routes
}

func (s *Server) tlsServer(draining <-chan struct{}) *http.Server {
	routes := s.monitoringRoutes(draining)
	routes.Handle("POST /validate", &handler{
		reviewer: s.reviewer.current.Load, limits: newLimits(), metrics: s.metrics, log: s.options.Log,
	})

	server := s.httpServer(routes)
	server.TLSConfig = &tls.Config{
		MinVersion:     tls.VersionTLS12,
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return s.certificate.current.Load(), nil },
	}

	return server
}

func (s *Server) httpServer(routes http.Handler) *http.Server {
	// With HTTP/2 the API server would send everything to one replica, over one connection.
	var protocols http.Protocols

	protocols.SetHTTP1(true)

	return &http.Server{
		Handler:        routes,
		Protocols:      &protocols,
		ReadTimeout:    readTimeout,
		WriteTimeout:   maxTimeout + readTimeout,
		IdleTimeout:    2 * time.Minute, // longer than the API server's, so that it is the one to close
		MaxHeaderBytes: 32 << 10,
		ErrorLog:       slog.NewLogLogger(s.options.Log.Handler(), slog.LevelWarn),
	}
}
