//go:build e2e

package e2e

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/fleetvet/fleetvet/internal/corpus"
)

const (
	applicationsPath    = "/apis/argoproj.io/v1alpha1/namespaces/argocd/applications"
	applicationSetsPath = "/apis/argoproj.io/v1alpha1/namespaces/argocd/applicationsets"

	argoSettings = `apiVersion: v1
kind: ConfigMap
metadata: {name: argocd-cm, namespace: argocd, labels: {app.kubernetes.io/part-of: argocd}}
`
	// The sync window holds back automated syncs, which would retry a failure for minutes.
	argoProject = `apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: default, namespace: argocd}
spec:
  sourceRepos: ["*"]
  destinations: [{server: "*", namespace: "*"}]
  clusterResourceWhitelist: [{group: "*", kind: "*"}]
  syncWindows: [{kind: deny, schedule: "* * * * *", duration: 1h, applications: ["*"], manualSync: true}]
`
	argoSecret = `apiVersion: v1
kind: Secret
metadata: {name: argocd-secret, namespace: argocd, labels: {app.kubernetes.io/part-of: argocd}}
stringData: {server.secretkey: %s}
`
)

// argoCD is Argo CD's repo server, application controller and ApplicationSet controller on a cluster.
type argoCD struct {
	cluster

	api         rest.Interface
	destination *recorder
}

// openCRD returns a CRD that takes any field. The version's lines may add to it.
func openCRD(group, version, kind, lines string) string {
	crd := corpus.CRD(group, kind, "\n    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}\n"+lines)

	return strings.Replace(crd, "name: v1\n", "name: "+version+"\n", 1)
}

func (c cluster) mustApply(t *testing.T, manifests ...string) {
	t.Helper()

	if result := c.kubectl(t, strings.Join(manifests, "\n---\n"), "apply", "--server-side", "-f", "-"); result.code != 0 {
		t.Fatal(result.stderr)
	}
}

func (c cluster) installCRDs(t *testing.T, crds ...string) {
	t.Helper()

	c.mustApply(t, crds...)

	if result := c.kubectl(t, "", "wait", "--for=condition=Established", "crd", "--all"); result.code != 0 {
		t.Fatal(result.stderr)
	}
}

// startClusterWithEveryNamespace starts a cluster that takes objects in a namespace that nobody created.
// fleetvet cannot know which namespaces exist.
func startClusterWithEveryNamespace(t *testing.T) cluster {
	t.Helper()

	return startCluster(t, [2]string{"disable-admission-plugins", "ServiceAccount,NamespaceLifecycle,PodSecurity"})
}

// startArgoCD must run offline, since the application controller serves its metrics on every address.
func startArgoCD(t *testing.T, clusterSecrets string) argoCD {
	t.Helper()

	server, dir := startClusterWithEveryNamespace(t), t.TempDir()
	server.installCRDs(t, openCRD("argoproj.io", "v1alpha1", "Application", ""), openCRD("argoproj.io", "v1alpha1", "AppProject", ""),
		openCRD("argoproj.io", "v1alpha1", "ApplicationSet", "    subresources: {status: {}}"))
	server.mustApply(t, argoSettings, argoProject, fmt.Sprintf(argoSecret, rand.Text()), clusterSecrets)

	if result := server.kubectl(t, "", "config", "set-context", "--current", "--namespace=argocd"); result.code != 0 {
		t.Fatal(result.stderr)
	}

	argo := argoCD{cluster: server, api: kubernetes.NewForConfigOrDie(server.config).RESTClient(), destination: startRecorder(t, server)}

	// Argo CD takes the destination "in-cluster" from KUBECONFIG, and finds its own objects through --kubeconfig.
	inCluster := filepath.Join(dir, "kubeconfig")

	err := clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"local": {Server: "http://" + recorderAddress + "/local"}},
		Contexts:       map[string]*clientcmdapi.Context{"local": {Cluster: "local", Namespace: "argocd"}},
		CurrentContext: "local",
	}, inCluster)
	if err == nil {
		err = os.Symlink(tool(t, "helm-3"), filepath.Join(dir, "helm"))
	}

	if err != nil {
		t.Fatal(err)
	}

	startServer(t, "redis", "6379", exec.Command(tool(t, "redis-server"), "--bind", loopback, "--save", "", "--dir", dir))

	for _, part := range []struct{ name, port, flags string }{
		{"repo-server", "8081", "--address 127.0.0.1 --metrics-address 127.0.0.1 --redis 127.0.0.1:6379"},
		{"application-controller", "8082", "--repo-server 127.0.0.1:8081 --commit-server 127.0.0.1:8086 --redis 127.0.0.1:6379"},
		{"applicationset-controller", "8091", "--argocd-repo-server 127.0.0.1:8081 " +
			"--metrics-addr 127.0.0.1:8090 --probe-addr 127.0.0.1:8091 --webhook-addr 127.0.0.1:8092"},
	} {
		command := exec.Command(tool(t, "argocd"), strings.Fields(part.flags)...)
		if part.name != "repo-server" {
			command.Args = append(command.Args, "--kubeconfig", server.kubeconfig)
		}

		command.Env = append(os.Environ(), "ARGOCD_BINARY_NAME=argocd-"+part.name, "GOGC=300", "HOME="+dir, "TMPDIR="+dir,
			"PATH="+dir+":"+os.Getenv("PATH"), "KUBECONFIG="+inCluster, "ARGOCD_FAKE_IN_CLUSTER=true",
			"ARGOCD_GPG_ENABLED=false", "ARGOCD_SYNC_WAVE_DELAY=0", "ARGOCD_TLS_DATA_PATH="+dir+"/tls", "ARGOCD_SSH_DATA_PATH="+dir+"/ssh",
			"ARGOCD_PLUGINSOCKFILEPATH="+dir+"/plugins", "ARGOCD_ASK_PASS_SOCK="+dir+"/askpass.sock")

		startServer(t, part.name, part.port, command)
	}

	return argo
}

// argoObject is what the tests read of an Application or an ApplicationSet.
type argoObject struct {
	Metadata metav1.ObjectMeta
	Spec     struct {
		SyncPolicy struct{ SyncOptions []string }
	}
	Status struct {
		Conditions     []struct{ Type, Status, Message string }
		OperationState struct {
			Phase, Message string
			SyncResult     struct{ Resources []struct{ Message string } }
		}
	}
}

// deploy applies the declarations and syncs every Application that follows from them, to any depth.
// It returns the objects that Argo CD sent and its errors, and leaves the cluster as it was.
func (a argoCD) deploy(t *testing.T, declarations string) (sent, failures []string) {
	t.Helper()

	defer func() { sent = a.reset(t) }()

	if strings.Contains(declarations, "name: argocd-cm") {
		defer a.mustApply(t, argoSettings)
	}

	if result := a.kubectl(t, declarations, "apply", "--server-side", "--validate=false", "-f", "-"); result.code != 0 {
		return nil, []string{result.stderr}
	}

	for seen, count := map[types.UID]bool{}, -1; count < len(seen); {
		count = len(seen)

		for _, kind := range []struct {
			path   string
			settle func(*testing.T, argoObject) []string
		}{{applicationSetsPath, a.generate}, {applicationsPath, a.sync}} {
			for _, object := range a.list(t, kind.path) {
				if !seen[object.Metadata.UID] {
					seen[object.Metadata.UID] = true
					failures = append(failures, kind.settle(t, object)...)
				}
			}
		}
	}

	return nil, failures
}

// generate waits until an ApplicationSet has its Applications, and returns its errors.
func (a argoCD) generate(t *testing.T, set argoObject) (failures []string) {
	t.Helper()

	await(t, "the ApplicationSet "+set.Metadata.Name, func() (bool, any) {
		a.get(t, applicationSetsPath+"/"+set.Metadata.Name, &set)

		return len(set.Status.Conditions) > 0, set
	})

	for _, condition := range set.Status.Conditions {
		if condition.Type == "ErrorOccurred" && condition.Status == "True" {
			failures = append(failures, condition.Message)
		}
	}

	return failures
}

// sync does what "argocd app sync" does, and returns the errors.
func (a argoCD) sync(t *testing.T, app argoObject) []string {
	t.Helper()

	const refresh = "argocd.argoproj.io/refresh"

	path := applicationsPath + "/" + app.Metadata.Name
	until := func(what string, done func() bool) {
		await(t, what+" of "+app.Metadata.Name, func() (bool, any) {
			app = argoObject{}
			a.get(t, path, &app)

			return done(), app
		})
	}

	// A refresh validates the spec. The controller removes the annotation when it is through.
	a.patch(t, path, `{"metadata": {"annotations": {"`+refresh+`": "normal"}}}`)
	until("the refresh", func() bool { return app.Metadata.Annotations[refresh] == "" })

	options, err := json.Marshal(app.Spec.SyncPolicy.SyncOptions)
	if err != nil {
		t.Fatal(err)
	}

	a.patch(t, path, `{"operation": {"sync": {"syncOptions": `+string(options)+`}}}`)
	until("the sync", func() bool {
		return slices.Contains([]string{"Succeeded", "Failed", "Error"}, app.Status.OperationState.Phase)
	})

	if state := app.Status.OperationState; state.Phase != "Succeeded" {
		return []string{fmt.Sprint(state.Message, state.SyncResult.Resources)}
	}

	return nil
}

// reset deletes the ApplicationSets, the Applications and all that they deployed. It returns the latter as they were sent.
func (a argoCD) reset(t *testing.T) (sent []string) {
	t.Helper()

	for _, path := range []string{applicationSetsPath, applicationsPath} {
		for _, object := range a.list(t, path) {
			a.remove(t, path+"/"+object.Metadata.Name)
		}
	}

	for _, write := range a.destination.take() {
		sent = append(sent, write.object)

		// Without a controller manager a Namespace would never go.
		if filepath.Dir(write.path) != "/api/v1/namespaces" {
			a.remove(t, write.path)
		}
	}

	return sent
}

func (a argoCD) get(t *testing.T, path string, into any) {
	t.Helper()

	body, err := a.api.Get().AbsPath(path).DoRaw(t.Context())
	if err == nil {
		err = json.Unmarshal(body, into)
	}

	if err != nil {
		t.Fatalf("%s: %v", path, err)
	}
}

func (a argoCD) list(t *testing.T, path string) []argoObject {
	t.Helper()

	var list struct{ Items []argoObject }

	a.get(t, path, &list)

	return list.Items
}

func (a argoCD) patch(t *testing.T, path, patch string) {
	t.Helper()

	err := a.api.Patch(types.MergePatchType).AbsPath(path).Body([]byte(patch)).Do(t.Context()).Error()
	if err != nil && !apierrors.IsNotFound(err) {
		t.Fatalf("%s: %v", path, err)
	}
}

func (a argoCD) remove(t *testing.T, path string) {
	t.Helper()

	a.patch(t, path, `{"metadata": {"finalizers": null}}`)

	err := a.api.Delete().AbsPath(path).Param("propagationPolicy", "Background").Do(t.Context()).Error()
	if err != nil && !apierrors.IsNotFound(err) {
		t.Fatalf("%s: %v", path, err)
	}
}
