package remote

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/retry"
)

const (
	answerTimeout = 30 * time.Second
	maxRetries    = 3
	maxRetryAfter = time.Minute
)

// network makes the requests, and decides which addresses they may reach.
type network struct {
	allowsHost func(host, port string) bool
	lookup     func(ctx context.Context, network, host string) ([]netip.Addr, error)
	isPublic   func(netip.Addr) bool
	proxy      func(*http.Request) (*url.URL, error)

	pause             time.Duration // before the first retry
	maxRepositorySize int64

	direct, proxied *http.Transport
	client          *http.Client

	repositories func() ([]repository, error)
}

func newNetwork(options Options) *network {
	n := &network{
		allowsHost: options.AllowsHost, lookup: options.Lookup, isPublic: isPublic, proxy: http.ProxyFromEnvironment,
		pause: time.Second, maxRepositorySize: maxTreeSize, repositories: sync.OnceValues(helmRepositories),
	}

	if n.lookup == nil {
		n.lookup = net.DefaultResolver.LookupNetIP
	}

	n.direct = &http.Transport{
		DialContext: n.dial, TLSClientConfig: &tls.Config{RootCAs: options.Roots}, ForceAttemptHTTP2: true,
		TLSHandshakeTimeout: answerTimeout, ResponseHeaderTimeout: answerTimeout, IdleConnTimeout: answerTimeout,
	}

	// The proxy is the user's choice, so its own address may be private.
	n.proxied = n.direct.Clone()
	n.proxied.DialContext = (&net.Dialer{Timeout: answerTimeout}).DialContext
	n.proxied.Proxy = func(request *http.Request) (*url.URL, error) { return n.proxy(request) }

	n.client = &http.Client{Transport: &retry.Transport{Base: n, Policy: func() retry.Policy { return n }}}

	return n
}

// reservedRanges are not on the internet, or lead into the network of a cloud's host.
var reservedRanges = slices.Concat(auth.DefaultBlockedRealmPrefixes(), auth.PrivateRealmPrefixes(), []netip.Prefix{
	netip.MustParsePrefix("192.0.0.0/24"), netip.MustParsePrefix("198.18.0.0/15"), netip.MustParsePrefix("240.0.0.0/4"),
	netip.MustParsePrefix("2001::/32"), netip.MustParsePrefix("2002::/16"), // Teredo and 6to4 tunnels
})

var nat64Range, globalRange = netip.MustParsePrefix("64:ff9b::/96"), netip.MustParsePrefix("2000::/3")

func isPublic(ip netip.Addr) bool {
	if ip = ip.Unmap(); nat64Range.Contains(ip) {
		ip = netip.AddrFrom4([4]byte(ip.AsSlice()[12:]))
	}

	return ip.IsGlobalUnicast() && (ip.Is4() || globalRange.Contains(ip)) &&
		!slices.ContainsFunc(reservedRanges, func(reserved netip.Prefix) bool { return reserved.Contains(ip) })
}

func portOf(address *url.URL) string {
	return cmp.Or(address.Port(), map[string]string{"http": "80", "ssh": "22"}[address.Scheme], "443")
}

func (n *network) allows(host, port string) bool {
	return n.allowsHost != nil && n.allowsHost(host, port)
}

func refusal(host, port, reason string) error {
	return fmt.Errorf("%w, since %s %s; if you trust it, add --allow-host %s", ErrRefused, host, reason, net.JoinHostPort(host, port))
}

// numericHost matches 2130706433 and 0x7f.1, which curl and proxies take for addresses.
var numericHost = regexp.MustCompile(`(?i)(^|\.)(\d+|0x[\da-f]*)\.?$`)

// addresses returns where a host is, unless that is refused.
func (n *network) addresses(ctx context.Context, host, port string) ([]netip.Addr, error) {
	literal, err := netip.ParseAddr(host)
	found := []netip.Addr{literal}

	if err != nil {
		if numericHost.MatchString(host) {
			return nil, fmt.Errorf("%s is neither a name nor an IP address", host)
		}

		if found, err = n.lookup(ctx, "ip", host); err != nil {
			return nil, err
		}
	}

	if !n.allows(host, port) && slices.ContainsFunc(found, func(ip netip.Addr) bool { return !n.isPublic(ip) }) {
		return nil, refusal(host, port, "has a private, loopback or link-local address")
	}

	return found, nil
}

// dial connects to the very addresses that were checked, so a second answer from DNS cannot lead elsewhere.
func (n *network) dial(ctx context.Context, protocol, address string) (net.Conn, error) {
	host, port, _ := net.SplitHostPort(address)

	found, err := n.addresses(ctx, host, port)
	if err != nil {
		return nil, err
	}

	err = fmt.Errorf("%s has no address", host)

	for _, ip := range found {
		var connection net.Conn

		dialer := net.Dialer{Timeout: max(answerTimeout/time.Duration(len(found)), 2*time.Second)}
		if connection, err = dialer.DialContext(ctx, protocol, net.JoinHostPort(ip.Unmap().String(), port)); err == nil {
			return connection, nil
		}
	}

	return nil, err
}

func (n *network) requireTLS(address *url.URL) error {
	if address.Scheme == "http" && !n.allows(address.Hostname(), portOf(address)) {
		return refusal(address.Hostname(), portOf(address), "would be reached without TLS")
	}

	return nil
}

func (n *network) isProxied(address *url.URL) bool {
	proxy, err := n.proxy(&http.Request{URL: address})

	return proxy != nil || err != nil
}

// vet checks a URL that a proxy or git will connect to. It returns the addresses to use, or none if any will do.
func (n *network) vet(ctx context.Context, address *url.URL) ([]netip.Addr, error) {
	if err := n.requireTLS(address); err != nil || n.allows(address.Hostname(), portOf(address)) {
		return nil, err
	}

	found, err := n.addresses(ctx, address.Hostname(), portOf(address))
	if _, isUnknown := errors.AsType[*net.DNSError](err); isUnknown && n.isProxied(address) {
		// In many networks only the proxy can resolve public names.
		return nil, nil
	}

	return found, err
}

// RoundTrip implements http.RoundTripper. It sees each request, and so each redirect and each token service too.
func (n *network) RoundTrip(request *http.Request) (*http.Response, error) {
	transport, err := n.direct, n.requireTLS(request.URL)
	if n.isProxied(request.URL) {
		transport = n.proxied
		_, err = n.vet(request.Context(), request.URL)
	}

	if err != nil {
		return nil, err
	}

	request = request.Clone(request.Context())
	request.Header.Set("User-Agent", "fleetvet")
	request.Header.Del("Referer") // its query may hold a token

	return transport.RoundTrip(request)
}

// Retry implements retry.Policy for a busy server. It gives up rather than ask sooner than Retry-After says.
func (n *network) Retry(attempt int, response *http.Response, err error) (time.Duration, error) {
	if err != nil {
		return -1, err
	}

	wait, after := n.pause<<attempt, response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(after, 10, 32); err == nil {
		wait = max(wait, time.Duration(seconds)*time.Second)
	} else if date, err := http.ParseTime(after); err == nil {
		wait = max(wait, time.Until(date))
	}

	if isBusy, _ := retry.DefaultPredicate(response, nil); !isBusy || attempt >= maxRetries || wait > maxRetryAfter {
		return -1, nil
	}

	return wait, nil
}

var errInterrupted = errors.New("the download was interrupted")

// retried repeats a step whose connection broke, which Retry cannot do once a body has begun.
func retried[V any](ctx context.Context, n *network, step func() (V, error)) (V, error) {
	for attempt := 0; ; attempt++ {
		value, err := step()

		// A host that is down would cost each of its sources one timeout for each attempt.
		isBroken := errors.Is(err, errInterrupted) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
			errors.Is(err, syscall.ECONNRESET) || attempt == 0 && errors.Is(err, context.DeadlineExceeded)
		if !isBroken || attempt >= maxRetries {
			return value, err
		}

		select {
		case <-ctx.Done():
			return value, err
		case <-time.After(n.pause << attempt):
		}
	}
}

func isSameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && portOf(a) == portOf(b)
}

// get returns a response with the status 200. The login goes only to its own scheme, host and port.
func (n *network) get(ctx context.Context, address string, login repository) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}

	// Go would keep the header for another port, a subdomain or plain HTTP.
	client := *n.client
	client.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		if len(via) >= 10 {
			return errors.New("stopped after 10 redirects")
		}

		login.authorize(next)

		return nil
	}

	login.authorize(request)

	// An index shrinks tenfold. An archive is asked for as it is, since some servers label its own gzip as an encoding.
	if !strings.HasSuffix(request.URL.Path, "/index.yaml") {
		request.Header.Set("Accept-Encoding", "identity")
	}

	response, err := client.Do(request)
	if err != nil || response.StatusCode == http.StatusOK {
		return response, err
	}

	_ = response.Body.Close()

	return nil, statusError{response.Request.URL, response.StatusCode}
}

type statusError struct {
	address *url.URL // after redirects
	code    int
}

func (e statusError) Error() string {
	return fmt.Sprintf("%s answers %d %s", e.address, e.code, http.StatusText(e.code))
}
