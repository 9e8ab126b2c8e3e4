package helmfile

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/gitops"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/secret"
	"github.com/fleetvet/fleetvet/internal/terms"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

// secretText matches, in JSON, what SOPS has encrypted and what vals looks up.
var secretText = regexp.MustCompile(`"ENC\[[^"]*"|ref\+\w+://[^"\\]*`)

// run renders a template in the sandbox.
func (s *state) run(text string, release *releaseData) rendered {
	asked := request{Tree: s.Input.Tree, Text: text, Dir: s.dir, Environment: s.environment, Release: release}
	for _, layer := range s.values() {
		asked.Values = append(asked.Values, secretText.ReplaceAllStringFunc(string(terms.JSON(layer.Term.Value)), func(match string) string {
			if match[0] == '"' {
				return `"` + unknown + `"`
			}

			return unknown
		}))
	}

	result, err := pool.Run(s.ctx, asked, s.Charts.Sandbox)
	if err != nil {
		result.Failure = err.Error()
	}

	return result
}

// expand returns the text of a release's field, which may be a template. It is unknown if that fails.
func (s *state) expand(field gitops.Field, release *releaseData) string {
	text := terms.Literal(field.Term)
	if text == "" && field.Exists() && !field.IsText() {
		return field.Term.String()
	}

	if !strings.Contains(text, "{{") {
		return text
	}

	if result := s.run(text, release); result.Failure == "" && !result.IsUncertain {
		return strings.TrimSpace(result.Text)
	}

	return unknown
}

// parse reads the text that starts after some lines of a file, as a template if it is one. Its gap says that the result may differ.
func (s *state) parse(name, text string, after int, isTemplate bool, release *releaseData) (maps []gitops.Field, gap *finding.Unchecked) {
	// Blank lines keep the numbers of the others.
	text = strings.Repeat("\n", after) + text
	at, result := finding.Location{File: name}, rendered{Text: text}

	if isTemplate && strings.Contains(text, "{{") {
		if result = s.run(text, release); result.Failure != "" {
			return nil, new(finding.NotBuilt.At(at, "its template does not run offline in the environment %s: %s", s.environment, secret.WithoutValues(result.Failure)))
		}
	}

	for _, doc := range document.Read(name, []byte(result.Text)) {
		if doc.Class == document.Unreadable || slices.ContainsFunc(doc.Notes.Faults, func(fault yamlread.Fault) bool { return fault.IsCollectionKey }) {
			return nil, new(finding.NotBuilt.At(at, "it does not give YAML in the environment %s: %s", s.environment, doc.Notes.Faults[0].Reason))
		}

		if result.Lines != nil {
			doc.Origin = printed{lines: result.Lines, template: strings.Split(text, "\n"), values: s.values()}
		}

		if terms.Object(gitops.FieldOf(doc).Term).Len() > 0 {
			maps = append(maps, gitops.FieldOf(doc))
		}
	}

	if result.IsUncertain || maps == nil && strings.Contains(result.Text, unknown) {
		gap = new(unknownAt(at))
	}

	return maps, gap
}

func unknownAt(at finding.Location) finding.Unchecked {
	return finding.UnknownValues.At(at, "helmfile takes these values from a program, the environment, a Secret or a file that is not in the input")
}

// printed is the origin of what a template has printed.
type printed struct {
	document.Written

	lines    []int
	template []string
	values   []gitops.Field
}

var valueName = regexp.MustCompile(`\.(?:State)?Values\.([\w.]+)`)

// Locate gives the template's line, after the environment's value if that line only copies it.
func (p printed) Locate(doc document.Document, path fieldpath.Path, part document.Part) []finding.Location {
	at := p.Written.Locate(doc, path, part)[0]
	line := p.lines[min(max(at.Line, 1), len(p.lines))-1]

	if text := p.template[min(line, len(p.template)-1)]; text != at.Excerpt {
		at.Position = finding.Position{Column: 1 + len(text) - len(strings.TrimLeft(text, " ")), Excerpt: text, ExcerptColumn: 1}
	}

	at.Line = line + 1

	for _, match := range valueName.FindAllStringSubmatch(at.Excerpt, -1) {
		if from := lookUp(p.values, match[1]); from.Exists() && from.Term.Equal(path.In(doc.Value)) {
			return append(from.Places(), gitops.Noted([]finding.Location{at}, "copied here")...)
		}
	}

	return []finding.Location{at}
}

// lookUp returns the value of a dotted key in the last layer that sets it.
func lookUp(layers []gitops.Field, key string) gitops.Field {
	for _, layer := range slices.Backward(layers) {
		if field := layer.At(strings.Split(key, ".")...); field.Exists() {
			return field
		}
	}

	return gitops.Field{}
}

// glob returns the files that a path of the helmfile names.
func (s *state) glob(pattern string) []string {
	if strings.Contains(pattern, "::") || strings.Contains(pattern, "://") || filepath.IsAbs(pattern) {
		return nil
	}

	names, _ := fs.Glob(s.Input.Tree, filepath.Join(s.dir, pattern))

	return slices.DeleteFunc(names, func(name string) bool { return !s.IsFile(name) })
}

// source is one map of values, or the gap that stands for one.
type source struct {
	gitops.Field

	// file is set if Helm gets that file as it is.
	file string
	gap  *finding.Unchecked
}

// sources reads a list of values: maps, files and templates. Handler is the missingFileHandler that applies.
func (s *state) sources(items []gitops.Field, handler gitops.Field, release *releaseData) (all []source) {
	for _, item := range items {
		if !item.IsText() {
			if terms.Object(item.Term).Len() > 0 {
				all = append(all, source{Field: item})
			}

			continue
		}

		pattern := s.expand(item, release)
		names := s.glob(pattern)
		isOptional := cmp.Or(handler.Text(), s.last("missingFileHandler").Text(), "Error") != "Error"

		if len(names) == 0 && (!isOptional || s.mayBeElsewhere(pattern)) {
			all = append(all, source{gap: new(unknownAt(item.Place()))})
			s.miss(item, pattern)
		}

		for _, name := range names {
			text, _ := deploy.ReadText(s.Input.Tree, name)
			isTemplate := filepath.Ext(name) == ".gotmpl"
			maps, gap := s.parse(name, string(text), 0, isTemplate, release)
			s.inputs = append(s.inputs, name)

			for _, values := range maps {
				if all = append(all, source{Field: values}); !isTemplate && len(maps) == 1 {
					all[len(all)-1].file = name
				}
			}

			// Helm says where a release's file is not YAML. One that is no text, as under git-crypt, stays a gap.
			if gap != nil && release != nil && !isTemplate && utf8.Valid(text) {
				all = append(all, source{file: name})
			} else if gap != nil {
				all = append(all, source{gap: gap})
			}
		}
	}

	return all
}

// mayBeElsewhere reports whether helmfile may find a file at a path where the repository has none.
func (s *state) mayBeElsewhere(pattern string) bool {
	realDir, _ := s.Input.Tree.Resolve(s.dir)
	name := filepath.Join(realDir, pattern)

	return strings.Contains(pattern, unknown) || strings.Contains(pattern, ":") || filepath.IsAbs(pattern) ||
		errors.Is(s.Input.Tree.Check(name), files.ErrOutside) || s.Input.Tree.IsGitIgnored(name)
}

// miss adds the failure for a file of values that helmfile is sure not to find. A hook may write one, secrets are
// often kept out of git, and nobody may use an environment that the helmfile does not name.
func (s *state) miss(item gitops.Field, pattern string) {
	hasHooks := func(part gitops.Field) bool { return strings.Contains(part.Term.String(), `"hooks"`) }
	isUsed := s.environment != "default" && s.last("environments").Exists() || !strings.Contains(pattern, s.environment)
	key := filepath.Join(s.dir, pattern)

	if isUsed && s.gaps == nil && !s.counted[key] && !s.mayBeElsewhere(pattern) && !slices.ContainsFunc(s.parts, hasHooks) && !strings.Contains(item.Path.String(), "secrets") {
		node := gitops.Failed(deploy.Part, document.FailedChart, item, "helmfile finds no file of values at %q", pattern)
		node.Inputs = s.realInputs()
		s.Nodes, s.counted[key] = append(s.Nodes, node), true
	}
}
