package cluster

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
)

// Version is a minor release, such as 1.34.
type Version struct{ Major, Minor int }

func (v Version) String() string { return fmt.Sprintf("%d.%d", v.Major, v.Minor) }

// Compare orders two versions.
func (v Version) Compare(other Version) int {
	return cmp.Or(cmp.Compare(v.Major, other.Major), cmp.Compare(v.Minor, other.Minor))
}

// Releases are the versions of a product that the rules know.
type Releases struct {
	Product                 string
	Oldest, Default, Newest Version
}

// The known releases. policies/lib/versions.rego has the same default and newest ones, and what differs between the releases.
var (
	KubernetesReleases = Releases{Product: "Kubernetes", Oldest: Version{1, 31}, Default: Version{1, 34}, Newest: Version{1, 37}}
	AgonesReleases     = Releases{Product: "Agones", Oldest: Version{1, 50}, Default: Version{1, 57}, Newest: Version{1, 61}}
)

// versionPattern also takes what clusters and charts print, such as v1.33.5-gke.1080000.
var versionPattern = regexp.MustCompile(`^v?(\d{1,4})\.(\d{1,4})(\.\d+)?([-+][-+.\w]*)?$`)

// Parse reads a version that is known, or newer. Patch releases do not differ in what the rules check.
func (r Releases) Parse(text string) (Version, error) {
	parts := versionPattern.FindStringSubmatch(text)
	if parts == nil {
		return Version{}, fmt.Errorf("%q is not a version of %s; want one such as %s", text, r.Product, r.Default)
	}

	major, _ := strconv.Atoi(parts[1])
	minor, _ := strconv.Atoi(parts[2])

	version := Version{Major: major, Minor: minor}
	if version.Compare(r.Oldest) < 0 || version.Major != r.Newest.Major {
		return Version{}, fmt.Errorf("this fleetvet knows %s %s to %s, and not %s; the nearest is %s", r.Product, r.Oldest, r.Newest, version, r.Nearest(version))
	}

	return version, nil
}

// Nearest returns the known version that is closest to the given one.
func (r Releases) Nearest(version Version) Version {
	switch {
	case version.Compare(r.Oldest) < 0:
		return r.Oldest
	case version.Compare(r.Newest) > 0:
		return r.Newest
	default:
		return version
	}
}
