package helm

import (
	"math/big"
	"regexp"

	"github.com/fleetvet/fleetvet/internal/deploy/valuetrace"
)

// lastNumber matches the third number of a version, or the last of a shorter one.
var lastNumber = regexp.MustCompile(`^(\D*(?:\d+\.){0,2})(\d+)`)

// renderNextVersion renders the next upgrade, which has the same values, a higher version of the chart and of its application,
// and the next revision. It keeps that text beside each output that differs. A failure is ignored.
func (r *renderer) renderNextVersion(outputs []valuetrace.Output) {
	metadata := r.tree.root.Metadata
	present := *metadata

	metadata.Version, metadata.AppVersion, r.upgrades = raised(present.Version), raised(present.AppVersion), 1
	upgraded, _ := r.engine.Render()
	metadata.Version, metadata.AppVersion, r.upgrades = present.Version, present.AppVersion, 0

	texts := map[string]string{}
	for _, output := range upgraded {
		texts[output.ID()] = output.Text
	}

	for i, output := range outputs {
		if text := texts[output.ID()]; text != output.Text {
			outputs[i].Upgraded = text
		}
	}
}

// raised returns the next patch release. A version without a number, such as "latest", stays as it is.
func raised(version string) string {
	match := lastNumber.FindStringSubmatch(version)
	if match == nil {
		return version
	}

	number, _ := new(big.Int).SetString(match[2], 10)

	return match[1] + number.Add(number, big.NewInt(1)).String() + version[len(match[0]):]
}

// revision is always 1 where Helm stores no release.
func (r *renderer) revision() int {
	if r.Release.TemplateOnly {
		return 1
	}

	return 1 + r.upgrades
}
