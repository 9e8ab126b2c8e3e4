//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// pruningCase is an Application, with its objects before and after the change.
type pruningCase struct {
	// policy is its syncPolicy and metadata a part of its own, in flow style.
	policy, metadata string
	// set, if given, is the syncPolicy of an ApplicationSet that generates it.
	set string
	// isRemoved takes it, or its element of the set's list, out of the repository.
	isRemoved bool
	// before and after hold the annotations of each ConfigMap.
	before, after map[string]string
}

const (
	prunes     = "automated: {prune: true}, syncOptions: [PrunePropagationPolicy=background]"
	cascades   = "finalizers: [resources-finalizer.argocd.argoproj.io/background]"
	syncOption = "argocd.argoproj.io/sync-options: "
)

var settings = map[string]string{
	"plain": "", "no-prune": syncOption + "Prune=false", "prune": syncOption + "Prune=true",
	"no-delete": syncOption + "'Validate=false, Delete=false'", "helm-keep": "helm.sh/resource-policy: keep", "stays": "",
}

var pruningCases = map[string]pruningCase{
	"pruning":     {policy: prunes, before: settings, after: map[string]string{"stays": ""}},
	"not-pruning": {policy: "automated: {}", before: settings, after: map[string]string{"stays": ""}},
	"keeping":     {policy: strings.Replace(prunes, "[", "[Prune=false, ", 1), before: settings, after: map[string]string{"stays": ""}},
	"renaming":    {policy: prunes, before: map[string]string{"old": ""}, after: map[string]string{"new": ""}},
	"hooked":      {policy: prunes, before: map[string]string{"hook": "argocd.argoproj.io/hook: PreSync", "old": "", "stays": ""}, after: map[string]string{"stays": ""}},
	"emptied":     {policy: prunes, before: map[string]string{"last": ""}},
	"may-empty":   {policy: strings.Replace(prunes, "{", "{allowEmpty: true, ", 1), before: map[string]string{"last": ""}},
	// A name that starts with "/" is the same in every Application.
	"a-receiver": {policy: prunes, before: map[string]string{"stays": ""}, after: map[string]string{"stays": "", "/moves": ""}},
	"sender":     {policy: prunes, before: map[string]string{"stays": "", "old": "", "/moves": ""}, after: map[string]string{"stays": ""}},

	"cascading":       {policy: prunes, metadata: cascades, isRemoved: true, before: settings},
	"cascade-keeping": {policy: strings.Replace(prunes, "[", "[Delete=false, ", 1), metadata: cascades, isRemoved: true, before: settings},
	"orphaning":       {policy: prunes, isRemoved: true, before: settings},
	"protected":       {policy: prunes, metadata: cascades + ", annotations: {" + syncOption + "Prune=false}", isRemoved: true, before: settings},
	"dropped":         {policy: prunes, set: "{}", isRemoved: true, before: settings},
	"preserved":       {policy: prunes, set: "{preserveResourcesOnDeletion: true}", isRemoved: true, before: settings},
	"create-update":   {policy: prunes, set: "{applicationsSync: create-update}", isRemoved: true, before: settings},
}

func TestDiffSaysWhatArgoCDDeletes(t *testing.T) {
	offline(t, func(t *testing.T) {
		t.Helper()

		argo := startArgoCD(t, "")

		// Without its sync window, Argo CD syncs and prunes by itself.
		project, _, _ := strings.Cut(argoProject, "  syncWindows")
		argo.mustApply(t, project)

		dir := t.TempDir()
		url := "file://" + dir

		commit := func(isAfter bool) {
			for _, old := range []string{"apps", "objects"} {
				if err := os.RemoveAll(filepath.Join(dir, old)); err != nil {
					t.Fatal(err)
				}
			}

			repository{files: pruningFiles(isAfter)}.writeTo(t, dir, url)
			git(t, dir, "add", "--all")
			git(t, dir, "commit", "--message=Deploy")
		}

		commit(false)
		git(t, dir, "remote", "add", "origin", url)
		argo.mustApply(t, strings.ReplaceAll(pruningFiles(false)["root.yaml"], repositoryURL, url))

		// The root, and for each case an Application and its ConfigMaps.
		count := 1
		for _, one := range pruningCases {
			count += 1 + len(one.before)
		}

		var before map[types.UID]string

		await(t, "the first sync", func() (bool, any) {
			before = argo.living(t)

			return len(before) == count, slices.Sorted(maps.Values(before))
		})
		argo.settle(t)

		commit(true)

		want, removed := deletedByDiff(t, dir)
		if argo.settle(t); len(want) == 0 || removed <= len(want) {
			t.Fatalf("of %d removed objects diff deletes %d, so the cases test too little", removed, len(want))
		}

		var deleted []string

		await(t, "the deletions", func() (bool, any) {
			after := argo.living(t)
			deleted = nil

			for uid, name := range before {
				if after[uid] == "" {
					deleted = append(deleted, name)
				}
			}

			slices.Sort(deleted)

			return len(deleted) >= len(want), cmp.Diff(deleted, want)
		})

		if difference := cmp.Diff(deleted, want); difference != "" {
			t.Errorf("-Argo CD +fleetvet diff:\n%s", difference)
		}

		t.Logf("%d objects leave the repository, and Argo CD deletes %d", removed, len(deleted))
	})
}

// pruningFiles returns a repository in which one Application deploys those of the cases.
func pruningFiles(isAfter bool) map[string]string {
	spec := func(path, policy string) string {
		return fmt.Sprintf("{project: default, destination: {name: in-cluster, namespace: argocd}, source: {repoURL: %q, path: %s}, syncPolicy: {%s}}", repositoryURL, path, policy)
	}
	object := func(kind, name, metadata, spec string) string {
		return fmt.Sprintf("apiVersion: argoproj.io/v1alpha1\nkind: %s\nmetadata: {name: %s, namespace: argocd, %s}\nspec: %s\n", kind, name, metadata, spec)
	}

	files := map[string]string{"root.yaml": object("Application", "root", "", spec("apps", prunes))}

	for name, one := range pruningCases {
		objects, elements := one.before, "{name: "+name+"}"
		if isAfter {
			objects = one.after
		}

		if isAfter && one.isRemoved {
			// Its directory stays, as it often does.
			objects, elements = one.before, ""
		}

		files["objects/"+name+"/README"] = "The objects of " + name + ".\n"

		for suffix, annotations := range objects {
			full := filepath.Base(name + "-" + suffix)
			files["objects/"+name+"/"+full+".yaml"] = fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s, labels: {case: pruning}, annotations: {%s}}\n", full, annotations)
		}

		if own := spec("objects/"+name, one.policy); one.set != "" {
			files["apps/"+name+".yaml"] = object("ApplicationSet", name, "",
				fmt.Sprintf("{syncPolicy: %s, generators: [{list: {elements: [%s]}}], template: {metadata: {name: '{{name}}'}, spec: %s}}", one.set, elements, own))
		} else if elements != "" {
			files["apps/"+name+".yaml"] = object("Application", name, one.metadata, own)
		}
	}

	return files
}

// deletedByDiff returns the objects that diff calls deleted, and how many it calls removed.
func deletedByDiff(t *testing.T, dir string) (deleted []string, removed int) {
	t.Helper()

	var report struct {
		Objects []struct {
			Action, Kind, Name string
			Deleted            bool
		}
	}

	result := run(t, commandIn(t, dir, fleetvet(t), "diff", "--base", "HEAD^", "-o", "json", "."))
	if err := json.Unmarshal([]byte(result.stdout), &report); err != nil {
		t.Fatal(err, result.stderr)
	}

	for _, object := range report.Objects {
		if object.Action == "removed" {
			removed++
		}

		if object.Deleted {
			deleted = append(deleted, object.Kind+" "+object.Name)
		}
	}

	slices.Sort(deleted)

	return deleted, removed
}

// living names the Applications and the cases' ConfigMaps. No garbage collector runs, so one that is being deleted counts as gone.
func (a argoCD) living(t *testing.T) map[types.UID]string {
	t.Helper()

	names := map[types.UID]string{}

	for kind, path := range map[string]string{"Application": applicationsPath, "ConfigMap": "/api/v1/namespaces/argocd/configmaps"} {
		var list metav1.PartialObjectMetadataList

		a.get(t, path, &list)

		for _, object := range list.Items {
			if object.DeletionTimestamp == nil && (kind == "Application" || object.Labels["case"] != "") {
				names[object.UID] = kind + " " + object.Name
			}
		}
	}

	return names
}

// settle has each Application look at the repository, by the order of their names, and waits for the sync that it may start.
func (a argoCD) settle(t *testing.T) {
	t.Helper()

	const refresh = "argocd.argoproj.io/refresh"

	for _, app := range a.list(t, applicationsPath) {
		a.patch(t, applicationsPath+"/"+app.Metadata.Name, `{"metadata": {"annotations": {"`+refresh+`": "normal"}}}`)

		await(t, "the sync of "+app.Metadata.Name, func() (bool, any) {
			var list struct {
				Items []struct {
					Metadata  metav1.ObjectMeta
					Operation json.RawMessage
				}
			}

			a.get(t, applicationsPath, &list)

			for _, one := range list.Items {
				if one.Metadata.UID == app.Metadata.UID && one.Metadata.DeletionTimestamp == nil {
					return one.Metadata.Annotations[refresh] == "" && one.Operation == nil, one
				}
			}

			return true, nil
		})
	}
}
