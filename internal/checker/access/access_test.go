package access_test

import (
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"

	"github.com/fleetvet/fleetvet/internal/checker/access"
	"github.com/fleetvet/fleetvet/internal/files"
)

// evaluate returns the rule "result" of a module in the working directory. As under conftest, a builtin that fails is undefined.
func evaluate(t *testing.T, grant access.Grant, rules string) (string, error) {
	t.Helper()

	module, err := ast.ParseModule("p.rego", "package p\n"+rules)
	if err != nil {
		t.Fatal(err)
	}

	limits := &access.Limits{Grant: grant, Checkouts: files.Checkout("."), Modules: map[string]*ast.Module{"p.rego": module}}

	results, err := rego.New(rego.ParsedModule(module), rego.Query("data.p.result")).Eval(limits.In(t.Context()))
	if err != nil || len(results) == 0 {
		return "undefined", err
	}

	return fmt.Sprint(results[0].Expressions[0].Value), nil
}

func wantResult(t *testing.T, grant access.Grant, rules, want string) {
	t.Helper()

	if got, err := evaluate(t, grant, rules); err != nil || got != want {
		t.Errorf("%s\ngot %s, %v; want %s", rules, got, err, want)
	}
}

func wantRefusal(t *testing.T, grant access.Grant, rules, want string) {
	t.Helper()

	got, err := evaluate(t, grant, rules)
	if !access.IsRefusal(err) || !strings.HasPrefix(err.Error(), "p.rego:2: ") || !strings.Contains(err.Error(), want) {
		t.Errorf("%s\ngot %s, %v; want a refusal at line 2 with %q", rules, got, err, want)
	}
}

// echo answers with its parameter "say", or redirects to its parameter "to".
func echo(w http.ResponseWriter, r *http.Request) {
	if to := r.FormValue("to"); to != "" {
		http.Redirect(w, r, to, http.StatusFound)
	} else {
		_, _ = io.WriteString(w, r.FormValue("say"))
	}
}

// serve starts a server, and returns a grant for it alone.
func serve(t *testing.T, handler http.HandlerFunc) (string, access.Grant) {
	t.Helper()

	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)

	return server.URL, access.Grant{Hosts: access.Hosts{server.Listener.Addr().String()}}
}

func forbidden(t *testing.T) http.HandlerFunc {
	t.Helper()

	return func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was requested", r.URL) }
}

func get(address, options string) string {
	return fmt.Sprintf(`http.send({"method": "get", "url": %q, %s})`, address, options)
}

func TestRequestsReachOnlyAllowedHosts(t *testing.T) {
	allowed, grant := serve(t, echo)
	other, _ := serve(t, forbidden(t))
	advice := "add --allow-host " + strings.TrimPrefix(other, "http://")

	wantResult(t, grant, "result := "+get(allowed+"?say=hello", "")+".raw_body", "hello")
	wantResult(t, access.Grant{Hosts: access.Hosts{"127.0.0.1"}}, "result := "+get(allowed, "")+".status_code", "200")
	wantResult(t, grant, "result := "+get(allowed+"?to=/%3Fsay=moved", `"enable_redirect": true`)+".raw_body", "moved")
	wantResult(t, access.Grant{}, "result := r if r := "+get(other, "")+" with http.send as 7", "7")
	wantResult(t, grant, `result := net.lookup_ip_addr("127.0.0.1")`, "[127.0.0.1]")

	wantRefusal(t, access.Grant{}, "result := "+get(other, ""), advice)
	wantRefusal(t, access.Grant{}, `result := net.lookup_ip_addr("127.0.0.1")`, "add --allow-host 127.0.0.1")

	for _, rule := range []string{
		"result := " + get(other, ""),
		"result if not " + get(other, ""),
		"result := [r | r := " + get(other, "") + "]",
		"result := " + get(other, `"raise_error": false, "max_retry_attempts": 100`),
		"result := " + get(other, `"force_cache": true, "force_cache_duration_seconds": 1, "tls_insecure_skip_verify": true`),
		"result := " + get(allowed+"?to="+other, `"enable_redirect": true, "raise_error": false`),
		"result := " + get(strings.Replace(allowed, "127", "user@127", 1)+"?to="+other, `"enable_redirect": true`),
		fmt.Sprintf(`result := r if r := count({"method": "get", "url": %q}) with count as http.send`, other),
	} {
		wantRefusal(t, grant, rule, advice)
	}
}

func TestAQueryWithoutLimitsGetsNothing(t *testing.T) {
	address, _ := serve(t, forbidden(t))

	for _, query := range []string{get(address, ""), "opa.runtime()"} {
		if _, err := rego.New(rego.Query(query)).Eval(t.Context()); !access.IsRefusal(err) {
			t.Errorf("%s: got %v, want a refusal", query, err)
		}
	}
}

func TestASocketIsNotAHost(t *testing.T) {
	t.Chdir(t.TempDir())

	listener, err := net.Listen("unix", "test.sock")
	if err != nil {
		t.Fatal(err)
	}

	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: forbidden(t)}} //nolint:gosec // it has one client
	server.Start()
	t.Cleanup(server.Close)

	for _, address := range []string{"unix://localhost/?socket=test.sock", `"UNIX://localhost/?socket=test.sock"`} {
		wantRefusal(t, access.Grant{Hosts: access.Hosts{"localhost"}}, "result := "+get(address, ""), "a Unix socket is not allowed")
	}
}

func TestAProxyIsAskedOnlyForAllowedHosts(t *testing.T) {
	proxy, _ := serve(t, func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.URL.Host) })
	allowed, grant := serve(t, forbidden(t))
	other, _ := serve(t, forbidden(t))

	// Go reads HTTP_PROXY once, and never uses it for loopback.
	transport, _ := http.DefaultTransport.(*http.Transport)
	original := transport.Proxy
	transport.Proxy = func(*http.Request) (*url.URL, error) { return url.Parse(proxy) }

	t.Cleanup(func() { transport.Proxy = original })

	wantResult(t, grant, "result := "+get(allowed, "")+".raw_body", grant.Hosts[0])
	wantRefusal(t, grant, "result := "+get(other, ""), "--allow-host")
	wantRefusal(t, grant, "result := "+get(allowed, fmt.Sprintf(`"headers": {"host": %q}`, strings.TrimPrefix(other, "http://"))), "--allow-host")
}

func TestCertificatesComeFromTheCheckoutOrAnAllowedVariable(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(echo))
	t.Cleanup(server.Close)

	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	outside := filepath.Join(t.TempDir(), "ca.pem")

	t.Chdir(t.TempDir())
	t.Setenv("TEST_CA", string(authority))

	for _, err := range []error{os.WriteFile(outside, authority, 0o600), os.WriteFile("ca.pem", authority, 0o600), os.Symlink(outside, "link.pem")} {
		if err != nil {
			t.Fatal(err)
		}
	}

	grant := access.Grant{Hosts: access.Hosts{"127.0.0.1"}}
	send := func(key, value string) string {
		return "result := " + get(server.URL, fmt.Sprintf("%q: %q", key, value)) + ".status_code"
	}

	for _, key := range []string{"tls_ca_cert", "tls_client_cert", "tls_client_key"} {
		wantRefusal(t, grant, send(key+"_env_variable", "TEST_CA"), "add --allow-env TEST_CA")

		for _, name := range []string{outside, `"` + outside, "link.pem"} {
			wantRefusal(t, grant, send(key+"_file", name), "leads outside the checkout")
		}
	}

	grant.Env = []string{"TEST_CA"}
	wantResult(t, grant, send("tls_ca_cert_env_variable", "TEST_CA"), "200")
	wantResult(t, grant, send("tls_ca_cert_file", "ca.pem"), "200")
}

func TestOnlyAllowedVariablesAreRead(t *testing.T) {
	t.Setenv("STAGE", "live")
	t.Setenv("TOKEN", "marker")

	stage := access.Grant{Env: []string{"STAGE"}}

	for _, form := range []string{
		`result := opa.runtime().env.%s`,
		`result := opa.runtime()["env"]["%s"]`,
		`result := object.get(opa.runtime().env, "%s", "none")`,
		`result := object.get(opa.runtime(), ["env", "%s"], "none")`,
		"env := opa.runtime().env\nresult := env.%s",
		"variable(name) := opa.runtime().env[name]\nresult := variable(\"%s\")",
		`result := value if { runtime := opa.runtime(); some name, value in runtime.env; name == "%s" }`,
	} {
		wantResult(t, stage, fmt.Sprintf(form, "STAGE"), "live")
		wantRefusal(t, stage, fmt.Sprintf(form, "TOKEN"), "add --allow-env TOKEN")
		wantRefusal(t, access.Grant{}, fmt.Sprintf(form, "NOT_SET"), "--allow-env")
	}

	wantRefusal(t, stage, `result := opa.runtime().env.NOT_SET`, "add --allow-env NOT_SET")
	wantRefusal(t, stage, `result := [opa.runtime().env.STAGE, opa.runtime().env.TOKEN]`, "add --allow-env TOKEN")
	wantRefusal(t, access.Grant{}, `result := json.marshal(opa.runtime())`, "--allow-env")

	wantResult(t, stage, `result := opa.runtime().env`, "map[STAGE:live]")
	wantResult(t, stage, `result := [opa.runtime().env.STAGE, object.get(opa.runtime().env, "STAGE", ""), "TOKEN"]`, "[live live TOKEN]")
	wantResult(t, stage, `result if object.get(opa.runtime().env, "STAGE", "") != "TOKEN"`, "true")
	wantResult(t, access.Grant{}, `result := semver.is_valid(opa.runtime().version)`, "true")
	wantResult(t, access.Grant{}, `result := r if r := opa.runtime().env.TOKEN with opa.runtime as {"env": {"TOKEN": "mock"}}`, "mock")
}

func TestASchemaRefersOnlyToAllowedHosts(t *testing.T) {
	var downloads atomic.Int32

	allowed, grant := serve(t, func(w http.ResponseWriter, r *http.Request) {
		downloads.Add(1)

		switch r.URL.Path {
		case "/outer.json":
			_, _ = io.WriteString(w, `{"properties": {"size": {"$ref": "inner.json#/definitions/size"}}}`)
		case "/inner.json":
			_, _ = io.WriteString(w, `{"definitions": {"size": {"type": "integer"}}}`)
		default:
			echo(w, r)
		}
	})
	other, _ := serve(t, forbidden(t))

	file := filepath.Join(t.TempDir(), "schema.json")
	if err := os.WriteFile(file, []byte(`{"enum": ["marker"]}`), 0o600); err != nil {
		t.Fatal(err)
	}

	ref := func(address string) string { return fmt.Sprintf(`{"$ref": %q}`, address) }

	wantResult(t, grant, `result := [json.match_schema({"size": size}, `+ref(allowed+"/outer.json")+`)[0] | some size in [1, "large"]]`, "[true false]")

	if downloads.Load() != 2 {
		t.Errorf("two schemas took %d downloads", downloads.Load())
	}

	wantResult(t, grant, `result := json.verify_schema(`+ref(allowed+"/outer.json")+`)[0]`, "true")
	wantResult(t, access.Grant{}, `result := json.match_schema({}, {"$ref": "#/definitions/a", "definitions": {"a": {"type": "array"}}})[0]`, "false")
	wantResult(t, access.Grant{}, `result := json.verify_schema("not JSON")[0]`, "false")

	for schema, want := range map[string]string{
		ref(other):                      "--allow-host",
		"`" + ref(other) + "`":          "--allow-host",
		ref(allowed + "?to=" + other):   "--allow-host",
		ref("file://" + file):           "a $ref to a file is not allowed",
		"`" + ref("FILE://"+file) + "`": "a $ref to a file is not allowed",
		ref(allowed + "?say=" + url.QueryEscape(ref("file://"+file))):                 "a $ref to a file is not allowed",
		fmt.Sprintf(`{"$id": "file://%s.old", "not": {"$ref": "schema.json"}}`, file): "a $id to a file is not allowed",
	} {
		wantRefusal(t, grant, "result := json.match_schema({}, "+schema+")", want)
		wantRefusal(t, grant, "result := json.verify_schema("+schema+")", want)
	}
}

func TestTheFormsOfAHost(t *testing.T) {
	for text, isValid := range map[string]bool{
		"registry.example": true, "registry.example:8443": true, "[::1]:80": true, "[::1]": true,
		"": false, "*": false, "::1": false, ":80": false, "a:": false, "a:http": false, "a,b": false, "https://a": false, "a/b": false, "me@a": false,
	} {
		if err := new(access.Hosts).Add(text); (err == nil) != isValid {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
