// Package remotetest serves a chart index, a registry, git repositories and plain files on loopback, for tests.
// The real helm, kustomize and git can use it too.
package remotetest

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"io/fs"
	"maps"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/opencontainers/go-digest"
	"github.com/opencontainers/image-spec/specs-go"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"sigs.k8s.io/yaml"

	"github.com/fleetvet/fleetvet/internal/remote"
)

// Files maps slash-separated names to contents.
type Files map[string]string

// Server is safe for concurrent use. It stops with its test.
type Server struct {
	URL    string // http://127.0.0.1:PORT, or https
	Host   string // 127.0.0.1:PORT, for --allow-host
	CAFile string // the certificate of NewTLS, for SSL_CERT_FILE, GIT_SSL_CAINFO and --ca-file

	tb     testing.TB
	gitDir string
	roots  *x509.CertPool

	mutex     sync.Mutex
	files     map[string][]byte // by the path of their URL
	entries   map[string][]map[string]any
	tags      map[string][]string
	requests  []string
	login     [2]string
	intercept func(http.ResponseWriter, *http.Request) bool
}

const token = "remotetest-bearer-token"

// New starts a server without TLS.
func New(tb testing.TB) *Server {
	tb.Helper()

	return start(tb, httptest.NewServer)
}

// NewTLS starts a server whose certificate is valid for 127.0.0.1, example.com and its subdomains.
func NewTLS(tb testing.TB) *Server {
	tb.Helper()

	return start(tb, httptest.NewTLSServer)
}

func start(tb testing.TB, listen func(http.Handler) *httptest.Server) *Server {
	tb.Helper()

	s := &Server{tb: tb, gitDir: tb.TempDir(), files: map[string][]byte{}, entries: map[string][]map[string]any{}, tags: map[string][]string{}}
	server := listen(http.HandlerFunc(s.serve))
	s.URL, s.Host = server.URL, server.Listener.Addr().String()
	tb.Cleanup(server.Close)

	if certificate := server.Certificate(); certificate != nil {
		s.CAFile, s.roots = filepath.Join(s.gitDir, "ca.pem"), x509.NewCertPool()
		s.roots.AddCert(certificate)
		s.must(os.WriteFile(s.CAFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Raw}), 0o600))
	}

	return s
}

func (s *Server) must(err error) {
	s.tb.Helper()

	if err != nil {
		s.tb.Fatal(err)
	}
}

// Options returns those of a store that fetches into a directory, and may reach this server.
func (s *Server) Options(dir string) remote.Options {
	return remote.Options{Dir: dir, Fetch: true, Roots: s.roots, AllowsHost: func(host, port string) bool { return host+":"+port == s.Host }}
}

// IndexURL is the Helm repository that holds the charts.
func (s *Server) IndexURL() string { return s.URL + "/charts" }

// RegistryURL is the registry's folder that holds the charts and artifacts, each at RegistryURL/NAME.
func (s *Server) RegistryURL() string { return "oci://" + s.Host + "/charts" }

// GitURL is the repository that Commit creates under a name.
func (s *Server) GitURL(name string) string { return s.URL + "/git/" + name + ".git" }

// Folder reads the files below a directory.
func Folder(tb testing.TB, dir string) Files {
	tb.Helper()

	files := Files{}

	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}

		data, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(data)

		return err
	})
	if err != nil {
		tb.Fatal(err)
	}

	return files
}

// Archive returns a .tgz of the files, with a prefix before each name.
func Archive(prefix string, files Files) []byte {
	var out bytes.Buffer

	zipper := gzip.NewWriter(&out)
	archive := tar.NewWriter(zipper)

	for _, name := range slices.Sorted(maps.Keys(files)) {
		_ = archive.WriteHeader(&tar.Header{Name: prefix + name, Mode: 0o644, Size: int64(len(files[name]))})
		_, _ = archive.Write([]byte(files[name]))
	}

	_, _ = archive.Close(), zipper.Close()

	return out.Bytes()
}

// AddFile serves a file at a path that starts with a slash, in place of any other, and returns its URL.
func (s *Server) AddFile(path string, data []byte) string {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	s.files[path] = data

	return s.URL + path
}

// AddChart publishes a chart in the index and in the registry, under the name and version of its Chart.yaml.
// It returns the digest of the manifest.
func (s *Server) AddChart(files Files) string {
	s.tb.Helper()

	var entry map[string]any

	s.must(yaml.Unmarshal([]byte(files["Chart.yaml"]), &entry))
	config, err := json.Marshal(entry)
	s.must(err)

	name, _ := entry["name"].(string)
	version, _ := entry["version"].(string)
	archive, fileName := Archive(name+"/", files), name+"-"+version+".tgz"
	entry["urls"], entry["digest"] = []string{fileName}, digest.FromBytes(archive).Encoded()

	s.mutex.Lock()
	defer s.mutex.Unlock()

	s.entries[name] = append(slices.DeleteFunc(s.entries[name], func(old map[string]any) bool { return old["version"] == version }), entry)
	s.files["/charts/"+fileName] = archive
	s.files["/charts/index.yaml"], err = yaml.Marshal(map[string]any{"apiVersion": "v1", "entries": s.entries})
	s.must(err)

	return s.push(name, strings.ReplaceAll(version, "+", "_"),
		s.blob(name, "application/vnd.cncf.helm.config.v1+json", config), s.blob(name, remote.ChartLayer, archive))
}

// AddArtifact publishes files as flux push artifact does, and returns the digest of the manifest.
func (s *Server) AddArtifact(name, tag string, files Files) string {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	return s.push(name, tag, s.blob(name, "application/vnd.cncf.flux.config.v1+json", []byte("{}")),
		s.blob(name, "application/vnd.cncf.flux.content.v1.tar+gzip", Archive("", files)))
}

func (s *Server) blob(name, mediaType string, data []byte) ocispec.Descriptor {
	id := digest.FromBytes(data)
	s.files["/v2/charts/"+name+"/blobs/"+id.String()] = data

	return ocispec.Descriptor{MediaType: mediaType, Digest: id, Size: int64(len(data))}
}

func (s *Server) push(name, tag string, config, layer ocispec.Descriptor) string {
	manifest, _ := json.Marshal(ocispec.Manifest{
		Versioned: specs.Versioned{SchemaVersion: 2}, MediaType: ocispec.MediaTypeImageManifest, Config: config, Layers: []ocispec.Descriptor{layer},
	})
	id, prefix := digest.FromBytes(manifest).String(), "/v2/charts/"+name

	s.tags[name] = append(s.tags[name], tag)
	s.files[prefix+"/manifests/"+tag], s.files[prefix+"/manifests/"+id] = manifest, manifest
	s.files[prefix+"/tags/list"], _ = json.Marshal(map[string][]string{"tags": s.tags[name]})

	return id
}

// Commit makes the files the whole content of a new commit on the current branch, at first main. It returns the commit's id.
func (s *Server) Commit(name string, files Files, tags ...string) string {
	s.tb.Helper()

	s.Git(name, "init", "--quiet", "--initial-branch=main")
	s.Git(name, "rm", "-r", "--quiet", "--force", "--ignore-unmatch", ".")

	for file, text := range files {
		file = filepath.Join(s.gitDir, name+".git", file)
		s.must(os.MkdirAll(filepath.Dir(file), 0o700))
		s.must(os.WriteFile(file, []byte(text), 0o600))
	}

	s.Git(name, "add", "--force", ".")
	s.Git(name, "commit", "--quiet", "--allow-empty", "--message=Change")

	for _, tag := range tags {
		s.Git(name, "tag", "--force", "--message=Release", tag)
	}

	return s.Git(name, "rev-parse", "HEAD")
}

// Git runs git in the work tree of a served repository, and returns its output.
func (s *Server) Git(name string, args ...string) string {
	s.tb.Helper()

	command := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	command.Dir, command.Env = filepath.Join(s.gitDir, name+".git"), []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	s.must(os.MkdirAll(command.Dir, 0o700))

	out, err := command.CombinedOutput()
	if err != nil {
		s.tb.Fatalf("git %v: %v\n%s", args, err, out)
	}

	return strings.TrimSpace(string(out))
}

// RequireLogin makes everything private. The registry always wants a token, but until then gives one to anybody.
func (s *Server) RequireLogin(user, password string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	s.login = [2]string{user, password}
}

// Intercept shows each request to a handler first, which returns whether it has answered. Nil ends that.
func (s *Server) Intercept(handler func(http.ResponseWriter, *http.Request) bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	s.intercept = handler
}

// Requests returns the number of requests so far whose path contains a text.
func (s *Server) Requests(part string) int {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	return len(slices.DeleteFunc(slices.Clone(s.requests), func(path string) bool { return !strings.Contains(path, part) }))
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	s.mutex.Lock()
	s.requests = append(s.requests, r.URL.Path)
	data, isFound := s.files[r.URL.Path]
	login, intercept := s.login, s.intercept
	s.mutex.Unlock()

	user, password, _ := r.BasicAuth()

	switch isRegistry := strings.HasPrefix(r.URL.Path, "/v2/"); {
	case intercept != nil && intercept(w, r):
	case isRegistry && r.Header.Get("Authorization") != "Bearer "+token:
		scheme, _, _ := strings.Cut(s.URL, ":")
		w.Header().Set("WWW-Authenticate", `Bearer realm="`+scheme+"://"+r.Host+`/token",service="remotetest"`)
		w.WriteHeader(http.StatusUnauthorized)
	case !isRegistry && login[0] != "" && login != [2]string{user, password}:
		w.Header().Set("WWW-Authenticate", `Basic realm="remotetest"`)
		w.WriteHeader(http.StatusUnauthorized)
	case r.URL.Path == "/token":
		_, _ = w.Write([]byte(`{"token": "` + token + `"}`))
	case strings.HasPrefix(r.URL.Path, "/git/"):
		git, _ := exec.LookPath("git")
		environment := []string{"GIT_PROJECT_ROOT=" + s.gitDir, "GIT_HTTP_EXPORT_ALL=1", "GIT_PROTOCOL=" + r.Header.Get("Git-Protocol")}
		(&cgi.Handler{Path: git, Args: []string{"http-backend"}, Root: "/git", Env: environment, Stderr: s.tb.Output()}).ServeHTTP(w, r)
	case !isFound && r.URL.Path != "/v2/":
		http.NotFound(w, r)
	default:
		if strings.Contains(r.URL.Path, "/manifests/") {
			w.Header().Set("Content-Type", ocispec.MediaTypeImageManifest)
			w.Header().Set("Docker-Content-Digest", digest.FromBytes(data).String())
		}

		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
	}
}
