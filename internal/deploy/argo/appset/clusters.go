package appset

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/fleetvet/fleetvet/internal/fieldpath"
)

type clusterGenerator struct {
	Selector metav1.LabelSelector
	FlatList bool
	Values   map[string]string
	Template map[string]any
}

const inCluster = "https://kubernetes.default.svc"

// clusters takes the Secrets at hand for all that there are, unless none of them is selected.
func (e *expander) clusters(g *clusterGenerator, at fieldpath.Path, given parameters) (sets []parameters, err error) {
	selector, err := metav1.LabelSelectorAsSelector(&g.Selector)

	var chosen []Cluster

	for _, one := range e.Clusters {
		if err == nil && selector.Matches(labels.Set(one.Labels)) {
			chosen = append(chosen, one)
		}
	}

	if chosen == nil {
		sets = e.unknown(at, "none of its clusters has a Secret in the input or under --cluster")
	} else if selector.Empty() && !slices.ContainsFunc(chosen, func(one Cluster) bool { return one.Server == inCluster }) {
		chosen = append(chosen, Cluster{Name: "in-cluster", Server: inCluster})
	}

	for _, one := range chosen {
		values, metadata := map[string]any{"name": one.Name, "nameNormalized": normalize(one.Name), "server": one.Server, "project": one.Project}, map[string]any{}

		for key, entries := range map[string]map[string]string{"labels": one.Labels, "annotations": one.Annotations} {
			for name, text := range entries {
				if metadata[key] = entries; !e.GoTemplate {
					values["metadata."+key+"."+name] = text
				}
			}
		}

		if e.GoTemplate && one.Labels != nil {
			values["metadata"] = metadata
		}

		sets = append(sets, parameters{values: values})
	}

	if sets, err = e.withValues(sets, g.Values, at, given); err != nil || !g.FlatList || chosen == nil {
		return sets, err
	}

	var all []map[string]any
	for _, set := range sets {
		all = append(all, set.values)
	}

	return []parameters{{values: map[string]any{"clusters": all}}}, nil
}
