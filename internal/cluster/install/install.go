// Package install finds where the input installs Agones' chart, and reads from it how the cluster is set up.
package install

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// Install is one place where the input installs Agones.
type Install struct {
	At      finding.Location
	Profile cluster.Profile
	// Caveats say where the profile may differ from what is installed.
	Caveats []string
}

// Of reads how each release sets up the cluster. The result is in order.
func Of(releases []Release) (installs []Install) {
	for _, declared := range releases {
		found := &release{version: declared.Version}
		if !declared.IsComplete {
			found.caveat("some of its values are not in the input")
		}

		for _, layer := range declared.Values {
			if json.Unmarshal(layer, &found.values) != nil {
				found.caveat("some of its values could not be read")
			}
		}

		profile := found.values.profile()
		if len(found.caveats) > 0 && len(profile.FeatureGates)+len(profile.PortRanges) == 0 {
			// The values that were not read may set them.
			profile.FeatureGates, profile.PortRanges = nil, nil
		}
		profile.SDKNamespaces = found.sdkNamespaces()
		profile.Agones = found.resolve()
		installs = append(installs, Install{At: declared.At, Profile: profile, Caveats: found.caveats})
	}

	slices.SortStableFunc(installs, compare)

	return installs
}

// compare orders installs by their place. Overlays may make several of one file, so the profile breaks a tie.
func compare(a, b Install) int {
	return cmp.Or(finding.CompareLocations(a.At, b.At), a.Profile.Settings().Compare(b.Profile.Settings()))
}

// release is a release of Agones' chart, as far as it has been read.
type release struct {
	version string
	values  values
	caveats []string
}

func (r *release) caveat(format string, args ...any) {
	r.caveats = append(r.caveats, fmt.Sprintf(format, args...))
}

// resolve returns the known version that is closest to the one which Helm would pick, or zero.
func (r *release) resolve() cluster.Version {
	known := cluster.AgonesReleases

	if exact, err := semver.StrictNewVersion(strings.TrimPrefix(r.version, "v")); err == nil {
		version := cluster.Version{Major: int(exact.Major()), Minor: int(exact.Minor())} //nolint:gosec // Nearest bounds it
		if known.Nearest(version) != version {
			r.caveat("Agones %s is outside the known %s to %s", version, known.Oldest, known.Newest)
		}

		return known.Nearest(version)
	}

	if allowed, err := semver.NewConstraint(cmp.Or(r.version, "*")); err == nil {
		for version := known.Newest; version.Compare(known.Oldest) >= 0; version.Minor-- {
			// A range may start or end within a minor release.
			if allowed.Check(semver.MustParse(version.String())) || allowed.Check(semver.MustParse(version.String()+".999")) {
				return version
			}
		}
	}

	r.caveat("version %q names no known release", r.version)

	return cluster.Version{}
}

// Merge returns one profile for all the installs. Where they differ it takes what allows the most:
// the newest version, each gate that any has on, and every port range.
func Merge(installs []Install) cluster.Profile {
	if len(installs) == 0 {
		return cluster.Profile{}
	}

	merged := installs[0].Profile

	for _, next := range installs[1:] {
		a, b := merged, next.Profile
		merged = a.Or(b)
		merged.Agones = slices.MaxFunc([]cluster.Version{a.Agones, b.Agones}, cluster.Version.Compare)
		merged.MaxListItems = max(a.MaxListItems, b.MaxListItems)
		merged.SDKNamespaces = eitherNamespaces(a.SDKNamespaces, b.SDKNamespaces)

		if a.CloudProduct != b.CloudProduct {
			merged.CloudProduct = ""
		}

		for name := range merged.FeatureGates {
			_, inA := a.FeatureGates[name]
			_, inB := b.FeatureGates[name]

			// The other install has the gate's default, which may be on.
			if merged.FeatureGates[name] = a.FeatureGates[name] || b.FeatureGates[name]; inA != inB && !merged.FeatureGates[name] {
				delete(merged.FeatureGates, name)
			}
		}
	}

	return merged
}

// Describe says what is taken from the installs, which is all that the user has left open. It is "" if that is nothing.
func Describe(installs []Install, configured cluster.Profile) string {
	var taken, places, caveats []string

	merged := Merge(installs)
	if configured.Agones == (cluster.Version{}) && len(installs) > 0 {
		taken = append(taken, "Agones "+cmp.Or(merged.Agones, cluster.AgonesReleases.Default).String())
	}

	if configured.CloudProduct == "" && merged.CloudProduct != "" {
		taken = append(taken, "cloud product "+merged.CloudProduct)
	}

	for _, name := range openKeys(merged.FeatureGates, configured.FeatureGates) {
		taken = append(taken, fmt.Sprintf("%s=%t", name, merged.FeatureGates[name]))
	}

	for _, name := range openKeys(merged.PortRanges, configured.PortRanges) {
		taken = append(taken, fmt.Sprintf("port range %s %d-%d", name, merged.PortRanges[name].Min, merged.PortRanges[name].Max))
	}

	if merged.MaxListItems > 0 {
		taken = append(taken, fmt.Sprintf("lists of up to %d items", merged.MaxListItems))
	}

	if merged.Sidecar != nil {
		taken = append(taken, "the sidecar's resources")
	}

	if taken == nil {
		return ""
	}

	for _, next := range installs {
		places, caveats = append(places, fmt.Sprintf("%s:%d", next.At.File, next.At.Line)), append(caveats, next.Caveats...)
	}

	slices.Sort(caveats)

	return strings.Join(slices.Concat([]string{strings.Join(taken, ", ") + ", " + origin(places)}, slices.Compact(caveats)), "; ")
}

func openKeys[V any](installed, configured map[string]V) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(installed)), func(name string) bool {
		_, isConfigured := configured[name]

		return isConfigured
	})
}

func origin(places []string) string {
	if len(places) == 1 {
		return "as " + places[0] + " installs it"
	}

	return fmt.Sprintf("the most that any of %d installs allows, the first at %s", len(places), places[0])
}
