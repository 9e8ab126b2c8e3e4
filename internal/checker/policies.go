package checker

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/loader"
	"github.com/open-policy-agent/opa/v1/topdown"
	"github.com/open-policy-agent/opa/v1/topdown/print"

	"github.com/fleetvet/fleetvet/internal/checker/access"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/secret"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// PolicyOptions say which of the user's own policies to load, and how to run them.
type PolicyOptions struct {
	// Policies are files or folders of Rego, ConstraintTemplates and Constraints, and Data of YAML or JSON.
	Policies, Data []string
	// Namespaces are Rego packages, or glob patterns for them. None means main.
	Namespaces    []string
	AllNamespaces bool
	// Combine gives the Rego policies all the documents at once.
	Combine bool
	// RegoVersion is "v0" or "v1". Empty means v1. A ConstraintTemplate names its own.
	RegoVersion string
	// Strict compiles in OPA's strict mode, which refuses unused variables and imports.
	Strict bool

	// Allow is what the policies get of the network and the environment.
	Allow access.Grant

	// Config, if set, holds the severities, and the settings that data.fleetvet follows.
	Config *config.Config

	// Alone says that the built-in rules are off, so an exported copy of them repeats nothing.
	Alone bool
	// Webhook refuses what cannot be enforced on one request.
	Webhook bool
	// Anonymous says that the requests are an audit's, which cannot know who would send them.
	Anonymous bool
	// Deployed says that the policies are the input's own, or its cluster's. Nobody has asked for them, so none may end the run.
	Deployed bool

	// Note, if set, is told of policies that are loaded and will not do what their author may expect.
	Note func(text string)
	// Log receives what one evaluation printed and, with Trace, each of its steps.
	// It is called concurrently. If it is nil, print does nothing.
	Log   func(lines []string)
	Trace bool
}

// Under adds the policies that a configuration declares. The paths of flags add to its paths, and other flags win over its keys.
func (o PolicyOptions) Under(cfg *config.Config) PolicyOptions {
	o.Config = cfg
	o.Policies, o.Data = DistinctPaths(cfg.Policies.Paths, o.Policies), DistinctPaths(cfg.Policies.Data, o.Data)
	o.RegoVersion = cmp.Or(o.RegoVersion, cfg.Policies.RegoVersion)

	if len(o.Namespaces) == 0 {
		o.Namespaces = cfg.Policies.Namespaces
	}

	return o
}

// DistinctPaths returns the declared paths that are not among the given ones, however they are spelled, and then those.
func DistinctPaths(declared, given []string) []string {
	rest := slices.DeleteFunc(slices.Clone(declared), func(path string) bool {
		return slices.ContainsFunc(given, func(other string) bool {
			a, errA := os.Stat(path)
			b, errB := os.Stat(other)

			return errA == nil && errB == nil && os.SameFile(a, b)
		})
	})

	return append(rest, given...)
}

// Notef formats a note.
func (o PolicyOptions) Notef(format string, args ...any) {
	if o.Note != nil {
		o.Note(fmt.Sprintf(format, args...))
	}
}

// Roots returns the checkouts of the policies, and of more paths.
func (o PolicyOptions) Roots(more ...string) files.Tree {
	roots := files.Named()

	for _, path := range slices.Concat(o.Policies, more) {
		if o.Config != nil && slices.Contains(o.Config.Policies.Paths, path) && o.Config.Checkout().Check(path) == nil {
			roots = roots.Join(o.Config.Checkout())
		} else {
			roots = roots.Join(files.Named(path))
		}
	}

	return roots
}

// Limits returns what these modules may reach. A webhook refuses at once what it can foresee.
func (o PolicyOptions) Limits(modules map[string]*ast.Module) (*access.Limits, error) {
	limits := &access.Limits{Grant: o.Allow, Checkouts: o.Roots(), Modules: modules}
	if o.Webhook {
		return limits, limits.Foresee()
	}

	return limits, nil
}

// AllBut leaves out files with other extensions, and the second copy of each
// file that a mounted ConfigMap keeps in folders such as "..data".
func AllBut(extensions ...string) loader.Filter {
	return func(_ string, info fs.FileInfo, depth int) bool {
		if depth > 0 && strings.HasPrefix(info.Name(), "..") {
			return true
		}

		return !info.IsDir() && !slices.Contains(extensions, strings.ToLower(filepath.Ext(info.Name())))
	}
}

// Transcript collects what one evaluation prints and, if Steps is set, its trace.
type Transcript struct {
	Steps   *topdown.BufferTracer
	printed []string
}

// Print implements print.Hook.
func (t *Transcript) Print(call print.Context, text string) error {
	t.printed = append(t.printed, fmt.Sprintf("%s: %s", call.Location, text))

	return nil
}

// Send logs the lines, if there are any, each headed by the name of the input. It withholds the input's Secrets.
func (t *Transcript) Send(log func(lines []string), name string, input ast.Value) {
	lines := append(t.traceLines(), t.printed...)
	if len(lines) == 0 {
		return
	}

	var secrets secret.Set

	secrets.LearnInput(input)

	for i, line := range lines {
		lines[i] = name + ": " + secrets.Output(line)
	}

	log(lines)
}

// traceLines leaves out the steps of our own query, which mean nothing to the policy's author.
func (t *Transcript) traceLines() []string {
	if t.Steps == nil {
		return nil
	}

	var (
		events []*topdown.Event
		text   strings.Builder
	)

	for _, event := range *t.Steps {
		if event.Location != nil && event.Location.File != "" {
			events = append(events, event)
		}
	}

	topdown.PrettyTraceWithLocation(&text, events)

	return strings.FieldsFunc(text.String(), func(char rune) bool { return char == '\n' })
}

var pathStep = regexp.MustCompile(`\[[^\]]*\]|[^.\[\]]+`)

// PathOf reads an array of keys and indexes, or text such as spec.ports[0].name.
// Existing policies also call a file's name "path", so text must start at a key of the input.
func PathOf(term *ast.Term, input ast.Value) fieldpath.Path {
	if path, ok := fieldpath.FromTerm(term); ok {
		if slices.ContainsFunc(path, func(step *ast.Term) bool { return !ast.IsScalar(step.Value) }) {
			return nil
		}

		return path
	}

	var path fieldpath.Path

	for _, step := range pathStep.FindAllString(terms.Text(term), -1) {
		key := strings.Trim(step, `[]"`)
		if index, err := strconv.Atoi(key); err == nil && step == "["+key+"]" {
			path = append(path, ast.InternedTerm(index))
		} else {
			path = append(path, ast.StringTerm(key))
		}
	}

	if len(path) == 0 || ast.NewTerm(input).Get(path[0]) == nil {
		return nil
	}

	return path
}
