// Package remote turns a reference to a chart, an artifact, a git revision or a file into a folder in the cache.
// It is the only code that downloads. References come from a checkout, so neither they nor the servers that they name are trusted.
package remote

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

var (
	// ErrNotCached means that the cache has no sound copy, and that Options.Fetch is off.
	ErrNotCached = errors.New("not in the cache")
	// ErrNotFound means that the server shows the repository, and that it lacks the chart, version, tag or ref.
	// A repository that is not shown may only be private, so that is an ordinary failure.
	ErrNotFound = errors.New("not found")
	// ErrRefused means that an address is private or has no TLS, and that --allow-host does not name it.
	ErrRefused = errors.New("refused")
)

// MaxParallel is how many downloads run at once.
const MaxParallel = 8

const sourceTimeout = 5 * time.Minute

// Options configure a Store.
type Options struct {
	Dir   string // the cache
	Fetch bool   // whether the network may be used
	// AllowsHost reports whether a host may be private or lack TLS. Nil allows none.
	AllowsHost func(host, port string) bool
	// Progress is called, by one goroutine at a time, when the fetch of a source starts or ends.
	Progress func(done, started int)

	// Lookup and Roots replace the system's resolver and certificate authorities in tests.
	Lookup func(ctx context.Context, network, host string) ([]netip.Addr, error)
	Roots  *x509.CertPool
}

// Fetched is a source's verified copy in the cache. It must not be modified.
type Fetched struct {
	// Path is the real path of a folder, which for a chart holds Chart.yaml. For a File that is no .tgz it is that of the file.
	Path    string
	Version string // the version, tag or ref that the source resolved to
	Digest  string // of the manifest or the download; for git, the commit
}

// Resolution says what became of a source.
type Resolution struct {
	Source     Source
	Version    string
	Digest     string
	Downloaded bool // in this run
}

// Store serves one run, in which it resolves each source once. It is safe for concurrent use.
type Store struct {
	options Options
	cache   *cache
	network *network
	slots   chan struct{}
	timeout time.Duration

	sources  memo[Source, Fetched]
	contents memo[Source, content]
	indexes  memo[string, index]

	mutex         sync.Mutex
	resolved      map[Source]Resolution
	started, done int
}

// target is what a source resolves to.
type target struct {
	// id is the same for all sources that resolve to this content. It is zero if only a download can tell.
	id      Source
	version string
	// download fills work.tree, and returns the digest.
	download func(ctx context.Context, work workspace) (string, error)
	file     string // the name of the tree's only file, for a File
}

// content is a target in the cache.
type content struct {
	record
	isNew bool
}

// DefaultDir returns the cache's directory, or "" if the user has none.
func DefaultDir() string {
	dir, err := os.UserCacheDir()
	if err == nil {
		dir = filepath.Join(dir, "fleetvet")
	}

	return cmp.Or(os.Getenv("FLEETVET_CACHE"), dir)
}

// New touches neither the disk nor the network.
func New(options Options) *Store {
	return &Store{
		options: options, cache: newCache(options.Dir), network: newNetwork(options),
		slots: make(chan struct{}, MaxParallel), timeout: sourceTimeout, resolved: map[Source]Resolution{},
	}
}

// Root returns the real path below which every Fetched.Path lies. It may not exist yet, and is "" without Options.Dir.
func (s *Store) Root() string { return s.cache.root() }

// Get returns the source's copy. Without Options.Fetch, a movable source gives what it last resolved to.
// An error starts with the source, and holds no credentials.
func (s *Store) Get(ctx context.Context, source Source) (Fetched, error) {
	source, err := source.normalized()
	if err != nil {
		return Fetched{}, failure{source, err}
	}

	return s.sources.do(ctx, source, func() (Fetched, error) {
		found, err := s.find(ctx, source)
		if err != nil {
			return Fetched{}, failure{source, err}
		}

		s.mutex.Lock()
		defer s.mutex.Unlock()

		s.resolved[source] = Resolution{Source: source, Version: found.Version, Digest: found.Digest, Downloaded: found.isNew}

		return Fetched{Path: s.cache.path(found.record), Version: found.Version, Digest: found.Digest}, nil
	})
}

// Resolved returns the sources that Get has returned a copy of, sorted.
func (s *Store) Resolved() []Resolution {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	return slices.SortedFunc(maps.Values(s.resolved), func(a, b Resolution) int {
		return cmp.Or(cmp.Compare(a.Source.String(), b.Source.String()), cmp.Compare(recordName(a.Source), recordName(b.Source)))
	})
}

func (s *Store) find(ctx context.Context, source Source) (content, error) {
	last, err := s.cache.load(source)
	if !s.options.Fetch || err == nil && source.isPinnedTo(last) {
		return content{record: last}, err
	}

	s.count(&s.started)
	defer s.count(&s.done)

	s.slots <- struct{}{}
	defer func() { <-s.slots }()

	ctx, cancel := context.WithTimeoutCause(ctx, s.timeout, fmt.Errorf("the download took more than %s", s.timeout))
	defer cancel()

	found, err := s.fetch(ctx, source)

	switch {
	case errors.Is(err, ErrNotFound):
		s.cache.forget(source)
	case err != nil:
		err = cmp.Or(context.Cause(ctx), err)
	case found.record != last:
		err = s.cache.save(source, found.record)
	}

	return found, err
}

func (s *Store) fetch(ctx context.Context, source Source) (content, error) {
	resolve := map[Kind]func(context.Context, Source) (target, error){
		Index: s.resolveChart, OCI: s.network.resolveArtifact, Git: s.network.resolveRevision, File: s.network.resolveFile,
	}[source.Kind]

	goal, err := resolve(ctx, source)
	if err != nil {
		return content{}, err
	}

	install := func() (record, error) {
		return retried(ctx, s.network, func() (record, error) { return s.cache.install(ctx, goal) })
	}

	if goal.id == (Source{}) {
		stored, err := install()

		return content{record: stored, isNew: true}, err
	}

	found, err := s.contents.do(ctx, goal.id, func() (content, error) {
		if stored, err := s.cache.load(goal.id); err == nil {
			return content{record: stored}, nil
		}

		stored, err := install()
		if err != nil {
			return content{}, err
		}

		return content{record: stored, isNew: true}, s.cache.save(goal.id, stored)
	})
	found.Version = goal.version

	return found, err
}

func (s *Store) count(counter *int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	*counter++

	if s.options.Progress != nil {
		s.options.Progress(s.done, s.started)
	}
}

// failure is the one way out for errors, since those of libraries and of git quote whole URLs.
type failure struct {
	source Source
	cause  error
}

func (f failure) Error() string { return f.source.String() + ": " + redact(f.cause.Error()) }
func (f failure) Unwrap() error { return f.cause }

// memo computes the value of each key once. Other callers wait for it.
type memo[K comparable, V any] struct {
	mutex sync.Mutex
	calls map[K]func() (V, error)
}

func (m *memo[K, V]) do(ctx context.Context, key K, compute func() (V, error)) (V, error) {
	m.mutex.Lock()

	if m.calls == nil {
		m.calls = map[K]func() (V, error){}
	}

	call, isKnown := m.calls[key]
	if !isKnown {
		call = sync.OnceValues(compute)
		m.calls[key] = call
	}

	m.mutex.Unlock()

	value, err := call()
	if err != nil && !isKnown && errors.Is(ctx.Err(), context.Canceled) {
		// That this caller gave up says nothing to a later one.
		m.mutex.Lock()
		delete(m.calls, key)
		m.mutex.Unlock()
	}

	return value, err
}
