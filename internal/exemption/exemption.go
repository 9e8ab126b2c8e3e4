// Package exemption defines the admission requests that are not validated. The webhook evaluates the list,
// its matchConditions are the list in CEL, and Gatekeeper's templates carry it as data.
package exemption

import (
	"slices"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetvet/fleetvet/internal/config"
)

// Stored stands for the operation in Gatekeeper's audit, whose reviews have neither that nor a user.
const Stored admissionv1.Operation = ""

const agonesGroup = "agones.dev"

// Resource names a kind, and the resource under which the API server serves it.
type Resource struct {
	Group    string `json:"group"`
	Kind     string `json:"kind"`
	Resource string `json:"resource"`
}

var (
	fleet         = &Resource{agonesGroup, "Fleet", "fleets"}
	gameServerSet = &Resource{agonesGroup, "GameServerSet", "gameserversets"}
	gameServer    = &Resource{agonesGroup, "GameServer", "gameservers"}
	pod           = &Resource{"", "Pod", "pods"}

	// mainResource is the subresource of a request for the object itself.
	mainResource = []string{""}
	update       = []admissionv1.Operation{admissionv1.Update}
	stored       = []admissionv1.Operation{Stored}
	// sdkKeys are the prefixes of the labels and annotations that Agones' SDK server writes.
	sdkKeys = []string{"agones.dev/sdk-", "agones.dev/last-allocated"}
	// validated are the subresources that change an object's configuration. The others, such as eviction,
	// binding and token, carry a command in the shape of an object.
	validated = []string{"", "ephemeralcontainers", "resize", "scale"}
)

// ChangesConfiguration reports whether the built-in rules apply to a subresource.
func ChangesConfiguration(subresource string) bool { return slices.Contains(validated, subresource) }

// Exemption holds for a request that meets every part that is set. A list is met by any of its entries.
// A new part needs a test in Holds, in CEL and in policies/portable/hosts/exemptions.rego.
type Exemption struct {
	// Name completes "this request is ...".
	Name string `json:"-"`

	Operations []admissionv1.Operation `json:"operations,omitempty"`
	// Resource is met by its subresources too.
	Resource           *Resource `json:"resource,omitempty"`
	Subresources       []string  `json:"subresources,omitempty"`
	ExceptSubresources []string  `json:"except_subresources,omitempty"`
	Users              []string  `json:"users,omitempty"`
	Groups             []string  `json:"groups,omitempty"`
	Terminating        bool      `json:"terminating,omitempty"`
	// Unchanged is met by an update that changes nothing but the status, the metadata other than
	// labels and annotations, and the labels and annotations whose keys have one of these prefixes.
	Unchanged []string `json:"unchanged,omitempty"`
	// Controller is the kind of the object's controlling owner.
	Controller *Resource `json:"controller,omitempty"`
}

// List returns the exemptions under a configuration. Only the user's own policies can be about a command such as an Eviction.
func List(admission *config.Admission, hasOwnPolicies bool) []Exemption {
	list := []Exemption{
		{Name: "a-deletion-or-connection", Operations: []admissionv1.Operation{admissionv1.Delete, admissionv1.Connect}},
		// Removing a finalizer is an update. Other changes are validated: a finalizer can keep an object
		// terminating for ever, and a FleetAutoscaler or a Service still works in that state.
		{Name: "a-finalizer-removal", Operations: update, Subresources: mainResource, Terminating: true, Unchanged: sdkKeys},
		{Name: "stored-and-terminating", Operations: stored, Terminating: true},
	}

	if hasOwnPolicies {
		list = append(list, Exemption{Name: "a-status-update", Subresources: []string{"status"}})
	} else {
		list = append(list, Exemption{Name: "a-subresource-without-rules", ExceptSubresources: validated})
	}

	if len(admission.ExemptUsers) > 0 {
		list = append(list, Exemption{Name: "from-an-exempt-user", Users: admission.ExemptUsers})
	}

	if len(admission.ExemptGroups) > 0 {
		list = append(list, Exemption{Name: "from-an-exempt-group", Groups: admission.ExemptGroups})
	}

	if admission.ExemptsAgones() {
		list = append(list, agones(admission)...)
	}

	return list
}

// agones returns the requests that start, allocate and scale game servers.
func agones(admission *config.Admission) []Exemption {
	controller := []string{admission.Controller()}
	list := []Exemption{
		// The autoscaler updates Fleets, and the controller writes ports into a GameServer's spec.
		{Name: "an-update-by-agones", Operations: update, Users: controller},
		// An allocation may set any label, and rewrites the whole object.
		{Name: "an-allocation", Operations: update, Resource: gameServer, Users: []string{admission.Allocator()}},
		// The SDK server runs under its Pod's account, whose token the game may hold. So it is known by what it changes.
		{Name: "an-sdk-update", Operations: update, Resource: gameServer, Subresources: mainResource, Unchanged: sdkKeys},
	}

	// Agones makes these from a template, which was validated. What a subresource adds was in no template.
	for _, derived := range []Exemption{
		{Name: "a-set-derived-by-agones", Resource: gameServerSet, Controller: fleet},
		{Name: "a-game-server-derived-by-agones", Resource: gameServer, Controller: gameServerSet},
		{Name: "a-pod-derived-by-agones", Resource: pod, Controller: gameServer},
	} {
		derived.Subresources = mainResource

		// Anyone can write an owner reference, so it counts only from the controller, or where no user is known.
		requested, audited := derived, derived
		requested.Users, audited.Operations = controller, stored
		list = append(list, requested, audited)
	}

	return list
}

// Object is what an exemption may ask about the object of a request.
type Object struct {
	// Kind is that of the parent when the object is a Scale.
	Kind        schema.GroupKind
	Terminating bool
	// Controllers are the kinds of the owners that control it.
	Controllers []schema.GroupKind
}

// Holds reports whether a request is exempt. Given no object, it holds only if the request alone decides that.
func (e Exemption) Holds(request *admissionv1.AdmissionRequest, object Object) bool {
	isExemptGroup := func(group string) bool { return slices.Contains(e.Groups, group) }

	return meets(e.Operations, request.Operation) &&
		(e.Resource == nil || e.Resource.groupKind() == object.Kind) &&
		meets(e.Subresources, request.SubResource) && !slices.Contains(e.ExceptSubresources, request.SubResource) &&
		meets(e.Users, request.UserInfo.Username) &&
		(e.Groups == nil || slices.ContainsFunc(request.UserInfo.Groups, isExemptGroup)) &&
		(!e.Terminating || object.Terminating) &&
		(e.Controller == nil || slices.Contains(object.Controllers, e.Controller.groupKind())) &&
		(e.Unchanged == nil || isUnchanged(request, e.Unchanged))
}

func meets[T comparable](list []T, value T) bool { return list == nil || slices.Contains(list, value) }

func (r *Resource) groupKind() schema.GroupKind {
	return schema.GroupKind{Group: r.Group, Kind: r.Kind}
}
