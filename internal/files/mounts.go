package files

import (
	"encoding/json"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// fetchedMark starts the name of each fetched file, so that no output shows a path in the cache.
const fetchedMark = "remote:"

// IsFetched reports whether a name is that of a file in a fetched source, which the user cannot edit.
func IsFetched(name string) bool { return strings.HasPrefix(name, fetchedMark) }

// Mounts give fetched sources their names in a Tree, and each is a boundary of its own. They are safe for concurrent use.
type Mounts struct {
	mutex sync.RWMutex
	all   []Boundary
}

// Add makes a real path readable, and returns its name. That is made of the label, unless the path has one already.
func (m *Mounts) Add(label, realPath string) string {
	m.mutex.Lock()
	defer m.mutex.Unlock()

	if i := slices.IndexFunc(m.all, func(one Boundary) bool { return one.Real == realPath }); i >= 0 {
		return m.all[i].Name
	}

	name := fetchedMark + filepath.FromSlash(path.Clean("/" + label)[1:])
	for slices.ContainsFunc(m.all, func(one Boundary) bool { return one.Name == name }) {
		name += "+"
	}

	m.all = append(m.all, Boundary{Name: name, Real: realPath})

	return name
}

// find returns the innermost mount that holds a name or a real path, and the rest of that.
func (m *Mounts) find(path string) (found Boundary, below string) {
	if m == nil {
		return found, ""
	}

	m.mutex.RLock()
	defer m.mutex.RUnlock()

	for _, one := range m.all {
		start := one.Real
		if IsFetched(path) {
			start = one.Name
		}

		if rest, isWithin := cutDir(path, start); isWithin && (found.Name == "" || len(rest) < len(below)) {
			found, below = one, rest
		}
	}

	return found, below
}

// Of returns the name of the mount that holds a name or a real path, or "".
func (m *Mounts) Of(path string) string {
	mount, _ := m.find(path)

	return mount.Name
}

// Name returns that of a real path, or "" if it is in no mount.
func (m *Mounts) Name(realPath string) string {
	mount, below := m.find(realPath)

	return filepath.Join(mount.Name, below)
}

// Rename replaces the real path of each mount with its name, in a library's output. The path may be relative to dir.
func (m *Mounts) Rename(text, dir string) string {
	m.mutex.RLock()
	defer m.mutex.RUnlock()

	for _, one := range m.all {
		relative, err := filepath.Rel(dir, one.Real)
		if err != nil || IsWithin(one.Real, dir) {
			relative = one.Real
		}

		text = strings.NewReplacer(relative, one.Name, one.Real, one.Name).Replace(text)
	}

	return text
}

// MarshalJSON lets the sandbox's child have the same mounts.
func (m *Mounts) MarshalJSON() ([]byte, error) {
	m.mutex.RLock()
	defer m.mutex.RUnlock()

	return json.Marshal(m.all)
}

// UnmarshalJSON implements json.Unmarshaler.
func (m *Mounts) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, &m.all) }
