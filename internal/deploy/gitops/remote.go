package gitops

import (
	"context"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/cluster/install"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/helm"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/remote"
)

// Remote is a build or a release whose files are in another repository, in a registry or in a Helm repository.
type Remote struct {
	Kind deploy.Kind
	// At is the field that names the source, and Of the failure if the server does not have it.
	At Field
	Of document.FailureKind
	// Source is asked again when the node renders, since a later build may produce the object that describes it.
	// If it cannot be fetched at all, the text says why.
	Source func() (source remote.Source, why string)
	// Plan returns the node for the real path of the source's copy, or nil if there is nothing to deploy.
	Plan func(context.Context, string) *deploy.Node
	// Without, if set, returns what can be checked without a copy.
	Without func(context.Context, *cluster.Target) deploy.Output
}

// Fetched returns the node of a remote source. Nothing is downloaded unless the node is rendered.
func (d Declaration) Fetched(ctx context.Context, r Remote) *deploy.Node {
	fetcher := d.Input.Fetcher

	if source, why := r.Source(); why == "" && fetcher.Local(source) != "" {
		return r.Plan(ctx, fetcher.Local(source))
	}

	node := &deploy.Node{Kind: r.Kind}
	node.Fetch = func() {
		if source, why := r.Source(); why == "" {
			_, _ = fetcher.Peek(source)
		}
	}
	node.Render = func(ctx context.Context, target *cluster.Target) (output deploy.Output) {
		copied, miss := d.get(r)
		if miss == nil {
			if inner := r.Plan(ctx, copied); inner != nil {
				return inner.Render(ctx, target)
			}

			return deploy.Output{IsMade: true}
		}

		if r.Without != nil {
			output = r.Without(ctx, target)
		}

		if miss.IsAbsent {
			output.Documents = append(output.Documents, Failure(r.Of, r.At, miss.Message))
		} else {
			miss.Message = d.Doc.Title() + ": " + miss.Message
			output.Unchecked = append(output.Unchecked, miss.Unchecked)
		}

		return output
	}

	return node
}

func (d Declaration) get(r Remote) (string, *deploy.Miss) {
	reason := finding.RemoteSource
	if r.Without != nil {
		reason = finding.RemoteChart
	}

	source, why := r.Source()
	if why != "" {
		left := d.Gap(reason, r.At, "")
		left.Message = why

		return "", &deploy.Miss{Unchecked: left}
	}

	return d.Input.Fetcher.Get(deploy.Mention{Source: source, Scope: d.Scope(), Object: d.Doc.Ref(), At: r.At.Place}, reason)
}

// Unrendered returns what can be checked of a release without its chart. Of Agones' chart, the values are still read.
func (d Declaration) Unrendered(chart, version string, layers []helm.Layer, isWhole bool) deploy.Output {
	output := d.Charts.Unrendered(d.Scope(), layers)

	if install.IsAgones(chart) {
		merged, isComplete := helm.Merge(d.Input.Tree, layers)
		output.Installs = []install.Release{{At: d.Doc.Locate(nil), Version: version, Values: merged, IsComplete: isComplete && isWhole}}
	}

	return output
}

// In returns the place of a path in a source's copy. A path may be missing only because it lies in a submodule, which is not fetched.
func (c *Checkout) In(copied, name string) Place {
	if dir := c.Resolve(copied, copied, name); dir != "" && !c.isSubmodule(copied, dir) {
		return Place{Root: copied, Dir: dir}
	}

	return Place{IsMissing: !deploy.HasSubmodules(c.Input.Tree, copied)}
}

func (c *Checkout) isSubmodule(root, dir string) bool {
	entries, err := c.Input.Tree.ReadDir(dir)

	return err == nil && len(entries) == 0 && deploy.HasSubmodules(c.Input.Tree, root)
}
