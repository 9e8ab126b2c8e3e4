// Package appset expands an Argo CD ApplicationSet into its Applications. It runs the user's
// Go templates, so it works in the sandbox. Values are plain JSON, as they are in Argo CD.
package appset

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/template"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/yaml"

	"github.com/fleetvet/fleetvet/internal/deploy/sandbox"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
)

// MaxApplications is how many one ApplicationSet is expanded to.
const MaxApplications = 2000

// Request is an ApplicationSet to expand.
type Request struct {
	Spec json.RawMessage
	// Repositories are those at hand, by their URLs.
	Repositories map[string]Repository
	Clusters     []Cluster
}

// Repository holds what the git generators may read of one.
type Repository struct {
	Directories []string
	Files       map[string]File
}

// File is one of parameters. Name is the one to report.
type File struct {
	Name string
	Text []byte
}

// Cluster is one that a Secret describes.
type Cluster struct {
	Name, Server, Project string
	Labels, Annotations   map[string]string
}

// Expansion is the result. Its paths start at the ApplicationSet's spec.
type Expansion struct {
	Applications []Application
	// LeftOut is what cannot be expanded offline, and Failures what Argo CD cannot expand either.
	LeftOut, Failures []Problem
	// Unexpanded holds the actions that the template mode does not expand or has no value for, each as its Reason.
	Unexpanded []Problem
}

// Application is one that was generated.
type Application struct {
	Object     json.RawMessage
	Parameters []Parameter
	// IsOpen says that a generator could not run, so the texts that use its parameters are as they were written.
	IsOpen bool
}

// Parameter is a value that is written in a generator, or in its File.
type Parameter struct {
	Name, Text, File string
	Path             fieldpath.Path
}

// Problem is a place with what is wrong there.
type Problem struct {
	Path   fieldpath.Path
	Reason string
}

func (p *Problem) Error() string { return p.Reason }

var job = sandbox.NewPool(sandbox.Job[Request, Expansion]{
	Name: "applicationset", Work: func(request Request, _ *sandbox.Watch) Expansion { return expand(request) },
})

func init() { job.Serve() }

// Expand generates the Applications, within a limit on processor time.
func Expand(ctx context.Context, request Request, limit sandbox.Terms) (Expansion, error) {
	return job.Run(ctx, request, limit)
}

type spec struct {
	GoTemplate        bool
	GoTemplateOptions []string
	Generators        []json.RawMessage
	Template          map[string]any
	TemplatePatch     string
}

type expander struct {
	spec
	Request
	parsed map[string]*template.Template
	// isCut says that a matrix was stopped at the limit, whatever a selector leaves of it.
	isCut bool
	names map[string]bool
	Expansion
}

func expand(request Request) Expansion {
	e := &expander{Request: request, names: map[string]bool{}, parsed: map[string]*template.Template{}}
	if err := json.Unmarshal(request.Spec, &e.spec); err != nil {
		return Expansion{LeftOut: []Problem{{Reason: "it was not expanded, since a field has the wrong type"}}}
	}

	if !e.checkSyntax() {
		return e.Expansion
	}

	for i, raw := range e.Generators {
		at := fieldpath.New("generators").Index(i)

		sets, override, err := e.generate(raw, at, parameters{})
		for j := 0; err == nil && j < len(sets); j++ {
			if len(e.Applications) == MaxApplications {
				e.leaveOut(at, fmt.Sprintf("only the first %d of its Applications are checked", MaxApplications))

				return e.Expansion
			}

			err = e.instantiate(merged(e.Template, override), sets[j])
		}

		if e.isCut {
			e.isCut = false
			e.leaveOut(at, fmt.Sprintf("only the first %d combinations of its matrix are checked", MaxApplications))
		}

		if problem, isFailure := errors.AsType[*Problem](err); isFailure {
			add(&e.Failures, *problem)
		}
	}

	return e.Expansion
}

func (e *expander) leaveOut(at fieldpath.Path, reason string) { add(&e.LeftOut, Problem{at, reason}) }

// add appends a problem, unless the list has it.
func add(list *[]Problem, problem Problem) {
	if !slices.ContainsFunc(*list, func(other Problem) bool {
		return other.Reason == problem.Reason && fieldpath.Compare(other.Path, problem.Path) == 0
	}) {
		*list = append(*list, problem)
	}
}

// instantiate adds the Application for one set of parameters.
func (e *expander) instantiate(model map[string]any, set parameters) error {
	filled, err := mapTexts(model, fieldpath.New("template"), func(text string, at fieldpath.Path) (string, error) {
		if !e.GoTemplate && !set.isOpen {
			e.noteUnexpanded(text, at, func(name string) bool { return set.values[name] == nil })
		}

		output, err := e.render(text, at, set)
		if e.GoTemplate {
			e.noteValueless(text, output, at, set)
		}

		return output, err
	})
	if err != nil {
		return err
	}

	app, _ := filled.(map[string]any)

	object, err := json.Marshal(merged(app, map[string]any{"apiVersion": "argoproj.io/v1alpha1", "kind": "Application"}))
	if at := fieldpath.New("templatePatch"); err == nil && e.TemplatePatch != "" {
		text, err := e.render(e.TemplatePatch, at, set)
		if err != nil || set.isOpen && strings.Contains(text, "{{") {
			// The patch may change anything.
			return err
		}

		patch, err := yaml.YAMLToJSON([]byte(text))
		if err == nil && string(patch) != "null" {
			object, err = jsonpatch.MergePatch(object, patch)
		}

		if err != nil {
			return &Problem{at, "templatePatch does not give a YAML map: " + err.Error()}
		}
	}

	var named struct{ Metadata struct{ Name string } }
	if _ = json.Unmarshal(object, &named); e.names[named.Metadata.Name] && !strings.Contains(named.Metadata.Name, "{{") {
		return &Problem{fieldpath.New("template", "metadata", "name"), fmt.Sprintf("two Applications get the name %q", named.Metadata.Name)}
	}

	e.names[named.Metadata.Name] = true
	e.Applications = append(e.Applications, Application{Object: object, Parameters: set.written, IsOpen: set.isOpen})

	return err
}

// merged returns a copy of base with over on top. Maps are merged, and an empty value replaces nothing.
func merged(base, over map[string]any) map[string]any {
	all := make(map[string]any, len(base)+len(over))
	maps.Copy(all, base)

	for key, value := range over {
		inner, isMap := value.(map[string]any)
		own, isOwnMap := all[key].(map[string]any)

		if isMap && isOwnMap {
			all[key] = merged(own, inner)
		} else if _, isSet := all[key]; !isSet || value != nil && value != "" {
			all[key] = value
		}
	}

	return all
}
