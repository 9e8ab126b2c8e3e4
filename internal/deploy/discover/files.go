package discover

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/file"
	"github.com/fleetvet/fleetvet/internal/deploy/kustomize"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// addFiles adds a node for each file that is not checked with a release or a directory of Argo CD's.
func (g *graph) addFiles() error {
	for _, one := range g.checked {
		for _, file := range one.Inputs {
			if one.Kind == deploy.Release {
				g.taken[g.input().Name(file)] = true
			}
		}
	}

	g.uses = g.Builder.Uses(g.checkedNodes())
	g.Nodes = append(g.Nodes, &deploy.Node{IsDeferred: true, Render: g.uses.Untested})

	// A file that a named kustomization takes in is a part of it, wherever it is.
	for _, file := range slices.Sorted(maps.Keys(g.uses.Wanted)) {
		if name := g.input().Name(file); g.byReal[file] == nil && g.IsFile(file) && !g.input().Ignores(name) {
			g.entries = append(g.entries, &entry{path: name, real: file, isAround: true, surveyed: surveyed{mayTeach: true}})
		}
	}

	for _, one := range g.entries {
		if one.isOwned || g.taken[one.path] || one.isAround && !g.uses.Wanted[one.real] {
			continue
		}

		if err := g.addFile(one); err != nil {
			return err
		}
	}

	return nil
}

func (g *graph) addFile(one *entry) error {
	isRead := one.isNamed || deploy.IsManifestName(one.path)
	isIgnored := one.data == nil && g.input().Ignores(one.path)
	isOtherFormat := g.ForPolicies && !one.isDir && one.data == nil && !isIgnored && isOtherFormat(one.path) && (!one.isNamed || !g.ParsesAnyName)

	switch {
	case isIgnored && (isRead || one.isDir || one.err != nil):
		g.count(finding.Ignored.Of(one.path))
	case errors.Is(one.err, files.ErrOutside):
		g.count(finding.Outside.Of(one.path))
	case one.err != nil:
		g.Nodes = append(g.Nodes, &deploy.Node{Render: file.Unreadable(one.path, one.err).Unit()})
	case one.isDir:
	case isOtherFormat && one.isNamed:
		return fmt.Errorf("%s is in a format that conftest reads and fleetvet does not: policies get only YAML and JSON", one.path)
	case isOtherFormat && !isHousekeeping(one.path):
		g.count(finding.NotEvaluated.At(finding.Location{File: one.path}, "your policies get only YAML and JSON"))
	case g.ForPolicies && filepath.Base(one.path) == config.FileName:
		g.count(finding.NotKubernetes.At(finding.Location{File: one.path}, "your policies are not given fleetvet's configuration"))
	case isRead:
		g.Nodes = append(g.Nodes, g.fileNode(one))
	case files.IsArchive(one.path):
		g.count(finding.NotKubernetes.At(finding.Location{File: one.path}, "an archive is rendered only if it is named"))
	}

	return nil
}

func (g *graph) fileNode(one *entry) *deploy.Node {
	node := &deploy.Node{Evidence: deploy.Found, IsDeferred: !one.mayTeach, Render: g.fileOf(one).Render}
	node.Digest = g.digestOf(&deploy.Node{Inputs: []string{one.real}})
	_, isCRD := g.inChart(one.real)
	isSkipped := isCRD && g.isSkippedCRD(one.real)

	switch {
	case one.isNamed, (g.uses.IsRead(one.real) || g.uses.Role(one.real) != kustomize.Unlisted) && !one.isOfTemplate:
		node.Evidence = deploy.Declared
	case one.guess != nil && !(isCRD && slices.ContainsFunc(files.Above(one.real), func(dir string) bool { return g.read[dir] })):
		return g.foreignFile(one)
	}

	return node.Then(func(doc document.Document) document.Document {
		doc = g.uses.Prepare(recognise(doc), one.real)

		if doc.Notes.ChartCRD = isCRD; isSkipped {
			doc = doc.With(document.Gap{IsGuess: true, Unchecked: finding.Undeployed.At(doc.Start(), "every release of its chart leaves out crds/")})
		}

		// A hook names each changed file, so a named one may still be a patch.
		if doc.IsUnclaimed() && doc.Stage == document.Authored && !doc.IsPartial() && one.data == nil {
			doc = g.guessPatch(doc, one.real)
		}

		if node.Evidence == deploy.Found {
			doc = g.guessValues(doc)
		}

		return doc
	})
}

// isSkippedCRD reports whether the chart that holds a file is only ever deployed without its crds/.
func (g *graph) isSkippedCRD(realPath string) bool {
	var takes []bool

	for _, dir := range files.Above(realPath) {
		chart := g.input().Name(dir)
		for _, one := range g.checked {
			if isTaken, isRendered := one.output.TakesCRDs[chart]; isRendered {
				takes = append(takes, isTaken)
			}
		}
	}

	return takes != nil && !slices.Contains(takes, true)
}

// foreignFile counts another tool's file. As under conftest, the user's policies still see what parses.
func (g *graph) foreignFile(one *entry) *deploy.Node {
	return &deploy.Node{IsDeferred: true, Render: func(context.Context, *cluster.Target) deploy.Output {
		c := candidate{File: g.fileOf(one)}
		c.text, _ = deploy.ReadText(g.input().Tree, one.path)
		output := deploy.Output{Unchecked: []finding.Unchecked{one.guess.of(one.path)}}

		if !bytes.Contains(c.text, []byte("apiVersion")) && !bytes.Contains(c.text, []byte("kind")) && !kustomize.IsName(one.path) && one.guess.dir != nil {
			output.Unchecked[0].Reason = finding.NotKubernetes
		}

		if g.ForPolicies && c.firstUnreadable(c.text) == 0 {
			output.Files = []string{one.path}

			for doc := range c.Documents(c.text) {
				output.Documents = append(output.Documents, doc.As(document.Other))
			}
		}

		return output
	}}
}
