package kudo

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"sigs.k8s.io/yaml"

	"github.com/fleetvet/fleetvet/internal/manifest"
	"github.com/fleetvet/fleetvet/internal/render"
	"github.com/fleetvet/fleetvet/internal/sandbox"
)

// initializers was a field until Kubernetes 1.16. KUDO's own decoder drops it, so packages that carry it still work.
var initializers = [][]any{{"metadata", "initializers"}, {"spec", "template", "metadata", "initializers"}}

// examination is the work on one package, inside the sandbox.
type examination struct {
	folder     string
	operator   operator
	parameters []parameter
	templates  map[string]string
	uses       []Use
	repeatable *render.Repeatable
}

func examine(folder string, watch *sandbox.Watch) Package {
	work := &examination{folder: folder, repeatable: render.NewRepeatable(watch)}

	result, err := read(folder)
	if err == nil {
		work.templates, err = readTemplates(work.path(""))
	}

	if err != nil {
		result.Failure = render.Blame(err, nil, filepath.Join(folder, OperatorFile))

		return result
	}

	if !work.load(&result) {
		return result
	}

	watch.Lap()

	outputs, err := work.render()
	if err != nil {
		result.Failure = render.Blame(err, work.files(), filepath.Join(folder, OperatorFile))

		return result
	}

	watch.Lap()

	if result.Failure = render.Verify(outputs); result.Failure != nil {
		return result
	}

	result.Outputs, result.Facts.Renders = outputs, true

	computed := render.Computed{}

	for _, text := range work.templates {
		computed.Read([]byte(text))
		result.NoteLiterals([]byte(text))
	}

	result.NoteLiterals(result.Sources[0].Data)

	tracer := render.Tracer{Watch: watch, Render: work.render, MayQuote: func(_ *render.Source, path []any) bool {
		return !work.isComputed(path, computed)
	}}
	tracer.Trace(&result.Result)

	work.sortOut(&result)

	return result
}

// isComputed reports whether templates test or calculate with a part of a default, at parameters[i].default and below.
func (e *examination) isComputed(path []any, computed render.Computed) bool {
	if len(path) <= 3 {
		return true
	}

	i, _ := path[1].(int)

	return computed[e.parameters[i].name()] || computed.Has(path[3:])
}

func (e *examination) path(template string) string {
	return filepath.Join(e.folder, "templates", filepath.FromSlash(template))
}

func (e *examination) files() map[string]string {
	files := map[string]string{}
	for name := range e.templates {
		files[name] = e.path(name)
	}

	return files
}

// load reports whether there is anything to render with. If not, and there is
// no Failure, the rules will find the reason in one of the two files.
func (e *examination) load(result *Package) bool {
	file := filepath.Join(e.folder, OperatorFile)
	if manifest.FirstUnreadable(manifest.Read(file, result.Operator)) != nil {
		return false
	}

	if err := yaml.Unmarshal(result.Operator, &e.operator); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			err = fmt.Errorf("%s cannot be of type %s", cmp.Or(strings.ToLower(wrong.Field), "the file"), wrong.Value)
		}

		result.Failure = render.Blame(err, nil, file)

		return false
	}

	if result.Operator != nil {
		result.Facts.Plans = append([]string{}, slices.Sorted(maps.Keys(e.operator.Plans))...)
		result.Facts.Templates = append([]string{}, slices.Sorted(maps.Keys(e.templates))...)
	}

	e.findUses()
	result.Uses, result.WrittenFor = e.uses, e.operator.KubernetesVersion

	source := result.Sources[0]

	docs := manifest.Read(source.File, source.Data)
	if manifest.FirstUnreadable(docs) != nil || yaml.Unmarshal(source.Data, &source.Values) != nil {
		return false
	}

	parameters, wellFormed := parametersOf(source.Values)
	if e.parameters = parameters; len(docs) > 0 {
		spellDefaults(docs[0], parameters)
	} else {
		// The rules need a document to say what it does not declare.
		source.Data = []byte("{}")
	}

	return wellFormed && !slices.ContainsFunc(parameters, func(p parameter) bool {
		_, loads := p.value()

		return !loads
	})
}

func (e *examination) findUses() {
	for _, name := range slices.Sorted(maps.Keys(e.templates)) {
		e.uses = append(e.uses, usesIn("templates/"+name, e.templates[name])...)
	}

	for _, task := range e.operator.Tasks {
		if task.Kind == "Toggle" && task.Spec.Parameter != "" {
			e.uses = append(e.uses, Use{Name: task.Spec.Parameter, In: task.Name, How: usedByToggle})
		}
	}
}

// context is what the templates see of an Instance that sets nothing.
func (e *examination) context() map[string]any {
	params, pipes := map[string]any{}, map[string]string{}

	// The rules report a parameter that is not declared, wherever it is used.
	for _, use := range e.uses {
		if !use.Indirect {
			params[use.Name] = ""
		}
	}

	for _, declared := range e.parameters {
		params[declared.name()], _ = declared.value()
	}

	for _, task := range e.operator.Tasks {
		for _, pipe := range task.Spec.Pipe {
			pipes[pipe.Key] = "pipe-" + strconv.Itoa(len(pipes))
		}
	}

	name := cmp.Or(e.operator.Name, "operator")

	return map[string]any{
		"Name": name + "-instance", "Namespace": "default", "Params": params, "Pipes": pipes,
		"OperatorName": name, "OperatorVersion": e.operator.OperatorVersion, "AppVersion": e.operator.AppVersion,
		"PlanName": "deploy", "PhaseName": "phase", "StepName": "step",
	}
}

func (e *examination) render() ([]render.Output, error) {
	var outputs []render.Output

	functions, context := templateFunctions(e.repeatable), e.context()

	for _, name := range slices.Sorted(maps.Keys(e.templates)) {
		var text strings.Builder

		parsed, err := template.New(name).Option("missingkey=error").Funcs(functions).Parse(e.templates[name])
		if err == nil {
			err = parsed.Execute(&text, context)
		}

		if err != nil {
			return nil, err
		}

		outputs = append(outputs, render.Split(e.path(name), text.String())...)
	}

	return outputs, nil
}

// sortOut keeps the outputs that a plain install would apply as they are here.
func (e *examination) sortOut(result *Package) {
	applied, parameterFiles := e.deployed()

	isSettled := map[string]bool{}
	for name := range e.templates {
		isSettled[e.path(name)] = (applied[name] || parameterFiles[name]) && !e.awaitsValue(name)
		if !isSettled[e.path(name)] {
			result.Skip("KUDO template")
		}
	}

	result.Outputs = slices.DeleteFunc(result.Outputs, func(output render.Output) bool { return !isSettled[output.File] })

	for i := range result.Outputs {
		result.Outputs[i].Explained = append(result.Outputs[i].Explained, initializers...)
	}

	for _, name := range slices.Sorted(maps.Keys(parameterFiles)) {
		result.Outputs = slices.DeleteFunc(result.Outputs, func(output render.Output) bool {
			if output.File == e.path(name) {
				result.ParameterFiles = append(result.ParameterFiles, output)
			}

			return output.File == e.path(name)
		})
	}
}

// deployed returns the templates that the deploy plan applies, and the parameter files of child operators.
func (e *examination) deployed() (applied, parameterFiles map[string]bool) {
	applied, parameterFiles = map[string]bool{}, map[string]bool{}
	params, _ := e.context()["Params"].(map[string]any)

	var inPlan []string

	for _, phase := range e.operator.Plans["deploy"].Phases {
		for _, step := range phase.Steps {
			inPlan = append(inPlan, step.Tasks...)
		}
	}

	for _, task := range e.operator.Tasks {
		toggle, _ := params[task.Spec.Parameter].(string)
		isOn, _ := strconv.ParseBool(toggle)

		switch {
		case task.Kind == "KudoOperator":
			parameterFiles[task.Spec.ParameterFile] = true
		case slices.Contains(inPlan, task.Name) && (task.Kind == "Apply" || task.Kind == "Toggle" && isOn):
			for _, name := range task.Spec.Resources {
				applied[name] = true
			}
		}
	}

	return applied, parameterFiles
}

// awaitsValue reports whether a template uses a parameter that an Instance must set, or that is not declared.
func (e *examination) awaitsValue(name string) bool {
	settled := map[string]bool{}
	for _, declared := range e.parameters {
		settled[declared.name()] = declared.get("default") != nil || declared.get("required") == false
	}

	return slices.ContainsFunc(e.uses, func(use Use) bool { return use.In == "templates/"+name && !settled[use.Name] })
}
