package remote_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fleetvet/fleetvet/internal/remote"
	"github.com/fleetvet/fleetvet/internal/remote/remotetest"
)

const password = "hunter2"

// configure writes a file, and names it in a variable.
func configure(t *testing.T, variable, text string) string {
	t.Helper()

	name := filepath.Join(t.TempDir(), "config.json")
	must(t, os.WriteFile(name, []byte(text), 0o700))

	if variable == "DOCKER_CONFIG" {
		name = filepath.Dir(name)
	}

	t.Setenv(variable, name)

	return name
}

func registryConfig(host, login string) string {
	return fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, host, base64.StdEncoding.EncodeToString([]byte(login)))
}

func logIn(t *testing.T, server *remotetest.Server) {
	t.Helper()

	configure(t, "DOCKER_CONFIG", registryConfig(server.Host, "user:"+password))
	configure(t, "HELM_REPOSITORY_CONFIG", fmt.Sprintf("repositories:\n- {url: '%s', username: other, password: wrong}\n"+
		"- {url: '%s/', username: user, password: %s}\n", server.URL, server.IndexURL(), password))

	store := configure(t, "UNUSED", strings.Replace(server.URL, "//", "//user:"+password+"@", 1)+"\n")
	configure(t, "GIT_CONFIG_GLOBAL", "[credential]\nhelper = store --file "+store+"\n")
}

func wantNoPassword(t *testing.T, text any) {
	t.Helper()

	if strings.Contains(fmt.Sprint(text), password) {
		t.Errorf("the password is in %v", text)
	}
}

func TestCredentialsComeFromTheUserAndNotFromTheURL(t *testing.T) {
	server := remotetest.NewTLS(t)
	publish(server, "1.0.0")
	server.RequireLogin("user", password)
	t.Setenv("GIT_SSL_CAINFO", server.CAFile)
	configure(t, "GIT_ASKPASS", "#!/bin/sh\ncase $1 in User*) echo user;; *) echo "+password+";; esac\n")

	for protocol, source := range sources(server, "1.0.0") {
		source.URL = strings.Replace(source.URL, "//", "//user:"+password+"@", 1)
		want := map[bool]string{true: "terminal prompts disabled", false: "401"}[protocol == "git"]
		wantNoPassword(t, wantError(t, online(server, t.TempDir()), source, nil, want))
	}

	logIn(t, server)

	for _, source := range sources(server, "1.0.0") {
		wantFiles(t, online(server, t.TempDir()), source, chart("1.0.0"))
	}

	wantFiles(t, online(server, t.TempDir()), remote.Source{Kind: remote.File, URL: server.IndexURL() + "/app-1.0.0.tgz"}, chart("1.0.0"))

	configure(t, "DOCKER_CONFIG", "{}")
	configure(t, "HELM_REGISTRY_CONFIG", registryConfig(server.Host, "user:"+password))
	wantFiles(t, online(server, t.TempDir()), sources(server, "1.0.0")["registry"], chart("1.0.0"))
}

func TestCredentialsDoNotFollowARedirectToAnotherPort(t *testing.T) {
	server, other := remotetest.New(t), remotetest.New(t)
	publish(server, "1.0.0")
	publish(other, "1.0.0")
	server.RequireLogin("user", password)
	logIn(t, server)

	other.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if got := r.Header.Get("Authorization") + r.Header.Get("Referer"); got != "" {
			t.Errorf("%s got %s", r.URL, got)
		}

		if strings.Contains(r.URL.Path, "/blobs/") {
			_, _ = w.Write(remotetest.Archive("app/", chart("1.0.0")))
		}

		return strings.Contains(r.URL.Path, "/blobs/")
	})

	for protocol, part := range map[string]string{"index": ".tgz", "registry": "/blobs/", "git": "/git/"} {
		redirect(server, part, other.URL)

		store := remote.New(remote.Options{Dir: t.TempDir(), Fetch: true, AllowsHost: allowing(server, other)})
		if wantFiles(t, store, sources(server, "1.0.0")[protocol], chart("1.0.0")); other.Requests(part) == 0 {
			t.Errorf("%s was not redirected", protocol)
		}
	}
}

func TestCredentialsAreNotSentInTheClear(t *testing.T) {
	server := remotetest.New(t)
	publish(server, "1.0.0")
	server.RequireLogin("user", password)

	host := strings.Replace(server.Host, "127.0.0.1", "charts.invalid", 1)
	configure(t, "DOCKER_CONFIG", registryConfig(host, "user:"+password))
	configure(t, "HELM_REPOSITORY_CONFIG", "repositories: [{url: 'https://"+host+"/charts', username: user, password: "+password+"}]")

	store := remote.New(remote.Options{Dir: t.TempDir(), Fetch: true, Lookup: toLoopback, AllowsHost: func(string, string) bool { return true }})
	_ = wantError(t, store, remote.Source{Kind: remote.OCI, URL: "oci://" + host + "/charts/app", Ref: "1.0.0"}, nil, "401")
	_ = wantError(t, store, remote.Source{Kind: remote.Index, URL: "http://" + host + "/charts", Chart: "app"}, nil, "401")
}

func TestErrorsHoldNoCredentials(t *testing.T) {
	server := remotetest.New(t)
	publish(server, "1.0.0")

	for _, address := range []string{
		server.URL + "/none?token=" + password, "https://user:a/" + password + "@host.invalid/a", "user:" + password + "@host.invalid/a",
		"ftp://" + password + "@host.invalid", "https://user:" + password + "%zz@host.invalid",
	} {
		wantNoPassword(t, wantError(t, online(server, t.TempDir()), remote.Source{Kind: remote.File, URL: address}, nil, ""))
	}

	configure(t, "DOCKER_CONFIG", registryConfig(server.Host, password))
	configure(t, "HELM_REPOSITORY_CONFIG", "repositories: "+password)
	configure(t, "GIT_CONFIG_GLOBAL", fmt.Sprintf("[url \"http://%s@%s/\"]\ninsteadOf = %s/\n", password, server.Host, server.URL))
	server.RequireLogin("user", "other")

	for _, source := range sources(server, "1.0.0") {
		wantNoPassword(t, wantError(t, online(server, t.TempDir()), source, nil, " read "))
	}
}
