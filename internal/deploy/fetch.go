package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/remote"
)

// Fetcher finds the folder that stands for a remote source, and remembers where each is named. It is safe for concurrent use.
type Fetcher struct {
	ctx     context.Context //nolint:containedctx // it serves one run, and a kustomization is read without a context
	tree    files.Tree
	store   *remote.Store
	sources []config.Source

	mutex sync.Mutex
	// mentions holds those of the sources that were used, by the name of each one's mount.
	mentions map[string][]Mention
	misses   []Miss
}

// NewFetcher returns one that adds to the tree's Mounts. Without a store, nothing is in the cache.
func NewFetcher(ctx context.Context, tree files.Tree, store *remote.Store, sources []config.Source) *Fetcher {
	return &Fetcher{ctx: ctx, tree: tree, store: cmp.Or(store, remote.New(remote.Options{})), sources: sources, mentions: map[string][]Mention{}}
}

// Mention is a place that names a source.
type Mention struct {
	remote.Source

	// Scope is that of the deployment which needs the source, and Object the one that names it, if any.
	Scope  string
	Object finding.Ref
	// At is called only if there is something to report, since it may replay a build.
	At func() finding.Location
}

// Miss says why there is no copy.
type Miss struct {
	finding.Unchecked

	// IsAbsent says that the server does not have the source, so that the deploying tool fails too.
	IsAbsent bool
}

var errUnknownSource = errors.New("it depends on a variable")

// Local returns the real path of the folder that the configuration gives for a source, or "".
func (f *Fetcher) Local(source remote.Source) string {
	whole := remote.Canonical(source.URL) + "/" + source.Chart

	for _, one := range f.sources {
		rest, isMatch := strings.CutPrefix(strings.TrimSuffix(whole, "/")+"/", strings.TrimSuffix(remote.Canonical(one.URL)+"/"+one.Chart, "/")+"/")
		if isMatch && (one.Version == "" || slices.Contains([]string{source.Range, source.Ref, source.Digest}, one.Version)) {
			if realPath, err := f.tree.Resolve(filepath.Join(one.Path, rest)); err == nil {
				return realPath
			}
		}
	}

	return ""
}

// Peek returns the real path of a source's copy, and downloads it if the run may. It reports nothing.
func (f *Fetcher) Peek(source remote.Source) (string, error) {
	if local := f.Local(source); local != "" {
		return local, nil
	}

	if text := source.String(); strings.Contains(text, "${") || strings.Contains(text, "{{") {
		return "", fmt.Errorf("%s: %w", source, errUnknownSource)
	}

	fetched, err := f.store.Get(f.ctx, source)
	if err != nil {
		return "", err
	}

	label := strings.TrimSuffix(remote.Canonical(source.URL)+"/"+source.Chart, "/")

	switch source.Kind {
	case remote.File:
	case remote.Git:
		// Several refs may lead to one copy, whose name must not depend on which came first.
		label += fmt.Sprintf("@%.12s", fetched.Digest)
	default:
		label += fmt.Sprintf("@%.40s", cmp.Or(fetched.Version, fetched.Digest))
	}

	f.tree.Mounts.Add(label, fetched.Path)

	return fetched.Path, nil
}

// Get is Peek for a source that a deployment needs. The reason is that of the gap while the source is not in the cache.
func (f *Fetcher) Get(mention Mention, reason finding.Reason) (string, *Miss) {
	copied, err := f.Peek(mention.Source)
	if err == nil {
		f.mutex.Lock()
		defer f.mutex.Unlock()

		mount := f.tree.Mounts.Of(copied)
		f.mentions[mount] = append(f.mentions[mount], mention)

		return copied, nil
	}

	miss := Miss{Unchecked: finding.DownloadFailed.At(mention.At(), "%s", err), IsAbsent: errors.Is(err, remote.ErrNotFound)}
	miss.Object, miss.At.Note = mention.Object, ""

	switch {
	case errors.Is(err, remote.ErrNotCached):
		miss.Reason, miss.IsFetchable, miss.Message = reason, true, mention.String()+" is not fetched"
	case errors.Is(err, errUnknownSource):
		miss.Reason = reason
	default:
		f.mutex.Lock()
		defer f.mutex.Unlock()

		f.misses = append(f.misses, miss)
	}

	return "", &miss
}

// Misses returns the downloads that have failed, in order.
func (f *Fetcher) Misses() []Miss {
	f.mutex.Lock()
	misses := slices.Clone(f.misses)
	f.mutex.Unlock()

	for i, miss := range misses {
		misses[i].At = f.Editable("", miss.At)[0]
	}

	compare := func(a, b Miss) int {
		return cmp.Or(finding.CompareLocations(a.At, b.At), cmp.Compare(a.Message, b.Message))
	}
	slices.SortFunc(misses, compare)

	return slices.CompactFunc(misses, func(a, b Miss) bool { return compare(a, b) == 0 })
}

// maxNesting ends the way back from sources that name each other.
const maxNesting = 20

// Editable moves the first of the places that is the user's own to the front. If all are in fetched files,
// it adds the place that names their source: in this scope, if there is one.
func (f *Fetcher) Editable(scope string, places ...finding.Location) []finding.Location {
	isOwn := func(at finding.Location) bool { return !files.IsFetched(at.File) }
	if isOwn(places[0]) {
		return places
	}

	places = slices.Clone(places)
	places[0].Note = "where the remote source has it"

	for i := 0; i < maxNesting && !slices.ContainsFunc(places, isOwn); i++ {
		places = append(places, f.namedAt(scope, places[len(places)-1])...)
	}

	own := max(slices.IndexFunc(places, isOwn), 0)
	first := places[own]
	first.Note = ""

	return slices.Insert(slices.Delete(places, own, own+1), 0, first)
}

// namedAt returns the first place outside a file's source that names that source, or none.
func (f *Fetcher) namedAt(scope string, inside finding.Location) (places []finding.Location) {
	mount := f.tree.Mounts.Of(inside.File)

	f.mutex.Lock()
	mentions := f.mentions[mount]
	f.mutex.Unlock()

	inScope := slices.DeleteFunc(slices.Clone(mentions), func(one Mention) bool { return one.Scope != scope })

	for _, candidates := range [][]Mention{inScope, mentions} {
		for _, mention := range candidates {
			if at := mention.At(); f.tree.Mounts.Of(at.File) != mount {
				at.Note = "which names the source"
				places = append(places, at)
			}
		}

		if places != nil {
			return []finding.Location{slices.MinFunc(places, finding.CompareLocations)}
		}
	}

	return nil
}

// HasSubmodules reports whether a fetched repository may lack some of its files.
func HasSubmodules(tree files.Tree, root string) bool {
	return files.IsRegular(tree, filepath.Join(root, ".gitmodules"))
}
