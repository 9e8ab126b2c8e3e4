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

// renderer renders one package, inside the sandbox.
type renderer struct {
	request
	operator   operator
	parameters []parameter
	templates  map[string]string
	uses       []document.ParameterUse
	repeatable *valuetrace.Repeatable
}

func renderAndTrace(asked request, watch *sandbox.Watch) outcome {
	r := &renderer{request: asked, repeatable: valuetrace.NewRepeatable(watch)}

	result, err := read(asked)
	if err == nil {
		r.templates, err = readTemplates(r.Tree, r.path(""))
	}

	if err != nil {
		result.Failure = valuetrace.Blame(err, nil, filepath.Join(r.Dir, operatorFile))

		return result
	}

	engine, paths := valuetrace.Engine{Watch: watch, Sources: result.Sources, Print: r.print, Rewrite: r.rewrite, MayQuote: r.mayQuote}, map[string]string{}
	for name, text := range r.templates {
		engine.Texts, paths[name] = append(engine.Texts, []byte(text)), r.path(name)
	}

	if result.MentionsSecret = slices.ContainsFunc(engine.Texts, secret.IsMentioned); !r.load(&result) {
		return result
	}

	if r.Question != nil {
		return outcome{Result: valuetrace.Result{Answer: engine.Answer(*r.Question)}}
	}

	outputs, err := engine.Render()
	if err != nil {
		result.Failure = valuetrace.Blame(err, paths, filepath.Join(r.Dir, operatorFile))
	} else if result.Failure = valuetrace.Verify(outputs); result.Failure == nil {
		result.Outputs, result.Facts.Renders, result.Problems, result.Instance = outputs, true, r.refusals(), r.instance()

		engine.Texts = append(engine.Texts, result.Sources[0].Data)
		engine.Trace(&result.Result)
		r.keepDeployed(&result)
	}

	return result
}

func (r *renderer) rewrite(change func(file, text string) string) {
	for name, text := range r.templates {
		r.templates[name] = change(r.path(name), text)
	}
}

// mayQuote allows what lies below parameters[i].default, unless templates test or calculate with it.
func (r *renderer) mayQuote(_ *valuetrace.Source, path fieldpath.Path, computed map[string]bool) bool {
	if len(path) <= 3 {
		return false
	}

	i, _ := path.IndexAt(1)

	return !computed[r.parameters[i].name()] && !computed[path[3:].LastKey()]
}

func (r *renderer) path(template string) string {
	return filepath.Join(r.Dir, "templates", filepath.FromSlash(template))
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
	result.Uses = r.uses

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
	outputs := result.Outputs
	result.Outputs = nil

	for _, name := range slices.Sorted(maps.Keys(r.templates)) {
		at := finding.Location{File: r.path(name)}
		own := slices.DeleteFunc(slices.Clone(outputs), func(output valuetrace.Output) bool { return output.File != at.File })

		switch {
		case !applied[name] && !parameterFiles[name]:
			result.Unchecked = append(result.Unchecked, finding.UnknownValues.At(at, "only another plan, or an Instance's own values, would apply this template"))
		case r.awaitsValue(name):
			result.Unchecked = append(result.Unchecked, finding.UnknownValues.At(at, "this template uses a parameter that has no default"))
		case parameterFiles[name]:
			result.ParameterFiles = append(result.ParameterFiles, own...)
		default:
			result.Outputs = append(result.Outputs, own...)

			continue
		}

		// No rule sees these outputs as objects.
		if !parameterFiles[name] {
			result.Problems = append(result.Problems, nonObjects(own)...)
		}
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
