package remote

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// The cache's folders. A record or a tree arrives by a rename and a tree is never changed, so runs need no lock.
// Both are verified before use, so they need no fsync.
const (
	layout     = "v1"
	recordsDir = "records" // what each source resolved to
	treesDir   = "trees"   // unpacked content, named by its hash
	workDir    = "work"    // downloads under way
)

var errDamaged = fmt.Errorf("%w: its copy is damaged", ErrNotCached)

type cache struct {
	root     func() string
	prepare  func() error
	verified memo[string, struct{}]
}

// record leads from a source to its tree.
type record struct{ Version, Digest, Tree, File string }

// sealedRecord is a record on disk. The seal exposes one that is damaged, or belongs to another source.
type sealedRecord struct {
	Record record
	Seal   string
}

// workspace is the private folder of one download.
type workspace struct {
	dir  string
	tree *os.Root
}

func newCache(dir string) *cache {
	c := &cache{root: sync.OnceValue(func() string {
		absolute, err := filepath.Abs(dir)
		if dir == "" || err != nil {
			return ""
		}

		return filepath.Join(realPath(absolute), layout)
	})}
	c.prepare = sync.OnceValue(c.create)

	return c
}

// realPath resolves the links in the part of an absolute path that exists.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	} else if filepath.Dir(path) == path {
		return path
	}

	return filepath.Join(realPath(filepath.Dir(path)), filepath.Base(path))
}

// create makes the folders, and clears away what killed runs have left.
func (c *cache) create() error {
	if c.root() == "" {
		return errors.New("there is no cache directory; set --cache-dir or FLEETVET_CACHE")
	}

	for _, name := range []string{recordsDir, treesDir, workDir} {
		// Some CI systems keep the cache within the checkout, which could then plant a link.
		dir := filepath.Join(c.root(), name)
		if realPath(dir) != dir {
			return fmt.Errorf("the cache's folder %s is behind a link", dir)
		}

		if err := os.MkdirAll(dir, 0o755); err != nil {
			return err
		}
	}

	leftovers, _ := os.ReadDir(filepath.Join(c.root(), workDir))
	for _, entry := range leftovers {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > time.Hour {
			_ = os.RemoveAll(filepath.Join(c.root(), workDir, entry.Name()))
		}
	}

	return c.write(".gitignore", []byte("*\n"))
}

func (c *cache) write(name string, data []byte) error {
	temporary := filepath.Join(c.root(), workDir, rand.Text())
	defer os.Remove(temporary) //nolint:errcheck // it is gone after the rename

	if err := os.WriteFile(temporary, data, 0o644); err != nil {
		return err
	}

	return os.Rename(temporary, filepath.Join(c.root(), name))
}

func hashOf(fields ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", fields)))
}

func recordName(s Source) string {
	return filepath.Join(recordsDir, hashOf(fmt.Sprint(s.Kind), s.URL, s.Chart, s.Range, s.Filter, s.Ref, s.Digest, s.MediaType))
}

func (r record) sealedFor(source Source) sealedRecord {
	return sealedRecord{r, hashOf(filepath.Base(recordName(source)), r.Version, r.Digest, r.Tree, r.File)}
}

func (c *cache) path(r record) string { return filepath.Join(c.root(), treesDir, r.Tree, r.File) }

// load returns the record of a source whose tree is sound, or else ErrNotCached.
func (c *cache) load(source Source) (record, error) {
	file, err := os.OpenInRoot(c.root(), recordName(source))
	if err != nil {
		return record{}, ErrNotCached
	}

	defer file.Close() //nolint:errcheck // it is only read

	var stored sealedRecord

	err = json.NewDecoder(file).Decode(&stored)
	if r := stored.Record; err != nil || stored != r.sealedFor(source) || !fs.ValidPath(r.Tree) || !filepath.IsLocal("./"+r.File) {
		return record{}, errDamaged
	}

	if _, err := c.verified.do(context.Background(), stored.Record.Tree, func() (struct{}, error) {
		return struct{}{}, c.verify(stored.Record.Tree)
	}); err != nil {
		return record{}, err
	}

	return stored.Record, nil
}

func (c *cache) verify(tree string) error {
	dir := c.path(record{Tree: tree})
	want, _, _ := strings.Cut(tree, "-")

	if got, err := hashTree(dir); err != nil || got != want || realPath(dir) != dir {
		return errDamaged
	}

	return nil
}

func (c *cache) save(source Source, r record) error {
	data, err := json.Marshal(r.sealedFor(source))
	if err := errors.Join(err, c.prepare()); err != nil {
		return err
	}

	return c.write(recordName(source), data)
}

// forget keeps a later run from using what the server no longer has.
func (c *cache) forget(source Source) {
	if c.prepare() == nil {
		_ = os.Remove(filepath.Join(c.root(), recordName(source)))
	}
}

// inWorkspace lends a folder on the cache's file system.
func (c *cache) inWorkspace(use func(workspace) error) error {
	if err := c.prepare(); err != nil {
		return err
	}

	dir, err := os.MkdirTemp(filepath.Join(c.root(), workDir), "")
	if err != nil {
		return err
	}

	defer os.RemoveAll(dir) //nolint:errcheck // a later run clears it away

	return use(workspace{dir: dir})
}

// install downloads a target, and moves its tree into place.
func (c *cache) install(ctx context.Context, goal target) (record, error) {
	result := record{Version: cmp.Or(goal.id.Ref, goal.id.Digest), File: goal.file}

	err := c.inWorkspace(func(work workspace) (err error) {
		tree := filepath.Join(work.dir, "tree")
		if err = os.Mkdir(tree, 0o755); err != nil {
			return err
		}

		if work.tree, err = os.OpenRoot(tree); err != nil {
			return err
		}

		result.Digest, err = goal.download(ctx, work)
		if err = errors.Join(err, work.tree.Close()); err != nil {
			return err
		}

		if result.Tree, err = hashTree(tree); err != nil {
			return err
		}

		if os.Rename(tree, c.path(record{Tree: result.Tree})) == nil || c.verify(result.Tree) == nil {
			return nil
		}

		// A damaged tree has the name. Replacing it could take a repaired one away from another run.
		result.Tree += "-" + rand.Text()

		return os.Rename(tree, c.path(record{Tree: result.Tree}))
	})

	return result, err
}

// hashTree covers the name and content of each file and link, and fails for a link that leads out.
// It leaves out modes and empty folders, which the caches of CI systems do not all keep.
func hashTree(dir string) (string, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return "", err
	}

	defer root.Close() //nolint:errcheck // it is only read

	sum := sha256.New()

	err = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}

		if !entry.Type().IsRegular() {
			link, err := root.Readlink(name)
			_, unreachable := root.Stat(name)
			fmt.Fprintf(sum, "link %q %q\n", name, filepath.ToSlash(link))

			return errors.Join(err, unreachable)
		}

		file, err := root.Open(name)
		if err != nil {
			return err
		}

		inner := sha256.New()
		_, err = io.Copy(inner, file)
		fmt.Fprintf(sum, "file %q %x\n", name, inner.Sum(nil))

		return errors.Join(err, file.Close())
	})

	return fmt.Sprintf("%x", sum.Sum(nil)), err
}
