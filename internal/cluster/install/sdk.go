package install

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/fleetvet/fleetvet/internal/cluster"
)

// sidecarValues are the resources of Agones' sidecar. The chart takes each as a number or a string.
type sidecarValues struct {
	CPURequest    quantity `json:"cpuRequest"`
	CPULimit      quantity `json:"cpuLimit"`
	MemoryRequest quantity `json:"memoryRequest"`
	MemoryLimit   quantity `json:"memoryLimit"`
}

type quantity string

var plainQuantity = regexp.MustCompile(`^[0-9]{1,18}(\.[0-9]{1,9})?(m|k|[MGT]|[KMGT]i)?$`)

// UnmarshalJSON keeps the earlier value where the new one is no quantity, such as a variable that is filled in later.
func (q *quantity) UnmarshalJSON(data []byte) error {
	if text := strings.Trim(string(data), `"`); plainQuantity.MatchString(text) {
		*q = quantity(text)
	}

	return nil
}

// orAbsent returns "" for 0, which Agones leaves out.
func (q quantity) orAbsent() string {
	if !strings.ContainsAny(string(q), "123456789") {
		return ""
	}

	return string(q)
}

// sidecar returns nil for the chart's defaults.
func (v sidecarValues) sidecar() *cluster.Sidecar {
	const defaultCPU = "30m"

	sidecar := cluster.Sidecar{
		CPURequest: cmp.Or(v.CPURequest, defaultCPU).orAbsent(), CPULimit: v.CPULimit.orAbsent(),
		MemoryRequest: v.MemoryRequest.orAbsent(), MemoryLimit: v.MemoryLimit.orAbsent(),
	}
	if sidecar == (cluster.Sidecar{CPURequest: defaultCPU}) {
		return nil
	}

	return &sidecar
}

// sdkNamespaces returns those in which the chart creates the SDK's service account, or nil if some values are not known.
func (r *release) sdkNamespaces() []string {
	namespaces := r.values.GameServers.Namespaces

	switch {
	case len(r.caveats) > 0 || slices.ContainsFunc(namespaces, func(name string) bool { return strings.ContainsAny(name, "${") }):
		return nil
	case namespaces == nil:
		return []string{"default"}
	default:
		return namespaces
	}
}

// eitherNamespaces returns those of two installs together, or nil if those of one are not known.
func eitherNamespaces(a, b []string) []string {
	if a == nil || b == nil {
		return nil
	}

	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
