package helm

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/strvals"

	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/source/valuetrace"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

// What "helm template" takes when it is told nothing.
const (
	DefaultReleaseName      = "release-name"
	DefaultReleaseNamespace = "default"
)

// Release is what the user would tell Helm.
type Release struct {
	Name, Namespace string
	// ValueFiles are the names given to -f, and Values those files once they are read.
	ValueFiles []string
	Values     []*valuetrace.Source
	Set        []string
}

// load reads the files of values, and reports what Helm would refuse on its command line.
func (r Release) load(fsys fs.FS) (Release, error) {
	for _, file := range r.ValueFiles {
		data, err := files.Read(fsys, file, files.MaxSize)
		if err != nil {
			return r, err
		}

		values := &valuetrace.Source{File: filepath.Clean(file), Data: data}
		if _, err := loadValues(values); err != nil {
			return r, err
		}

		r.Values = append(slices.Clip(r.Values), values)
	}

	if err := chartutil.ValidateReleaseName(cmp.Or(r.Name, DefaultReleaseName)); err != nil {
		return r, fmt.Errorf("--release-name %q: %w", r.Name, err)
	}

	return r, r.applySet(map[string]any{})
}

func (r Release) applySet(values map[string]any) error {
	for _, assignments := range r.Set {
		if err := strvals.ParseInto(assignments, values); err != nil {
			return fmt.Errorf("--set %s: %w", assignments, err)
		}
	}

	return nil
}

func loadValues(source *valuetrace.Source) (map[string]any, error) {
	// This reader's limits come first, since Helm's has fewer.
	if broken := yamlread.FirstError(source.File, source.Data); broken != nil {
		return nil, fmt.Errorf("%s:%d: %s", source.File, broken.Line, broken.Reason)
	}

	values, err := loader.LoadValues(bytes.NewReader(source.Data))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source.File, err)
	}

	return values, nil
}
