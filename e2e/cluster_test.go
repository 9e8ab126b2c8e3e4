//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

const loopback = "127.0.0.1"

// cluster is a real etcd and kube-apiserver on loopback. No controller and no node runs.
type cluster struct {
	config     *rest.Config // an administrator's, with no rate limit
	kubeconfig string       // the same, as a file
}

// startCluster starts a cluster that lasts until the test ends. Each flag is a name and a value for the API server.
func startCluster(t *testing.T, flags ...[2]string) cluster {
	t.Helper()

	// Without a logger, envtest prints a stack trace.
	log.SetLogger(log.Log.WithSink(log.NullLogSink{}))

	server := &envtest.APIServer{Path: tool(t, "kube-apiserver")}
	server.Address = loopback
	server.Configure().
		Set("advertise-address", loopback).
		Set("endpoint-reconciler-type", "none"). // a loopback address is no legal endpoint
		Set("allow-privileged", "true").
		Set("disable-admission-plugins", "ServiceAccount") // nothing here would create the accounts

	for _, flag := range flags {
		server.Configure().Set(flag[0], flag[1])
	}

	environment := &envtest.Environment{
		UseExistingCluster:       new(false),
		ControlPlaneStartTimeout: 2 * time.Minute,
		ControlPlaneStopTimeout:  time.Minute,
		ControlPlane: envtest.ControlPlane{
			APIServer:   server,
			Etcd:        &envtest.Etcd{Path: tool(t, "etcd")},
			KubectlPath: tool(t, "kubectl"),
		},
	}

	config, err := environment.Start()
	if err != nil {
		t.Fatalf("starting the cluster: %v", err)
	}

	t.Cleanup(func() {
		if err := environment.Stop(); err != nil {
			t.Errorf("stopping the cluster: %v", err)
		}
	})

	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}

	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	if err := os.WriteFile(kubeconfig, environment.KubeConfig, 0o600); err != nil {
		t.Fatal(err)
	}

	return cluster{config: config, kubeconfig: kubeconfig}
}

// kubectl runs kubectl against the cluster.
func (c cluster) kubectl(t *testing.T, stdin string, args ...string) outcome {
	t.Helper()

	flags := []string{"--kubeconfig", c.kubeconfig, "--cache-dir", filepath.Join(filepath.Dir(c.kubeconfig), "cache")}
	command := exec.CommandContext(t.Context(), tool(t, "kubectl"), append(flags, args...)...)
	command.Stdin = strings.NewReader(stdin)

	return run(t, command)
}
