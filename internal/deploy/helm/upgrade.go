package helm

import (
	"bytes"
	"math/big"
	"regexp"
	"slices"
	"strings"
)

// lastNumber matches the third number of a version, or the last of a shorter one.
var lastNumber = regexp.MustCompile(`^(\D*(?:\d+\.){0,2})(\d+)`)

// upgrade changes the release to the next one, which has the same values, a higher version of the chart and of its application, and the next revision.
func (r *renderer) upgrade() {
	metadata := r.tree.root.Metadata
	metadata.Version, metadata.AppVersion, r.upgrades = raised(metadata.Version), raised(metadata.AppVersion), 1
}

var number = regexp.MustCompile(`\d+`)

// versions returns the numbers that upgrade raises. A template may replace or drop their dots.
func (r *renderer) versions() (texts []string) {
	for _, version := range []string{r.tree.root.Metadata.Version, r.tree.root.Metadata.AppVersion} {
		if numbers := number.FindAllString(lastNumber.FindString(version), -1); numbers != nil {
			for _, separator := range []string{".", "-", "_", ""} {
				texts = append(texts, strings.Join(numbers, separator))
			}
		}
	}

	if !r.Release.TemplateOnly && slices.ContainsFunc(r.tree.texts, func(text []byte) bool { return bytes.Contains(text, []byte(".Revision")) }) {
		texts = append(texts, "1")
	}

	return texts
}

// raised returns the next patch release. A version without a number, such as "latest", stays as it is.
func raised(version string) string {
	match := lastNumber.FindStringSubmatch(version)
	if match == nil {
		return version
	}

	last, _ := new(big.Int).SetString(match[2], 10)

	return match[1] + last.Add(last, big.NewInt(1)).String() + version[len(match[0]):]
}

// revision is always 1 where Helm stores no release.
func (r *renderer) revision() int {
	if r.Release.TemplateOnly {
		return 1
	}

	return 1 + r.upgrades
}
