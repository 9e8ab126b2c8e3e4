// Package format holds the text formats of Kubernetes fields, by name.
package format

import (
	"encoding/base64"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/api/validate/content"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation"
)

var checks = map[string]func(string) bool{
	"base64":          parses(base64.StdEncoding.DecodeString),
	"cidr":            func(text string) bool { return len(validation.IsValidCIDRForLegacyField(nil, text, false, nil)) == 0 },
	"config-key":      noReasons(validation.IsConfigMapKey),
	"descending-path": isDescending,
	"dns-label":       noReasons(content.IsDNS1123Label),
	"dns-prefix":      noReasons(func(text string) []string { return apivalidation.NameIsDNSSubdomain(text, true) }),
	"dns-subdomain":   noReasons(content.IsDNS1123Subdomain),
	"dns1035-label":   noReasons(validation.IsDNS1035Label),
	"domain-path":     func(text string) bool { return len(validation.IsDomainPrefixedPath(nil, text)) == 0 },
	"env-name":        noReasons(validation.IsRelaxedEnvVarName),
	"header-name":     noReasons(validation.IsHTTPHeaderName),
	"host":            isHost,
	"ip":              func(text string) bool { return len(validation.IsValidIPForLegacyField(nil, text, false, nil)) == 0 },
	"label-value":     noReasons(content.IsLabelValue),
	"path-segment":    noReasons(content.IsPathSegmentName),
	"port-name":       noReasons(validation.IsValidPortName),
	"qualified-name":  noReasons(content.IsLabelKey),
	"quantity":        parses(ParseQuantity),
	"relative-path":   isRelative,
	"timestamp":       parses(func(text string) (time.Time, error) { return time.Parse(time.RFC3339, text) }),
	"volume-file":     func(text string) bool { return isRelative(text) && !strings.HasPrefix(text, "..") },
}

// Lookup returns the check for a format.
func Lookup(name string) (func(string) bool, bool) {
	check, found := checks[name]

	return check, found
}

// Names lists the formats.
func Names() []string { return slices.Sorted(maps.Keys(checks)) }

func isHost(text string) bool {
	return len(content.IsDNS1123Subdomain(text)) == 0 || len(validation.IsWildcardDNS1123Subdomain(text)) == 0
}

func isDescending(path string) bool { return !slices.Contains(strings.Split(path, "/"), "..") }

func isRelative(path string) bool { return isDescending(path) && !strings.HasPrefix(path, "/") }

func noReasons(validate func(string) []string) func(string) bool {
	return func(text string) bool { return len(validate(text)) == 0 }
}

func parses[T time.Time | []byte | resource.Quantity](parse func(string) (T, error)) func(string) bool {
	return func(text string) bool {
		_, err := parse(text)

		return err == nil
	}
}
