package audit

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/spell"
)

// Namespaces chooses among them. Cluster-scoped objects are always chosen.
type Namespaces struct {
	// Include, if set, lists the only ones to audit. It wins over Exclude.
	Include, Exclude []string
}

func (n Namespaces) covers(namespace string) bool {
	if len(n.Include) > 0 {
		return namespace == "" || slices.Contains(n.Include, namespace)
	}

	return namespace == "" || !slices.Contains(n.Exclude, namespace)
}

func (n Namespaces) included() []string {
	return slices.Compact(slices.Sorted(slices.Values(n.Include)))
}

// isSelected applies the namespaceSelector in the API server's place. The reviewer is not given
// these Namespaces, since the webhook has none of them, and other rules would read them too.
func (a *auditor) isSelected(namespace string) bool {
	set, isKnown := a.known.namespaces[namespace]

	return !isKnown || labels.NewSelector().Add(a.Config.Admission().NamespaceRequirements()...).Matches(set)
}

// untested returns the namespaces whose objects were reviewed although the selector may leave them out.
func (a *auditor) untested() (left []finding.Unchecked) {
	if !slices.ContainsFunc(a.Config.Admission().NamespaceRequirements(), func(one labels.Requirement) bool { return one.Key() != corev1.LabelMetadataName }) {
		return nil
	}

	for ref := range a.reviewed {
		if name := ref.Namespace; name != "" && a.known.namespaces[name] == nil && len(a.target.Objects.Named(cluster.Namespace, "", name)) == 0 {
			left = append(left, finding.Unreadable.At(finding.Location{File: name}, "the namespaceSelector could not test it; audit the Namespaces too, or give them with --cluster"))
		}
	}

	return left
}

// confirmIncluded keeps a mistyped namespace from passing as a clean one.
func (a *auditor) confirmIncluded() (left []finding.Unchecked, err error) {
	for _, name := range a.Namespaces.included() {
		switch {
		case a.inhabited[name], a.known.namespaces[name] != nil:
		case a.isLive():
			left = append(left, finding.Unreadable.At(finding.Location{File: name}, "this included namespace may not exist; check the name, or grant get on it"))
		case len(a.inhabited) > 0:
			return nil, errors.New("the dump has no object there: " + spell.Unknown("namespace", name, slices.Sorted(maps.Keys(a.inhabited))))
		}
	}

	return left, nil
}

var namespaceResource = resource{GroupVersionResource: corev1.SchemeGroupVersion.WithResource("namespaces"), kind: cluster.Namespace.Kind}

// readNamespaces gets the included ones, which a Role there can allow. It lists them all only for the selector.
func (c *Cluster) readNamespaces(ctx context.Context, asked scope, known *survey) error {
	if asked.hasSelector && len(asked.Include) == 0 {
		deploy.Spread(ctx, 1, c.listings(namespaceResource, asked), func(ctx context.Context, node *deploy.Node) []*deploy.Node {
			output := node.Render(ctx, nil)
			known.learn(output.Documents)
			known.unchecked = append(known.unchecked, output.Unchecked...)

			return output.Nodes
		})
	}

	for _, name := range asked.included() {
		// Any other failure matters only if the namespace turns out empty, or its labels are needed.
		docs, err := c.object(ctx, namespaceResource, name)
		if apierrors.IsNotFound(err) {
			return fmt.Errorf("%s has no namespace %q", known.name, name)
		}

		known.learn(docs)
	}

	return nil
}
