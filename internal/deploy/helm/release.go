package helm

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"

	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/strvals"

	"github.com/fleetvet/fleetvet/internal/finding"
)

// What "helm template" takes when it is told nothing.
const (
	DefaultReleaseName      = "release-name"
	DefaultReleaseNamespace = "default"
)

// Release is what Helm is told about one installation of a chart.
type Release struct {
	Name, Namespace string
	// Values go on top of the chart's own, and a later layer wins.
	Values []Layer
	// APIVersions are added to those that the target serves.
	APIVersions []string
	// SeesCluster says that the tool tells the chart of a live cluster's APIs, which may be more than we know of.
	SeesCluster bool
	// KubeVersion, if set, is the version that the chart is told in place of the target's.
	KubeVersion string
	// SkipSchema leaves values.schema.json out, and SkipCRDs the files in crds/.
	SkipSchema, SkipCRDs bool
	// TemplateOnly says that another tool, such as Argo CD, applies the output, so Helm stores no release.
	TemplateOnly bool
	// FetchesDependencies says that the tool which installs the chart fetches what charts/ lacks.
	FetchesDependencies bool
	// DropsDefaults leaves the chart's own values.yaml out, and BuildMetadata replaces what follows the "+" in its version.
	// Flux does both as it packages a chart.
	DropsDefaults bool
	BuildMetadata string
}

// Flags are Helm's flags on the command line.
type Flags struct {
	Name, Namespace                              string
	ValueFiles, Set, SetString, SetJSON, SetFile []string
	APIVersions                                  []string
}

// Release puts the values in Helm's order, and reports what Helm would refuse on its command line.
func (f Flags) Release(fsys fs.FS) (Release, error) {
	release := Release{Name: f.Name, Namespace: f.Namespace}

	for _, name := range f.ValueFiles {
		release.Values = append(release.Values, File(name, finding.Location{}))
	}

	assign := func(kind LayerKind, all []string) {
		for _, assignments := range all {
			release.Values = append(release.Values, Assign(kind, assignments, finding.Location{}))
		}
	}
	assign(SetJSON, f.SetJSON)
	assign(Set, f.Set)
	assign(SetString, f.SetString)
	assign(SetFile, f.SetFile)

	for i := range release.Values {
		if err := release.Values[i].read(fsys); err != nil {
			return release, err
		}

		if _, err := release.Values[i].load(fsys); err != nil {
			return release, err
		}
	}

	if err := chartutil.ValidateReleaseName(cmp.Or(f.Name, DefaultReleaseName)); err != nil {
		return release, fmt.Errorf("--release-name %q: %w", f.Name, err)
	}

	return release, nil
}

// Files returns those that the flags name.
func (f Flags) Files() []string {
	names := slices.Clone(f.ValueFiles)

	for _, assignments := range f.SetFile {
		// What Helm refuses is reported with the release.
		_ = strvals.ParseIntoFile(assignments, map[string]any{}, func(name []rune) (any, error) {
			names = append(names, string(name))

			return "", nil
		})
	}

	return names
}
