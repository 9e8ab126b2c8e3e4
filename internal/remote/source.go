package remote

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// Kind is the protocol by which a source is fetched.
type Kind int

// The kinds of source.
const (
	Index Kind = iota // a chart in an HTTP Helm repository
	OCI               // a chart or a Flux artifact in a registry
	Git               // a commit of a repository, without its submodules
	File              // one file, such as a kustomize resource or a chart's archive
)

// Source names what to fetch. As in Flux, Digest wins over Range, and Range over Ref.
// With none of them it is the latest stable chart of an index, git's HEAD, or a registry's tag "latest".
type Source struct {
	Kind Kind
	// URL is an index's repository, oci://HOST/NAME (http://HOST/NAME for an insecure registry), a git URL or a file's URL.
	// Credentials in it are ignored.
	URL       string
	Chart     string // the chart's name in an index
	Range     string // a version or a semver range
	Filter    string // a regular expression for the tags that Range may choose from
	Ref       string // a registry's tag; a git branch, tag, full ref name or commit
	Digest    string // the digest of a manifest in a registry
	MediaType string // the layer to take from a manifest, by default the first
}

// String returns a description without credentials or a query.
func (s Source) String() string {
	address, _, _ := strings.Cut(redact(barePasswordPattern.ReplaceAllString(s.URL, "")), "?")

	return strings.Join(strings.Fields(address+" "+s.Chart+" "+cmp.Or(s.Digest, s.Range, s.Ref)), " ")
}

var (
	// The second alternative finds a password with an unescaped slash.
	userinfoPattern     = regexp.MustCompile(`://(?:[^/\s]*|[^/\s:\[]*:\d*[^\d/\s]\S*)@`)
	queryPattern        = regexp.MustCompile(`(://[^\s?"']*)\?[^\s"']*`)
	barePasswordPattern = regexp.MustCompile(`^[^/@]*:[^/@]*@`)
	scpPattern          = regexp.MustCompile(`^((?:[\w.-]+@)?(?:[\w.-]+|\[[\w:.]+\])):/?([^:/].*)$`)
	hostPattern         = regexp.MustCompile(`^(\w([\w.-]*\w)?|\[[\w:.]+\])(:\d+)?$`)
	userPattern         = regexp.MustCompile(`^(\w[\w.@-]*)?$`)
)

var (
	urlStart  = regexp.MustCompile(`^([a-z+]+://)?([^/@]*@)?`)
	afterHost = regexp.MustCompile(`^([^/:]*)(:\d+/|:/?)`)
)

// Canonical returns host/path, which is the same for a repository's HTTPS and SSH URLs. It drops any credentials.
func Canonical(url string) string {
	url, _, _ = strings.Cut(redact(strings.ToLower(url)), "?")
	url = afterHost.ReplaceAllString(urlStart.ReplaceAllString(url, ""), "$1/")

	return strings.TrimSuffix(strings.TrimSuffix(url, "/"), ".git")
}

// Chart returns the source of a chart as Helm takes it: a repository is an index, or with oci:// a folder of a registry.
func Chart(repository, name, version string) Source {
	if strings.HasPrefix(repository, "oci://") {
		return Source{Kind: OCI, URL: strings.TrimSuffix(strings.TrimSuffix(repository, "/")+"/"+name, "/"), Range: cmp.Or(version, "*"), MediaType: ChartLayer}
	}

	return Source{Kind: Index, URL: repository, Chart: name, Range: version}
}

// redact removes the credentials and the query from each URL in a text.
func redact(text string) string {
	return queryPattern.ReplaceAllString(userinfoPattern.ReplaceAllString(text, "://"), "$1")
}

// parseURL also reads git's USER@HOST:PATH. It is strict about the host, so that git, curl and ssh find the same one.
func parseURL(text string, schemes ...string) (*url.URL, error) {
	if parts := scpPattern.FindStringSubmatch(text); parts != nil {
		text = "ssh://" + parts[1] + "/" + parts[2]
	}

	// git takes brackets anywhere in an ssh URL for those of its host.
	address, err := url.Parse(text)
	if err != nil || !slices.Contains(schemes, address.Scheme) || !hostPattern.MatchString(address.Host) ||
		address.Scheme == "ssh" && (!userPattern.MatchString(address.User.Username()) || strings.ContainsAny(address.Path+address.RawQuery+address.Fragment, "[]")) {
		return nil, fmt.Errorf("not a valid %s URL", strings.Join(schemes, " or "))
	}

	return address, nil
}

// normalized returns the source with a valid URL that holds no credentials.
func (s Source) normalized() (Source, error) {
	schemes := map[Kind][]string{Index: {"https", "http"}, File: {"https", "http"}, OCI: {"oci", "http"}, Git: gitSchemes}

	address, err := parseURL(s.URL, schemes[s.Kind]...)
	if err != nil || scpPattern.MatchString(s.URL) {
		return s, err
	}

	user := address.User.Username()
	address.User, address.Fragment = nil, ""

	if address.Scheme == "ssh" && user != "" {
		address.User = url.User(user)
	}

	switch s.Kind {
	case Git:
		address.RawQuery, address.ForceQuery = "", false
	case OCI:
		// Helm and helmfile take NAME:TAG@DIGEST, and VERSION@DIGEST.
		name, inURL, _ := strings.Cut(address.Path, "@")
		name, tag, _ := strings.Cut(name, ":")
		_, inVersion, _ := strings.Cut(cmp.Or(s.Range, s.Ref), "@")
		address.Path, s.Digest = name, cmp.Or(s.Digest, inURL, inVersion)

		if tag != "" && (s.Range == "" || s.Range == "*") {
			s.Range, s.Ref = "", cmp.Or(s.Ref, tag)
		}
	}

	if s.Kind != File {
		address.Path, address.RawPath = strings.TrimRight(address.Path, "/"), strings.TrimRight(address.RawPath, "/")
	}

	s.URL = address.String()

	return s, nil
}

// isPinnedTo reports whether the source can resolve to nothing but what it has resolved to before.
func (s Source) isPinnedTo(last record) bool {
	if s.Kind == Git {
		return s.Range == "" && s.Ref == last.Digest
	}

	return s.Digest != "" || s.Range != "" && strings.TrimPrefix(s.Range, "v") == strings.TrimPrefix(last.Version, "v")
}

// choose returns the version that equals Range, or else the highest within it.
func (s Source) choose(versions []string) (string, error) {
	filter, err := regexp.Compile(s.Filter)
	if err != nil {
		return "", errors.New("the filter of tags is not a regular expression")
	}

	versions = slices.DeleteFunc(slices.Clone(versions), func(text string) bool { return !filter.MatchString(text) })
	if s.Range != "" && slices.Contains(versions, s.Range) {
		return s.Range, nil
	}

	wanted, err := semver.NewConstraint(cmp.Or(s.Range, "*"))
	if err != nil {
		return "", fmt.Errorf("%w: %q is neither one of the versions nor a semver range", ErrNotFound, s.Range)
	}

	var best, latest *semver.Version

	for _, text := range versions {
		// A tag such as 20240101 or 1.2 is no version to Helm or Flux.
		version, err := semver.NewVersion(text)
		if core, _, _ := strings.Cut(text, "-"); err != nil || s.Kind != Index && strings.Count(core, ".") < 2 {
			continue
		}

		if latest == nil || version.GreaterThan(latest) {
			latest = version
		}

		if wanted.Check(version) && (best == nil || version.GreaterThan(best)) {
			best = version
		}
	}

	switch {
	case best != nil:
		return best.Original(), nil
	case latest != nil:
		return "", fmt.Errorf("%w: no version matches %s; the highest is %s", ErrNotFound, cmp.Or(s.Range, "*"), latest.Original())
	default:
		return "", fmt.Errorf("%w: there are no versions", ErrNotFound)
	}
}
