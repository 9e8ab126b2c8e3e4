package audit

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/version"
	apiversion "k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/cluster/crd"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// Cluster lists objects from an API server. It sends nothing but GET.
type Cluster struct {
	// Kubeconfig and Context are kubectl's flags of those names.
	Kubeconfig, Context string
	// Timeout is for each request.
	Timeout   time.Duration
	UserAgent string
	// Optional resources are listed if the cluster has them. A Required one that it lacks is unchecked.
	Optional, Required []schema.GroupResource

	// The client is a plain one, since the dynamic client would round integers beyond int64.
	client rest.Interface
}

// resource is one that the cluster serves.
type resource struct {
	schema.GroupVersionResource
	kind         string
	isNamespaced bool
}

func (r resource) String() string { return r.GroupResource().String() }

func (c *Cluster) survey(ctx context.Context, asked scope) (known survey, err error) {
	if known.name, err = c.connect(); err != nil {
		return survey{}, err
	}

	if known.kubernetes, err = c.version(ctx); err != nil {
		return survey{}, fmt.Errorf("asking %s for its version: %w", known.name, err)
	}

	all := slices.Concat(c.Required, c.Optional)

	for i, name := range all {
		if slices.Index(all, name) < i {
			continue
		}

		switch found, err := c.discover(ctx, name); {
		case apierrors.IsUnauthorized(err):
			return survey{}, fmt.Errorf("reading %s: %w", known.name, err)
		case err != nil:
			known.leave(name.String(), fmt.Errorf("its API group does not answer; see kubectl get apiservices: %w", err))
		case found == nil && i < len(c.Required):
			known.leave(name.String(), errors.New("the cluster has no such resource; compare --resource with kubectl api-resources"))
		case found == nil:
			known.unchecked = append(known.unchecked, finding.NotInstalled.Of(name.String()))
		default:
			known.nodes = append(known.nodes, c.listings(*found, asked)...)
			c.readDefinition(ctx, *found, &known)
		}
	}

	err = c.readNamespaces(ctx, asked, &known)

	return known, cmp.Or(err, ctx.Err())
}

// connect finds the cluster as kubectl does, which inside a Pod ends at its service account. It returns the cluster's name.
func (c *Cluster) connect() (string, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	// Migration would write to the user's home directory.
	rules.ExplicitPath, rules.MigrationRules = c.Kubeconfig, nil

	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: c.Context}).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return "", errors.New("found no kubeconfig; set KUBECONFIG, or name a dump to audit")
	} else if err != nil {
		return "", fmt.Errorf("reading the kubeconfig: %w", err)
	}

	config.Timeout, config.UserAgent, config.WarningHandler = c.Timeout, c.UserAgent, rest.NoWarnings{}

	client, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return "", fmt.Errorf("reading the kubeconfig: %w", err)
	}

	c.client = client.RESTClient()

	return "the cluster at " + c.client.Get().URL().Host, nil
}

func (c *Cluster) version(ctx context.Context) (cluster.Version, error) {
	var info apiversion.Info
	if err := fetch(ctx, c.get("/version"), &info); err != nil {
		return cluster.Version{}, err
	}

	parsed, err := version.ParseGeneric(info.GitVersion)
	if err != nil {
		return cluster.Version{}, err
	}

	return cluster.Version{Major: int(parsed.Major()), Minor: int(parsed.Minor())}, nil //nolint:gosec // a version is small
}

// discover asks only for the resource's own group, so that a broken one elsewhere costs nothing. It returns nil if there is no such resource.
func (c *Cluster) discover(ctx context.Context, name schema.GroupResource) (*resource, error) {
	group := metav1.APIGroup{PreferredVersion: metav1.GroupVersionForDiscovery{Version: "v1"}}

	if name.Group != "" {
		if err := fetch(ctx, c.get("/apis", name.Group), &group); apierrors.IsNotFound(err) {
			return nil, nil //nolint:nilnil // as documented
		} else if err != nil {
			return nil, err
		}
	}

	var failure error

	others := slices.DeleteFunc(group.Versions, func(other metav1.GroupVersionForDiscovery) bool { return other == group.PreferredVersion })

	for _, candidate := range slices.Insert(others, 0, group.PreferredVersion) {
		var list metav1.APIResourceList

		found := resource{GroupVersionResource: name.WithVersion(candidate.Version)}
		failure = cmp.Or(failure, fetch(ctx, c.get(found.prefix()), &list))

		for _, one := range list.APIResources {
			if one.Name == name.Resource {
				found.kind, found.isNamespaced = one.Kind, one.Namespaced

				return &found, nil
			}
		}
	}

	return nil, failure
}

var crdResource = resource{GroupVersionResource: apiextensionsv1.SchemeGroupVersion.WithResource("customresourcedefinitions"), kind: cluster.CRD.Kind}

// readDefinition gets the CRD of a resource that needs a schema. Listing all of a cluster's would take more memory than the audit.
func (c *Cluster) readDefinition(ctx context.Context, r resource, known *survey) {
	if !crd.IsCustom(r.Group) {
		return
	}

	docs, err := c.object(ctx, crdResource, r.String())
	known.learn(docs)

	// An aggregated API has no CRD.
	if err != nil && !apierrors.IsNotFound(err) {
		known.leave(r.String(), fmt.Errorf("its CRD could not be read: %w", err))
	}
}

func (r resource) prefix() string {
	if r.Group == "" {
		return path.Join("/api", r.Version)
	}

	return path.Join("/apis", r.Group, r.Version)
}

func (s *survey) leave(place string, cause error) {
	s.unchecked = append(s.unchecked, unread(place, cause))
}

func unread(place string, cause error) finding.Unchecked {
	return finding.Unreadable.At(finding.Location{File: place}, "%v", cause)
}

func (c *Cluster) get(segments ...string) *rest.Request {
	return c.client.Get().AbsPath(segments...).SetHeader("Accept", "application/json")
}

func fetch[T any](ctx context.Context, request *rest.Request, into *T) error {
	result := request.Do(ctx)

	body, err := result.Raw()
	if err != nil {
		// Only Error decodes the Status in the body.
		return result.Error()
	}

	return json.Unmarshal(body, into)
}
