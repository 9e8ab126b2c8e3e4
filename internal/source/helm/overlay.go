package helm

import (
	"bytes"
	"errors"
	"io/fs"
	"path"
	"path/filepath"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/ignore"

	"github.com/fleetvet/fleetvet/internal/files"
)

// loadChart runs Helm's loader. That reads only from disk, so with an overlay it is handed the files instead.
func loadChart(tree files.Tree, dir string) (*chartv2.Chart, error) {
	if tree.Overlay == nil || files.IsRegular(tree, dir) {
		return loader.Load(tree.OnDisk(dir))
	}

	patterns, err := files.ReadRegular(tree, filepath.Join(dir, ignore.HelmIgnore))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}

	rules, err := ignore.Parse(bytes.NewReader(patterns))
	if err != nil {
		return nil, err
	}

	rules.AddDefaults()

	buffered, err := bufferFiles(tree, dir, "", rules)
	if err != nil {
		return nil, err
	}

	return loader.LoadFiles(buffered)
}

// bufferFiles reads what lies below one directory of a chart. Like Helm, it follows symbolic links.
func bufferFiles(tree files.Tree, root, below string, rules *ignore.Rules) ([]*archive.BufferedFile, error) {
	entries, err := tree.ReadDir(filepath.Join(root, below))
	if err != nil {
		return nil, err
	}

	var buffered []*archive.BufferedFile

	for _, entry := range entries {
		name := path.Join(below, entry.Name())

		info, err := tree.Stat(filepath.Join(root, name))

		switch {
		case err != nil:
			return nil, err
		case rules.Ignore(name, info):
		case info.IsDir():
			inner, err := bufferFiles(tree, root, name, rules)
			if err != nil {
				return nil, err
			}

			buffered = append(buffered, inner...)
		default:
			data, err := files.ReadRegular(tree, filepath.Join(root, name))
			if err != nil {
				return nil, err
			}

			buffered = append(buffered, &archive.BufferedFile{Name: name, Data: bytes.TrimPrefix(data, []byte("\uFEFF"))})
		}
	}

	return buffered, nil
}
