package helm

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/ignore"

	"github.com/fleetvet/fleetvet/internal/files"
)

// chartFiles reads a chart for Helm's loader, which by itself would follow a link out of the checkout.
type chartFiles struct {
	tree  files.Tree
	root  string
	rules *ignore.Rules
	size  int64

	buffered []*archive.BufferedFile
	// outside holds the links that were not followed.
	outside []string
}

func (c *chartFiles) load() (*chartv2.Chart, error) {
	if files.IsRegular(c.tree, c.root) {
		data, err := files.ReadRegular(c.tree, c.root)
		if err != nil {
			return nil, err
		}

		buffered, err := archive.LoadArchiveFiles(bytes.NewReader(data))
		if err != nil {
			return nil, err
		}

		return loadFiles(buffered)
	}

	patterns, err := c.read(ignore.HelmIgnore)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, files.ErrOutside) {
		return nil, err
	}

	if c.rules, err = ignore.Parse(bytes.NewReader(patterns)); err != nil {
		return nil, err
	}

	c.rules.AddDefaults()

	if err := c.addDir(""); err != nil {
		return nil, err
	}

	return loadFiles(c.buffered)
}

func (c *chartFiles) read(name string) ([]byte, error) {
	data, err := files.ReadRegular(c.tree, filepath.Join(c.root, name))
	if c.size += int64(len(data)); c.size > archive.MaxDecompressedChartSize {
		return nil, fmt.Errorf("the chart has more than %d bytes, which is Helm's limit", archive.MaxDecompressedChartSize)
	}

	return data, err
}

// addDir reads what lies below one directory of the chart. Like Helm, it follows symbolic links.
func (c *chartFiles) addDir(below string) error {
	entries, err := c.tree.ReadDir(filepath.Join(c.root, below))

	for i := 0; i < len(entries) && err == nil; i++ {
		name := path.Join(below, entries[i].Name())
		if err = c.add(name); errors.Is(err, files.ErrOutside) {
			c.outside, err = append(c.outside, filepath.Join(c.root, name)), nil
		}
	}

	return err
}

func (c *chartFiles) add(name string) error {
	info, err := c.tree.Stat(filepath.Join(c.root, name))
	if err != nil || name == ".git" || c.rules.Ignore(name, info) {
		return err
	}

	if info.IsDir() {
		return c.addDir(name)
	}

	data, err := c.read(name)
	if err == nil {
		c.buffered = append(c.buffered, &archive.BufferedFile{Name: name, Data: bytes.TrimPrefix(data, []byte("\uFEFF"))})
	}

	return err
}
