package document

import "encoding/json"

// Applied says how an object reaches its cluster. If it is zero nothing says, and the rules assume kubectl apply.
type Applied struct {
	Tool   Tool   `json:"tool"`
	Method Method `json:"method,omitempty"`
	// Forced says that the tool deletes and creates the object if its update is refused.
	Forced bool `json:"forced,omitempty"`
	// Heals says that the tool sets back a field which something else changes, and is told of no exception.
	Heals bool `json:"heals,omitempty"`
	// Project is that of its Application, unless it is the default one. Namespace is then that of the destination.
	Project   string `json:"project,omitempty"`
	Namespace string `json:"namespace,omitempty"`
}

// Tool is the one that sends an object to the API server. For a HelmRelease that is Helm.
type Tool string

// The tools.
const (
	Helm   Tool = "helm"
	Kudo   Tool = "kudo"
	Flux   Tool = "flux"
	ArgoCD Tool = "argo"
)

// Method is a kind of apply. It is "" for Helm and KUDO, where it depends on their version.
type Method string

// The methods.
const (
	ClientSide Method = "client-side"
	ServerSide Method = "server-side"
	Replace    Method = "replace"
)

// ChangeNotes say what a change does beside updating objects. The rules read them under input.source.change.
type ChangeNotes struct {
	// Deleted is an object of the base that its tool deletes. The document that carries it has no value.
	Deleted *Deleted `json:"deleted,omitempty"`
	// Unlisted is a file or a directory that the change adds, and that nothing includes.
	Unlisted *Unlisted `json:"unlisted,omitempty"`
}

// Unlisted is an entry that a kustomization lacks.
type Unlisted struct {
	Entry         string `json:"entry"`
	Kustomization string `json:"kustomization"`
}

// Deleted describes an object that a change deletes from its cluster.
type Deleted struct {
	Group string          `json:"group"`
	Kind  string          `json:"kind"`
	Title string          `json:"title"`
	Spec  json.RawMessage `json:"spec,omitempty"`
	// How follows "is", as in "pruned by Application argocd/lobby".
	How  string `json:"how"`
	Tool Tool   `json:"tool"`
	// Holds names the objects that stay in the input and go with it: those in a Namespace, or of a CRD.
	Holds []string `json:"holds,omitempty"`
}
