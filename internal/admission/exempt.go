package admission

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// The exported matchConditions say the same in CEL, so that these requests
// go through while the webhook is down. Change both together.

const agonesGroup = "agones.dev"

var (
	gameServer    = schema.GroupKind{Group: agonesGroup, Kind: "GameServer"}
	gameServerSet = schema.GroupKind{Group: agonesGroup, Kind: "GameServerSet"}

	// madeBy holds the kinds that Agones derives from another, whose template was checked already.
	madeBy = map[schema.GroupKind]schema.GroupKind{
		gameServerSet: {Group: agonesGroup, Kind: "Fleet"},
		gameServer:    gameServerSet,
		{Kind: "Pod"}: gameServer,
	}
)

// changesConfiguration is false for a deletion, a connection and a status update.
func changesConfiguration(request *admissionv1.AdmissionRequest) bool {
	return (request.Operation == admissionv1.Create || request.Operation == admissionv1.Update) && request.SubResource != "status"
}

// isTerminating holds for the updates that remove finalizers.
func (s *Subject) isTerminating() bool {
	return s.isUpdate() && s.object.Text("metadata", "deletionTimestamp") != ""
}

// isAgonesAtWork holds for the requests that start, allocate and scale game servers.
func (s *Subject) isAgonesAtWork(admission *config.Admission) bool {
	if !admission.ExemptsAgones() {
		return false
	}

	controller, tied := admission.Controller()
	fromController := s.Request.UserInfo.Username == controller

	// The sidecar and the allocator update GameServers too; the autoscaler updates Fleets.
	if s.isUpdate() && (s.Kind == gameServer || fromController) {
		return true
	}

	return (fromController || !tied) && s.isDerived()
}

func (s *Subject) isDerived() bool {
	parent, derivable := madeBy[s.Kind]

	return derivable && slices.ContainsFunc(terms.Items(ast.NewTerm(s.object.Value), "metadata", "ownerReferences"), func(owner *ast.Term) bool {
		return terms.IsTrue(owner, "controller") && groupKind(terms.Text(owner, "apiVersion"), terms.Text(owner, "kind")) == parent
	})
}
