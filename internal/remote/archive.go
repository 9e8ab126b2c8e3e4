package remote

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/opencontainers/go-digest"
)

const (
	maxDownloadSize = 100 << 20
	maxChartSize    = 100 << 20 // unpacked, as in Helm
	maxTreeSize     = 1 << 30   // an unpacked artifact or commit, and git's own download
	maxEntries      = 200_000
	maxDepth        = 64
)

var errTooLarge = errors.New("larger than the limit")

// limited fails where io.LimitReader would pass for the end of the data.
type limited struct {
	from        io.Reader
	limit, seen int64
}

func (l *limited) Read(buffer []byte) (int, error) {
	count, err := l.from.Read(buffer)
	if l.seen += int64(count); l.seen > l.limit {
		return 0, tooLarge(l.limit)
	}

	return count, err
}

func tooLarge(limit int64) error {
	return fmt.Errorf("the content is %w of %d MiB", errTooLarge, limit>>20)
}

func (w workspace) downloadPath() string { return filepath.Join(w.dir, "download") }

// receive stores a download at downloadPath and closes it. It returns the digest, which must be the wanted one if there is one.
func (w workspace) receive(body io.ReadCloser, want digest.Digest) (string, error) {
	defer body.Close() //nolint:errcheck // it is only read

	algorithm := digest.SHA256

	if want != "" {
		if err := want.Validate(); err != nil {
			return "", fmt.Errorf("the server lists the digest %q: %w", want, err)
		}

		algorithm = want.Algorithm()
	}

	file, err := os.Create(w.downloadPath())
	if err != nil {
		return "", err
	}

	got, err := algorithm.FromReader(io.TeeReader(&limited{from: body, limit: maxDownloadSize}, file))
	if _, isDisk := errors.AsType[*fs.PathError](err); err != nil && !isDisk && !errors.Is(err, errTooLarge) {
		err = fmt.Errorf("%w: %w", errInterrupted, err)
	} else if err == nil && want != "" && got != want {
		err = fmt.Errorf("the download has the digest %s, but the server lists %s", got, want)
	}

	return got.String(), errors.Join(err, file.Close())
}

// unpackDownload unpacks the .tgz at downloadPath.
func (w workspace) unpackDownload(isChart bool) error {
	file, err := os.Open(w.downloadPath())
	if err != nil {
		return err
	}

	defer file.Close() //nolint:errcheck // it is only read

	archive, err := gzip.NewReader(file)
	if err != nil {
		return errors.New("the download is not a gzipped archive")
	}

	if err := unpack(w.tree, archive, isChart); err != nil || !isChart {
		return err
	}

	if _, err := w.tree.Stat("Chart.yaml"); err != nil {
		return errors.New("the archive has no Chart.yaml")
	}

	// Helm applies this file to a folder, but not to an archive, whose subcharts it could match.
	return w.tree.RemoveAll(".helmignore")
}

// unpack writes a tar stream's files, and those links that stay within it. A chart loses its top folder, as in Helm.
func unpack(root *os.Root, stream io.Reader, isChart bool) error {
	limit := int64(maxTreeSize)
	if isChart {
		limit = maxChartSize
	}

	// The stream's limit covers headers. The content's covers sparse files, whose holes are not in the stream.
	archive := tar.NewReader(&limited{from: stream, limit: limit})
	data := &limited{from: archive, limit: limit}
	links, entries := map[string]string{}, map[string]bool{".": true}

	for len(entries) <= maxEntries {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return link(root, links)
		} else if err != nil {
			return fmt.Errorf("reading the archive: %w", err)
		}

		name := header.Name
		if isChart {
			_, name, _ = strings.Cut(strings.ReplaceAll(name, `\`, "/"), "/")
		}

		switch name = path.Clean(name); {
		case !filepath.IsLocal(name) || strings.Count(name, "/") > maxDepth:
			return fmt.Errorf("the archive's entry %.200q is outside its folder, or too deep", header.Name)
		case name == "." || slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git"):
			// A .git folder would configure any git that is run in the tree.
		case header.Typeflag == tar.TypeSymlink:
			links[name] = header.Linkname
		case header.Typeflag == tar.TypeReg:
			err = writeFile(root, name, data)
		}

		if err != nil {
			return err
		}

		for ; !entries[name]; name = path.Dir(name) {
			entries[name] = true
		}
	}

	return fmt.Errorf("the archive is %w of %d files and folders", errTooLarge, maxEntries)
}

func writeFile(root *os.Root, name string, data io.Reader) error {
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}

	file, err := root.Create(name)
	if err != nil {
		return err
	}

	_, err = io.Copy(file, data)

	return errors.Join(err, file.Close())
}

// link comes last, so that nothing is written through a link. It keeps the links that lead to something in the tree.
func link(root *os.Root, links map[string]string) error {
	for name := range links {
		if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
			return err
		}
	}

	for name, destination := range links {
		if err := root.Symlink(destination, name); err != nil {
			return err
		}
	}

	for name := range links {
		if _, err := root.Stat(name); err != nil {
			if err := root.Remove(name); err != nil {
				return err
			}
		}
	}

	return nil
}
