package discover

import (
	"bytes"
	"path/filepath"
	"slices"

	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/flux"
	"github.com/fleetvet/fleetvet/internal/deploy/gitops"
	"github.com/fleetvet/fleetvet/internal/deploy/kustomize"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// The input may be only a part of the repository, as under a pre-commit hook. The declarations
// are then still followed from their roots, but only the builds that lead to the input are made.

// ask decides how much of a node the user wants checked.
func (g *graph) ask(one *task, parent *task) {
	asked := slices.DeleteFunc(slices.Clone(one.Inputs), func(file string) bool { return !g.isAsked(file) })
	isChartAsked := slices.ContainsFunc(append(slices.Clip(one.Inputs), one.Root), func(dir string) bool { return g.charts[dir].path != "" })

	isBuildAsked := one.Kind == deploy.Build && (g.isAsked(one.Root) || slices.ContainsFunc(asked, func(file string) bool {
		return filepath.Dir(file) == one.Root && kustomize.IsName(file)
	}))
	isParentAsked := parent != nil && parent.Asked == deploy.Wholly

	one.Asked = deploy.Wholly
	if isChartAsked || isBuildAsked || one.by != nil && (!g.IsPartial && (parent == nil || parent.Kind != deploy.Release) || isParentAsked || g.isDeclarationAsked(*one.by)) {
		return
	}

	isFed := one.by != nil && g.feeds(append(flux.Needs(*one.by), one.Needs...))
	isChanged := parent != nil && parent.changesAll

	// A plain resource is only itself, so what else its build declares is not affected by it.
	one.changesAll = isFed || isChanged || slices.ContainsFunc(asked, func(file string) bool {
		return one.Kind == deploy.Part || kustomize.IsName(file) || g.listed().Role(file) > kustomize.Resource
	})

	switch {
	case one.Kind == deploy.Release && (isFed || len(asked) > 0), isFed && one.Fetch != nil:
		// Any value may change any object of a chart, and another version any object of a source.
	case isFed || isChanged || len(asked) > 0:
		one.Asked = deploy.Partly
	default:
		one.Asked = deploy.Unasked
		g.skipValues(one)
	}
}

// feeds reports whether a file of the input holds one of the sources, or may define one of the ConfigMaps and Secrets.
func (g *graph) feeds(needs []finding.Ref) bool {
	return slices.ContainsFunc(needs, func(ref finding.Ref) bool {
		if ref.Kind == "ConfigMap" || ref.Kind == "Secret" {
			return g.mayDefine(g.askedFiles(), ref.Name)
		}

		return slices.ContainsFunc(g.askedFiles(), func(file string) bool {
			return slices.ContainsFunc(g.byReal[file].objects, func(doc document.Document) bool { return doc.Kind() == ref.Kind && doc.Name() == ref.Name })
		})
	})
}

// skipValues tells the other releases where one that is not rendered takes values from, since it may read what they do not.
func (g *graph) skipValues(one *task) {
	if one.Kind != deploy.Release {
		return
	}

	chart := g.input().Name(one.Root)
	for _, file := range one.Inputs {
		g.Charts.Sharing.Skip(chart, g.input().Name(file))
	}

	if one.by != nil {
		g.Charts.Sharing.Skip(chart, one.by.Doc.File)
	}
}

func (g *graph) isDeclarationAsked(by gitops.Declaration) bool {
	file := by.Doc.Place().File

	return g.input().Covers(file) && !g.input().Ignores(file)
}

// askedFiles returns the real paths of the input's files.
func (g *graph) askedFiles() []string {
	if g.asked == nil {
		for _, one := range g.entries {
			if !one.isAround && !one.isDir && one.data == nil && !one.isOwned {
				g.asked = append(g.asked, one.real)
			}
		}
	}

	return g.asked
}

// listed says what the kustomizations list, before any is built.
func (g *graph) listed() *kustomize.Uses {
	if g.roles == nil {
		g.roles = g.Builder.Uses(nil)
	}

	return g.roles
}

// mayDefine reports whether some files may define, patch or fill the ConfigMap or the Secret of a name.
func (g *graph) mayDefine(realPaths []string, name string) bool {
	if g.defines == nil {
		g.defines = map[[2]string]bool{}
	}

	return slices.ContainsFunc(realPaths, func(file string) bool {
		if _, isKnown := g.defines[[2]string{file, name}]; !isKnown {
			text, _ := deploy.ReadText(g.input().Tree, file)
			g.defines[[2]string{file, name}] = bytes.Contains(text, []byte(name)) && slices.ContainsFunc(document.Read(file, text), func(doc document.Document) bool {
				return gitops.IsReferent(doc) && doc.Name() == name || doc.Class != document.Object || kustomize.IsConfig(doc)
			})
		}

		return g.defines[[2]string{file, name}]
	})
}
