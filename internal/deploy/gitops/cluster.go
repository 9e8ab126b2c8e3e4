package gitops

import (
	"bytes"
	"io/fs"
	"slices"

	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/document"
)

// cluster is what one installation of Flux or Argo CD manages. The directory of its root declarations stands for it.
type cluster struct {
	dir, name string
	// objects holds, by kind, namespace and name, the objects that declarations refer to.
	objects map[[3]string]document.Document
	// hasLoose says that the files in dir have been searched.
	hasLoose bool
	// postponed holds the deployments that are built only if something refers to their objects.
	postponed []*deployment
}

func (r *run) clusterOf(dir string) *cluster {
	if r.clusters[dir] == nil {
		r.clusters[dir] = &cluster{dir: dir, name: r.Builder.Name(dir), objects: map[[3]string]document.Document{}}
	}

	return r.clusters[dir]
}

func identityOf(doc document.Document) [3]string {
	return [3]string{doc.Text("kind"), doc.Text("metadata", "namespace"), doc.Text("metadata", "name")}
}

func isReferent(doc document.Document) bool {
	return kindOf(doc) == gitRepository || doc.Text("apiVersion") == "v1" && slices.Contains([]string{"ConfigMap", "Secret"}, doc.Text("kind"))
}

// learn records objects. A later one replaces an earlier, as a substituted object replaces the built one.
func (c *cluster) learn(docs []document.Document) {
	for _, doc := range docs {
		if isReferent(doc) {
			c.objects[identityOf(doc)] = doc
		}
	}
}

// find returns an object. One without a namespace may be applied to any.
func (c *cluster) find(kind, namespace, name string) (document.Document, bool) {
	doc, isFound := c.objects[[3]string{kind, namespace, name}]
	if !isFound {
		doc, isFound = c.objects[[3]string{kind, "", name}]
	}

	return doc, isFound
}

// lookUp is find for an object that no build will produce any more. It may still be a file in the cluster's directory.
func (r *run) lookUp(c *cluster, kind, namespace, name string) (document.Document, bool) {
	if _, isFound := c.find(kind, namespace, name); !isFound {
		r.resume(c, name)
	}

	if doc, isFound := c.find(kind, namespace, name); isFound || c.hasLoose {
		return doc, isFound
	}

	c.hasLoose = true

	var entries []deploy.Entry

	r.input.Tree.Walk(r.ctx, c.dir, func(path string, entry fs.DirEntry) bool {
		if !entry.IsDir() {
			entries = append(entries, deploy.Entry{Path: r.Builder.Name(path), Real: path})
		}

		// What a kustomization holds is not applied as it is written.
		return entry.IsDir() && !r.Builder.HasKustomization(path)
	})

	if r.Builder.HasKustomization(c.dir) {
		entries = nil
	}

	loose := map[[3]string][]document.Document{}

	for _, doc := range slices.Concat(r.readMatching(entries, func(data []byte) bool {
		return bytes.Contains(data, []byte("ConfigMap")) || bytes.Contains(data, []byte("Secret"))
	})...) {
		loose[identityOf(doc)] = append(loose[identityOf(doc)], doc)
	}

	for identity, docs := range loose {
		if _, isBuilt := c.objects[identity]; !isBuilt && len(docs) == 1 {
			c.learn(docs)
		}
	}

	return c.find(kind, namespace, name)
}
