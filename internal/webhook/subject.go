package webhook

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"github.com/open-policy-agent/opa/v1/ast"
	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/manifest"
	"github.com/fleetvet/fleetvet/internal/terms"
)

const (
	objectFile = "object.json"
	// maxValues bounds the memory of one review: 3 MiB of "0," would take over a gigabyte.
	maxValues = 250_000
)

// scalable names the kinds behind the resources whose replicas the rules know.
var scalable = map[string]string{
	"deployments": "Deployment", "fleets": "Fleet", "gameservers": "GameServer",
	"gameserversets": "GameServerSet", "replicasets": "ReplicaSet", "statefulsets": "StatefulSet",
}

// subject is the object that a request creates or updates.
type subject struct {
	request *admissionv1.AdmissionRequest
	object  *manifest.Document
	// kind is that of the parent when the object is a Scale.
	kind            schema.GroupKind
	namespace, name string

	old *manifest.Document // read on first use
}

func newSubject(request *admissionv1.AdmissionRequest) (*subject, error) {
	object, err := readObject(request.Object.Raw)
	if err != nil {
		return nil, fmt.Errorf("request.object %w", err)
	}

	s := &subject{
		request: request, object: object,
		kind:      schema.GroupKind{Group: request.Kind.Group, Kind: request.Kind.Kind},
		namespace: cmp.Or(request.Namespace, object.String("metadata", "namespace")),
		name:      cmp.Or(request.Name, object.String("metadata", "name"), object.String("metadata", "generateName")),
	}

	if object.Role == manifest.RoleObject {
		s.kind = groupKind(object.String("apiVersion"), object.String("kind"))
	} else if object.Role != manifest.RoleUnreadable {
		return nil, errors.New("request.object has no apiVersion and kind")
	}

	if s.isScale() {
		s.kind = schema.GroupKind{Group: request.Resource.Group, Kind: cmp.Or(scalable[request.Resource.Resource], s.kind.Kind)}
	}

	return s, nil
}

// readObject keeps every digit, and unlike manifest.Read leaves a kind named like a list in one piece.
func readObject(raw []byte) (*manifest.Document, error) {
	if !bytes.HasPrefix(raw, []byte("{")) {
		return nil, errors.New("is not a JSON object")
	}

	text := manifest.Split(objectFile, raw)[0]
	if text.HasMoreValuesThan(maxValues) {
		return manifest.Unreadable(objectFile, 0, fmt.Sprintf("the object holds more than %d values, too many for the webhook", maxValues)), nil
	}

	return text.Parse()[0].Document(), nil
}

func groupKind(apiVersion, kind string) schema.GroupKind {
	return schema.FromAPIVersionAndKind(apiVersion, kind).GroupKind()
}

func (s *subject) isUpdate() bool { return s.request.Operation == admissionv1.Update }

func (s *subject) isScale() bool { return s.request.SubResource == "scale" }

// previous returns the object that an update replaces, or nil.
func (s *subject) previous() *manifest.Document {
	if s.old == nil && s.isUpdate() {
		// Without a usable old object every fault counts as new, which is the safe reading.
		s.old, _ = readObject(s.request.OldObject.Raw)
	}

	return s.old
}

// title names the object for people, as in "Fleet games/arena".
func (s *subject) title() string {
	if s.namespace == "" {
		return s.kind.Kind + " " + s.name
	}

	return s.kind.Kind + " " + s.namespace + "/" + s.name
}

// action returns the strictest action among the constraints that match, or "".
func (s *subject) action(constraints []config.Constraint) config.Action {
	var strictest config.Action

	for _, constraint := range constraints {
		action, match := constraint.Action, constraint.Match
		if action.Compare(strictest) <= 0 || !match.Covers(s.kind.Kind, s.namespace) {
			continue
		}

		switch {
		case !match.NeedsLabels(), s.object.Role == manifest.RoleUnreadable:
			strictest = action
		case s.isScale():
			// A Scale does not carry its parent's labels, and a guess must not deny.
			strictest = atMostWarn(action)
		case match.Selects(labelsOf(s.object)), s.previous() != nil && match.Selects(labelsOf(s.previous())):
			// The old labels count too, or one update could drop the label and add the fault.
			strictest = action
		}
	}

	return strictest
}

func atMostWarn(action config.Action) config.Action {
	if action == config.Deny {
		return config.Warn
	}

	return action
}

func labelsOf(doc *manifest.Document) labels.Set {
	set := labels.Set{}

	terms.Object(ast.NewTerm(doc.Value), "metadata", "labels").Foreach(func(key, value *ast.Term) {
		set[terms.Text(key)] = terms.Text(value)
	})

	return set
}
