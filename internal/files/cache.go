package files

import (
	"os"
	"slices"
	"sync"
	"sync/atomic"
)

// cacheSize bounds the bytes that a Tree keeps.
const cacheSize = 24 << 20

// cache holds the first files that are read, by name, until it is full.
type cache struct {
	contents sync.Map
	size     atomic.Int64
	// workDir spares each relative name the two system calls of os.Getwd.
	workDir string
}

// Caching returns a Tree that remembers what Read gives, since several sources look into each file before
// it is checked. It does not see later changes, so it must not outlive one run. Callers must not change the bytes.
func (t Tree) Caching() Tree {
	t.cache = &cache{}
	t.cache.workDir, _ = os.Getwd()

	return t
}

func (c *cache) get(name string) ([]byte, bool) {
	if c == nil {
		return nil, false
	}

	stored, _ := c.contents.Load(name)
	data, isCached := stored.([]byte)

	return data, isCached
}

func (c *cache) put(name string, data []byte) {
	// One large file must not keep all the others out.
	if c != nil && len(data) < cacheSize/16 && c.size.Add(int64(len(data))) <= cacheSize {
		// The copy leaves out the spare room of the buffer that the file was read into.
		c.contents.Store(name, slices.Clip(slices.Clone(data)))
	}
}
