package audit

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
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

// listings returns a node for each list that the resource takes: one, or one for each included namespace.
func (c *Cluster) listings(r resource, asked scope) (nodes []*deploy.Node) {
	namespaces := []string{metav1.NamespaceAll}
	if r.isNamespaced && len(asked.Include) > 0 {
		namespaces = asked.included()
	}

	for _, namespace := range namespaces {
		one := &listing{Cluster: c, resource: r, namespace: namespace, limit: smallestPage, seen: map[string]bool{}}
		nodes = append(nodes, &deploy.Node{Render: one.next})
	}

	return nodes
}

// object gets one that is in no namespace.
func (c *Cluster) object(ctx context.Context, r resource, name string) ([]document.Document, error) {
	var raw json.RawMessage
	if err := fetch(ctx, c.get(r.prefix(), r.Resource, name), &raw); err != nil {
		return nil, err
	}

	return listed(name, r.GroupVersion().WithKind(r.kind), raw)(ctx, nil).Documents, nil
}

// listing reads one resource in one namespace, or in all.
type listing struct {
	*Cluster
	resource  resource
	namespace string
	// token and limit are those of the next page.
	token         string
	limit, stalls int
	// seen keeps a list that starts again from giving an object twice.
	seen map[string]bool
}

type page struct {
	Metadata metav1.ListMeta   `json:"metadata"`
	Items    []json.RawMessage `json:"items"`
}

// next reads one page. It returns a node for the page after it, which the queue takes last, and one for each object.
func (l *listing) next(ctx context.Context, _ *cluster.Target) deploy.Output {
	objects, hasMore, err := l.advance(ctx)

	switch {
	case hasMore && l.stalls <= maxStalls:
		return deploy.Output{Nodes: slices.Insert(objects, 0, &deploy.Node{Render: l.next})}
	case err == nil:
		return deploy.Output{Nodes: objects}
	case apierrors.IsForbidden(err):
		err = fmt.Errorf("it may not be listed; grant list, or choose namespaces with --include-namespace: %w", err)
	default:
		err = fmt.Errorf("the list failed after %d objects: %w", len(l.seen), err)
	}

	return deploy.Output{Nodes: objects, Unchecked: []finding.Unchecked{unread(path.Join(l.namespace, l.resource.String()), err)}}
}

// advance returns the new objects of a page. An error with hasMore says why the list has stalled.
func (l *listing) advance(ctx context.Context) (objects []*deploy.Node, hasMore bool, err error) {
	request := l.get(l.resource.prefix()).NamespaceIfScoped(l.namespace, l.namespace != "").Resource(l.resource.Resource).Param("limit", strconv.Itoa(l.limit))
	if l.token != "" {
		request = request.Param("continue", l.token)
	}

	var read page

	err = fetch(ctx, request, &read)
	if status, isStatus := errors.AsType[*apierrors.StatusError](err); isStatus && l.token != "" && (apierrors.IsResourceExpired(err) || apierrors.IsGone(err)) {
		// The server offers a token that goes on from the same key in a newer snapshot. Without one, the list starts again.
		l.token, l.stalls = status.ErrStatus.Continue, l.stalls+1

		return nil, true, err
	} else if err != nil {
		return nil, false, err
	}

	if objects, err = l.unseen(read.Items); err != nil || read.Metadata.Continue == "" {
		return objects, false, err
	}

	if objects != nil {
		l.stalls = 0
	} else if read.Metadata.Continue == l.token {
		l.stalls, err = l.stalls+1, errors.New("the server repeats one page")
	}

	l.token, l.limit = read.Metadata.Continue, read.suitableLimit()

	return objects, true, err
}

func (p page) suitableLimit() int {
	size := 1
	for _, item := range p.Items {
		size += len(item)
	}

	return min(max(pageBytes/(1+size/max(len(p.Items), 1)), smallestPage), largestPage)
}

func (l *listing) unseen(items []json.RawMessage) (objects []*deploy.Node, _ error) {
	for _, raw := range items {
		var item struct {
			Metadata struct{ Namespace, Name string }
		}

		if err := json.Unmarshal(raw, &item); err != nil || item.Metadata.Name == "" {
			return objects, errors.New("an item is no object with a name")
		}

		if name := path.Join(item.Metadata.Namespace, l.resource.String(), item.Metadata.Name); !l.seen[name] {
			l.seen[name] = true
			objects = append(objects, &deploy.Node{Render: listed(name, l.resource.GroupVersion().WithKind(l.resource.kind), raw)})
		}
	}

	return objects, nil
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
