package argo

import (
	"bytes"
	"context"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/gobwas/glob"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/gitops"
	"github.com/fleetvet/fleetvet/internal/deploy/kustomize"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// skipMarker makes Argo CD pass over a file of a directory.
const skipMarker = "+argocd:skip-file-rendering"

// directory returns the node for a source of plain files. It takes those that Argo CD applies or fails on.
func (s source) directory(ctx context.Context) *deploy.Node {
	realPaths := s.files(ctx)
	node := &deploy.Node{Kind: deploy.Build, Inputs: realPaths}
	node.Render = func(context.Context, *cluster.Target) (output deploy.Output) {
		for _, realPath := range realPaths {
			if name := s.Input.Name(realPath); filepath.Ext(name) == ".jsonnet" {
				output.Unchecked = append(output.Unchecked, s.Gap(finding.Unsupported, s.from.At("path"), "%s is Jsonnet, and is not evaluated", name))
			} else if docs := s.read(realPath); docs != nil {
				output.Files, output.Documents = append(output.Files, name), append(output.Documents, docs...)
			}
		}

		output.IsMade = true

		return output.Then(s.apply)
	}

	return node
}

// files returns those that Argo CD reads.
func (s source) files(ctx context.Context) (found []string) {
	// A pattern that does not compile matches nothing, as in Argo CD.
	matches := func(pattern, name string) bool {
		compiled, err := glob.Compile(pattern)

		return err == nil && compiled.Match(name)
	}
	options := s.from.At("directory")
	include, exclude := options.At("include").Text(), options.At("exclude").Text()

	s.Input.Tree.Walk(ctx, s.place.Dir, func(path string, entry fs.DirEntry) bool {
		below, _ := filepath.Rel(s.place.Dir, path)
		below = filepath.ToSlash(below)
		isManifest := slices.Contains([]string{".yaml", ".yml", ".json", ".jsonnet"}, filepath.Ext(path))

		if !entry.IsDir() && isManifest && (include == "" || matches(include, below)) && (exclude == "" || !matches(exclude, below)) {
			if realPath := s.Resolve(s.place.Root, s.place.Dir, below); realPath != "" {
				found = append(found, realPath)
			}
		}

		return options.At("recurse").IsTrue()
	})

	return found
}

// read returns nil for a file that Argo CD passes over.
func (s source) read(realPath string) []document.Document {
	name := s.Input.Name(realPath)

	text, err := deploy.ReadText(s.Input.Tree, realPath)
	if err != nil || s.Input.Ignores(name) || bytes.Contains(text, []byte(skipMarker)) {
		return nil
	}

	// Argo CD fails on YAML that it cannot read as objects only if it has these three words.
	isManifest := filepath.Ext(name) == ".json" || bytes.Contains(text, []byte("apiVersion:")) && bytes.Contains(text, []byte("kind:")) && bytes.Contains(text, []byte("metadata:"))
	docs := document.Peek(s.Input.Tree, name)

	for i, doc := range docs {
		switch {
		case doc.Class != document.Object && !isManifest:
			return nil
		case kustomize.IsConfig(doc):
			return []document.Document{s.refused(doc, "Argo CD takes the kustomization for an object, and no cluster has that kind")}
		case doc.Class == document.Other && filepath.Ext(name) == ".json":
			return []document.Document{s.refused(doc, "Argo CD takes every JSON file for an object, and this one has no kind")}
		}

		if docs[i].Origin = (document.Written{In: s.Scope()}); doc.IsStray() {
			docs[i].Class, docs[i].Notes.Stray = document.Untyped, true
		}
	}

	return docs
}

// refused blames a file of the directory, and names the source that takes it in.
func (s source) refused(doc document.Document, reason string) document.Document {
	places := append([]finding.Location{doc.Start()}, gitops.Noted(s.from.At("path").Places(), "where its directory is named")...)

	return document.NewRemark(document.Notes{Failure: &document.Failure{Of: document.FailedArgoBuild, Reason: reason}}, s.Scope(), places...)
}
