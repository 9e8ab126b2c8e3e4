// Package kustomize builds kustomizations with kustomize's own library, offline and in the
// sandbox, and traces each built value to the line that wrote it.
package kustomize

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"sync"
	"unique"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/helm"
	"github.com/fleetvet/fleetvet/internal/deploy/sandbox"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// timeFactor is how many times the limit on a render one build may take, since it may hold a whole cluster.
const timeFactor = 15

// Builder makes the builds of one run. It is safe for concurrent use.
type Builder struct {
	Input   *deploy.Input
	Sandbox sandbox.Terms
	// Charts renders the entries of helmCharts, for the Target.
	Charts helm.Renderer
	Target *cluster.Target
	// NoBuild says that no build will be asked for, so every file stays as it is written.
	NoBuild bool

	// known are the kustomizations in and around the input.
	known []*kustomization

	kustomizations memo[string, *kustomization]
	states         memo[[sha256.Size]byte, state]
	// parsed lets the builds that give the same object share its value.
	parsed      memo[unique.Handle[string], []document.Document]
	inventories memo[string, inventory]
	// written holds the documents of the files in which something was located, and inline those of the patches inside kustomizations.
	written, inline memo[string, []document.Document]

	mutex  sync.Mutex
	builds map[*deploy.Node]*Build
}

// Request describes a build.
type Request struct {
	// Dir is a directory in the input's tree. If it has no kustomization, the settings must list its resources.
	Dir string
	// Scope names the build in findings.
	Scope string
	// Settings change the directory's kustomization.
	Settings []Setting
	// At is where the request is written. A failure that no step causes is reported there.
	At finding.Location
	// WhyAbsent, if set, says why another tool may write a missing file before the build, or returns "".
	WhyAbsent func(path string, isSecret bool) string
	// WarnsOfVariables says that no tool is known to fill in a ${VARIABLE}, and none is known not to.
	WarnsOfVariables bool
	// IsLenient reads the kustomization in Dir as Flux does: it may be empty, an unknown key is dropped, and a number may stand for text.
	IsLenient bool
	// KubeVersion and APIVersions are for each entry of helmCharts that has none of its own.
	KubeVersion string
	APIVersions []string
	// Refuses, if set, says why the tool cannot build an entry of a kustomization's field that names these paths, or returns "".
	Refuses func(field string, paths []string) string

	// served holds files that are not on disk, by their paths.
	served map[string][]byte
}

// Setting is one change to a kustomization, as `kustomize edit` and Flux make them. It replaces
// namespace, namePrefix, nameSuffix, or the entry of images or replicas that has its name. It is merged
// into commonLabels or commonAnnotations, and is appended to any other list.
type Setting struct {
	// Field is a key of a kustomization, such as "patches".
	Field string
	// Value is one entry for a list, and else the field's whole value.
	Value json.RawMessage
	// Locate returns where the part of Value at a path is written.
	Locate func(fieldpath.Path) finding.Location
	// IfUnmatched, if set, gives the documents to add to the output if it is a patch whose target selects nothing.
	IfUnmatched func() []document.Document
}

// Build builds a directory for a node, whose files are then checked through it.
func (b *Builder) Build(ctx context.Context, node *deploy.Node, request Request) deploy.Output {
	build := b.build(ctx, b.kustomizationFor(request), request)

	b.mutex.Lock()
	if b.builds == nil {
		b.builds = map[*deploy.Node]*Build{}
	}

	b.builds[node] = build
	b.mutex.Unlock()

	return build.output()
}

// Image returns the entry for an image in a directory's own kustomization, or nil.
func (b *Builder) Image(dir, name string) (entry *ast.Term) {
	if k := b.kustomization(dir); k != nil {
		for _, s := range k.steps {
			if s.is("images") && terms.Text(s.term(), "name") == name {
				entry = s.term()
			}
		}
	}

	return entry
}

// Files returns the real paths that a build of a directory reads, and none if it has no kustomization.
func (b *Builder) Files(dir string) (all []string) {
	for _, k := range b.reach(b.kustomization(dir)) {
		all = append(all, k.file)
		for _, s := range k.steps {
			if all = append(all, s.files...); s.isChart() && s.chart.dir != "" {
				all = append(all, s.chart.dir)
			}
		}
	}

	return all
}

func (b *Builder) kustomizationFor(request Request) *kustomization {
	if dir, err := b.Input.Tree.Resolve(request.Dir); err == nil {
		request.Dir = dir
	}

	top := b.kustomization(request.Dir)
	if request.IsLenient && top != nil && top.invalid != nil {
		top = readKustomization(b.Input, request.Dir, true)
	}

	if top == nil || len(request.Settings) > 0 || request.IsLenient && (top.isEmpty || top.tolerated != nil) {
		return top.with(b.Input, request.Dir, request.Settings)
	}

	return top
}

// HasKustomization reports whether a directory has its own.
func (b *Builder) HasKustomization(dir string) bool { return kustomizationIn(b.Input.Tree, dir) != "" }

func (b *Builder) kustomization(dir string) *kustomization {
	if dir == "" {
		return nil
	}

	return b.kustomizations.get(dir, func() *kustomization { return readKustomization(b.Input, dir, false) })
}

// reach returns a kustomization and all that it includes, each once.
func (b *Builder) reach(top *kustomization) []*kustomization {
	if top == nil {
		return nil
	}

	kustomizations, seen := []*kustomization{top}, map[*kustomization]bool{top: true, nil: true}

	for i := 0; i < len(kustomizations); i++ {
		for _, s := range kustomizations[i].steps {
			if inner := b.kustomization(s.dir); !seen[inner] {
				kustomizations, seen[inner] = append(kustomizations, inner), true
			}
		}
	}

	return kustomizations
}

// stepsBelow returns the steps of a kustomization and of all that it includes.
func (b *Builder) stepsBelow(top *kustomization) []*step {
	var steps []*step
	for _, k := range b.reach(top) {
		steps = append(steps, k.steps...)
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
