package access

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/fleetvet/fleetvet/internal/terms"
)

// Hosts are each HOST, for any port, or HOST:PORT.
type Hosts []string

// Add takes the value of --allow-host.
func (h *Hosts) Add(text string) error {
	parsed, err := url.Parse("//" + text)
	if err != nil || parsed.Host != text || parsed.Hostname() == "" || strings.ContainsAny(text, "*,") || strings.HasSuffix(text, ":") ||
		strings.Contains(parsed.Hostname(), ":") && text[0] != '[' {
		return errors.New("want one HOST or HOST:PORT, as in registry.example, 10.0.0.1:8080 or [::1]:8080")
	}

	*h = append(*h, text)

	return nil
}

// Allows reports whether a host is named. It takes the port "" for any.
func (h Hosts) Allows(host, port string) bool {
	return slices.ContainsFunc(h, func(text string) bool {
		allowed := url.URL{Host: text}

		return strings.EqualFold(allowed.Hostname(), host) && (port == "" || cmp.Or(allowed.Port(), port) == port)
	})
}

func (h Hosts) check(host, port string) error {
	if h.Allows(host, port) {
		return nil
	}

	address := strings.TrimSuffix(net.JoinHostPort(host, port), ":")

	return fmt.Errorf("the host %s is %w; add --allow-host %[1]s", address, errRefused)
}

func (h Hosts) checkURL(address *url.URL) error {
	return h.check(address.Hostname(), cmp.Or(address.Port(), map[string]string{"https": "443"}[address.Scheme], "80"))
}

// gate sees each request, and so each redirect too.
type gate struct {
	hosts Hosts
	next  *http.Transport
	// refuse ends the call, which could otherwise retry, or take the error as its result.
	refuse context.CancelCauseFunc
}

// RoundTrip implements http.RoundTripper.
func (g gate) RoundTrip(request *http.Request) (*http.Response, error) {
	err := g.hosts.checkURL(request.URL)

	// A proxy sends plain HTTP to the host of the Host header.
	if proxy, _ := g.next.Proxy(request); err == nil && proxy != nil && request.URL.Scheme == "http" && request.Host != "" {
		err = g.hosts.checkURL(&url.URL{Host: request.Host})
	}

	if err != nil {
		g.refuse(err)

		return nil, err
	}

	return g.next.RoundTrip(request)
}

// gated runs what makes requests, and returns the refusal if there was one.
func (h Hosts) gated(ctx context.Context, run func(context.Context, topdown.CustomizeRoundTripper) (*ast.Term, error)) (*ast.Term, error) {
	ctx, refuse := context.WithCancelCause(ctx)
	defer refuse(nil)

	result, err := run(ctx, func(custom *http.Transport) http.RoundTripper {
		standard, _ := http.DefaultTransport.(*http.Transport)

		return gate{hosts: h, next: cmp.Or(custom, standard), refuse: refuse}
	})

	if cause := context.Cause(ctx); IsRefusal(cause) {
		return nil, cause
	}

	return result, err
}

func (l *Limits) send(send builtin, call topdown.BuiltinContext, args []*ast.Term) (*ast.Term, error) {
	// OPA trims the quotes too.
	option := func(key string) string { return strings.Trim(terms.Text(args[0], key), `"`) }

	if address, err := url.Parse(option("url")); err == nil && address.Scheme == "unix" {
		return nil, fmt.Errorf("a Unix socket is %w, even with --allow-host", errRefused)
	}

	for _, key := range []string{"tls_ca_cert", "tls_client_cert", "tls_client_key"} {
		if name := option(key + "_env_variable"); name != "" {
			if err := l.checkVariable(name); err != nil {
				return nil, err
			}
		}

		if name := option(key + "_file"); name != "" {
			if err := Files(call).Check(name); err != nil {
				return nil, fmt.Errorf("%w; use %s_env_variable and --allow-env", err, key)
			}
		}
	}

	return l.Hosts.gated(call.Context, func(ctx context.Context, transport topdown.CustomizeRoundTripper) (*ast.Term, error) {
		call.Context, call.RoundTripper = ctx, transport

		return send(call, args)
	})
}

func (l *Limits) lookUp(lookUp builtin, call topdown.BuiltinContext, args []*ast.Term) (*ast.Term, error) {
	if name, isText := args[0].Value.(ast.String); isText {
		if err := l.Hosts.check(string(name), ""); err != nil {
			return nil, err
		}
	}

	return lookUp(call, args)
}
