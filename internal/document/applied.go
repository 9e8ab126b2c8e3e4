package document

// Applied says how an object reaches its cluster. If it is zero nothing says, and the rules assume kubectl apply.
type Applied struct {
	Tool   Tool   `json:"tool"`
	Method Method `json:"method,omitempty"`
	// Forced says that the tool deletes and creates the object if its update is refused.
	Forced bool `json:"forced,omitempty"`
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
