package deployment

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/exemption"
)

// Registration is what the webhook is sent beside the default resources.
type Registration struct {
	// Resources are the named ones, and those of the built-in kinds that a match names.
	Resources []string
	// Kinds are those whose resource only a cluster knows. They are registered by kind, and an audit cannot list them.
	Kinds []string
	// Unsent are the kinds that the webhook never sees.
	Unsent []string
}

// Register adds the kinds of every match to the named resources.
func Register(named []string, admission *config.Admission) Registration {
	var kinds []string
	for _, match := range admission.Matches() {
		kinds = append(kinds, match.Kinds...)
	}

	r := Registration{Resources: slices.Clone(named)}
	for _, kind := range slices.Compact(slices.Sorted(slices.Values(kinds))) {
		r.add(kind)
	}

	return r
}

func (r *Registration) add(kind string) {
	// The guess is right for every built-in kind. For any other it counts only if a named resource confirms it.
	guess, _ := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Kind: kind})

	for _, served := range (cluster.Profile{Kubernetes: cluster.KubernetesReleases.Default}).APIVersions() {
		apiVersion, isKind := strings.CutSuffix(served, "/"+kind)
		list := schema.FromAPIVersionAndKind(apiVersion, kind+"List")

		switch {
		case !isKind:
		case kind == "GameServerAllocation" || openapi.IsCertainlyClusterScoped(kyaml.TypeMeta{APIVersion: apiVersion, Kind: kind}):
			r.Unsent = append(r.Unsent, kind)

			return
		case scheme.Scheme.Recognizes(list):
			// A kind without a list, such as Eviction, is the body of a subresource.
			r.Resources = append(r.Resources, schema.GroupResource{Group: list.Group, Resource: guess.Resource}.String())
		}
	}

	isGuess := func(resource schema.GroupResource) bool { return resource.Resource == guess.Resource }
	if !slices.ContainsFunc(stored(slices.Concat(defaultResources, r.Resources)), isGuess) {
		r.Kinds = append(r.Kinds, kind)
	}
}

// UnlistedNote says what an audit leaves out, or returns "".
func (r Registration) UnlistedNote() string {
	if r.Kinds == nil {
		return ""
	}

	return "the audit lists " + strings.Join(r.Kinds, ", ") + " only if --resource names the resource, as in rollouts.argoproj.io"
}

// addKinds registers every resource, and lets a matchCondition keep these kinds and the resources of the other rules.
func (v *values) addKinds(kinds []string) {
	if kinds == nil {
		return
	}

	tests := []string{"request.kind.kind in " + exemption.QuoteAll(kinds)}

	for _, r := range v.Rules {
		tests = append(tests, fmt.Sprintf("request.resource.group == %s &&\n"+
			"request.resource.resource + (request.?subResource.orValue('') == '' ? '' : '/' + request.subResource) in %s",
			exemption.Quote(r.Group), exemption.QuoteAll(r.Resources)))
	}

	v.Rules = []rule{{Group: "*", Resources: []string{"*/*"}}}
	v.Conditions = slices.Insert(v.Conditions, 0, condition{Name: "is-registered", Lines: lines("%s", tests, "||")})
}
