package audit

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strconv"

	"github.com/open-policy-agent/opa/v1/ast"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetvet/fleetvet/internal/admission"
	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

const (
	// A page is sized to about pageBytes by the objects of the one before, since an object may have 1 MiB.
	smallestPage, largestPage = 20, 500
	pageBytes                 = 4 << 20
	// maxStalls is how often a list may expire, or repeat itself, without giving a new object.
	maxStalls = 3
)

func (c *Cluster) units(ctx context.Context, visit func(deploy.Unit)) []finding.Unchecked {
	for _, r := range c.served {
		namespaces := []string{metav1.NamespaceAll}
		if r.isNamespaced && len(c.scope.Include) > 0 {
			namespaces = c.scope.included()
		}

		for _, namespace := range namespaces {
			c.list(ctx, r, namespace, visit)
		}
	}

	return c.unchecked
}

// list visits each object of a resource, and counts a failure as unchecked.
func (c *Cluster) list(ctx context.Context, r resource, namespace string, visit func(deploy.Unit)) {
	one := listing{Cluster: c, resource: r, namespace: namespace, visit: visit, seen: map[string]bool{}}

	switch err, place := one.run(ctx), path.Join(namespace, r.String()); {
	case apierrors.IsForbidden(err):
		c.leave(place, fmt.Errorf("it may not be listed; grant list, or choose namespaces with --include-namespace: %w", err))
	case err != nil:
		c.leave(place, fmt.Errorf("the list failed after %d objects: %w", len(one.seen), err))
	}
}

// object gets one that is in no namespace.
func (c *Cluster) object(ctx context.Context, r resource, name string) (deploy.Unit, error) {
	var raw json.RawMessage

	err := fetch(ctx, c.get(r.prefix(), r.Resource, name), &raw)

	return listed(name, r.GroupVersion().WithKind(r.kind), raw), err
}

// listing reads one resource in one namespace, or in all.
type listing struct {
	*Cluster
	resource  resource
	namespace string
	visit     func(deploy.Unit)
	// seen keeps a list that starts again from giving an object twice.
	seen map[string]bool
}

type page struct {
	Metadata metav1.ListMeta   `json:"metadata"`
	Items    []json.RawMessage `json:"items"`
}

func (l listing) run(ctx context.Context) error {
	for token, limit, stalls := "", smallestPage, 0; ; {
		next, err := l.page(ctx, token, limit)

		switch status, isStatus := errors.AsType[*apierrors.StatusError](err); {
		case isStatus && token != "" && (apierrors.IsResourceExpired(err) || apierrors.IsGone(err)):
			// The server offers a token that goes on from the same key in a newer snapshot. Without one, the list starts again.
			token, stalls = status.ErrStatus.Continue, stalls+1
		case err != nil:
			return err
		default:
			before := len(l.seen)
			if err := l.visitNew(next.Items); err != nil || next.Metadata.Continue == "" {
				return err
			}

			if len(l.seen) > before {
				stalls = 0
			} else if next.Metadata.Continue == token {
				stalls, err = stalls+1, errors.New("the server repeats one page")
			}

			token, limit = next.Metadata.Continue, next.suitableLimit()
		}

		if stalls > maxStalls {
			return err
		}
	}
}

func (l listing) page(ctx context.Context, token string, limit int) (next page, err error) {
	request := l.get(l.resource.prefix()).NamespaceIfScoped(l.namespace, l.namespace != "").Resource(l.resource.Resource).Param("limit", strconv.Itoa(limit))
	if token != "" {
		request = request.Param("continue", token)
	}

	err = fetch(ctx, request, &next)

	return next, err
}

func (p page) suitableLimit() int {
	size := 1
	for _, item := range p.Items {
		size += len(item)
	}

	return min(max(pageBytes/(1+size/max(len(p.Items), 1)), smallestPage), largestPage)
}

func (l listing) visitNew(items []json.RawMessage) error {
	for _, raw := range items {
		var item struct {
			Metadata struct{ Namespace, Name string }
		}

		if err := json.Unmarshal(raw, &item); err != nil || item.Metadata.Name == "" {
			return errors.New("an item is no object with a name")
		}

		if name := path.Join(item.Metadata.Namespace, l.resource.String(), item.Metadata.Name); !l.seen[name] {
			l.seen[name] = true
			l.visit(listed(name, l.resource.GroupVersion().WithKind(l.resource.kind), raw))
		}
	}

	return nil
}

// listed returns the unit of one object from a cluster. Its name stands where a report has a file.
func listed(name string, kind schema.GroupVersionKind, raw []byte) deploy.Unit {
	return func(context.Context, *cluster.Target) deploy.Output {
		text := yamlread.Split(name, raw)[0]
		if text.HasMoreValuesThan(admission.MaxValues) {
			left := finding.TooLarge.Of(name)
			left.Message = fmt.Sprintf("the object holds more than %d values, too many for the webhook too", admission.MaxValues)

			return deploy.Output{Unchecked: []finding.Unchecked{left}}
		}

		parsed := text.Parse()[0].Document()

		// The items of a built-in kind leave their type to the list.
		if object, isObject := parsed.Value.(ast.Object); isObject && terms.Text(ast.NewTerm(object), "kind") == "" {
			object.Insert(ast.InternedTerm("apiVersion"), ast.StringTerm(kind.GroupVersion().String()))
			object.Insert(ast.InternedTerm("kind"), ast.StringTerm(kind.Kind))
		}

		doc := document.New(name, parsed)
		doc.Origin = document.Fixed{Places: []finding.Location{{File: name}}}

		return deploy.Output{Documents: []document.Document{doc}}
	}
}
