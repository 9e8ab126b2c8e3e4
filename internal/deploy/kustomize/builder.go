// Package kustomize builds kustomizations with kustomize's own library, offline and in the
// sandbox, and traces each built value to the line that wrote it.
package kustomize

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"runtime"
	"slices"
	"sync"
	"unique"

	"golang.org/x/sync/errgroup"

	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/sandbox"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// timeFactor is how many times the limit on a render one build may take, since it may hold a whole cluster.
const timeFactor = 15

// Builder is the source of kustomizations. Sources that come before it, and know
// how a directory is deployed, build through it. It serves one run.
type Builder struct {
	Sandbox sandbox.Terms
	// NoBuild leaves every file as it is written.
	NoBuild bool
	// BuildsNamed builds a named directory by itself, as kustomize does, and not through the overlays outside it.
	BuildsNamed bool

	opening sync.Once
	input   deploy.Input
	names   names
	// around holds the YAML files of the repository that are outside the input.
	around []deploy.Entry
	// known are the kustomizations in and around the input, and tops those that no other includes.
	tops, known []*layer

	layers memo[string, *layer]
	plain  memo[*layer, *Build]
	states memo[[sha256.Size]byte, state]
	// parsed lets the builds that give the same object share its value.
	parsed      memo[unique.Handle[string], []document.Document]
	inventories memo[string, inventory]
	// written holds the documents of the files in which something was located, and inline those of
	// the patches inside kustomizations. They fill caches, so reading guards them.
	written, inline memo[string, []document.Document]
	reading         sync.Mutex

	conventions conventions

	mutex    sync.Mutex
	deployed map[string]bool
	builds   []*Build
}

// Request describes a build that another tool makes.
type Request struct {
	// Dir is a directory in the input's tree. If it has no kustomization, the settings must list its resources.
	Dir string
	// Scope names the build in findings.
	Scope string
	// Settings change the directory's kustomization.
	Settings []Setting
	// At is where the request is written. A failure that no step causes is reported there.
	At finding.Location
	// IsAsked says that the user wants all of the build checked, and not only the files of it that are in the input.
	IsAsked bool
	// Substitutes says that the caller fills in each ${VARIABLE}. Otherwise no error is raised where one stands.
	Substitutes bool
	// MayBeEmpty accepts a kustomization in Dir that sets no field, as Flux does.
	MayBeEmpty bool
}

// Setting is one change to a kustomization, as `kustomize edit` and Flux make them. It replaces
// namespace, namePrefix, nameSuffix, or the entry of images or replicas that has its name. It is merged
// into commonLabels or commonAnnotations, and is appended to any other list.
type Setting struct {
	// Field is a key of a kustomization, such as "patches".
	Field string
	// Value is one entry for a list, and else the field's whole value.
	Value json.RawMessage
	// Locate returns where the part of Value at a path is written. Calls to it do not overlap.
	Locate func(fieldpath.Path) finding.Location
}

// Open finds the kustomizations in and around the input. A source must call it before the other methods.
func (b *Builder) Open(ctx context.Context, input deploy.Input, entries []deploy.Entry) {
	b.opening.Do(func() {
		b.input, b.names, b.deployed = input, newNames(input, entries), map[string]bool{}
		b.search(ctx, entries)
	})
}

// Around returns the YAML files outside the input that may say how it is deployed: those of its git repository.
func (b *Builder) Around() []deploy.Entry { return b.around }

// topLevel builds the kustomizations that concern the input, and that no other includes or deploys.
func (b *Builder) topLevel(ctx context.Context) []*Build {
	if b.NoBuild {
		return nil
	}

	var workers errgroup.Group

	workers.SetLimit(runtime.GOMAXPROCS(0))

	dirs := slices.DeleteFunc(b.TopDirs(), func(dir string) bool { return b.deployed[dir] || !b.concernsInput(b.layer(dir)) })
	builds := make([]*Build, len(dirs))

	for i, dir := range dirs {
		workers.Go(func() error {
			builds[i] = b.Top(ctx, dir)

			return nil
		})
	}

	_ = workers.Wait()

	return builds
}

// TopDirs returns the real paths of the kustomizations that no other includes.
func (b *Builder) TopDirs() []string {
	dirs := make([]string, len(b.tops))
	for i, top := range b.tops {
		dirs[i] = top.dir
	}

	return dirs
}

// Top builds one of TopDirs, and only once.
func (b *Builder) Top(ctx context.Context, dir string) *Build {
	top := b.layer(dir)

	return b.plain.get(top, func() *Build {
		return b.build(ctx, top, Request{Dir: dir, Scope: b.names.of(dir), At: finding.Location{File: b.names.of(top.file)}})
	})
}

// Files returns the real paths that a build of a directory reads, and none if it has no kustomization.
func (b *Builder) Files(dir string) []string {
	if top := b.layer(dir); top != nil {
		return b.filesBelow(top)
	}

	return nil
}

// Build builds a directory for a caller that reports the result itself, and may be called concurrently.
// The directory no longer counts as top-level, and the files that the build reads are checked through it.
func (b *Builder) Build(ctx context.Context, request Request) *Build {
	top := b.layerFor(request)
	build := b.build(ctx, top, request)
	build.isDeployed = true

	b.mutex.Lock()
	defer b.mutex.Unlock()

	for _, l := range b.reach(top) {
		b.deployed[l.dir] = true
	}

	b.builds = append(b.builds, build)

	return build
}

func (b *Builder) layerFor(request Request) *layer {
	if dir, err := b.input.Tree.Resolve(request.Dir); err == nil {
		request.Dir = dir
	}

	top := b.layer(request.Dir)
	if top == nil || len(request.Settings) > 0 || request.MayBeEmpty && top.isEmpty {
		return top.with(b.input.Tree, request.Dir, request.Settings)
	}

	return top
}

// HasKustomization reports whether a directory has its own.
func (b *Builder) HasKustomization(dir string) bool { return kustomizationIn(b.input.Tree, dir) != "" }

// Name returns the name under which the file at a real path is reported.
func (b *Builder) Name(realPath string) string { return b.names.of(realPath) }

func (b *Builder) layer(dir string) *layer {
	if dir == "" {
		return nil
	}

	return b.layers.get(dir, func() *layer { return readLayer(b.input.Tree, dir) })
}

// reach returns a layer and all that it includes, each once.
func (b *Builder) reach(top *layer) []*layer {
	layers, seen := []*layer{top}, map[*layer]bool{top: true, nil: true}

	for i := 0; i < len(layers); i++ {
		for _, s := range layers[i].steps {
			if inner := b.layer(s.dir); !seen[inner] {
				layers, seen[inner] = append(layers, inner), true
			}
		}
	}

	return layers
}

// stepsBelow returns the steps of a layer and of all that it includes.
func (b *Builder) stepsBelow(top *layer) []*step {
	var steps []*step
	for _, l := range b.reach(top) {
		steps = append(steps, l.steps...)
	}

	return steps
}

// memo computes each value once, however many goroutines ask for it.
type memo[K comparable, V any] struct {
	mutex  sync.Mutex
	values map[K]func() V
}

func (m *memo[K, V]) get(key K, compute func() V) V {
	m.mutex.Lock()

	value, isKnown := m.values[key]
	if !isKnown {
		if m.values == nil {
			m.values = map[K]func() V{}
		}

		value = sync.OnceValue(compute)
		m.values[key] = value
	}

	m.mutex.Unlock()

	return value()
}
