package webhook

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/open-policy-agent/opa/v1/loader"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/fleetvet/fleetvet/internal/checker"
)

const (
	pollInterval = 500 * time.Millisecond
	// clockStep is the coarsest time stamp of a file system. A file that is younger may change again unseen.
	clockStep = 2 * time.Second
)

// reloader keeps the last good value that some files gave. It polls
// them, which also sees the symlink swaps of a mounted Secret or ConfigMap.
type reloader[T any] struct {
	name  string
	files func() []string
	load  func(context.Context) (*T, error)

	log     *slog.Logger
	failed  prometheus.Gauge
	current atomic.Pointer[T]

	// Digests of the files at the last poll, and at the last attempt to load them.
	seen, tried digest
	// settled holds the hashes of files older than clockStep. Such a file is read again only if its inode, size or time changes.
	settled map[string]hashedFile
}

type digest [sha256.Size]byte

type hashedFile struct {
	info    fs.FileInfo
	content digest
}

func (f hashedFile) isUnchanged(info fs.FileInfo) bool {
	return f.info != nil && os.SameFile(f.info, info) && f.info.Size() == info.Size() && f.info.ModTime().Equal(info.ModTime())
}

// start loads the first value. Unlike a reload, it has nothing to fall back on.
func (r *reloader[T]) start(ctx context.Context) error {
	r.seen = r.digest()
	r.tried = r.seen

	value, err := r.load(ctx)
	r.current.Store(value)

	return err
}

// poll loads the files once two polls find them the same, since a half-written configuration may be valid.
func (r *reloader[T]) poll(ctx context.Context) {
	before := r.seen
	if r.seen = r.digest(); r.seen != before || r.seen == r.tried {
		return
	}

	value, err := r.load(ctx)
	if r.digest() != r.seen {
		return
	}

	if r.tried = r.seen; err != nil {
		r.failed.Set(1)
		r.log.Error("reload failed, keeping the last good "+r.name, "source", r.name, "error", err.Error())

		return
	}

	r.current.Store(value)
	r.failed.Set(0)
	r.log.Info("reloaded the "+r.name, "source", r.name)
}

// digest covers errors too, so that a file which goes missing counts as a change.
func (r *reloader[T]) digest() digest {
	hash, settled := sha256.New(), map[string]hashedFile{}

	for _, name := range r.files() {
		info, err := os.Stat(name)
		file := r.settled[name]

		switch {
		case err != nil:
		case !info.Mode().IsRegular():
			// A pipe can be read only once.
			continue
		case file.isUnchanged(info):
			settled[name] = file
		default:
			var data []byte

			isSettled := time.Since(info.ModTime()) > clockStep
			data, err = os.ReadFile(name)

			if file = (hashedFile{info: info, content: sha256.Sum256(data)}); isSettled && err == nil {
				settled[name] = file
			}
		}

		if err != nil {
			fmt.Fprintf(hash, "%q %v\n", name, err)
		} else {
			fmt.Fprintf(hash, "%q %x\n", name, file.content)
		}
	}

	r.settled = settled

	return digest(hash.Sum(nil))
}

// filesBelow lists the policies and data in files and folders.
func filesBelow(paths []string) []string {
	files := slices.Clone(paths)

	for _, path := range paths {
		// What cannot be listed, the loader reports.
		below, _ := loader.FilteredPaths([]string{path}, checker.AllBut(".rego", ".json", ".yaml", ".yml"))
		files = append(files, below...)
	}

	return files
}
