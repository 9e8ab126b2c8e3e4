package discover

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/argo"
	"github.com/fleetvet/fleetvet/internal/deploy/file"
	"github.com/fleetvet/fleetvet/internal/deploy/gitops"
	"github.com/fleetvet/fleetvet/internal/deploy/kustomize"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

// surveyed is what one look at a file's text has shown.
type surveyed struct {
	// guess, if set, says why the file is foreign, unless something lists or names it.
	guess *guess
	// isOfTemplate says that the kustomization that lists it is a template, and so declares nothing.
	isOfTemplate bool
	// mayTeach is false if it holds none of the kinds that the target learns.
	mayTeach bool
	// mayEnforce is false if it holds no policy that fleetvet runs.
	mayEnforce bool
	// buildOptions are those that it gives to Argo CD's kustomize.
	buildOptions []string
	// objects are Flux's and Argo CD's, and tests are addressed to a test harness.
	objects, tests []document.Document
}

// candidate is a file that a guess may take for another tool's.
type candidate struct {
	file.File
	// text is in UTF-8.
	text []byte
	// isTyped says that it has an apiVersion, and isChartData that it lies in a chart, outside its crds/.
	isTyped, isChartData bool
}

// survey reads each manifest once, to learn what it is before anything is parsed for a check.
func (g *graph) survey() {
	manifests := slices.DeleteFunc(slices.Clone(g.entries), func(one *entry) bool {
		return one.isDir || one.isOwned || one.err != nil || !one.isNamed && !deploy.IsManifestName(one.path) || one.data == nil && g.input().Ignores(one.path)
	})

	deploy.Each(g.ctx, manifests, g.look)
	g.surveyDirectories()

	var kustomizations []string

	g.declared, g.leading = map[string][]document.Document{}, map[string]bool{}

	for _, one := range manifests {
		if one.guess = cmp.Or(g.guessAbove(one), one.guess); one.isNamed {
			one.guess = nil
		}

		if one.guess == nil {
			g.BuildOptions = append(g.BuildOptions, one.buildOptions...)
		}

		switch {
		case one.guess != nil:
			// It is no root, but something may deploy it.
			g.leading[one.real] = one.objects != nil
		case kustomize.IsName(one.path) && one.data == nil && !g.input().IsChartTemplate(one.real):
			kustomizations = append(kustomizations, g.directoryOf(one))

			fallthrough
		default:
			g.note(one)
		}

		g.leading[one.real] = g.leading[one.real] || one.mayEnforce
	}

	if g.BuildsNamed && !slices.ContainsFunc(g.entries, func(one *entry) bool { return one.isNamed && (!one.isDir || !g.Builder.IsBuildable(one.real)) }) {
		kustomizations = slices.DeleteFunc(kustomizations, func(dir string) bool { return !g.isAsked(dir) })
	}

	slices.Sort(kustomizations)
	g.topDirs = g.Builder.Know(g.ctx, slices.Compact(kustomizations))
}

func (g *graph) fileOf(one *entry) file.File {
	return file.File{Input: g.input(), Path: one.path, Data: one.data, IsNamed: one.isNamed}
}

func (g *graph) look(one *entry) {
	c := candidate{File: g.fileOf(one)}

	// The file's own node reports what cannot be read.
	data, err := c.Read()
	if one.mayTeach = true; err != nil {
		return
	}

	if c.text, _ = yamlread.ToUTF8(data); gitops.IsMentioned(c.text) {
		one.objects = slices.DeleteFunc(slices.Collect(c.Documents(data)), func(doc document.Document) bool { return gitops.KindOf(doc) == gitops.Other })
	}

	one.buildOptions = argo.BuildOptionsIn(c.text)
	one.tests, one.mayTeach = testsIn(c), yamlread.MayHold(c.text, cluster.LearnedKinds())
	one.mayEnforce = one.mayTeach && cluster.MentionsPolicy(c.text)

	// Whether a kustomization is a template shows when it is built.
	if one.isNamed || one.isAround && one.objects == nil || kustomize.IsName(one.path) {
		return
	}

	isBelow, isCRD := g.inChart(one.real)
	c.isTyped, c.isChartData = bytes.Contains(c.text, []byte("apiVersion")), isBelow && !isCRD

	// Helm applies the files in crds/ as they are.
	if !isCRD {
		one.guess = firstGuess(func(row *guess) bool { return row.file != nil && row.file(c) })
	}
}
