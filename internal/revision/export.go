package revision

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/Masterminds/semver/v3"
	"sigs.k8s.io/yaml"

	"github.com/fleetvet/fleetvet/internal/files"
)

// The modes of git's tree entries that are no regular files.
const (
	linkMode      = "120000"
	submoduleMode = "160000"
)

// maxAssetSize leaves out large files, such as a game's assets, that no object could hold. Manifests and charts have no limit.
const maxAssetSize = 16 << 20

// entry is a file of a commit.
type entry struct{ mode, id, name string }

// export writes a commit's files into a directory, as git stores them. git archive would apply attributes and filters.
// Named are the paths that the user gave, from the top of the repository.
func (r repository) export(ctx context.Context, commit, dir string, named []string) error {
	listing, err := r.run(ctx, "ls-tree", "-r", "-z", "--full-tree", commit)
	if err != nil {
		return err
	}

	gitDir, err := r.run(ctx, "rev-parse", "--absolute-git-dir")
	if err != nil {
		return err
	}

	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}

	// No name or link in a commit can lead a write out of a root.
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}

	defer root.Close() //nolint:errcheck // it holds no data

	// The sources find the top of the repository, and its remotes, by this file.
	if err := root.WriteFile(".git", []byte("gitdir: "+gitDir+"\n"), 0o600); err != nil {
		return err
	}

	var blobs []entry

	for line := range strings.SplitSeq(listing, "\x00") {
		head, name, _ := strings.Cut(line, "\t")

		switch fields := strings.Fields(head); {
		case len(fields) != 3 || !filepath.IsLocal(name):
		case fields[0] == submoduleMode:
			// No link exists yet, so the name stays below dir.
			err = cmp.Or(err, r.exportSubmodule(ctx, name, fields[2], dir))
		default:
			blobs = append(blobs, entry{mode: fields[0], id: fields[2], name: name})
		}
	}

	if err = cmp.Or(err, r.writeNeeded(ctx, root, blobs, named)); err != nil {
		return err
	}

	return r.borrowDependencies(root, blobs)
}

// exportSubmodule leaves out one that is not checked out, or lacks the commit. What needs it then does not build, which is counted.
func (r repository) exportSubmodule(ctx context.Context, name, commit, dir string) error {
	inner := repository{root: filepath.Join(r.root, name)}
	if _, err := inner.commit(ctx, commit); err != nil {
		return nil //nolint:nilerr // see above
	}

	return inner.export(ctx, commit, filepath.Join(dir, name), []string{"."})
}

func (r repository) writeBlobs(ctx context.Context, root *os.Root, blobs []entry) error {
	var ids, stderr bytes.Buffer
	for _, blob := range blobs {
		ids.WriteString(blob.id + "\n")
	}

	ctx, stop := context.WithCancel(ctx)
	defer stop()

	command := r.command(ctx, "cat-file", "--batch", "--buffer")
	command.Stdin, command.Stderr = &ids, &stderr

	pipe, err := command.StdoutPipe()
	if err = cmp.Or(err, command.Start()); err != nil {
		return err
	}

	stream := bufio.NewReader(pipe)

	for _, blob := range blobs {
		if err := writeBlob(root, blob, stream); err != nil {
			stop()

			_ = command.Wait()

			return fmt.Errorf("exporting %s: %w\n%s", blob.name, err, &stderr)
		}
	}

	return command.Wait()
}

var errPartialClone = errors.New("the clone lacks its content; clone without --filter, or name a checkout of the base as a directory")

// writeBlob reads one answer of git cat-file: "ID blob SIZE", the content and a line end, or "ID missing".
func writeBlob(root *os.Root, blob entry, stream *bufio.Reader) error {
	header, _ := stream.ReadString('\n')

	fields := strings.Fields(header)
	if len(fields) == 2 && !blob.isInput() {
		// A clone may leave out large assets. A build that needs one fails, which is counted.
		return nil
	} else if len(fields) != 3 {
		return errPartialClone
	}

	size, err := strconv.Atoi(fields[2])
	if err != nil {
		return err
	}

	if size > maxAssetSize && !blob.isInput() {
		_, err = stream.Discard(size + 1)

		return err
	}

	if err := root.MkdirAll(path.Dir(blob.name), 0o700); err != nil {
		return err
	}

	if err := writeEntry(root, blob, io.LimitReader(stream, int64(size))); err != nil {
		return err
	}

	_, err = stream.Discard(1)

	return err
}

func writeEntry(root *os.Root, blob entry, content io.Reader) error {
	if blob.mode == linkMode {
		target, err := io.ReadAll(content)
		if err != nil {
			return err
		}

		return root.Symlink(string(target), blob.name)
	}

	file, err := root.Create(blob.name)
	if err != nil {
		return err
	}

	_, err = io.Copy(file, content)

	return errors.Join(err, file.Close())
}

// borrowDependencies copies the archives that helm dependency build has put in the work tree, for each chart whose lock file is unchanged.
func (r repository) borrowDependencies(root *os.Root, blobs []entry) error {
	workTree := files.Tree{Dir: r.root}.Confine(".")

	for _, blob := range blobs {
		if path.Base(blob.name) != "Chart.lock" {
			continue
		}

		// A file that cannot be read counts as changed, and a directory as empty.
		then, _ := root.ReadFile(blob.name)
		now, _ := files.ReadRegular(workTree, blob.name)
		charts := path.Join(path.Dir(blob.name), "charts")
		archives, _ := workTree.ReadDir(charts)

		if _, err := root.Stat(charts); err == nil || len(now) == 0 || !bytes.Equal(then, now) {
			continue
		}

		for _, archive := range archives {
			name := path.Join(charts, archive.Name())
			if !files.IsArchive(name) || isBuiltFromPath(archive.Name(), then) {
				continue
			}

			data, err := files.ReadRegular(workTree, name)
			if errors.Is(err, files.ErrOutside) {
				continue
			}

			if err = cmp.Or(err, root.MkdirAll(charts, 0o700), root.WriteFile(name, data, 0o600)); err != nil {
				return err
			}
		}
	}

	return nil
}

// isBuiltFromPath reports whether an archive is that of a file:// dependency, which the base has in its own tree.
func isBuiltFromPath(archive string, metadata []byte) bool {
	var chart struct {
		Dependencies []struct{ Name, Repository string }
	}

	// A file that cannot be read is reported with its chart.
	_ = yaml.Unmarshal(metadata, &chart)

	for _, wanted := range chart.Dependencies {
		version, isNamed := strings.CutPrefix(archive, wanted.Name+"-")
		if _, err := semver.NewVersion(strings.TrimSuffix(version, ".tgz")); isNamed && err == nil && strings.HasPrefix(wanted.Repository, "file://") {
			return true
		}
	}

	return false
}
