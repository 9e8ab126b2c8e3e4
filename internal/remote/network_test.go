package remote_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fleetvet/fleetvet/internal/remote"
	"github.com/fleetvet/fleetvet/internal/remote/remotetest"
)

var loopback = []netip.Addr{netip.MustParseAddr("127.0.0.1")}

func toLoopback(context.Context, string, string) ([]netip.Addr, error) { return loopback, nil }

func allowing(servers ...*remotetest.Server) func(host, port string) bool {
	return func(host, port string) bool {
		for _, server := range servers {
			if server.Host == host+":"+port {
				return true
			}
		}

		return false
	}
}

// redirect sends the requests whose path contains a text to the same path of another server.
func redirect(from *remotetest.Server, part, to string) {
	from.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if strings.Contains(r.URL.Path, part) {
			http.Redirect(w, r, to+r.URL.RequestURI(), http.StatusFound)
		}

		return strings.Contains(r.URL.Path, part)
	})
}

// failFirst answers the first requests whose path contains a text with a handler.
func failFirst(server *remotetest.Server, count int32, part string, handler http.HandlerFunc) {
	var seen atomic.Int32

	server.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		fails := strings.Contains(r.URL.Path, part) && seen.Add(1) <= count
		if fails {
			handler(w, r)
		}

		return fails
	})
}

// contentPaths are where each protocol sends its content.
var contentPaths = map[string]string{"index": ".tgz", "registry": "/blobs/", "git": "git-upload-pack"}

func TestWhichAddressesArePublic(t *testing.T) {
	for want, texts := range map[bool]string{
		true: "1.2.3.4 172.32.0.1 100.128.0.1 ::ffff:1.2.3.4 2a00::1 64:ff9b::102:304",
		false: "0.0.0.0 0.1.2.3 127.0.0.1 127.8.8.8 10.0.0.1 172.16.0.1 192.168.0.1 169.254.1.1 100.64.0.1 192.0.0.8 198.18.0.1 224.0.0.1 " +
			"240.0.0.1 255.255.255.255 :: ::1 ::7f00:1 ::ffff:10.0.0.1 fe80::1 fe80::1%eth0 fc00::1 fec0::1 ff02::1 64:ff9b::a00:1 64:ff9b:1::1 " +
			"2002:a00:1:: 2001::1",
	} {
		for text := range strings.FieldsSeq(texts) {
			if got := remote.IsPublic(netip.MustParseAddr(text)); got != want {
				t.Errorf("%s: got %t", text, got)
			}
		}
	}
}

func TestAPrivateAddressNeedsAllowHost(t *testing.T) {
	server := remotetest.NewTLS(t)
	_, port, _ := net.SplitHostPort(server.Host)
	store := remote.New(remote.Options{Dir: t.TempDir(), Fetch: true, Lookup: toLoopback})

	for _, host := range []string{"127.0.0.1:" + port, "charts.example.com:" + port} {
		for _, source := range []remote.Source{
			{Kind: remote.Index, URL: "https://" + host, Chart: "app"},
			{Kind: remote.File, URL: "https://" + host + "/a.yaml"},
			{Kind: remote.OCI, URL: "oci://" + host + "/app"},
			{Kind: remote.Git, URL: "https://" + host + "/app.git"},
			{Kind: remote.Git, URL: "ssh://git@" + host + "/app.git"},
		} {
			_ = wantError(t, store, source, remote.ErrRefused, "--allow-host "+host)
		}
	}

	for _, host := range []string{"2130706433", "0x7f.1", "127.1"} {
		_ = wantError(t, store, remote.Source{Kind: remote.Git, URL: "https://" + host + ":" + port + "/app.git"}, nil, "neither a name nor an IP address")
	}

	if got := server.Requests(""); got != 0 {
		t.Errorf("got %d requests", got)
	}
}

func TestPlainHTTPNeedsAllowHost(t *testing.T) {
	server := remotetest.New(t)
	publish(server, "1.0.0")

	store := remote.New(remote.Options{Dir: t.TempDir(), Fetch: true})
	store.SetPublic(netip.Addr.IsLoopback)

	for _, source := range sources(server, "1.0.0") {
		_ = wantError(t, store, source, remote.ErrRefused, "without TLS; if you trust it, add --allow-host "+server.Host)
	}

	if got := server.Requests(""); got != 0 {
		t.Errorf("got %d requests", got)
	}
}

// The name is known only to the injected resolver, so each client must use the addresses that were checked.
func TestAPublicHostIsReachedAtTheCheckedAddress(t *testing.T) {
	server := remotetest.NewTLS(t)
	publish(server, "1.0.0")
	t.Setenv("GIT_SSL_NO_VERIFY", "1")

	options := server.Options(t.TempDir())
	options.AllowsHost, options.Lookup = nil, toLoopback
	store := remote.New(options)
	store.SetPublic(netip.Addr.IsLoopback)

	for protocol, source := range sources(server, "1.0.0") {
		name := map[bool]string{true: "git.invalid", false: "charts.example.com"}[protocol == "git"]
		source.URL = strings.Replace(source.URL, "127.0.0.1", name, 1)
		wantFiles(t, store, source, chart("1.0.0"))
	}
}

func TestARedirectToAnotherPortNeedsAllowHost(t *testing.T) {
	server, other := remotetest.New(t), remotetest.New(t)
	publish(server, "1.0.0")
	publish(other, "1.0.0")

	for protocol, part := range map[string]string{"index": ".tgz", "registry": "/token", "git": "/git/"} {
		redirect(server, part, other.URL)

		source, before := sources(server, "1.0.0")[protocol], other.Requests("")
		if _ = wantError(t, online(server, t.TempDir()), source, remote.ErrRefused, "--allow-host "+other.Host); other.Requests("") != before {
			t.Errorf("%s reached the other port", source)
		}

		wantFiles(t, remote.New(remote.Options{Dir: t.TempDir(), Fetch: true, AllowsHost: allowing(server, other)}), source, chart("1.0.0"))
	}
}

func TestATokenServiceAndAnArchiveElsewhereNeedAllowHost(t *testing.T) {
	server, other := remotetest.New(t), remotetest.New(t)
	server.AddFile("/charts/index.yaml", fmt.Appendf(nil, "apiVersion: v1\nentries: {app: [{version: 1.0.0, urls: ['%s/a.tgz']}]}", other.URL))
	failFirst(server, 1, "/v2/", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", `Bearer realm="`+other.URL+`/token"`)
		w.WriteHeader(http.StatusUnauthorized)
	})

	for _, protocol := range []string{"index", "registry"} {
		_ = wantError(t, online(server, t.TempDir()), sources(server, "1.0.0")[protocol], remote.ErrRefused, "--allow-host "+other.Host)
	}

	if got := other.Requests(""); got != 0 {
		t.Errorf("got %d requests", got)
	}
}

func TestAProxyIsNotAskedForAPrivateAddress(t *testing.T) {
	proxy := remotetest.New(t)
	failFirst(proxy, 100, "", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTeapot) })

	store := remote.New(remote.Options{Dir: t.TempDir(), Fetch: true, Lookup: func(_ context.Context, _, host string) ([]netip.Addr, error) {
		if host == "private.invalid" {
			return loopback, nil
		}

		return nil, &net.DNSError{Name: host, IsNotFound: true}
	}})
	store.SetProxy(&url.URL{Scheme: "http", Host: proxy.Host})

	_ = wantError(t, store, remote.Source{Kind: remote.File, URL: "https://private.invalid/a"}, remote.ErrRefused, "--allow-host private.invalid:443")
	_ = wantError(t, store, remote.Source{Kind: remote.File, URL: "https://public.invalid/a"}, nil, "teapot")

	if got := proxy.Requests(""); got != 1 {
		t.Errorf("the proxy got %d requests, want 1", got)
	}
}

func TestABusyServerAndACutDownloadAreRetried(t *testing.T) {
	server := remotetest.New(t)
	publish(server, "1.0.0")

	busy := func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTooManyRequests) }
	cut := func(w http.ResponseWriter, _ *http.Request) {
		_ = http.NewResponseController(w).Flush()

		panic(http.ErrAbortHandler)
	}

	for text, handler := range map[string]http.HandlerFunc{"429": busy, "interrupted": cut} {
		for protocol, source := range sources(server, "1.0.0") {
			dir := t.TempDir()

			failFirst(server, 100, contentPaths[protocol], handler)
			_ = wantError(t, online(server, dir), source, nil, text)
			_ = wantError(t, offline(dir), source, remote.ErrNotCached, "")

			failFirst(server, 2, contentPaths[protocol], handler)
			wantFiles(t, online(server, dir), source, chart("1.0.0"))
		}
	}
}

func TestRetryAfterIsRespected(t *testing.T) {
	server := remotetest.New(t)
	source := remote.Source{Kind: remote.File, URL: server.AddFile("/a.yaml", []byte("a: 1"))}

	askToWait := func(after string) {
		failFirst(server, 1, "", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", after)
			w.WriteHeader(http.StatusTooManyRequests)
		})
	}

	for _, after := range []string{"3600", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)} {
		askToWait(after)
		_ = wantError(t, online(server, t.TempDir()), source, nil, "429 Too Many Requests")
	}

	askToWait("50")

	store := online(server, t.TempDir())
	store.SetTimeout(300 * time.Millisecond)
	_ = wantError(t, store, source, nil, "took more than 300ms")
}

func TestAStalledServerTimesOut(t *testing.T) {
	server := remotetest.New(t)
	failFirst(server, 100, "", func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodHead {
			_ = http.NewResponseController(w).Flush()
		}

		<-r.Context().Done()
	})

	for _, source := range sources(server, "1.0.0") {
		store := online(server, t.TempDir())
		store.SetTimeout(200 * time.Millisecond)
		_ = wantError(t, store, source, nil, "took more than 200ms")
	}
}

func TestACancelledCallIsNotRemembered(t *testing.T) {
	server := remotetest.New(t)
	publish(server, "1.0.0")

	store := online(server, t.TempDir())
	ctx, cancel := context.WithCancel(t.Context())
	cancel()

	for _, source := range sources(server, "1.0.0") {
		if _, err := store.Get(ctx, source); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}

		wantFiles(t, store, source, chart("1.0.0"))
	}
}

func TestEightDownloadsRunAtOnce(t *testing.T) {
	const count = 20

	server := remotetest.New(t)
	arrived, release, allStarted := make(chan bool, count), make(chan bool), make(chan bool)
	failFirst(server, count, "", func(http.ResponseWriter, *http.Request) {
		arrived <- true

		<-release
	})

	finished := 0
	options := server.Options(t.TempDir())
	options.Progress = func(done, started int) {
		if finished = done; done == 0 && started == count {
			close(allStarted)
		}
	}
	store := remote.New(options)

	var group sync.WaitGroup

	for number := range count {
		group.Go(func() {
			_, _ = store.Get(t.Context(), remote.Source{Kind: remote.File, URL: fmt.Sprint(server.URL, "/", number)})
		})
	}

	for range 8 {
		<-arrived
	}

	<-allStarted
	time.Sleep(100 * time.Millisecond)

	extra := len(arrived)

	close(release)
	group.Wait()

	if extra != 0 || finished != count || len(store.Resolved()) != count {
		t.Errorf("got %d downloads beyond the bound, %d finished and %d resolved", extra, finished, len(store.Resolved()))
	}
}
