package admission

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"sync"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

const (
	objectFile = "object.json"
	// MaxValues bounds the memory of one review: 3 MiB of "0," would take over a gigabyte.
	MaxValues = 250_000
)

// scalable names the kinds behind the resources whose replicas the rules know.
var scalable = map[string]string{
	"deployments": "Deployment", "fleets": "Fleet", "gameservers": "GameServer",
	"gameserversets": "GameServerSet", "replicasets": "ReplicaSet", "statefulsets": "StatefulSet",
}

// Subject is the object that a request creates or updates.
type Subject struct {
	Request *admissionv1.AdmissionRequest
	object  document.Document
	// Kind is that of the parent when the object is a Scale.
	Kind            schema.GroupKind
	Namespace, Name string

	// previous returns the object that an update replaces, or nil.
	previous func() *document.Document
}

func newSubject(request *admissionv1.AdmissionRequest, object document.Document) (*Subject, error) {
	s := &Subject{
		Request: request, object: object,
		Kind:      schema.GroupKind{Group: request.Kind.Group, Kind: request.Kind.Kind},
		Namespace: cmp.Or(request.Namespace, object.Namespace()),
		Name:      cmp.Or(request.Name, object.Name(), object.Text("metadata", "generateName")),
	}

	s.previous = sync.OnceValue(s.readOld)

	if object.Class == document.Object {
		s.Kind = object.Type().GroupKind()
	} else if object.Class != document.Unreadable {
		return nil, errors.New("request.object has no apiVersion and kind")
	}

	if s.isScale() {
		s.Kind = schema.GroupKind{Group: request.Resource.Group, Kind: cmp.Or(scalable[request.Resource.Resource], s.Kind.Kind)}
	}

	return s, nil
}

// readObject keeps every digit, and unlike document.Read leaves a kind named like a list in one piece.
func readObject(raw []byte) (document.Document, error) {
	if !bytes.HasPrefix(raw, []byte("{")) {
		return document.Document{}, errors.New("request.object is not a JSON object")
	}

	text := yamlread.Split(objectFile, raw)[0]
	if text.HasMoreValuesThan(MaxValues) {
		return document.NewUnreadable(objectFile, 0, fmt.Sprintf("the object holds more than %d values, too many for the webhook", MaxValues)), nil
	}

	return admitted(text.Parse()[0].Document()), nil
}

func admitted(parsed *yamlread.Document) document.Document {
	doc := document.New(objectFile, parsed)
	doc.Stage = document.Admission

	return doc
}

func (s *Subject) isUpdate() bool { return s.Request.Operation == admissionv1.Update }

func (s *Subject) isScale() bool { return s.Request.SubResource == "scale" }

func (s *Subject) readOld() *document.Document {
	if !s.isUpdate() {
		return nil
	}

	// Without a usable old object every fault counts as new, which is the safe reading.
	old, err := readObject(s.Request.OldObject.Raw)
	if err != nil {
		return nil
	}

	return &old
}

func (s *Subject) ref() finding.Ref {
	return finding.Ref{GroupKind: s.Kind, Namespace: s.Namespace, Name: s.Name}
}

// action returns the strictest action among the constraints that match, or "".
func (s *Subject) action(constraints []config.Constraint) config.Action {
	var strictest config.Action

	for _, constraint := range constraints {
		action, match := constraint.Action, constraint.Match
		if action.Compare(strictest) <= 0 || !match.Covers(s.Kind.Kind, s.Namespace) {
			continue
		}

		switch {
		case !match.NeedsLabels(), s.object.Class == document.Unreadable:
			strictest = action
		case s.isScale():
			// A Scale does not carry its parent's labels, and a guess must not deny.
			strictest = milder(action, config.Warn)
		case match.Selects(terms.Labels(s.object.Value)), s.previous() != nil && match.Selects(terms.Labels(s.previous().Value)):
			// The old labels count too, or one update could drop the label and add the fault.
			strictest = action
		}
	}

	return strictest
}
