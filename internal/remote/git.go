package remote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	maxGitOutput     = 64 << 20
	fullCommitLength = 40
)

var (
	gitSchemes = []string{"https", "ssh", "http"}

	commitPattern     = regexp.MustCompile(`^[0-9a-f]{7,40}$`)
	gitRedirected     = regexp.MustCompile(`returned error: 30\d`)
	gitInterrupted    = regexp.MustCompile(`returned error: (408|429|5\d\d)|RPC failed; (curl|HTTP (408|429|5))|early EOF|unexpected disconnect|Empty reply|reset by peer`)
	gitRefusesACommit = regexp.MustCompile(`not our ref|unadvertised object`)
)

// gitSettings leave git no way to run a program of the repository's choice, or to reach a second address.
var gitSettings = []string{
	"core.hooksPath=" + os.DevNull, "core.fsmonitor=", "gc.auto=0", "maintenance.auto=false", "credential.interactive=false",
	"fetch.recurseSubmodules=false", "fetch.uriProtocols=", "fetch.unpackLimit=1", "http.followRedirects=false", "http.lowSpeedLimit=1", "http.lowSpeedTime=60",
}

// gitLocations would lead git to the repository of a hook that runs fleetvet.
var gitLocations = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE", "GIT_SHALLOW_FILE"}

// gitRemote runs the user's git against one URL.
type gitRemote struct {
	url      string
	protocol string // the only one that git may use
	pin      string // HOST:PORT:ADDRESSES, which curl uses in place of DNS
	dir      string // a bare repository of ours, if one is needed
	limit    int64  // of that repository's size
}

func (g gitRemote) command(ctx context.Context, args ...string) *exec.Cmd {
	var options []string
	for _, setting := range append(slices.Clip(gitSettings), "http.curloptResolve="+g.pin) {
		options = append(options, "-c", setting)
	}

	command := exec.CommandContext(ctx, "git", append(options, args...)...)
	isolate(command)

	command.WaitDelay = time.Second
	command.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")

		return slices.Contains(gitLocations, name)
	})

	// With GIT_DIR set, git does not read the configuration of the checkout that it runs in.
	// An askpass program would prompt, or else give its one password to any host.
	command.Env = append(command.Env, "GIT_DIR="+cmp.Or(g.dir, os.DevNull), "GIT_ALLOW_PROTOCOL="+g.protocol, "LC_ALL=C",
		"GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "GCM_INTERACTIVE=never", "SSH_ASKPASS=false", "SSH_ASKPASS_REQUIRE=force")

	return command
}

// stream gives the output of a git command to a reader, and ends git if the reader fails.
func (g gitRemote) stream(ctx context.Context, read func(io.Reader) error, args ...string) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	var stderr tail

	command := g.command(ctx, args...)
	command.Stderr = &stderr

	out, err := command.StdoutPipe()
	if err = cmp.Or(err, command.Start()); err != nil {
		return err
	}

	if err = read(out); err != nil {
		stop()

		_ = command.Wait()

		return err
	}

	_, _ = io.Copy(io.Discard, out)

	// A connection that ssh keeps for later outlives git, and holds its standard error.
	if err = command.Wait(); err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}

	err = fmt.Errorf("git %s: %s", args[0], cmp.Or(strings.Join(strings.Fields(string(stderr)), " "), err.Error()))
	if gitInterrupted.Match(stderr) {
		return fmt.Errorf("%w: %w", errInterrupted, err)
	}

	return err
}

// tail keeps the last whole lines of what is written to it.
type tail []byte

func (t *tail) Write(data []byte) (int, error) {
	for *t = append(*t, data...); len(*t) > 2000; {
		_, *t, _ = bytes.Cut(*t, []byte("\n"))
	}

	return len(data), nil
}

func (g gitRemote) run(ctx context.Context, args ...string) (string, error) {
	var text strings.Builder

	err := g.stream(ctx, func(out io.Reader) error {
		_, err := io.Copy(&text, &limited{from: out, limit: maxGitOutput})

		return err
	}, args...)

	return strings.TrimSpace(text.String()), err
}

// openRemote checks the address that git will use after the user's insteadOf, and holds git to it.
func (n *network) openRemote(ctx context.Context, address string) (gitRemote, error) {
	rewritten := func(text string) (string, error) { return gitRemote{}.run(ctx, "ls-remote", "--get-url", "--", text) }

	effective, err := rewritten(address)
	if err != nil {
		return gitRemote{}, err
	}

	parsed, err := parseURL(effective, gitSchemes...)
	if err != nil {
		return gitRemote{}, fmt.Errorf("after git's insteadOf it is %w", err)
	}

	// insteadOf matches any prefix, so a token for https://git.example would also go to https://git.example.org.
	if original, _ := url.Parse(address); parsed.Scheme != "ssh" && parsed.User != nil && original != nil && original.Host != "" {
		shortened := original.Scheme + "://" + original.Host[:len(original.Host)-1]
		if other, _ := rewritten(shortened); other != shortened {
			return gitRemote{}, errors.New("git's insteadOf would send it the credentials of another host")
		}
	}

	found, err := n.vet(ctx, parsed)
	remote := gitRemote{url: address, protocol: parsed.Scheme, limit: n.maxRepositorySize}

	var pins []string

	for _, ip := range found {
		if ip = ip.Unmap(); ip.Is6() {
			pins = append(pins, "["+ip.String()+"]")
		} else {
			pins = append(pins, ip.String())
		}
	}

	if len(pins) > 0 && !strings.Contains(parsed.Hostname(), ":") {
		remote.pin = parsed.Hostname() + ":" + portOf(parsed) + ":" + strings.Join(pins, ",")
	}

	return remote, err
}

// listRefs returns the commit of each ref that a name could mean.
func (n *network) listRefs(ctx context.Context, address, ref string) (gitRemote, map[string]string, error) {
	remote, err := n.openRemote(ctx, address)
	if err != nil {
		return remote, nil, err
	}

	// A popular repository has far more refs for pull requests than for all else.
	args := []string{"ls-remote", "--heads", "--tags", "--", address}
	if ref == "HEAD" || strings.Contains(ref, "/") {
		args = []string{"ls-remote", "--", address}
	}

	listing, err := retried(ctx, n, func() (string, error) { return remote.run(ctx, args...) })
	refs := map[string]string{}

	for line := range strings.Lines(listing) {
		// The commit of an annotated tag follows the tag itself.
		if fields := strings.Fields(line); len(fields) == 2 && commitPattern.MatchString(fields[0]) {
			refs[strings.TrimSuffix(fields[1], "^{}")] = fields[0]
		}
	}

	// git takes some web pages for empty repositories.
	if err == nil && len(refs) == 0 {
		err = errors.New("the server shows no refs")
	}

	return remote, refs, err
}

// movedTo follows a repository's redirects with our own client, since git would not check where they lead.
func (n *network) movedTo(ctx context.Context, address string) (string, error) {
	var moved *url.URL

	response, err := n.get(ctx, address+"/info/refs?service=git-upload-pack", repository{})
	if status, isStatus := errors.AsType[statusError](err); isStatus {
		// A private repository wants git's credentials at its new address.
		moved = status.address
	} else if err != nil {
		return "", err
	} else {
		moved, _ = response.Request.URL, response.Body.Close()
	}

	source, err := Source{Kind: Git, URL: moved.Scheme + "://" + moved.Host + strings.TrimSuffix(moved.EscapedPath(), "/info/refs")}.normalized()

	return source.URL, err
}

func (n *network) resolveRevision(ctx context.Context, source Source) (target, error) {
	name := cmp.Or(source.Range, source.Ref, "HEAD")

	remote, refs, err := n.listRefs(ctx, source.URL, name)
	if err != nil && gitRedirected.MatchString(err.Error()) {
		var moved string
		if moved, err = n.movedTo(ctx, source.URL); err == nil {
			remote, refs, err = n.listRefs(ctx, moved, name)
		}
	}

	if err != nil {
		return target{}, err
	}

	version, commit, err := findCommit(source, refs)

	return target{
		id: Source{Kind: Git, URL: source.URL, Ref: commit}, version: version,
		download: func(ctx context.Context, work workspace) (string, error) { return remote.export(ctx, work, commit) },
	}, err
}

// findCommit returns an id, which may be abbreviated. So no name from the checkout reaches git's command line.
func findCommit(source Source, refs map[string]string) (version, commit string, err error) {
	if source.Range != "" {
		var tags []string

		for _, ref := range slices.Sorted(maps.Keys(refs)) {
			if tag, isTag := strings.CutPrefix(ref, "refs/tags/"); isTag {
				tags = append(tags, tag)
			}
		}

		version, err = source.choose(tags)

		return version, refs["refs/tags/"+version], err
	}

	// As in git, a full id wins over a ref, a tag over a branch, and those over an abbreviated id.
	version = cmp.Or(source.Ref, "HEAD")
	commit = cmp.Or(refs[version], refs["refs/"+version], refs["refs/tags/"+version], refs["refs/heads/"+version])

	if id := strings.ToLower(version); commitPattern.MatchString(id) && (commit == "" || len(id) == fullCommitLength) {
		commit = id
	} else if commit == "" {
		err = fmt.Errorf("%w: the repository has no such branch or tag", ErrNotFound)
	}

	return version, commit, err
}

// export fetches a commit into a bare repository, and unpacks its files as git stores them.
func (g gitRemote) export(ctx context.Context, work workspace, commit string) (string, error) {
	g.dir = filepath.Join(work.dir, "git")

	if _, err := g.run(ctx, "init", "--quiet", "--bare", "--template="); err != nil {
		return "", err
	}

	// This file wins over the commit's .gitattributes, which could leave files out or name a filter to run.
	attributes := []byte("* -export-ignore -export-subst -filter -ident -text -eol -working-tree-encoding\n")
	if err := cmp.Or(os.Mkdir(filepath.Join(g.dir, "info"), 0o700), os.WriteFile(filepath.Join(g.dir, "info", "attributes"), attributes, 0o600)); err != nil {
		return "", err
	}

	var err error
	if len(commit) == fullCommitLength {
		err = g.fetch(ctx, "--depth=1", "--", g.url, commit)
	}

	// An abbreviated id needs the history, and so does a server that gives out only the tips of its refs.
	if len(commit) < fullCommitLength || err != nil && gitRefusesACommit.MatchString(err.Error()) {
		err = g.fetch(ctx, "--", g.url, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
	}

	if err != nil {
		return "", err
	}

	if commit, err = g.run(ctx, "rev-parse", "--verify", "--quiet", commit+"^{commit}"); err != nil {
		return "", cmp.Or(ctx.Err(), fmt.Errorf("%w: the repository has no such commit", ErrNotFound))
	}

	return commit, g.stream(ctx, func(out io.Reader) error { return unpack(work.tree, out, false) }, "archive", "--format=tar", commit)
}

// fetch watches the size of the repository, for which git has no limit of its own.
func (g gitRemote) fetch(ctx context.Context, args ...string) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)

	go func() {
		for ; ctx.Err() == nil; time.Sleep(200 * time.Millisecond) {
			var size int64

			_ = filepath.Walk(g.dir, func(_ string, info fs.FileInfo, _ error) error {
				if info != nil {
					size += info.Size()
				}

				return nil
			})

			if size > g.limit {
				stop(tooLarge(g.limit))
			}
		}
	}()

	_, err := g.run(ctx, append([]string{"fetch", "--quiet", "--no-tags"}, args...)...)

	return cmp.Or(context.Cause(ctx), err)
}
