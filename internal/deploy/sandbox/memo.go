package sandbox

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/fleetvet/fleetvet/internal/files"
)

// Memo spares the base of a comparison each job that the present revision has run on the same input and the same files.
type Memo struct {
	// present and earlier are the real paths of the two revisions.
	present, earlier string
	isEarlier        bool
	// jobs holds a done by the digest of its input, and differs the verdict on each file.
	jobs, differs *sync.Map
}

// fileField starts the path in the mark by which a replay of kustomize says where an object is defined.
const fileField = `\"File\":\"`

type done struct {
	answer[json.RawMessage]
	tree files.Tree
}

// NewMemo returns the one that the present revision fills.
func NewMemo(present, earlier string) *Memo {
	return &Memo{present: present, earlier: earlier, jobs: &sync.Map{}, differs: &sync.Map{}}
}

// Earlier returns the one that the base then draws on.
func (m Memo) Earlier() *Memo {
	m.isEarlier = true

	return &m
}

// identify returns the tree of a job's input, and a digest of the rest that is the same in both revisions.
func (m *Memo) identify(job string, input []byte) (tree files.Tree, key [sha256.Size]byte) {
	var fields map[string]json.RawMessage

	// An input without a tree reads no file.
	if json.Unmarshal(input, &fields) == nil && json.Unmarshal(fields["Tree"], &tree) == nil {
		delete(fields, "Tree")
		input, _ = json.Marshal(fields) //nolint:errchkjson // it has just been decoded
	}

	return tree, sha256.Sum256(append(bytes.ReplaceAll(input, []byte(m.earlier), []byte(m.present)), job...))
}

func (m *Memo) remember(job string, input []byte, got answer[json.RawMessage]) {
	// Elsewhere in an output the directory may be the user's text, as /app often is, so the base needs a run of its own.
	if !m.isEarlier && bytes.Count(got.Output, []byte(m.present)) == bytes.Count(got.Output, []byte(fileField+m.present)) {
		tree, key := m.identify(job, input)
		m.jobs.Store(key, done{answer: got, tree: tree})
	}
}

// recall returns the output for an input, or nil.
func (m *Memo) recall(job string, input []byte) json.RawMessage {
	if !m.isEarlier {
		return nil
	}

	tree, key := m.identify(job, input)
	stored, _ := m.jobs.Load(key)
	first, _ := stored.(done)

	if first.Output == nil || slices.ContainsFunc(first.Files, func(name string) bool {
		differs, isKnown := m.differs.Load(name)
		if !isKnown {
			differs = m.look(first.tree, name) != m.look(tree, strings.Replace(name, m.present, m.earlier, 1))
			m.differs.Store(name, differs)
		}

		return differs == true
	}) {
		return nil
	}

	return bytes.ReplaceAll(first.Output, []byte(fileField+m.present), []byte(fileField+m.earlier))
}

// look returns all that a job can have learned of a name. One that cannot be read gives no content in either revision.
func (m *Memo) look(tree files.Tree, name string) string {
	realPath, _ := tree.Resolve(name)
	data, _ := files.ReadRegular(tree, name)

	if files.IsDir(tree, name) {
		data = []byte(files.Listed)
	}

	if strings.HasSuffix(name, files.Listed) {
		entries, _ := tree.ReadDir(name)
		for _, entry := range entries {
			data = append(data, entry.Name()+"\x00"...)
		}
	}

	return strings.Replace(realPath, m.earlier, m.present, 1) + "\x00" + string(data)
}
