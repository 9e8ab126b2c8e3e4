package kustomize

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/openapi/kubernetesapi"

	"github.com/fleetvet/fleetvet/internal/deploy/sandbox"
	"github.com/fleetvet/fleetvet/internal/files"
)

// pool serves every build of this process. kustomize keeps its schema in global
// variables, and can be kept offline only by settings of the whole process.
var pool = sandbox.NewPool(sandbox.Job[task, outcome]{Name: "kustomize", Work: work, TimeFactor: timeFactor})

func init() { pool.Serve() }

// markKey is the annotation by which a replay follows an object. kustomize
// keeps an annotation with this prefix even if a patch replaces all others.
const markKey = "internal.config.kubernetes.io/fleetvet-source"

// task is one run of kustomize. Its paths are real ones.
type task struct {
	Tree files.Tree
	Dir  string
	// Kustomizations are served in place of the files of these names.
	Kustomizations map[string][]byte
	// Marked are the files whose objects get markKey.
	Marked []string
}

type outcome struct {
	Objects []output
	Error   string
}

// output is a built object.
type output struct {
	identity

	JSON string
	// Mark is the value of markKey, which is no longer in JSON.
	Mark string
}

type identity struct{ APIVersion, Kind, Namespace, Name string }

func identify(object *resource.Resource) identity {
	return identity{APIVersion: object.GetApiVersion(), Kind: object.GetKind(), Namespace: object.GetNamespace(), Name: object.GetName()}
}

// mark says where an object is defined: in a file, or by a generator of a kustomization.
type mark struct {
	identity

	File string
}

func (m mark) String() string {
	encoded, _ := json.Marshal(m) //nolint:errchkjson // it holds only strings

	return string(encoded)
}

type offline struct{}

func (offline) RoundTrip(*http.Request) (*http.Response, error) {
	return nil, errors.New("fleetvet does not use the network")
}

// isolate is the backstop behind the guard in inputs.go: kustomize has no option that refuses remote input.
var isolate = sync.OnceValue(func() error {
	http.DefaultTransport = offline{}

	// kustomize prints warnings, which would hide the reason why a child was stopped.
	log.SetOutput(io.Discard)

	os.Stderr = nil

	return os.Setenv("PATH", "")
})

// gcPercent suits kustomize, which makes much garbage and keeps little. The sandbox still limits its memory.
const gcPercent = 400

func work(asked task, _ *sandbox.Watch) (result outcome) {
	debug.SetGCPercent(gcPercent)

	defer func() {
		cause := recover()
		if cause != nil {
			result = outcome{Error: fmt.Sprint("kustomize crashed: ", cause)}
		}

		// A build's own schema would change how the next build merges lists.
		if cause != nil || openapi.GetSchemaVersion() != kubernetesapi.DefaultOpenAPI {
			openapi.ResetOpenAPI()
		}
	}()

	objects, err := run(asked)
	if err != nil {
		return outcome{Error: err.Error()}
	}

	return outcome{Objects: objects}
}

func run(asked task) ([]output, error) {
	if err := isolate(); err != nil {
		return nil, err
	}

	// Flux builds without the restriction, and the command line and Argo CD can lift it.
	options := krusty.MakeDefaultOptions()
	options.LoadRestrictions = types.LoadRestrictionsNone

	built, err := krusty.MakeKustomizer(options).Run(fileSystem{task: asked}, asked.Dir)
	if err != nil {
		return nil, err
	}

	objects := make([]output, built.Size())

	for i, object := range built.Resources() {
		annotations := object.GetAnnotations()
		objects[i] = output{identity: identify(object), Mark: annotations[markKey]}

		if objects[i].Mark != "" {
			delete(annotations, markKey)

			if err := object.SetAnnotations(annotations); err != nil {
				return nil, err
			}
		}

		encoded, err := object.MarshalJSON()
		if err != nil {
			return nil, err
		}

		objects[i].JSON = string(encoded)
	}

	return objects, nil
}

// fileSystem gives kustomize the task's files. With plugins off, kustomize calls no other method.
type fileSystem struct {
	filesys.FileSystem
	task
}

// CleanedAbs implements filesys.FileSystem.
func (f fileSystem) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	realPath, err := f.Tree.Resolve(path)
	if err != nil {
		return "", "", err
	}

	if files.IsDir(f.Tree, realPath) {
		return filesys.ConfirmedDir(realPath), "", nil
	}

	return filesys.ConfirmedDir(filepath.Dir(realPath)), filepath.Base(realPath), nil
}

// RemoveAll implements filesys.FileSystem. kustomize calls it after a clone has failed.
func (fileSystem) RemoveAll(string) error { return errors.ErrUnsupported }

// ReadFile implements filesys.FileSystem.
func (f fileSystem) ReadFile(path string) ([]byte, error) {
	if content, isServed := f.Kustomizations[path]; isServed {
		return content, nil
	}

	realPath, err := f.Tree.Resolve(path)
	if err != nil {
		return nil, err
	}

	content, err := files.ReadRegular(f.Tree, realPath)
	if err != nil || !slices.Contains(f.Marked, realPath) {
		return content, err
	}

	return withMarks(realPath, content)
}

// objectsIn reads a text as kustomize reads resources, patches and the configuration of plugins.
func objectsIn(content []byte) ([]*resource.Resource, error) {
	return resource.NewFactory(nil).SliceFromBytes(content)
}

func withMarks(file string, content []byte) ([]byte, error) {
	objects, err := objectsIn(content)
	if err != nil {
		return nil, err
	}

	var marked bytes.Buffer

	for _, object := range objects {
		annotations := object.GetAnnotations()
		annotations[markKey] = mark{identity: identify(object), File: file}.String()

		if err := object.SetAnnotations(annotations); err != nil {
			return nil, err
		}

		text, err := object.RNode.String()
		if err != nil {
			return nil, err
		}

		marked.WriteString("---\n" + text)
	}

	return marked.Bytes(), nil
}
