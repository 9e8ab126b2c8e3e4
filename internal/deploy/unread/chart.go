// Package unread finds the values that a Helm chart never reads. It follows the templates without rendering them,
// so a key that only a switched-off feature reads counts as read.
package unread

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"text/template/parse"

	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
)

// Reads holds what a chart and its subcharts read, whatever their values.
type Reads struct {
	chart   *chartv2.Chart
	defined map[string][]*parse.Tree
	// roots each stand for the top chart's .Values.
	roots value
	// inherited holds the defaults of the subcharts, under their names.
	inherited map[string]any
}

// Analyse follows all the templates of a chart. A Place names only the top chart's files, from its directory.
func Analyse(chart *chartv2.Chart) *Reads {
	reads := &Reads{chart: chart, defined: map[string][]*parse.Tree{}, inherited: inherited(chart)}
	manifests := map[*chartv2.Chart][]*parse.Tree{}
	reads.parse(chart, "", manifests)

	reads.roots = reads.follow(func(a *analysis, chart *chartv2.Chart, dot value) {
		for _, manifest := range manifests[chart] {
			a.consume(a.run(manifest, dot))
		}

		for _, file := range chart.Files {
			if bytes.Contains(file.Data, []byte(".Values")) && file.Name != "README.md.gotmpl" {
				a.runText(string(file.Data), dot)
			}
		}
	})

	return reads
}

// parse names a subchart's files from "charts/".
func (r *Reads) parse(chart *chartv2.Chart, dir string, manifests map[*chartv2.Chart][]*parse.Tree) {
	for _, file := range chart.Templates {
		trees := parseText(dir+file.Name, string(file.Data))

		for _, name := range slices.Sorted(maps.Keys(trees)) {
			if name != dir+file.Name {
				r.defined[name] = append(r.defined[name], trees[name])
			} else if !strings.HasPrefix(path.Base(name), "_") {
				manifests[chart] = append(manifests[chart], trees[name])
			}
		}
	}

	for _, sub := range chart.Dependencies() {
		r.parse(sub, "charts/", manifests)
	}
}

// follow calls visit with the scope of each chart, and returns what was read.
func (r *Reads) follow(visit func(*analysis, *chartv2.Chart, value)) value {
	a := &analysis{defined: r.defined, running: map[*parse.Tree]bool{}, done: map[call]value{}}
	root := value{{kind: input}}

	a.enter(r.chart, root, visit)

	// A computed name may be that of any template which nothing else calls.
	for _, name := range slices.Sorted(maps.Keys(r.defined)) {
		if _, isCalled := a.running[r.defined[name][0]]; !isCalled && a.toComputed != nil {
			a.consume(a.include(name, a.toComputed))
		}
	}

	root[0].isWhole = root[0].isWhole || !a.step()

	return root
}

// enter returns a chart's scope. Helm itself reads global values, conditions and what a parent imports.
func (a *analysis) enter(chart *chartv2.Chart, values value, visit func(*analysis, *chartv2.Chart, value)) value {
	below := &node{}
	dot := value{{kind: scope, entries: map[string]value{"Values": values, "Subcharts": {below}}}}

	values[0].isTop = true
	a.consume(a.get(values, "global"))

	for _, dependency := range chart.Metadata.Dependencies {
		for condition := range strings.SplitSeq(dependency.Condition, ",") {
			a.fields(values, strings.Split(strings.TrimSpace(condition), "."))
		}

		for _, imported := range dependency.ImportValues {
			table, _ := imported.(map[string]any)
			child, _ := table["child"].(string)
			a.consume(a.fields(a.get(values, cmp.Or(dependency.Alias, dependency.Name)), strings.Split(cmp.Or(child, "exports"), ".")))
		}
	}

	subs := subcharts(chart)
	for _, name := range slices.Sorted(maps.Keys(subs)) {
		below.put(name, a.enter(subs[name], a.get(values, name), visit))
	}

	visit(a, chart, dot)

	return dot
}

// subcharts returns them by the key of their values, whether they are switched on or not.
func subcharts(chart *chartv2.Chart) map[string]*chartv2.Chart {
	byKey := map[string]*chartv2.Chart{}

	for _, sub := range chart.Dependencies() {
		isListed := false

		for _, dependency := range chart.Metadata.Dependencies {
			if dependency.Name == sub.Name() {
				byKey[cmp.Or(dependency.Alias, dependency.Name)], isListed = sub, true
			}
		}

		if !isListed {
			byKey[sub.Name()] = sub
		}
	}

	return byKey
}

func inherited(chart *chartv2.Chart) map[string]any {
	defaults := map[string]any{}
	for name, sub := range subcharts(chart) {
		defaults[name] = loader.MergeMaps(inherited(sub), sub.Values)
	}

	return defaults
}

// withTemplatesIn adds what the texts in some values read, should tpl be given them.
func (r *Reads) withTemplatesIn(values ...any) *Reads {
	var texts []string

	for ; len(values) > 0; values = values[1:] {
		if text, _ := values[0].(string); strings.Contains(text, "{{") {
			texts = append(texts, text)
		}

		for step, item := range entries(values[0]) {
			values = append(values, nameOf(step), item)
		}
	}

	wider := *r
	wider.roots = slices.Concat(r.roots, r.follow(func(a *analysis, _ *chartv2.Chart, dot value) {
		for _, text := range texts {
			a.runText(text, dot)
		}
	}))

	return &wider
}
