package gitops

import (
	"bytes"
	"slices"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/files"
)

// The input may be only a part of the repository, as under a pre-commit hook. The declarations
// are then still followed from their roots, but only the builds that lead to the input are made.

// isAsked reports whether the user wants all that a document declares checked: it is in the input, or is deployed from there.
func (r *run) isAsked(doc document.Document) bool {
	return r.signposts == nil || !doc.Origin.Locate(doc, nil, document.ValuePart)[0].Incidental
}

// isAffected reports whether a file of the input may change what is deployed.
func (r *run) isAffected(one *deployment) bool {
	return one.parent.isAffected || r.isAsked(one.parent.doc) || slices.ContainsFunc(one.files, r.Builder.IsAsked) ||
		slices.ContainsFunc(one.parent.at("spec", "postBuild", "substituteFrom").items(), func(ref field) bool {
			name := ref.at("name").text()
			if _, isKnown := r.mentioned[name]; !isKnown {
				r.mentioned[name] = r.mayDefine(r.asked, name)
			}

			return r.mentioned[name]
		})
}

// mayDefine reports whether some files may define or patch the ConfigMap or the Secret of a name.
func (r *run) mayDefine(realPaths []string, name string) bool {
	return slices.ContainsFunc(realPaths, func(file string) bool {
		data, _ := files.ReadRegular(r.input.Tree, file)

		return bytes.Contains(data, []byte(name)) && slices.ContainsFunc(document.Read(file, data), func(doc document.Document) bool {
			return isReferent(doc) && doc.Text("metadata", "name") == name || !isObject(doc) || isKustomizeConfig(doc)
		})
	})
}

// isSignpost reports whether a document may lead to other files of the repository.
func isSignpost(doc document.Document) bool {
	return kindOf(doc) != helmRelease || doc.Text("spec", "chart", "spec", "sourceRef", "kind") == "GitRepository"
}

// postponeUnneeded returns the deployments that the input affects, or that may lead to such. The others wait in their clusters.
func (r *run) postponeUnneeded(deployments []*deployment) []*deployment {
	return slices.DeleteFunc(deployments, func(one *deployment) bool {
		if kindOf(one.parent.doc) == applicationSet || r.isAffected(one) || slices.ContainsFunc(one.files, func(file string) bool { return r.signposts[file] }) {
			return false
		}

		one.parent.cluster.postponed = append(one.parent.cluster.postponed, one)
		r.markFollowed(one.files)

		return true
	})
}

// resume builds the postponed deployments that may produce the ConfigMap or the Secret of a name.
func (r *run) resume(c *cluster, name string) {
	var resumed []*deployment

	c.postponed = slices.DeleteFunc(c.postponed, func(one *deployment) bool {
		isNeeded := r.mayDefine(one.files, name)
		if isNeeded {
			resumed = append(resumed, one)
		}

		return isNeeded
	})

	r.buildAll(resumed)

	for _, one := range resumed {
		r.complete(one)
	}
}
