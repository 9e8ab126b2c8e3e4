package revision

import (
	"context"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/discover"
	"github.com/fleetvet/fleetvet/internal/files"
)

// packageFiles mark a directory of which a tool reads every file: a chart, or a KUDO package.
var packageFiles = []string{"Chart.yaml", "operator.yaml", "params.yaml"}

// needs tells the files that a check may read from the rest of a repository, such as a game's source and assets.
type needs struct {
	// whole holds the paths at and below which everything is needed, and above the directories that lead to a manifest.
	whole, above map[string]bool
	// extensions are those that a needed file mentions. A file's name may come from a glob or a variable, but hardly its extension.
	extensions map[string]bool
}

func newNeeds(blobs []entry, named []string) needs {
	n := needs{whole: map[string]bool{}, above: map[string]bool{}, extensions: map[string]bool{"": true, ".jsonnet": true}}
	for _, name := range named {
		n.whole[name] = true
	}

	for _, blob := range blobs {
		if slices.Contains(packageFiles, path.Base(blob.name)) {
			n.whole[path.Dir(blob.name)] = true
		}

		for dir := path.Dir(blob.name); blob.isInput() && !n.above[dir]; dir = path.Dir(dir) {
			n.above[dir] = true
		}
	}

	return n
}

func (e entry) isInput() bool { return deploy.IsManifestName(e.name) || files.IsArchive(e.name) }

func (n needs) has(blob entry) bool {
	dir, base := path.Dir(blob.name), path.Base(blob.name)
	if blob.mode == linkMode || n.above[dir] || n.extensions[path.Ext(base)] || strings.HasPrefix(base, ".") || discover.MarksDirectory(base) {
		return true
	}

	name := blob.name
	for name != "." && !n.whole[name] {
		name = path.Dir(name)
	}

	return n.whole[name]
}

// learn adds what a file that has been written may lead to. Others holds a pattern for each extension that is not needed yet.
func (n needs) learn(root *os.Root, blob entry, others map[string]*regexp.Regexp) {
	if target, err := root.Readlink(blob.name); err == nil {
		n.whole[path.Join(path.Dir(blob.name), target)] = true
	} else if blob.isInput() || path.Ext(blob.name) == ".gotmpl" {
		// One that the clone lacks mentions nothing.
		text, _ := root.ReadFile(blob.name)

		for extension, pattern := range others {
			n.extensions[extension] = n.extensions[extension] || pattern.Match(text)
		}
	}
}

// writeNeeded writes the files that a check of the named paths may read. Of the others it makes only the directories.
func (r repository) writeNeeded(ctx context.Context, root *os.Root, blobs []entry, named []string) error {
	for n := newNeeds(blobs, named); ; {
		var needed, rest []entry

		others := map[string]*regexp.Regexp{}

		for _, blob := range blobs {
			if n.has(blob) {
				needed = append(needed, blob)
			} else if rest = append(rest, blob); others[path.Ext(blob.name)] == nil {
				others[path.Ext(blob.name)] = regexp.MustCompile(regexp.QuoteMeta(strings.ToValidUTF8(path.Ext(blob.name), "")) + `(\W|$)`)
			}
		}

		if blobs = rest; needed == nil {
			return makeDirectories(root, rest)
		}

		if err := r.writeBlobs(ctx, root, needed); err != nil || rest == nil {
			return err
		}

		for _, blob := range needed {
			n.learn(root, blob, others)
		}
	}
}

// makeDirectories serves an ApplicationSet, which may list them.
func makeDirectories(root *os.Root, blobs []entry) error {
	for i, blob := range blobs {
		if dir := path.Dir(blob.name); i == 0 || dir != path.Dir(blobs[i-1].name) {
			if err := root.MkdirAll(dir, 0o700); err != nil {
				return err
			}
		}
	}

	return nil
}
