package helm

import (
	"hash/maphash"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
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

// These are keyed by a hash of the files. They keep few charts, since those count against the child's limit on memory.
var (
	recentlyLoaded  = lru.New(8)
	recentlyDerived = lru.New(8)
	seed            = maphash.MakeSeed()
)

// maxKept is the size of the largest chart that is kept loaded.
const maxKept = 12 << 20

// withFile returns the hash of the files so far, and one more.
func withFile(hash uint64, name string, data []byte) uint64 {
	return maphash.Comparable(seed, [3]uint64{hash, maphash.String(seed, name), maphash.Bytes(seed, data)})
}

// loadFiles is Helm's, which parses each values.yaml and unpacks each subchart. The caller may change the chart.
func loadFiles(buffered []*archive.BufferedFile) (*chartv2.Chart, error) {
	var hash uint64
	for _, file := range buffered {
		hash = withFile(hash, file.Name, file.Data)
	}

	if known, isKnown := recentlyLoaded.Get(hash); isKnown {
		return withOwnFiles(clone(known.(*chartv2.Chart))), nil
	}

	root, err := loader.LoadFiles(buffered)
	if err != nil {
		return nil, err
	}

	size := 0

	for _, chart := range family(root) {
		for _, file := range chart.Raw {
			size += len(file.Data)
		}
	}

	if size <= maxKept {
		recentlyLoaded.Add(hash, withOwnFiles(clone(root)))
	}

	return root, nil
}

// withOwnFiles lets a clone's templates be rewritten, and its first file tell it from another load of the same chart.
func withOwnFiles(root *chartv2.Chart) *chartv2.Chart {
	for _, chart := range family(root) {
		for _, list := range []*[]*common.File{&chart.Raw, &chart.Templates} {
			*list = slices.Clone(*list)
			for i, file := range *list {
				(*list)[i] = new(*file)
			}
		}
	}

	return root
}

func derivedFrom(root *chartv2.Chart) *derived {
	var hash uint64

	for _, chart := range family(root) {
		for _, file := range chart.Raw {
			hash = withFile(hash, file.Name, file.Data)
		}
	}

	if known, isKnown := recentlyDerived.Get(hash); isKnown {
		return known.(*derived)
	}

	made := &derived{schemas: map[string]*jsonschema.Schema{}, crdVersions: map[string][]string{}}
	recentlyDerived.Add(hash, made)

	return made
}
