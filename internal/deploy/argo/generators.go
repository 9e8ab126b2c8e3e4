package argo

import (
	"cmp"
	"context"
	"encoding/base64"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/argo/appset"
	"github.com/fleetvet/fleetvet/internal/deploy/gitops"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// repositoriesFor returns what the git generators may read, under each URL that means this repository, and the real paths of those files.
func repositoriesFor(ctx context.Context, set gitops.Declaration) (byURL map[string]appset.Repository, realPaths []string) {
	generators, repo := set.At("spec", "generators"), set.Repository()
	if byURL = map[string]appset.Repository{}; !generators.Exists() {
		return nil, nil
	}

	for _, at := range fieldpath.Where(generators.Term.Value, func(key, _ *ast.Term) bool { return terms.Text(key) == "git" }) {
		git := generators.Below(at)
		url := git.At("repoURL").Text()

		if repo.Match(url) == gitops.NoMatch || pinned.MatchString(git.At("revision").Text()) {
			continue
		}

		for _, root := range repo.Roots {
			listing := set.List(ctx, root)
			found, isMatched := appset.Repository{Directories: listing.Directories, Files: map[string]appset.File{}}, false
			maps.Copy(found.Files, byURL[url].Files)

			for _, entry := range git.At("directories").Items() {
				// A bare * matches in any repository, so it is no evidence.
				pattern := action.ReplaceAllString(entry.At("path").Text(), "*")
				isMatched = isMatched || (repo.Match(url) == gitops.Exact || strings.Trim(pattern, "*/") != "") &&
					slices.ContainsFunc(listing.Directories, func(dir string) bool {
						matches, _ := path.Match(pattern, dir)

						return matches
					})
			}

			for _, entry := range git.At("files").Items() {
				matches := appset.Pathspec(action.ReplaceAllString(entry.At("path").Text(), "*"))

				for _, name := range listing.Files {
					if !matches(name) || len(found.Files) > appset.MaxApplications {
						continue
					}

					realPath := set.Resolve(root, root, name)
					if text, err := deploy.ReadText(set.Input.Tree, realPath); err == nil {
						found.Files[name], realPaths, isMatched = appset.File{Name: set.Input.Name(realPath), Text: text}, append(realPaths, realPath), true
					}
				}
			}

			if isMatched {
				byURL[url] = found

				break
			}
		}
	}

	return byURL, realPaths
}

// clustersFor returns the clusters that the input or the target describes. Their credentials are not read.
func clustersFor(set gitops.Declaration, target *cluster.Target) []appset.Cluster {
	var secrets []ast.Value

	for _, object := range target.Objects.OfKind(schema.GroupKind{Kind: "Secret"}) {
		secrets = append(secrets, object.Value)
	}

	for _, name := range slices.Sorted(maps.Keys(set.Sources)) {
		for _, doc := range set.Sources[name] {
			secrets = append(secrets, doc.Value)
		}
	}

	byName := map[string]appset.Cluster{}

	for _, value := range secrets {
		secret := ast.NewTerm(value)
		field := func(key string) string {
			decoded, _ := base64.StdEncoding.DecodeString(terms.Text(secret, "data", key))

			return cmp.Or(terms.Text(secret, "stringData", key), string(decoded))
		}
		texts := func(key string) map[string]string {
			entries := map[string]string{}
			terms.Object(terms.At(secret, "metadata", key)).Foreach(func(name, text *ast.Term) { entries[terms.Text(name)] = terms.Text(text) })
			// This one repeats the Secret's data.
			delete(entries, "kubectl.kubernetes.io/last-applied-configuration")

			return entries
		}

		if name := field("name"); terms.Text(secret, "metadata", "labels", gitops.SecretType) == "cluster" && name != "" && !document.IsCiphertext(name) {
			byName[name] = appset.Cluster{Name: name, Server: field("server"), Project: field("project"), Labels: texts("labels"), Annotations: texts("annotations")}
		}
	}

	return slices.SortedFunc(maps.Values(byName), func(a, b appset.Cluster) int { return strings.Compare(a.Name, b.Name) })
}
