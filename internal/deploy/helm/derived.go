package helm

import (
	"hash/maphash"

	"github.com/santhosh-tekuri/jsonschema/v6"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	"k8s.io/utils/lru"

	"github.com/fleetvet/fleetvet/internal/deploy/unread"
)

// derived holds what follows from a chart's files alone, so that a child process works it out once for all the releases.
type derived struct {
	reads *unread.Reads
	// schemas and crdVersions are keyed by the text of a file.
	schemas     map[string]*jsonschema.Schema
	crdVersions map[string][]string
}

// recent is keyed by a hash of the files. It keeps few charts, since they count against the child's limit on memory.
var (
	recent = lru.New(8)
	seed   = maphash.MakeSeed()
)

func derivedFrom(root *chartv2.Chart) *derived {
	var hash maphash.Hash

	hash.SetSeed(seed)

	for _, chart := range family(root) {
		for _, file := range chart.Raw {
			maphash.WriteComparable(&hash, [2]uint64{maphash.String(seed, file.Name), maphash.Bytes(seed, file.Data)})
		}
	}

	if known, isKnown := recent.Get(hash.Sum64()); isKnown {
		return known.(*derived)
	}

	made := &derived{schemas: map[string]*jsonschema.Schema{}, crdVersions: map[string][]string{}}
	recent.Add(hash.Sum64(), made)

	return made
}
