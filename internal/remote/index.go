package remote

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/opencontainers/go-digest"
	"go.yaml.in/yaml/v3"
)

const (
	indexPieceSize    = 64 << 10
	maxIndexPieceSize = 4 << 20
)

// index is the little of a repository's index.yaml that leads to an archive.
type index struct {
	APIVersion string `yaml:"apiVersion"`
	Entries    map[string][]release
}

type release struct {
	Version, Digest string
	URLs            []string
}

func (s *Store) resolveChart(ctx context.Context, source Source) (target, error) {
	base, _ := url.Parse(source.URL)

	login, err := s.network.loginFor(base)
	if err != nil {
		return target{}, err
	}

	listing, err := s.indexes.do(ctx, source.URL, func() (index, error) {
		return retried(ctx, s.network, func() (index, error) { return s.readIndex(ctx, base.JoinPath("index.yaml").String(), login) })
	})
	if err != nil {
		return target{}, err
	}

	releases := listing.Entries[source.Chart]
	if len(releases) == 0 {
		return target{}, fmt.Errorf("%w: the repository has no such chart", ErrNotFound)
	}

	var versions []string
	for _, entry := range releases {
		versions = append(versions, entry.Version)
	}

	version, err := source.choose(versions)
	if err != nil {
		return target{}, err
	}

	chosen := releases[slices.Index(versions, version)]
	if len(chosen.URLs) == 0 {
		return target{}, fmt.Errorf("the index has no URL for version %s", version)
	}

	archive, err := url.Parse(chosen.URLs[0])
	if err != nil {
		return target{}, fmt.Errorf("the index has no valid URL for version %s", version)
	}

	if archive.Scheme == "oci" {
		// Bitnami's index, for one, leads to a registry.
		name, _, _ := strings.Cut(archive.Path, ":")

		return s.network.resolveArtifact(ctx, Source{Kind: OCI, URL: "oci://" + archive.Host + name, Range: version, MediaType: ChartLayer})
	}

	if !archive.IsAbs() {
		archive = base.JoinPath("index.yaml").ResolveReference(archive)
		archive.RawQuery = cmp.Or(archive.RawQuery, base.RawQuery)
	}

	want := digest.Digest(strings.ToLower(chosen.Digest))
	if want != "" && !strings.Contains(chosen.Digest, ":") {
		want = "sha256:" + want
	}

	return target{
		id: Source{URL: source.URL, Chart: source.Chart, Ref: version, Digest: want.String()}, version: version,
		download: func(ctx context.Context, work workspace) (string, error) {
			got, err := s.network.download(ctx, work, archive.String(), login, want)
			if err != nil {
				return "", err
			}

			return got, work.unpackDownload(true)
		},
	}, nil
}

func (n *network) resolveFile(_ context.Context, source Source) (target, error) {
	address, _ := url.Parse(source.URL)
	login, err := n.loginFor(address)

	name := path.Base(address.Path)
	if strings.HasSuffix(name, ".tgz") || strings.HasSuffix(name, ".tar.gz") {
		name = ""
	} else if name == "." || strings.EqualFold(name, ".git") || !filepath.IsLocal(name) || filepath.Base(name) != name {
		name = "file"
	}

	return target{file: name, download: func(ctx context.Context, work workspace) (string, error) {
		got, err := n.download(ctx, work, source.URL, login, "")

		switch {
		case err != nil:
			return "", err
		case name == "":
			return got, work.unpackDownload(true)
		default:
			return got, os.Rename(work.downloadPath(), filepath.Join(work.tree.Name(), name))
		}
	}}, err
}

func (n *network) download(ctx context.Context, work workspace, address string, login repository, want digest.Digest) (string, error) {
	response, err := n.get(ctx, address, login) //nolint:bodyclose // receive closes it
	if err != nil {
		return "", err
	}

	return work.receive(response.Body, want)
}

// parsing keeps all but one index on disk.
var parsing sync.Mutex

func (s *Store) readIndex(ctx context.Context, address string, login repository) (listing index, err error) {
	err = s.cache.inWorkspace(func(work workspace) error {
		if _, err := s.network.download(ctx, work, address, login, ""); err != nil {
			return err
		}

		parsing.Lock()
		defer parsing.Unlock()

		listing, err = parseIndex(work.downloadPath())

		return err
	})

	return listing, err
}

func parseIndex(name string) (listing index, err error) {
	file, err := os.Open(name)
	if err != nil {
		return index{}, err
	}

	defer file.Close() //nolint:errcheck // it is only read

	text := bufio.NewReader(file)
	if start, _ := text.Peek(64); !bytes.HasPrefix(bytes.TrimSpace(start), []byte("{")) {
		if err = listing.addInPieces(text); err == nil && listing.APIVersion != "" {
			return listing, nil
		}
	}

	// What is left is JSON, or YAML that cannot be cut, as when an alias refers to an earlier piece.
	listing = index{}

	switch data, readErr := os.ReadFile(name); {
	case readErr != nil:
		return index{}, readErr
	case err == nil && json.Valid(data):
		err = json.Unmarshal(data, &listing)
	case len(data) <= maxIndexPieceSize:
		err = listing.add(data)
	}

	// A login page must not pass for a repository without charts.
	if err == nil && listing.APIVersion == "" {
		err = errors.New("it has no apiVersion")
	}

	if err != nil {
		return index{}, fmt.Errorf("index.yaml is not a chart index: %.200s", err.Error())
	}

	return listing, nil
}

// addInPieces cuts the YAML between releases, since its parser needs twenty times the size of what it is given.
// Each piece starts with the lines of the two keys above it: entries, and the chart's name.
func (i *index) addInPieces(from io.Reader) error {
	var piece, topKey, chartKey []byte

	itemIndent := -1
	lines := bufio.NewScanner(from)
	lines.Buffer(nil, maxIndexPieceSize)

	for lines.Scan() {
		line := slices.Concat(lines.Bytes(), []byte("\n"))
		text := bytes.TrimLeft(line, " ")
		indent := len(line) - len(text)
		text = bytes.TrimSpace(text)

		switch isItem := bytes.HasPrefix(text, []byte("- ")) || string(text) == "-"; {
		case len(text) == 0 || text[0] == '#':
		case indent == 0:
			topKey, itemIndent = line, -1
		case itemIndent >= 0 && indent > itemIndent:
		case !isItem:
			chartKey, itemIndent = line, -1
		case len(piece) > indexPieceSize:
			if err := i.add(piece); err != nil {
				return err
			}

			piece, itemIndent = append(append(piece[:0], topKey...), chartKey...), indent
		default:
			itemIndent = indent
		}

		if piece = append(piece, line...); len(piece) > maxIndexPieceSize {
			return fmt.Errorf("one of its entries is %w of %d MiB", errTooLarge, maxIndexPieceSize>>20)
		}
	}

	return cmp.Or(lines.Err(), i.add(piece))
}

func (i *index) add(text []byte) error {
	var piece index
	if err := yaml.Unmarshal(text, &piece); err != nil {
		return err
	}

	if i.Entries == nil {
		i.Entries = map[string][]release{}
	}

	i.APIVersion = cmp.Or(i.APIVersion, piece.APIVersion)

	for name, releases := range piece.Entries {
		i.Entries[name] = append(i.Entries[name], releases...)
	}

	return nil
}
