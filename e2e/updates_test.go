//go:build e2e

package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

var updateCount = flag.Int("updates", 600, "how many updates to send")

const transitionCRD = `{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": "ladders.games.example"},
"spec": {"group": "games.example", "scope": "Namespaced", "names": {"kind": "Ladder", "plural": "ladders"},
"versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": {"type": "object", "properties": {"spec": {
  "type": "object", "x-kubernetes-validations": [{"rule": "has(self.region) == has(oldSelf.region)"}], "properties": {
    "region": {"type": "string", "maxLength": 20, "x-kubernetes-validations": [{"rule": "self == oldSelf"}]},
    "mode": {"type": "string", "maxLength": 20, "default": "ranked", "x-kubernetes-validations": [{"rule": "self == oldSelf"}]},
    "season": {"type": "integer", "x-kubernetes-validations": [{"rule": "self >= oldSelf"}]},
    "title": {"type": "string"},
    "maps": {"type": "array", "maxItems": 9, "items": {"type": "string", "maxLength": 20},
      "x-kubernetes-validations": [{"rule": "oldSelf.all(name, name in self)"}]}}}}}}}]}}`

// growingClass lets a bound claim grow.
const growingClass = `{"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": {"name": "fast"}, "provisioner": "disks", "allowVolumeExpansion": true}`

// seededUpdate is two forms of one object.
type seededUpdate struct {
	old, next *unstructured.Unstructured
	edit      string
}

func (u seededUpdate) name() string { return u.old.GetName() }

// Each update is two runs of kubectl apply. It counts only if the server would create either form, so a refusal is about the update.
func TestUpdateRulesAgreeWithTheAPIServer(t *testing.T) {
	t.Parallel()

	c := startCluster(t)
	for _, args := range [][]string{{"create", "-f", "-"}, {"wait", "--for=condition=Established", "crd/ladders.games.example"}} {
		if ended := c.kubectl(t, transitionCRD+growingClass, args...); ended.code != 0 {
			t.Fatal(ended.stderr)
		}
	}

	seeds := readSeeds(t, "testdata/updates.yaml")
	updates := seedUpdates(seeds, *updateCount)
	olds, nexts := func(u seededUpdate) *unstructured.Unstructured { return u.old }, func(u seededUpdate) *unstructured.Unstructured { return u.next }

	var unchanged []seededUpdate

	for i, seed := range seeds {
		seed.SetName(fmt.Sprintf("seed%d", i))
		unchanged = append(unchanged, seededUpdate{old: seed})
	}

	if valid, refusals := c.send(t, streamOf(t, unchanged, olds), "create", "--dry-run=server"); len(valid) < len(seeds) {
		t.Fatalf("a seed is not valid: %s", refusals)
	}

	for _, step := range []struct {
		form func(seededUpdate) *unstructured.Unstructured
		args []string
	}{{nexts, []string{"create", "--dry-run=server"}}, {olds, []string{"apply"}}} {
		accepted, _ := c.send(t, streamOf(t, updates, step.form), step.args...)
		updates = slices.DeleteFunc(updates, func(u seededUpdate) bool { return !accepted[u.name()] })
	}

	bindClaims(t, c, updates)

	accepted, refusals := c.send(t, streamOf(t, updates, nexts), "apply")
	errs := updateErrors(t, streamOf(t, updates, olds), streamOf(t, updates, nexts))

	var refused, found int

	kinds := map[string]bool{}

	for _, u := range updates {
		kinds[u.old.GetKind()] = true

		switch messages := errs[u.name()]; {
		case accepted[u.name()] && messages != nil:
			t.Errorf("%s %s, %s: accepted, but %q", u.old.GetKind(), u.name(), u.edit, messages)
		case accepted[u.name()]:
		case messages != nil:
			refused, found = refused+1, found+1
		default:
			refused++

			_, reason, _ := strings.Cut(refusals, `"`+u.name()+`" is `)
			t.Logf("missed: %s %s, %s: %.150q", u.old.GetKind(), u.name(), u.edit, reason)
		}
	}

	t.Logf("of %d updates of %d kinds, %d are refused, and %d of those are found", len(updates), len(kinds), refused, found)

	if refused < len(updates)/5 || refused > len(updates)*4/5 {
		t.Error("the updates do not test both verdicts")
	}

	if 100*found < 95*refused {
		t.Error("fewer than 95% of the refusals are found")
	}
}

func streamOf(t *testing.T, updates []seededUpdate, form func(seededUpdate) *unstructured.Unstructured) string {
	t.Helper()

	var stream strings.Builder

	for _, u := range updates {
		data, err := form(u).MarshalJSON()
		if err != nil {
			t.Fatal(err)
		}

		fmt.Fprintf(&stream, "---\n%s", data)
	}

	return stream.String()
}

// send returns the names of the objects that the server accepts, and what kubectl says of the others.
func (c cluster) send(t *testing.T, stream string, args ...string) (accepted map[string]bool, refusals string) {
	t.Helper()

	ended := c.kubectl(t, "# YAML\n"+stream, append(args, "-o", "name", "-f", "-")...)
	accepted = map[string]bool{}

	for line := range strings.FieldsSeq(ended.stdout) {
		accepted[filepath.Base(line)] = true
	}

	if len(accepted) == 0 {
		t.Fatalf("kubectl %s accepts nothing: %.2000s", args[0], ended.stderr)
	}

	return accepted, ended.stderr
}

// bindClaims does what the volume controller would, since only a bound claim can grow.
func bindClaims(t *testing.T, c cluster, updates []seededUpdate) {
	t.Helper()

	bySize := map[string][]string{}

	for _, u := range updates {
		if size, _, _ := unstructured.NestedString(u.old.Object, "spec", "resources", "requests", "storage"); size != "" {
			bySize[size] = append(bySize[size], u.name())
		}
	}

	for size, names := range bySize {
		status := fmt.Sprintf(`{"status": {"phase": "Bound", "capacity": {"storage": %q}}}`, size)
		if ended := c.kubectl(t, "", append([]string{"patch", "--subresource=status", "--type=merge", "-p", status, "pvc"}, names...)...); ended.code != 0 {
			t.Fatal(ended.stderr)
		}
	}
}

// updateErrors returns the messages of fleetvet's errors, by the name of the object.
func updateErrors(t *testing.T, old, next string) map[string][]string {
	t.Helper()

	dir := t.TempDir()
	ended := run(t, exec.CommandContext(t.Context(), fleetvet(t), "check", "-o", "json",
		"--cluster", writeText(t, filepath.Join(dir, "crd.json"), transitionCRD),
		"--base", writeText(t, filepath.Join(dir, "old.yaml"), old), writeText(t, filepath.Join(dir, "new.yaml"), next)))

	var files []struct {
		Failures []struct {
			Msg      string
			Metadata struct{ Object, Rule string }
		}
	}
	if err := json.Unmarshal([]byte(ended.stdout), &files); err != nil {
		t.Fatalf("%v: %s", err, ended.stderr)
	}

	errs := map[string][]string{}

	for _, file := range files {
		for _, failure := range file.Failures {
			// The other rules are about an object that is admitted, and fails later.
			if _, name, _ := strings.Cut(failure.Metadata.Object, " "); strings.HasPrefix(failure.Metadata.Rule, "update/") {
				errs[name] = append(errs[name], failure.Msg)
			}
		}
	}

	return errs
}

// seedUpdates edits one or two places of each object. Half of the updates go backwards, so that a removal becomes an addition.
func seedUpdates(seeds []*unstructured.Unstructured, count int) []seededUpdate {
	draw := &mutator{random: rand.New(rand.NewPCG(*mutationSeed, 0))}

	// Each object is drawn as often as it has places to edit.
	var weighted []*unstructured.Unstructured
	for _, seed := range seeds {
		weighted = append(weighted, slices.Repeat([]*unstructured.Unstructured{seed}, len(placesIn(seed.Object, "")))...)
	}

	updates := make([]seededUpdate, count)

	for i := range updates {
		old := pick(draw, weighted).DeepCopy()
		old.SetName(fmt.Sprintf("u%d", i))

		u := seededUpdate{old: old, next: old.DeepCopy()}

		for range 1 + draw.random.IntN(4)/3 {
			if places := placesIn(u.next.Object, ""); places != nil {
				u.edit += pick(draw, places).edit(draw) + "; "
			}
		}

		if u.next.SetName(old.GetName()); draw.random.IntN(2) == 0 {
			u.old, u.next, u.edit = u.next, u.old, "undo "+u.edit
		}

		updates[i] = u
	}

	return updates
}

// editable is one value of an object.
type editable struct {
	path   string
	value  any
	set    func(any)
	remove func()
}

func placesIn(parent map[string]any, path string) []editable {
	var places []editable

	add := func(place editable) {
		places = append(places, place)
		if child, isMap := place.value.(map[string]any); isMap {
			places = append(places, placesIn(child, place.path)...)
		}
	}

	for _, key := range slices.Sorted(maps.Keys(parent)) {
		if at := path + "." + key; !slices.Contains([]string{".apiVersion", ".kind", ".metadata.name"}, at) {
			add(editable{path: at, value: parent[key], set: func(value any) { parent[key] = value }, remove: func() { delete(parent, key) }})
		}

		items, _ := parent[key].([]any)
		for i, item := range items {
			add(editable{
				path: fmt.Sprintf("%s.%s[%d]", path, key, i), value: item,
				set: func(value any) { items[i] = value }, remove: func() { parent[key] = slices.Delete(items, i, i+1) },
			})
		}
	}

	return places
}

// enums lists the values that can stand for each other.
var enums = [][]string{
	{"OrderedReady", "Parallel"},
	{"Filesystem", "Block"},
	{"ReadWriteOnce", "ReadWriteMany"},
	{"NonIndexed", "Indexed"},
	{"ClusterFirst", "Default"},
	{"IfNotPresent", "Always", "Never"},
	{"File", "FallbackToLogsOnError"},
	{"TCP", "UDP"},
	{"HTTP", "HTTPS"},
	{"ClusterIP", "NodePort", "LoadBalancer"},
	{"Retain", "Delete"},
	{"Immediate", "WaitForFirstConsumer"},
	{"Role", "ClusterRole"},
	{"Persistent", "Ephemeral"},
	{"PreemptLowerPriority", "Never"},
	{"IPv4", "IPv6"},
	{"True", "False"},
	{"YWJj", "ZGVm"},
	{"NotTerminating", "Terminating"},
	{"Exists", "DoesNotExist"},
}

// edit changes, respells, reorders or removes the value, and says which.
func (p editable) edit(draw *mutator) string {
	var forms []any

	switch value := p.value.(type) {
	case bool:
		forms = []any{!value}
	case int64:
		forms = []any{value + 1, value - 1}
	case string:
		forms = formsOf(value)
	case []any:
		reversed := slices.Clone(value)
		slices.Reverse(reversed)
		forms = []any{reversed, []any{}}
	case map[string]any:
		forms = []any{map[string]any{}}
	}

	if forms == nil || draw.random.IntN(5) < 2 {
		p.remove()

		return "remove " + p.path
	}

	form := pick(draw, forms)
	p.set(form)

	return fmt.Sprintf("set %s to %.40v", p.path, fmt.Sprint(form))
}

func formsOf(text string) []any {
	if quantity, err := resource.ParseQuantity(text); err == nil {
		return []any{fmt.Sprintf("%dm", quantity.MilliValue()), fmt.Sprintf("%dm", 2*quantity.MilliValue())}
	}

	var forms []any

	for _, enum := range enums {
		for _, other := range enum {
			if other != text && slices.Contains(enum, text) {
				forms = append(forms, other)
			}
		}
	}

	if forms == nil {
		return []any{text + "x"}
	}

	return forms
}
