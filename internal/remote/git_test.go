//go:build unix

package remote_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fleetvet/fleetvet/internal/remote"
	"github.com/fleetvet/fleetvet/internal/remote/remotetest"
)

func TestARefResolvesAsInGit(t *testing.T) {
	server := remotetest.New(t)
	commits, files := map[string]string{}, func(name string) remotetest.Files { return remotetest.Files{"name": name} }

	for _, name := range []string{"untagged", "tag", "branch", "pull", "head"} {
		commits[name] = server.Commit("app", files(name))
	}

	server.Git("app", "tag", "--message=Release", "same", commits["tag"])
	server.Git("app", "branch", "same", commits["branch"])
	server.Git("app", "branch", "team/work", commits["branch"])
	server.Git("app", "update-ref", "refs/pull/1/head", commits["pull"])

	for _, protocol := range []string{"0", "2"} {
		configure(t, "GIT_CONFIG_GLOBAL", "[protocol]\nversion = "+protocol+"\n")

		for ref, name := range map[string]string{
			"": "head", "HEAD": "head", "main": "head", "same": "tag", "refs/heads/same": "branch", "team/work": "branch",
			"refs/pull/1/head": "pull", commits["untagged"]: "untagged", commits["untagged"][:8]: "untagged",
		} {
			got := wantFiles(t, online(server, t.TempDir()), remote.Source{Kind: remote.Git, URL: server.GitURL("app"), Ref: ref}, files(name))
			if got.Digest != commits[name] {
				t.Errorf("%s: got %+v, want %s", ref, got, commits[name])
			}
		}

		for _, ref := range []string{"none", "work", "--upload-pack=false", "main:main", "abcdef12", strings.Repeat("a", 40)} {
			_ = wantError(t, online(server, t.TempDir()), remote.Source{Kind: remote.Git, URL: server.GitURL("app"), Ref: ref}, remote.ErrNotFound, "no such")
		}
	}
}

func TestACommitGivesItsFilesAndRunsNothing(t *testing.T) {
	server, scratch := remotetest.New(t), t.TempDir()
	files := remotetest.Files{
		".gitattributes": "* export-ignore export-subst ident filter=mark eol=crlf\n", "a.yaml": "a: $Id$ $Format:%H$\n",
		".gitmodules": fmt.Sprintf("[submodule \"inner\"]\npath = inner\nurl = %s\n", server.GitURL("inner")),
	}
	server.Git("app", "update-index", "--add", "--cacheinfo", "160000,"+server.Commit("app", files)+",inner")
	server.Git("app", "commit", "--message=Add a submodule")

	mark := filepath.Join(scratch, "reference-transaction")
	must(t, os.WriteFile(mark, []byte("#!/bin/sh\ntouch "+scratch+"/ran\n"), 0o700))
	configure(t, "GIT_CONFIG_GLOBAL", fmt.Sprintf("[core]\nhooksPath = %s\nautocrlf = true\n[filter \"mark\"]\nsmudge = %s\n[submodule]\nrecurse = true\n", scratch, mark))

	// Neither the repository that fleetvet runs in nor that of a hook configures git.
	server.Commit("checkout", nil)
	server.Git("checkout", "config", "url."+server.URL+"/elsewhere/.insteadOf", server.URL)
	t.Chdir(server.Git("checkout", "rev-parse", "--show-toplevel"))
	t.Setenv("GIT_DIR", ".git")

	for _, ref := range []string{"main", server.Git("app", "rev-parse", "--short", "HEAD")} {
		wantFiles(t, online(server, t.TempDir()), remote.Source{Kind: remote.Git, URL: server.GitURL("app"), Ref: ref}, files)
	}

	if _, err := os.Stat(scratch + "/ran"); err == nil || server.Requests("inner") != 0 {
		t.Errorf("a hook or filter ran, or the submodule got %d requests", server.Requests("inner"))
	}
}

func TestGitIsGivenNoOtherProtocolAndNoOption(t *testing.T) {
	store := remote.New(remote.Options{Dir: t.TempDir(), Fetch: true, Lookup: toLoopback})

	for _, address := range []string{
		"", t.TempDir(), "../app", "file:///app", "git://host.invalid/app", "ext::false", "fd::0", "--upload-pack=false", "-oProxyCommand=false:app",
		"ssh://-oProxyCommand=false/app", "ssh://-v@host.invalid/app", "-v@host.invalid:app", "ssh://host.invalid/@[other.invalid]/app",
		"git@host.invalid:app#@[other.invalid]:app", "https://host.invalid\\@other.invalid/", "https://host.invalid./app", "https://host.invalid/a\nb",
	} {
		_ = wantError(t, store, remote.Source{Kind: remote.Git, URL: address}, nil, "not a valid")
	}
}

func TestSSHGoesThroughTheUsersCommand(t *testing.T) {
	server := remotetest.New(t)
	server.Commit("app", chart("1.0.0"))

	// In place of ssh, this runs git's command here.
	dir := server.Git("app", "rev-parse", "--show-toplevel")
	configure(t, "GIT_SSH", "#!/bin/sh\n[ \"$1\" = git@git.invalid ] && exec sh -c \"$2\"\n")
	configure(t, "GIT_CONFIG_GLOBAL", "[ssh]\nvariant = simple\n[url \"git@git.invalid:"+dir+"\"]\ninsteadOf = https://forge.invalid/app\n")

	for _, address := range []string{"git@git.invalid:" + dir, "ssh://git:ignored@git.invalid" + dir, "https://forge.invalid/app"} {
		source, options := remote.Source{Kind: remote.Git, URL: address}, remote.Options{Dir: t.TempDir(), Fetch: true, Lookup: toLoopback}
		_ = wantError(t, remote.New(options), source, remote.ErrRefused, "--allow-host git.invalid:22")

		options.AllowsHost = func(host, port string) bool { return host == "git.invalid" && port == "22" }
		wantFiles(t, remote.New(options), source, chart("1.0.0"))
	}
}

func TestInsteadOfGivesATokenOnlyToItsOwnHost(t *testing.T) {
	server := remotetest.New(t)
	server.Commit("app", chart("1.0.0"))
	server.RequireLogin("user", password)

	for _, prefix := range []string{server.URL, "http://127.0.0.1"} {
		configure(t, "GIT_CONFIG_GLOBAL", fmt.Sprintf("[url %q]\ninsteadOf = %s\n", strings.Replace(prefix, "//", "//user:"+password+"@", 1), prefix))

		if store, source := online(server, t.TempDir()), sources(server, "")["git"]; prefix == server.URL {
			wantFiles(t, store, source, chart("1.0.0"))
		} else {
			_ = wantError(t, store, source, nil, "credentials of another host")
		}
	}
}

func TestAnEndlessRepositoryIsCutOff(t *testing.T) {
	server := remotetest.New(t)
	commit := server.Commit("app", nil)
	line := func(text string) string { return fmt.Sprintf("%04x%s", len(text)+4, text) }

	// The server speaks protocol 0, in which git's grandchildren write the pack. It cannot stop until they have gone.
	server.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodGet {
			w.Header().Set("Content-Type", "application/x-git-upload-pack-advertisement")
			fmt.Fprint(w, line("# service=git-upload-pack\n"), "0000", line(commit+" refs/heads/main\x00multi_ack_detailed side-band-64k\n"), "0000")

			return true
		}

		// One blob of 256 GiB, in stored deflate blocks.
		_, err := fmt.Fprint(w, line("NAK\n"), line("\x01PACK\x00\x00\x00\x02\x00\x00\x00\x01\xb0\x80\x80\x80\x80\x40\x78\x01"))
		for err == nil {
			_, err = fmt.Fprint(w, line("\x01\x00\x00\x80\xff\x7f"+strings.Repeat("x", 0x8000)))
		}

		return true
	})

	store := online(server, t.TempDir())
	store.SetMaxRepositorySize(1 << 20)
	_ = wantError(t, store, remote.Source{Kind: remote.Git, URL: server.GitURL("app"), Ref: commit[:8]}, nil, "limit of 1 MiB")
}
