package flux

import (
	"regexp"
	"strings"

	"github.com/fleetvet/fleetvet/internal/deploy/gitops"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// variable is one of a Kustomization's postBuild variables.
type variable struct {
	value string
	// isUnknown says that it is set, to a value that the input does not show.
	isUnknown bool
	from      gitops.Field
}

// variables are all that a Kustomization substitutes.
type variables struct {
	byName map[string]variable
	// isOpen says that a ConfigMap, a Secret or a parent that was not seen may set any other.
	isOpen bool
	// isAlways says that Flux substitutes even if there is no variable.
	isAlways bool
	// isStrict says that the cluster's controller is known to stop at a variable without a value.
	isStrict bool
	// isApplied says that some object has not opted out.
	isApplied bool
	of        declaration
	// gaps holds the entry of each unknown variable that an object has used.
	gaps map[string]finding.Unchecked
}

// variables reads them in Flux's order: each of substituteFrom, and then substitute. A later one wins.
func (d declaration) variables() *variables {
	postBuild := d.At("spec", "postBuild")
	v := &variables{
		byName: map[string]variable{}, of: d, gaps: map[string]finding.Unchecked{},
		isOpen: d.MayBePatched, isAlways: postBuild.At("substituteStrategy").Text() == "Always", isStrict: d.isStrict(),
	}

	for _, ref := range postBuild.At("substituteFrom").Items() {
		kind := ref.At("kind").Text()

		object, isFound := d.Cluster.Find(refOf(ref))

		// An empty one is filled by a controller, which may also override what came before.
		if !isFound || !object.At("data").Exists() && !object.At("stringData").Exists() {
			v.isOpen = true
			clear(v.byName)

			continue
		}

		for _, data := range []string{"data", "stringData"} {
			for name, value := range object.At(data).Entries() {
				// A Secret's values must not appear in a finding. A ConfigMap's may await their own substitution.
				v.set(name, value, kind != "ConfigMap" || strings.Contains(value.Text(), "${"))
			}
		}
	}

	for name, value := range postBuild.At("substitute").Entries() {
		isWritten := value.Doc.Stage == document.Authored
		v.set(name, value, (isWritten || d.MayBePatched) && strings.Contains(value.Text(), "${"))
	}

	return v
}

// isStrict reads the feature gate from the controller's Deployment or from Flux Operator's FluxInstance, if the cluster's
// builds have either. It is on by default from kustomize-controller 1.9, which is that of Flux 2.9.
func (d declaration) isStrict() bool {
	controller, _ := d.Cluster.Find(gitops.Ref("Deployment", bootstrapSource, gitops.FluxController))
	instance, _ := d.Cluster.Find(gitops.Ref("FluxInstance", bootstrapSource, "flux"))
	isStrict := strictFlux.MatchString(instance.At("spec", "distribution", "version").Text())

	for _, part := range append(instance.At("spec", "kustomize", "patches").Items(), controller.At("spec", "template", "spec", "containers").Items()...) {
		isStrict = isStrict || strictImage.MatchString(part.At("image").Text())

		for _, gate := range strictGate.FindAllStringSubmatch(part.Term.String(), -1) {
			isStrict = gate[1] == "true"
		}
	}

	return isStrict
}

var (
	strictImage = regexp.MustCompile(`/kustomize-controller:v?(1\.(9|\d\d)|[2-9])\.`)
	strictFlux  = regexp.MustCompile(`^[>=~^ ]*v?(2\.(9|\d\d)|[3-9])\b`)
	strictGate  = regexp.MustCompile(`StrictPostBuildSubstitutions=(true|false)`)
)

// substitutes reports whether Flux may replace anything. Without a variable it does not even apply defaults.
func (v *variables) substitutes() bool { return len(v.byName) > 0 || v.isOpen || v.isAlways }

func (v *variables) set(name string, from gitops.Field, isUnknown bool) {
	v.of.Cluster.Variables.Store(name, true)
	v.byName[name] = variable{
		value: strings.ReplaceAll(from.Text(), "\n", ""), from: from,
		isUnknown: isUnknown || !from.IsText() || from.IsUnknown() || document.IsCiphertext(from.Text()),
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

// gap returns the entry for a variable without a known value.
func (v *variables) gap(name string) finding.Unchecked {
	if _, isKnown := v.gaps[name]; !isKnown {
		v.gaps[name] = v.of.Gap(finding.UnknownValues, v.of.At("spec", "postBuild"), "the value of %s is not in the input", name)
	}

	return v.gaps[name]
}
