package deployment

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/exemption"
)

// condition is a matchCondition, with its expression in lines.
type condition struct {
	Name  string
	Lines []string
}

// Unguarded returns the namespaces that the webhook's namespaceSelector leaves out.
// The webhook runs in the namespace own, and checks these resources beside the default ones.
func Unguarded(own string, resources []string, admission *config.Admission) []string {
	unguarded := []string{own, metav1.NamespaceSystem}

	leaveOut := func(namespace string) {
		if !slices.Contains(unguarded, namespace) {
			unguarded = append(unguarded, namespace)
		}
	}

	// With Pods among the resources, an outage could keep Agones' own Pods from starting.
	// Only the stock namespace is left out, since any other may hold more than Agones.
	if len(resources) > 0 && admission.ExemptsAgones() && admission.AgonesNamespace() == config.StockAgonesNamespace {
		leaveOut(config.StockAgonesNamespace)
	}

	// A rule's own match may take a namespace that the overall one excludes.
	matches := admission.Matches()

	for _, name := range matches[0].ExcludedNamespaces {
		if !strings.Contains(name, "*") && !slices.ContainsFunc(matches, func(match config.Match) bool { return match.CoversNamespace(name) }) {
			leaveOut(name)
		}
	}

	return unguarded
}

// addMatch has the API server skip the webhook for requests that it would admit unchecked, so that an outage does not block them.
func (v *values) addMatch(admission *config.Admission, hasOwnPolicies bool) {
	v.NamespaceSelector = cmp.Or(admission.NamespaceSelector(), &metav1.LabelSelector{})
	v.Unguarded = Unguarded(v.Namespace, v.Resources, admission)

	if covered := namespaceTests(admission.Matches()); covered != nil {
		v.Conditions = append(v.Conditions, condition{Name: "in-a-matched-namespace", Lines: lines("%s", covered, "||")})
	}

	for _, one := range exemption.List(admission, hasOwnPolicies) {
		if tests := one.CEL(); tests != nil {
			v.Conditions = append(v.Conditions, condition{Name: "not-" + one.Name, Lines: lines("!(%s)", tests, "&&")})
		}
	}
}

func lines(format string, tests []string, operator string) []string {
	return strings.Split(fmt.Sprintf(format, strings.Join(tests, " "+operator+"\n")), "\n")
}

// namespaceTests returns CEL for the namespaces of each match, or nil if one of them takes all. A namespaceSelector could not express wildcards.
func namespaceTests(matches []config.Match) []string {
	var tests []string

	for _, match := range matches {
		var parts []string

		if len(match.Namespaces) > 0 {
			parts = append(parts, anyNamespace(match.Namespaces))
		}

		if len(match.ExcludedNamespaces) > 0 {
			parts = append(parts, "!"+anyNamespace(match.ExcludedNamespaces))
		}

		if parts == nil {
			return nil
		}

		if test := strings.Join(parts, " && "); !slices.Contains(tests, test) {
			tests = append(tests, test)
		}
	}

	return tests
}

// anyNamespace relies on the configuration, which allows only letters, digits and "-" beside the wildcards.
func anyNamespace(patterns []string) string {
	alternatives := strings.ReplaceAll(strings.Join(patterns, "|"), "*", ".*")

	return "request.namespace.matches(" + exemption.Quote("^("+alternatives+")$") + ")"
}
