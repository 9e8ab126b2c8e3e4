package valuetrace

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
)

// Idle reports, for each probe, whether the outputs stay the same when every scalar at or below its path changes.
// If they all are idle, that takes one render. A probe for which there is no time left is not idle.
func (e Engine) Idle(probes []Probe, outputs []Output) []bool {
	switch {
	case len(probes) == 0 || e.Watch.HasSpent(TracingLaps):
		return make([]bool, len(probes))
	case e.staysSame(probes, outputs):
		return slices.Repeat([]bool{true}, len(probes))
	case len(probes) == 1:
		return []bool{false}
	default:
		return append(e.Idle(probes[:len(probes)/2], outputs), e.Idle(probes[len(probes)/2:], outputs)...)
	}
}

func (e Engine) staysSame(probes []Probe, outputs []Output) bool {
	for _, probe := range probes {
		if value, set := Reach(e.Sources[probe.Source].Values, probe.Path); set != nil {
			set(allNudged(runtime.DeepCopyJSONValue(value)))

			defer set(value)
		}
	}

	probed, err := e.Render()

	return err == nil && slices.EqualFunc(outputs, probed, func(a, b Output) bool { return a.Text == b.Text })
}

func allNudged(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, item := range value {
			value[key] = allNudged(item)
		}
	case []any:
		for i, item := range value {
			value[i] = allNudged(item)
		}
	default:
		return nudged(value)
	}

	return value
}
