package flux

import (
	"bytes"
	"context"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/fluxcd/pkg/sourceignore"
	"github.com/fluxcd/pkg/sourceignore/gitignore"

	"github.com/fleetvet/fleetvet/internal/deploy/gitops"
	"github.com/fleetvet/fleetvet/internal/files"
)

// artifact is the archive that source-controller makes of a repository. The other controllers see no other file.
type artifact struct {
	*gitops.Checkout
	root string
	// isOfGit is false for an artifact that a pipeline makes, perhaps with other patterns.
	isOfGit bool
	// given are the patterns of the source's spec.ignore.
	given []gitignore.Pattern
	// hasPatterns says that there is one anywhere, which switches Flux's default list off.
	hasPatterns func() bool
	// own remembers the patterns of each directory's .sourceignore.
	own sync.Map
}

func (d declaration) artifact(ctx context.Context, ref gitops.Field, root string) *artifact {
	from, _ := d.source(ref)
	a := &artifact{Checkout: d.Checkout, root: root, isOfGit: ref.At("kind").Text() == "GitRepository"}
	a.given = sourceignore.ReadPatterns(strings.NewReader(from.At("spec", "ignore").Text()), nil)

	a.hasPatterns = sync.OnceValue(func() bool {
		return a.given != nil || slices.ContainsFunc(d.List(ctx, root).Files, func(file string) bool {
			return filepath.Base(file) == sourceignore.IgnoreFile && a.patternsIn(filepath.Join(root, filepath.Dir(file))) != nil
		})
	})

	return a
}

// steps returns a path's parts below the root.
func (a *artifact) steps(path string) []string {
	if below, err := filepath.Rel(a.root, path); err == nil && below != "." && filepath.IsLocal(below) {
		return strings.Split(below, string(filepath.Separator))
	}

	return nil
}

// patternsIn reads through the tree, since Flux's own loader would follow a link out of the checkout.
func (a *artifact) patternsIn(dir string) []gitignore.Pattern {
	known, isKnown := a.own.Load(dir)
	if !isKnown {
		text, _ := files.ReadRegular(a.Input.Tree, filepath.Join(dir, sourceignore.IgnoreFile))
		known, _ = a.own.LoadOrStore(dir, sourceignore.ReadPatterns(bytes.NewReader(text), a.steps(dir)))
	}

	patterns, _ := known.([]gitignore.Pattern)

	return patterns
}

// ignores says which patterns leave a path out, or returns "".
func (a *artifact) ignores(path string, isDir bool) string {
	steps, patterns := a.steps(path), sourceignore.VCSPatterns(nil)
	for i := range steps {
		patterns = append(patterns, a.patternsIn(filepath.Join(a.root, filepath.Join(steps[:i]...)))...)
	}

	switch {
	case steps == nil:
	case sourceignore.NewMatcher(append(patterns, a.given...)).Match(steps, isDir):
		return "a pattern in .sourceignore or in the source's ignore"
	case defaultIgnores.Match(steps, isDir) && !a.hasPatterns():
		return "the default list of ignored files"
	}

	return ""
}

var defaultIgnores = sourceignore.NewMatcher(sourceignore.DefaultPatterns(nil))

// lacks says why one of some files and directories is not in the artifact, or returns "".
func (a *artifact) lacks(ctx context.Context, paths ...string) (why string) {
	for i := 0; i < len(paths) && why == "" && a.isOfGit; i++ {
		why = a.whyLacking(ctx, paths[i])
	}

	return why
}

func (a *artifact) whyLacking(ctx context.Context, path string) string {
	name := strings.Join(a.steps(path), "/")
	if realPath, err := a.Input.Tree.Resolve(path); err == nil && name != "" && realPath != path {
		return name + " is reached through a symbolic link, and Flux's artifact of the repository holds none"
	}

	// A later pattern may bring back files of a directory that an earlier one leaves out.
	isDir := files.IsDir(a.Input.Tree, path)
	why := a.ignores(path, isDir)

	if why != "" && isDir {
		a.Input.Tree.Walk(ctx, path, func(inner string, entry fs.DirEntry) bool {
			if a.ignores(inner, entry.IsDir()) == "" {
				why = ""
			}

			return why != ""
		})
	}

	if why == "" {
		return ""
	}

	return name + " is left out of Flux's artifact of the repository by " + why
}
