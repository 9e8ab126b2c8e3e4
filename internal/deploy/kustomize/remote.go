package kustomize

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/remote"
)

// kustomize would download a remote entry itself. We fetch it, and give kustomize the path of the copy in its place.

var (
	// isURL matches what kustomize downloads, and mayBeClone all that it may give to git.
	isURL      = regexp.MustCompile(`(?i)^https?:`)
	mayBeClone = regexp.MustCompile(`(?i)^([a-z][a-z0-9+.-]*:|[a-z][a-z0-9-]*@|github\.com[/:])`)

	cloneHost = regexp.MustCompile(`(?i)^(?:git::)?(?:(ssh://|https?://)?([a-z][a-z0-9-]*@)?github\.com[/:]|((?:ssh|https?)://[^/]+/|[a-z][a-z0-9-]*@[^/:]+[/:]))`)
	// splitters find the end of a repository's path, in the order in which kustomize tries them.
	splitters = []*regexp.Regexp{
		regexp.MustCompile(`^(.*?_git/[^/]*)/?(.*)`), regexp.MustCompile(`^(.*?)//(.*)`), regexp.MustCompile(`^(.*?\.git)/?(.*)`), twoSegments,
	}
	twoSegments = regexp.MustCompile(`^([^/]+/[^/]*)/?(.*)`)
)

// clone is a directory in a git repository.
type clone struct {
	remote.Source

	dir string
	// isPlain says that only the number of its segments tells where the repository's path ends, so it may be a file's URL.
	isPlain bool
}

// parseClone splits a URL as kustomize does, whose own parser is internal. The URL of the result is "" if kustomize refuses it.
func parseClone(name string) (parsed clone) {
	name, query, _ := strings.Cut(name, "?")
	options, _ := url.ParseQuery(query)

	host := cloneHost.FindStringSubmatch(name)
	if host == nil {
		return parsed
	}

	start, rest := host[3], name[len(host[0]):]

	switch {
	case start != "":
	case host[2] != "" || strings.EqualFold(host[1], "ssh://"):
		start = host[2] + "github.com:"
	default:
		start = "https://github.com/"
	}

	for _, pattern := range splitters {
		if parts := pattern.FindStringSubmatch(rest); parts != nil {
			ref := cmp.Or(options.Get("ref"), options.Get("version"))

			return clone{Source: remote.Source{Kind: remote.Git, URL: start + parts[1], Ref: ref}, dir: parts[2], isPlain: pattern == twoSegments && ref == ""}
		}
	}

	return parsed
}

// fetch returns the real path of a source's copy. Without one, the step is left out.
func (s *step) fetch(input *deploy.Input, source remote.Source, reason finding.Reason) string {
	copied, err := input.Fetcher.Peek(source)
	if s.remotes = append(s.remotes, source); err != nil {
		s.skip = &skip{reason: reason, isRemote: true}
	}

	return copied
}

// readsRemote is reads for a URL. kustomize first tries it as a file, and then as a repository.
func (s *step) readsRemote(input *deploy.Input, name string) {
	repository, file := parseClone(name), remote.Source{Kind: remote.File, URL: name}
	isFile := isURL.MatchString(name) && (repository.URL == "" || deploy.IsManifestName(strings.Split(name, "?")[0]) || !s.takesDirectory())

	if !isFile && isURL.MatchString(name) && repository.isPlain {
		copied, _ := input.Fetcher.Peek(file)
		text, _ := files.ReadRegular(input.Tree, copied)
		objects, _ := objectsIn(text)
		isFile = len(objects) > 0
	}

	if isFile {
		repository = clone{Source: file}
	}

	// A plugin's configuration in another file cannot be given the copy's path.
	quoted, _ := json.Marshal(name)
	if repository.URL == "" || !bytes.Contains(s.value, quoted[1:]) {
		s.skip = &skip{reason: finding.RemoteSource, what: remote.Source{URL: name}.String() + " is remote, and cannot be fetched"}

		return
	}

	copied := s.fetch(input, repository.Source, finding.RemoteSource)
	if copied == "" {
		return
	}

	realPath, err := input.Tree.Resolve(filepath.Join(copied, filepath.FromSlash(repository.dir)))

	switch isThere := err == nil && files.IsWithin(copied, realPath); {
	case deploy.HasSubmodules(input.Tree, copied) && (!isThere || kustomizationIn(input.Tree, realPath) == ""):
		s.skip = &skip{reason: finding.RemoteSource, what: repository.dir + " of " + repository.String() + " may be in a submodule"}
	case !isThere:
		s.fault = repository.String() + " has no " + repository.dir
	default:
		// kustomize takes no absolute path of a directory.
		relative, _ := filepath.Rel(s.owner.dir, realPath)
		local, _ := json.Marshal(filepath.ToSlash(relative))
		s.value = bytes.Replace(s.value, quoted[1:], local[1:], 1)
		s.takes(input.Tree, input.Name(realPath), realPath)
	}
}

// mention tells the fetcher that the build needs a step's sources. One that the server does not have fails the build.
func (b *Build) mention(s *step) {
	for _, source := range s.remotes {
		at := func() finding.Location { return b.locateStep(s, nil) }

		switch _, miss := b.builder.Input.Fetcher.Get(deploy.Mention{Source: source, Scope: b.Scope, At: at}, cmp.Or(s.skip, &skip{}).reason); {
		case miss == nil:
		case miss.IsAbsent:
			b.failure = &failure{step: s, reason: miss.Message}
		default:
			b.leaveOut(s, skip{reason: miss.Reason, what: miss.Message, isFetchable: miss.IsFetchable})
		}
	}
}
