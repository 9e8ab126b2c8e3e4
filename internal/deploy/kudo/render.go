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

	"github.com/fleetvet/fleetvet/internal/deploy/sandbox"
	"github.com/fleetvet/fleetvet/internal/deploy/valuetrace"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/secret"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

// initializers was a field until Kubernetes 1.16. KUDO's own decoder drops it, so packages that carry it still work.
var initializers = []fieldpath.Path{fieldpath.New("metadata", "initializers"), fieldpath.New("spec", "template", "metadata", "initializers")}

var unsettledTemplate = finding.Reason{ID: "kudo-template", Noun: "KUDO template"}

// renderer renders one package, inside the sandbox.
type renderer struct {
	location
	operator   operator
	parameters []parameter
	templates  map[string]string
	uses       []document.ParameterUse
	repeatable *valuetrace.Repeatable
}

func renderAndTrace(at location, watch *sandbox.Watch) outcome {
	work := &renderer{location: at, repeatable: valuetrace.NewRepeatable(watch)}

	result, err := read(at)
	if err == nil {
		work.templates, err = readTemplates(at.Tree, work.path(""))
	}

	if err != nil {
		result.Failure = valuetrace.Blame(err, nil, filepath.Join(at.Dir, operatorFile))

		return result
	}

	for _, text := range work.templates {
		result.MentionsSecret = result.MentionsSecret || secret.IsMentioned([]byte(text))
	}

	if !work.load(&result) {
		return result
	}

	watch.Lap()

	outputs, err := work.render()
	if err != nil {
		result.Failure = valuetrace.Blame(err, work.files(), filepath.Join(at.Dir, operatorFile))

		return result
	}

	watch.Lap()

	if result.Failure = valuetrace.Verify(outputs); result.Failure != nil {
		return result
	}

	result.Outputs, result.Facts.Renders = outputs, true
	result.Refusals, result.Instance = work.refusals(outputs), work.instance()

	computed := valuetrace.Computed{}

	for _, text := range work.templates {
		computed.Read([]byte(text))
		result.NoteLiterals([]byte(text))
	}

	result.NoteLiterals(result.Sources[0].Data)

	tracer := valuetrace.Tracer{Watch: watch, Render: work.render, MayQuote: func(_ *valuetrace.Source, path fieldpath.Path) bool {
		return !work.isComputed(path, computed)
	}}
	tracer.Trace(&result.Result)

	work.keepDeployed(&result)

	return result
}

// answer loads the package again, to answer a question about its output.
func answer(asked question, watch *sandbox.Watch) valuetrace.Answer {
	work := &renderer{location: asked.location, repeatable: valuetrace.NewRepeatable(watch)}

	result, err := read(asked.location)
	if err == nil {
		work.templates, err = readTemplates(asked.Tree, work.path(""))
	}

	if err != nil || !work.load(&result) {
		return valuetrace.Answer{}
	}

	rewrite := func(change func(file, text string) string) {
		for name, text := range work.templates {
			work.templates[name] = change(work.path(name), text)
		}
	}

	return valuetrace.Engine{Watch: watch, Sources: result.Sources, Print: work.print, Rewrite: rewrite}.Answer(asked.Question)
}

// isComputed reports whether templates test or calculate with a part of a default, at parameters[i].default and below.
func (r *renderer) isComputed(path fieldpath.Path, computed valuetrace.Computed) bool {
	if len(path) <= 3 {
		return true
	}

	i, _ := path.IndexAt(1)

	return computed[r.parameters[i].name()] || computed.Has(path[3:])
}

func (r *renderer) path(template string) string {
	return filepath.Join(r.Dir, "templates", filepath.FromSlash(template))
}

func (r *renderer) files() map[string]string {
	files := map[string]string{}
	for name := range r.templates {
		files[name] = r.path(name)
	}

	return files
}

// load reports whether there is anything to render with. If not, and there is
// no Failure, the rules will find the reason in one of the two files.
func (r *renderer) load(result *outcome) bool {
	file := filepath.Join(r.Dir, operatorFile)
	if yamlread.FirstError(file, result.Operator) != nil {
		return false
	}

	if err := yaml.Unmarshal(result.Operator, &r.operator); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			err = fmt.Errorf("%s cannot be of type %s", cmp.Or(strings.ToLower(wrong.Field), "the file"), wrong.Value)
		}

		result.Failure = valuetrace.Blame(err, nil, file)

		return false
	}

	if result.Operator != nil {
		result.Facts.Plans = append([]string{}, slices.Sorted(maps.Keys(r.operator.Plans))...)
		result.Facts.Templates = append([]string{}, slices.Sorted(maps.Keys(r.templates))...)
	}

	r.findUses()
	result.Uses, result.WrittenFor, result.InSteps = r.uses, r.operator.KubernetesVersion, true

	source := result.Sources[0]

	docs := document.Read(source.File, source.Data)
	if yamlread.FirstError(source.File, source.Data) != nil || yaml.Unmarshal(source.Data, &source.Values) != nil {
		return false
	}

	parameters, wellFormed := parametersOf(source.Values)
	if r.parameters = parameters; len(docs) > 0 {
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

func (r *renderer) findUses() {
	for _, name := range slices.Sorted(maps.Keys(r.templates)) {
		r.uses = append(r.uses, usesIn("templates/"+name, r.templates[name])...)
	}

	for _, task := range r.operator.Tasks {
		if task.Kind == "Toggle" && task.Spec.Parameter != "" {
			r.uses = append(r.uses, document.ParameterUse{Name: task.Spec.Parameter, In: task.Name, How: usedByToggle})
		}
	}
}

// context is what the templates see of an Instance that sets nothing.
func (r *renderer) context() map[string]any {
	params, pipes := map[string]any{}, map[string]string{}

	// The rules report a parameter that is not declared, wherever it is used.
	for _, use := range r.uses {
		if !use.Indirect {
			params[use.Name] = ""
		}
	}

	for _, declared := range r.parameters {
		params[declared.name()], _ = declared.value()
	}

	for _, task := range r.operator.Tasks {
		for _, pipe := range task.Spec.Pipe {
			pipes[pipe.Key] = "pipe-" + strconv.Itoa(len(pipes))
		}
	}

	instance := r.instance()

	return map[string]any{
		"Name": instance.Name, "Namespace": instanceNamespace, "Params": params, "Pipes": pipes,
		"OperatorName": instance.Operator, "OperatorVersion": r.operator.OperatorVersion, "AppVersion": r.operator.AppVersion,
		"PlanName": "deploy", "PhaseName": "phase", "StepName": "step",
	}
}

func (r *renderer) render() ([]valuetrace.Output, error) {
	printed, err := r.print()

	return valuetrace.SplitAll(printed), err
}

func (r *renderer) print() ([]valuetrace.Output, error) {
	var outputs []valuetrace.Output

	functions, context := templateFunctions(r.repeatable), r.context()

	for _, name := range slices.Sorted(maps.Keys(r.templates)) {
		text, err := r.execute(name, functions, context)
		if err != nil {
			return nil, err
		}

		outputs = append(outputs, valuetrace.Output{File: r.path(name), Text: text})
	}

	return outputs, nil
}

func (r *renderer) execute(name string, functions template.FuncMap, context map[string]any) (string, error) {
	var text strings.Builder

	parsed, err := template.New(name).Option("missingkey=error").Funcs(functions).Parse(r.templates[name])
	if err == nil {
		err = parsed.Execute(&text, context)
	}

	return text.String(), err
}

// keepDeployed keeps the outputs that a plain install would apply as they are here.
func (r *renderer) keepDeployed(result *outcome) {
	applied, parameterFiles := r.deployed()

	isSettled := map[string]bool{}
	for name := range r.templates {
		isSettled[r.path(name)] = (applied[name] || parameterFiles[name]) && !r.awaitsValue(name)
		if !isSettled[r.path(name)] {
			result.Unchecked = append(result.Unchecked, unsettledTemplate.Of(r.path(name)))
		}
	}

	result.Outputs = slices.DeleteFunc(result.Outputs, func(output valuetrace.Output) bool { return !isSettled[output.File] })

	for i := range result.Outputs {
		result.Outputs[i].Moot = append(result.Outputs[i].Moot, initializers...)
	}

	for _, name := range slices.Sorted(maps.Keys(parameterFiles)) {
		result.Outputs = slices.DeleteFunc(result.Outputs, func(output valuetrace.Output) bool {
			if output.File == r.path(name) {
				result.ParameterFiles = append(result.ParameterFiles, output)
			}

			return output.File == r.path(name)
		})
	}
}

// deployed returns the templates that the deploy plan applies, and the parameter files of child operators.
func (r *renderer) deployed() (applied, parameterFiles map[string]bool) {
	applied, parameterFiles = map[string]bool{}, map[string]bool{}
	params, _ := r.context()["Params"].(map[string]any)

	inPlan := r.operator.Plans["deploy"].tasks()

	for _, task := range r.operator.Tasks {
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
func (r *renderer) awaitsValue(name string) bool {
	settled := map[string]bool{}
	for _, declared := range r.parameters {
		settled[declared.name()] = declared.get("default") != nil || declared.get("required") == false
	}

	return slices.ContainsFunc(r.uses, func(use document.ParameterUse) bool { return use.In == "templates/"+name && !settled[use.Name] })
}
