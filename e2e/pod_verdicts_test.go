//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
)

// dryRunner asks a real API server what it makes of an object.
type dryRunner struct {
	client rest.Interface
	mapper meta.RESTMapper
}

func newDryRunner(t *testing.T, c cluster) dryRunner {
	t.Helper()

	clients, err := kubernetes.NewForConfig(c.config)
	if err != nil {
		t.Fatal(err)
	}

	groups, err := restmapper.GetAPIGroupResources(clients.Discovery())
	if err != nil {
		t.Fatal(err)
	}

	return dryRunner{client: clients.RESTClient(), mapper: restmapper.NewDiscoveryRESTMapper(groups)}
}

// create sends the object as it is, with strict field validation as kubectl does. It returns what would be stored, or the refusal.
func (d dryRunner) create(t *testing.T, object *unstructured.Unstructured) (stored string, refusal error) {
	t.Helper()

	kind := object.GroupVersionKind()

	mapping, err := d.mapper.RESTMapping(kind.GroupKind(), kind.Version)
	if err != nil {
		t.Fatal(err)
	}

	root := path.Join("/apis", kind.Group, kind.Version)
	if kind.Group == "" {
		root = "/api/v1"
	}

	if mapping.Scope.Name() == meta.RESTScopeNameNamespace {
		root += "/namespaces/default"
	}

	result := d.client.Post().AbsPath(root, mapping.Resource.Resource).
		Param("dryRun", "All").Param("fieldValidation", "Strict").
		SetHeader("Content-Type", "application/json").SetHeader("Accept", "application/json").
		Body([]byte(asJSON(object.Object))).Do(t.Context())

	if refusal = result.Error(); refusal != nil && !isVerdict(refusal) {
		t.Fatalf("the API server gave no verdict: %v", refusal)
	}

	body, _ := result.Raw()

	return string(body), refusal
}

// isVerdict tells a refusal from a failure. Admission answers the name of a RuntimeClass that is empty or has a "/" by an internal error,
// and the server resets the stream on a Job with a successPolicy and no completions.
func isVerdict(err error) bool {
	return apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || apierrors.IsForbidden(err) ||
		strings.Contains(err.Error(), "resource name") || strings.Contains(err.Error(), "INTERNAL_ERROR")
}

// objectReport is what fleetvet says of one object.
type objectReport struct {
	Filename string          `json:"filename"`
	Failures []objectFinding `json:"failures"`
	Warnings []objectFinding `json:"warnings"`
}

type objectFinding struct {
	Message  string `json:"msg"`
	Metadata struct {
		Rule  string `json:"rule"`
		Field string `json:"field"`
	} `json:"metadata"`
}

// checkObjects checks all the objects for the tests' API server, and returns a report for each. Only a kubelet refuses gitRepo.
func checkObjects(t *testing.T, objects []*unstructured.Unstructured) []objectReport {
	t.Helper()

	return checkObjectsUnder(t, `kubernetes: {version: "1.34", featureGates: {GitRepoVolumeDriver: true}}`, objects)
}

func checkObjectsUnder(t *testing.T, configuration string, objects []*unstructured.Unstructured) []objectReport {
	t.Helper()

	dir := t.TempDir()
	for i, object := range objects {
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprintf("%d.json", i)), []byte(asJSON(object.Object)), 0o600); err != nil {
			t.Fatal(err)
		}
	}

	config := writeText(t, filepath.Join(t.TempDir(), "config.yaml"), configuration)
	ended := run(t, exec.CommandContext(t.Context(), fleetvet(t), "check", "--config", config, "-o", "json", dir))

	var files []objectReport
	if err := json.Unmarshal([]byte(ended.stdout), &files); err != nil || ended.code > 1 {
		t.Fatalf("fleetvet ended with %d: %v\n%s", ended.code, err, ended.stderr)
	}

	reports := make([]objectReport, len(objects))

	for _, file := range files {
		if i, err := strconv.Atoi(strings.TrimSuffix(filepath.Base(file.Filename), ".json")); err == nil {
			reports[i] = file
		}
	}

	return reports
}
