package helmfile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"strconv"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/Masterminds/sprig/v3"
	"go.yaml.in/yaml/v3"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/fleetvet/fleetvet/internal/deploy/sandbox"
	"github.com/fleetvet/fleetvet/internal/deploy/valuetrace"
	"github.com/fleetvet/fleetvet/internal/files"
)

// unknown stands for whatever needs a program, the environment or a Secret.
const unknown = "fleetvet-unknown"

// request is one template, with what helmfile gives it.
type request struct {
	Tree                   files.Tree
	Text, Dir, Environment string
	// Values are JSON, and a later one wins. Release is nil outside a release.
	Values  []string
	Release *releaseData
}

type releaseData struct {
	Name, Namespace, Chart string
	Labels                 map[string]string
}

type rendered struct {
	Text, Failure string
	// Lines holds the template's line for each line of Text, both from 0.
	Lines []int
	// IsUncertain says that an unknown value has changed more than the lines in which it shows.
	IsUncertain bool
}

var pool = sandbox.NewPool(sandbox.Job[request, rendered]{Name: "helmfile", Work: render})

func init() { pool.Serve() }

// render runs a template with two stand-ins, to see what the unknown values reach.
func render(asked request, watch *sandbox.Watch) (result rendered) {
	repeatable := valuetrace.NewRepeatable(watch)

	text, err := asked.run(unknown, repeatable)
	if err != nil {
		return rendered{Failure: err.Error()}
	}

	other, _ := asked.run("1", repeatable)
	lines, others, from := strings.Split(text, "\n"), strings.Split(other, "\n"), 0

	for i, line := range lines {
		result.IsUncertain = result.IsUncertain || len(others) != len(lines) || others[i] != line && !strings.Contains(line, unknown)
		pieces := strings.Split(line, "\x00")
		lines[i], result.Lines = "", append(result.Lines, from)

		for j, piece := range pieces {
			if j%2 == 0 {
				lines[i] += piece
			} else if from, _ = strconv.Atoi(piece); strings.TrimSpace(lines[i]) == "" {
				// A line belongs to where its first word comes from.
				result.Lines[i] = from
			}
		}
	}

	result.Text = strings.Join(lines, "\n")

	return result
}

func (r request) run(standIn string, repeatable *valuetrace.Repeatable) (string, error) {
	values := map[string]any{}

	for _, layer := range r.Values {
		// As helmfile's does, this reader keeps integers.
		var own map[string]any
		if err := yaml.Unmarshal([]byte(strings.ReplaceAll(layer, unknown, standIn)), &own); err != nil {
			return "", err
		}

		values = loader.MergeMaps(values, own)
	}

	// The namespace comes from helmfile's command line.
	data := map[string]any{"Values": values, "StateValues": values, "Namespace": standIn, "Environment": map[string]any{"Name": r.Environment, "Values": values}}
	if r.Release != nil {
		release := *r.Release
		release.Namespace = strings.ReplaceAll(cmp.Or(release.Namespace, unknown), unknown, standIn)
		data["Release"] = release
	}

	root := template.New("").Option("missingkey=error").Funcs(sprig.TxtFuncMap()).Funcs(repeatable.Functions())
	if _, err := root.Funcs(r.functions(root, standIn)).Parse(r.Text); err != nil {
		return "", err
	}

	mark(root.Root, r.Text)

	return execute(root, data)
}

func execute(parsed *template.Template, data any) (string, error) {
	var text strings.Builder

	err := parsed.Execute(&text, data)

	return text.String(), err
}

// mark makes each line of a template's own text print its number, between two NULs.
func mark(list *parse.ListNode, source string) {
	for _, node := range cmp.Or(list, &parse.ListNode{}).Nodes {
		var branch parse.BranchNode

		switch node := node.(type) {
		case *parse.IfNode:
			branch = node.BranchNode
		case *parse.RangeNode:
			branch = node.BranchNode
		case *parse.WithNode:
			branch = node.BranchNode
		case *parse.TextNode:
			first, lines := strings.Count(source[:node.Pos], "\n"), strings.Split(string(node.Text), "\n")
			for i := range lines {
				lines[i] = fmt.Sprintf("\x00%d\x00%s", first+i, lines[i])
			}

			node.Text = []byte(strings.Join(lines, "\n"))
		}

		if branch.List != nil {
			mark(branch.List, source)
			mark(branch.ElseList, source)
		}
	}
}

var errNoValue = errors.New("a value is missing")

// functions returns those that helmfile adds to sprig's. A template that calls any other is not followed.
func (r request) functions(root *template.Template, standIn string) template.FuncMap {
	all := template.FuncMap{}
	for _, name := range []string{"env", "expandenv", "requiredEnv", "exec", "envExec", "fetchSecretValue", "getHostByName"} {
		all[name] = func(...any) string { return standIn }
	}

	maps.Copy(all, template.FuncMap{
		"get":      get,
		"sprigGet": sprig.TxtFuncMap()["get"],
		"getOrNil": func(path string, from any) (any, error) { return get(path, nil, from) },
		"isFile":   func(name string) bool { return files.IsRegular(r.Tree, filepath.Join(r.Dir, name)) },
		"readFile": func(name string) (string, error) {
			data, err := files.ReadRegular(r.Tree, filepath.Join(r.Dir, name))

			return string(data), err
		},
		"toYaml": func(value any) (string, error) {
			var text strings.Builder

			encoder := yaml.NewEncoder(&text)
			encoder.SetIndent(2)
			err := encoder.Encode(value)

			return text.String(), err
		},
		"fromYaml": func(text string) (value any, err error) {
			err = yaml.Unmarshal([]byte(text), &value)

			return value, err
		},
		"required": func(_ string, value any) (any, error) {
			if value == nil || value == "" {
				return nil, errNoValue
			}

			return value, nil
		},
		"tpl": func(text string, data any) (string, error) {
			inner, err := root.New("tpl").Parse(text)
			if err != nil {
				return "", err
			}

			return execute(inner, data)
		},
	})

	return all
}

// get takes a dotted path, perhaps a default, and a map.
func get(path string, args ...any) (any, error) {
	value := args[len(args)-1]

	for key := range strings.SplitSeq(path, ".") {
		table, _ := value.(map[string]any)

		var isSet bool
		if value, isSet = table[key]; !isSet && len(args) == 1 {
			return nil, errNoValue
		} else if !isSet {
			return args[0], nil
		}
	}

	return value, nil
}
