package install

import (
	"cmp"
	"encoding/base64"
	"path"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/terms"
)

const chartName = "agones"

// releases returns those of Agones' chart that a document declares. The others are where a chart's values lie.
func releases(doc document.Document, others []document.Document, lookup Lookup) []*release {
	switch object, _ := cluster.NewObject(doc); {
	case doc.Class == document.HelmChart:
		return ofDependencies(doc, others)
	case object.GroupKind() == cluster.HelmRelease:
		return ofHelmRelease(doc, lookup)
	case object.GroupKind() == cluster.Application:
		return ofApplication(doc)
	default:
		return nil
	}
}

// isAgones takes a chart's name, or the address of an OCI chart.
func isAgones(chart string) bool { return path.Base(chart) == chartName }

// ofHelmRelease follows Flux: the entries of valuesFrom in order, and then the inline values.
func ofHelmRelease(doc document.Document, lookup Lookup) []*release {
	spec := terms.At(ast.NewTerm(doc.Value), "spec")

	chart, version := fluxChart(spec, lookup)
	if !isAgones(chart) {
		return nil
	}

	found := &release{at: doc.Start(), version: version}

	for _, from := range terms.Items(spec, "valuesFrom") {
		text, isGiven := referenced(doc, from, lookup)

		switch target := terms.Text(from, "targetPath"); {
		case !isGiven:
			found.caveat("its values in %s %s are not in the input", terms.Text(from, "kind"), terms.Text(from, "name"))
		case target != "":
			found.assign(target + "=" + text)
		default:
			found.add(ast.StringTerm(text))
		}
	}

	found.add(terms.At(spec, "values"))

	return []*release{found}
}

func fluxChart(spec *ast.Term, lookup Lookup) (chart, version string) {
	kind, name := terms.Text(spec, "chartRef", "kind"), terms.Text(spec, "chartRef", "name")

	// Looking up the source of every other release would read the whole input twice.
	if !strings.Contains(name, chartName) {
		return terms.Text(spec, "chart", "spec", "chart"), terms.Text(spec, "chart", "spec", "version")
	}

	for _, source := range lookup(kind, name) {
		return cmp.Or(source.Text("spec", "url"), source.Text("spec", "chart")),
			cmp.Or(source.Text("spec", "ref", "semver"), source.Text("spec", "ref", "tag"), source.Text("spec", "version"))
	}

	return "", ""
}

// referenced returns the text that an entry of valuesFrom names. An object from the release's own build is preferred.
func referenced(release document.Document, from *ast.Term, lookup Lookup) (text string, isGiven bool) {
	kind, key := terms.Text(from, "kind"), cmp.Or(terms.Text(from, "valuesKey"), "values.yaml")

	for _, holder := range lookup(kind, terms.Text(from, "name")) {
		data := holder.Text("data", key)
		if kind == "Secret" {
			// What SOPS has encrypted is not base64, and so counts as absent.
			decoded, _ := base64.StdEncoding.DecodeString(data)
			data = cmp.Or(holder.Text("stringData", key), string(decoded))
		}

		if data != "" && !strings.HasPrefix(data, "ENC[") && (!isGiven || holder.Origin.Scope() == release.Origin.Scope()) {
			text, isGiven = data, true
		}
	}

	return text, isGiven
}

// ofApplication follows Argo CD: valuesObject replaces values, and parameters win over both.
func ofApplication(doc document.Document) []*release {
	var all []*release

	spec := terms.At(ast.NewTerm(doc.Value), "spec")

	sources := terms.Items(spec, "sources")
	if len(sources) == 0 {
		sources = []*ast.Term{terms.At(spec, "source")}
	}

	for _, source := range sources {
		if !isAgones(terms.Text(source, "chart")) {
			continue
		}

		found := &release{at: doc.Start(), version: terms.Text(source, "targetRevision")}
		if len(terms.Items(source, "helm", "valueFiles")) > 0 {
			found.caveat("its valueFiles were not read")
		}

		found.add(cmp.Or(terms.At(source, "helm", "valuesObject"), terms.At(source, "helm", "values")))

		var assignments []string
		for _, parameter := range terms.Items(source, "helm", "parameters") {
			assignments = append(assignments, terms.Text(parameter, "name")+"="+terms.Text(parameter, "value"))
		}

		found.assign(assignments...)
		all = append(all, found)
	}

	return all
}

// ofDependencies reads a Chart.yaml, with the files of values that the chart is rendered with.
func ofDependencies(chart document.Document, others []document.Document) []*release {
	var all []*release

	for _, dependency := range terms.Items(ast.NewTerm(chart.Value), "dependencies") {
		if terms.Text(dependency, "name") != chartName {
			continue
		}

		// A dependency that is switched off still tells which Agones the chart is written for.
		found := &release{at: chart.Start(), version: terms.Text(dependency, "version")}

		for _, other := range others {
			if other.Class == document.HelmValues {
				found.add(terms.At(ast.NewTerm(other.Value), cmp.Or(terms.Text(dependency, "alias"), chartName)))
			}
		}

		all = append(all, found)
	}

	return all
}
