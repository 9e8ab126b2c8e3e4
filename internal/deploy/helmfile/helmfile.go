// Package helmfile turns a helmfile into the releases of each of its environments. What it cannot follow is counted, and is never an error.
package helmfile

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/gitops"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// maxLoads limits the files and environments of one helmfile, which may include itself.
const maxLoads = 2000

// maxReleases limits those of one helmfile in all its environments, as for Flux and Argo CD.
const maxReleases = 5000

var rootName = regexp.MustCompile(`(^|/)helmfile(\.d/[^/]+)?\.ya?ml(\.gotmpl)?$`)

// IsName reports whether helmfile reads a file of this path without being told to.
func IsName(path string) bool { return rootName.MatchString(filepath.ToSlash(path)) }

// Plan is what a helmfile deploys.
type Plan struct {
	// Nodes that are only counted have no Root, and nothing to fetch.
	Nodes []*deploy.Node
	// Files are the real paths of the helmfile, and of those that it includes.
	Files []string
}

type planner struct {
	Plan
	*gitops.Checkout

	ctx          context.Context //nolint:containedctx // a planner is one call of Read
	environments []string
	counted      map[string]bool
	loads        int
}

// Read plans the releases of the helmfile with this name in the input.
func Read(ctx context.Context, checkout *gitops.Checkout, name string) Plan {
	p := &planner{Checkout: checkout, ctx: ctx, counted: map[string]bool{}}

	// The first pass also learns the environments. If it names some, default is one only if it is among them.
	if p.follow(name, "default", nil, nil); len(p.environments) > 0 && !slices.Contains(p.environments, "default") {
		p.Nodes, p.counted = nil, map[string]bool{}
	}

	for _, environment := range slices.Clone(p.environments) {
		if environment != "default" {
			p.follow(name, environment, nil, nil)
		}
	}

	return p.Plan
}

// state is one helmfile in one environment.
type state struct {
	*planner

	dir, environment string
	// parts are its documents and those of its bases. A later one wins.
	parts []gitops.Field
	// The values are the helmfile's own defaults, then the environment's, then those that a parent gives.
	defaults, own, given []source
	releases, children   []gitops.Field
	// inputs are the files that have been read, and gaps say why any value may differ.
	inputs []string
	gaps   []finding.Unchecked
}

func (s *state) values() (layers []gitops.Field) {
	for _, one := range slices.Concat(s.defaults, s.own, s.given) {
		if one.gap == nil {
			layers = append(layers, one.Field)
		}
	}

	return layers
}

func (s *state) last(key string) gitops.Field { return lookUp(s.parts, key) }

func (p *planner) follow(name, environment string, given []source, inputs []string) {
	s := &state{planner: p, dir: filepath.Dir(name), environment: environment, given: given, inputs: slices.Clone(inputs)}
	if !s.load(name) {
		return
	}

	declares := func(part gitops.Field) bool { return part.At("environments", environment).Term != nil }
	if environment != "default" && s.last("environments").Exists() && !slices.ContainsFunc(s.parts, declares) {
		return
	}

	for _, one := range slices.Concat(s.defaults, s.own, s.given) {
		if one.gap != nil {
			s.gaps = append(s.gaps, *one.gap)
		}
	}

	// An unknown value may also have kept a release from being listed.
	for _, gap := range s.gaps {
		s.count(deploy.Part, gap)
	}

	for _, release := range s.releases {
		if len(p.Nodes) >= maxReleases {
			s.count(deploy.Part, finding.TooLarge.At(finding.Location{File: name}, "the helmfile has more than %d releases, and the rest are left out", maxReleases))

			break
		}

		own := *s
		own.inputs = slices.Clone(s.inputs)
		own.release(release)
	}

	for _, child := range s.children {
		path := child
		if !child.IsText() {
			path = child.At("path")
		}

		for _, name := range s.include(path) {
			p.follow(name, environment, append(s.sources(child.At("values").Items(), gitops.Field{}, nil), given...), s.inputs)
		}
	}
}

// include returns the helmfiles at a path, and counts a path that leads to none.
func (s *state) include(path gitops.Field) []string {
	names := s.glob(path.Text())
	if len(names) == 0 {
		s.count(deploy.Part, finding.RemoteSource.At(path.Place(), "this helmfile is not in the input"))
	}

	return names
}

// environments matches that key of a helmfile, with all below it.
var environments = regexp.MustCompile(`(?m)^environments:.*(\n([ #].*)?)*`)

// load reads a helmfile or a base. Each of its parts is rendered with the values of those before it.
func (s *state) load(name string) bool {
	realPath, _ := s.Input.Tree.Resolve(name)
	data, err := deploy.ReadText(s.Input.Tree, name)
	text, line := strings.ReplaceAll(string(data), "\r\n", "\n"), 0
	s.inputs = append(s.inputs, name)

	if s.loads++; err != nil || s.loads > maxLoads {
		s.count(deploy.Part, finding.NotBuilt.At(finding.Location{File: name}, "it cannot be read, or more than %d helmfiles are included", maxLoads))

		return false
	}

	for part := range strings.SplitSeq(text, "\n---\n") {
		// Before version 1, every helmfile was a template, and a part saw its own environments.
		if at := environments.FindStringIndex(part); at != nil && strings.Contains(part, "{{") {
			early, _ := s.parse(name, part[at[0]:at[1]], line+strings.Count(part[:at[0]], "\n"), true, nil)
			s.absorb(early)
		}

		maps, gap := s.parse(name, part, line, true, nil)
		if maps == nil && filepath.Ext(name) != ".gotmpl" {
			if plain, broken := s.parse(name, part, line, false, nil); broken == nil {
				maps, gap = plain, nil
			}
		}

		// Plain YAML that does not parse is left to be reported as any such file is.
		if gap == nil || strings.Contains(text, "{{") {
			s.Files = append(s.Files, realPath)
		}

		if gap != nil && maps == nil {
			s.count(deploy.Part, *gap)

			return false
		} else if gap != nil {
			s.gaps = append(s.gaps, *gap)
		}

		if line += strings.Count(part, "\n") + 2; !s.absorb(maps) {
			return false
		}
	}

	return true
}

// absorb adds the documents of a part, each after its bases. Its releases replace those of an earlier part.
func (s *state) absorb(parts []gitops.Field) bool {
	for _, part := range parts {
		earlier, releases := s.releases, []gitops.Field(nil)

		for _, base := range part.At("bases").Items() {
			names := s.include(base)
			if s.releases = nil; len(names) == 0 || !s.load(names[0]) {
				return false
			}

			releases = append(releases, s.releases...)
		}

		if s.releases = slices.Concat(releases, part.At("releases").Items()); s.releases == nil {
			s.releases = earlier
		}

		for name := range part.At("environments").Entries() {
			if !slices.Contains(s.environments, name) {
				s.environments = append(s.environments, name)
			}
		}

		if part.At("releases").IsText() {
			s.gaps = append(s.gaps, unknownAt(part.At("releases").Place()))
		}

		own := part.At("environments", s.environment)
		s.parts, s.children = append(s.parts, part), append(s.children, part.At("helmfiles").Items()...)
		s.defaults = append(s.defaults, s.sources(part.At("values").Items(), gitops.Field{}, nil)...)

		for _, item := range slices.Concat(own.At("values").Items(), own.At("secrets").Items()) {
			s.own = append(s.own, s.sources([]gitops.Field{item}, own.At("missingFileHandler"), nil)...)
		}
	}

	return true
}

// count adds a node that is only counted, once for all environments.
func (s *state) count(kind deploy.Kind, left finding.Unchecked) {
	if key := fmt.Sprint(left.At.File, left.At.Line, left.Message); !s.counted[key] {
		s.counted[key] = true
		s.Nodes = append(s.Nodes, &deploy.Node{Kind: kind, Inputs: s.realInputs(), Render: deploy.Output{Unchecked: []finding.Unchecked{left}}.Unit()})
	}
}

func (s *state) realInputs() (realPaths []string) {
	for _, name := range s.inputs {
		if realPath, err := s.Input.Tree.Resolve(name); err == nil {
			realPaths = append(realPaths, realPath)
		}
	}

	return realPaths
}
