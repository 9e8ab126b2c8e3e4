//go:build e2e

package e2e

import (
	"bytes"
	"encoding/json"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"path"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
)

// recorderAddress is where the cluster Secrets of testdata/argocd.txtar point. The first step of a path names a cluster.
const recorderAddress = loopback + ":21500"

// recorder is a proxy that stands for every destination cluster, and keeps what Argo CD sends to them.
// The stored objects would not do: the API server adds defaults and drops unknown fields.
type recorder struct {
	proxy *httputil.ReverseProxy

	mutex  sync.Mutex
	writes []written
}

// written is an object as it was sent, and its path in the API.
type written struct{ path, object string }

func startRecorder(t *testing.T, server cluster) *recorder {
	t.Helper()

	target, err := url.Parse(server.config.Host)
	if err != nil {
		t.Fatal(err)
	}

	r := &recorder{proxy: httputil.NewSingleHostReverseProxy(target)}
	r.proxy.FlushInterval, r.proxy.ErrorLog = -1, log.New(io.Discard, "", 0) // watches stream, and end abruptly

	if r.proxy.Transport, err = rest.TransportFor(server.config); err != nil {
		t.Fatal(err)
	}

	listener, err := net.Listen("tcp", recorderAddress)
	if err != nil {
		t.Fatal(err)
	}

	front := &http.Server{Handler: r}
	go func() { _ = front.Serve(listener) }()

	t.Cleanup(func() { _ = front.Close() })

	return r
}

func (r *recorder) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	_, inCluster, _ := strings.Cut(request.URL.Path[1:], "/")
	request.URL.Path, request.URL.RawPath = "/"+inCluster, ""

	body, err := io.ReadAll(request.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)

		return
	}

	request.Body = io.NopCloser(bytes.NewReader(body))

	// kubectl sends a JSON patch only to move the ownership of fields.
	query := request.URL.Query()
	if query.Has("fieldManager") && !query.Has("dryRun") && request.Header.Get("Content-Type") != string(types.JSONPatchType) {
		r.record(request, body)
	}

	r.proxy.ServeHTTP(w, request)
}

func (r *recorder) record(request *http.Request, body []byte) {
	var sent metav1.PartialObjectMetadata

	_ = json.Unmarshal(body, &sent) // an object with malformed metadata is still recorded, and the API server refuses it

	write := written{path: request.URL.Path, object: string(body)}
	if request.Method == http.MethodPost {
		write.path = path.Join(write.path, sent.Name)
	}

	// A client-side update sends a patch, which holds the whole object in this annotation.
	if whole, found := sent.Annotations[corev1.LastAppliedConfigAnnotation]; found {
		write.object = whole
	}

	r.mutex.Lock()
	defer r.mutex.Unlock()

	r.writes = append(r.writes, write)
}

// take returns what was written since the last call.
func (r *recorder) take() []written {
	r.mutex.Lock()
	defer r.mutex.Unlock()

	writes := r.writes
	r.writes = nil

	return writes
}
