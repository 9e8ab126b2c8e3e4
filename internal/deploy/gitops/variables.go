package gitops

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/fleetvet/fleetvet/internal/document"
)

// variable is one of a Kustomization's postBuild variables.
type variable struct {
	value string
	// isUnknown says that it is set, to a value that the input does not show.
	isUnknown bool
	from      field
}

// variables are all that a Kustomization substitutes.
type variables struct {
	byName map[string]variable
	// isOpen says that a ConfigMap, a Secret or a parent that was not seen may set any other.
	isOpen bool
	// isAlways says that Flux substitutes even if there is no variable.
	isAlways bool
	// isApplied says that some object has not opted out.
	isApplied bool
	// missed holds the names without a known value that the objects have used.
	missed map[string]bool
}

// hasVariables reports whether everything in substituteFrom has been built.
func hasVariables(one declaration) bool {
	return !slices.ContainsFunc(one.at("spec", "postBuild", "substituteFrom").items(), func(ref field) bool {
		_, isFound := one.cluster.find(ref.at("kind").text(), one.doc.Text("metadata", "namespace"), ref.at("name").text())

		return !isFound
	})
}

// variablesOf reads them in Flux's order: each of substituteFrom, and then substitute. A later one wins.
func (r *run) variablesOf(one declaration) *variables {
	postBuild := one.at("spec", "postBuild")
	v := &variables{
		byName: map[string]variable{}, missed: map[string]bool{},
		isOpen: one.mayBePatched, isAlways: postBuild.at("substituteStrategy").text() == "Always",
	}

	for _, ref := range postBuild.at("substituteFrom").items() {
		kind := ref.at("kind").text()

		doc, isFound := r.lookUp(one.cluster, kind, one.doc.Text("metadata", "namespace"), ref.at("name").text())
		object := fieldOf(doc)

		// An empty one is filled by a controller, which may also override what came before.
		if !isFound || !object.at("data").exists() && !object.at("stringData").exists() {
			v.isOpen = true
			clear(v.byName)

			continue
		}

		for _, data := range []string{"data", "stringData"} {
			for name, value := range object.at(data).entries() {
				// A Secret's values must not appear in a finding. A ConfigMap's may await their own substitution.
				v.set(name, value, kind != "ConfigMap" || strings.Contains(value.text(), "${"))
			}
		}
	}

	for name, value := range postBuild.at("substitute").entries() {
		_, isWritten := value.doc.Origin.(shared)
		v.set(name, value, (isWritten || one.mayBePatched) && strings.Contains(value.text(), "${"))
	}

	return v
}

func (v *variables) set(name string, from field, isUnknown bool) {
	v.byName[name] = variable{
		value: strings.ReplaceAll(from.text(), "\n", ""), from: from,
		isUnknown: isUnknown || !from.isText() || from.isUnknown() || document.IsCiphertext(from.text()),
	}
}

var variableName = regexp.MustCompile(`^[_[:alpha:]]\w*$`)

// invalidName returns the first name that Flux refuses, used or not, or "". One that awaits a parent's variable is not known yet.
func (v *variables) invalidName() (first string) {
	for name := range v.byName {
		if !variableName.MatchString(name) && !strings.Contains(name, "${") && (first == "" || name < first) {
			first = name
		}
	}

	return first
}

func (v *variables) isUnknown(name string) bool {
	one, isSet := v.byName[name]

	return one.isUnknown || !isSet && v.isOpen
}

// value returns what Flux puts for a name. An unknown variable stays as it is written.
func (v *variables) value(name string) (string, bool) {
	if v.isUnknown(name) {
		return "${" + name + "}", true
	}

	return v.byName[name].value, true
}

// unknownNames lists, for a message, the variables that were used and have no known value.
func (v *variables) unknownNames() string {
	const shown = 5

	names := slices.Sorted(maps.Keys(v.missed))
	if len(names) > shown {
		return strings.Join(names[:shown], ", ") + " and other variables"
	}

	return strings.Join(names, ", ")
}
