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
			found := appset.Repository{Directories: listing.Directories, Files: map[string]appset.File{}}
			maps.Copy(found.Files, byURL[url].Files)

			if read := readFiles(set, git, root, listing.Files, found.Files); read != nil || findsDirectory(git, listing.Directories, repo.Match(url)) {
				byURL[url], realPaths = found, append(realPaths, read...)

				break
			}
		}
	}

	return byURL, realPaths
}

// patternOf returns the path of a generator's entry, in which a parameter of a matrix may be anything.
func patternOf(entry gitops.Field) string {
	return action.ReplaceAllString(entry.At("path").Text(), "*")
}

// findsDirectory reports whether a git generator finds one here. A bare * does in any repository, so it needs an exact match of the URL.
func findsDirectory(git gitops.Field, dirs []string, match gitops.URLMatch) bool {
	return slices.ContainsFunc(git.At("directories").Items(), func(entry gitops.Field) bool {
		pattern := patternOf(entry)

		return (match == gitops.Exact || strings.Trim(pattern, "*/") != "") && slices.ContainsFunc(dirs, func(dir string) bool {
			matches, _ := path.Match(pattern, dir)

			return matches
		})
	})
}

// readFiles adds those that a git generator may find, and returns their real paths.
func readFiles(set gitops.Declaration, git gitops.Field, root string, names []string, found map[string]appset.File) (realPaths []string) {
	for _, entry := range git.At("files").Items() {
		matches := appset.Pathspec(patternOf(entry))

		for _, name := range names {
			if !matches(name) || len(found) > appset.MaxApplications {
				continue
			}

			realPath := set.Resolve(root, root, name)
			if text, err := deploy.ReadText(set.Input.Tree, realPath); err == nil {
				found[name], realPaths = appset.File{Name: set.Input.Name(realPath), Text: text}, append(realPaths, realPath)
				// The file may also hold a chart's values, among which its parameters then stand.
				set.Charts.Sharing.Skip("", found[name].Name)
			}
		}
	}

	return realPaths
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
