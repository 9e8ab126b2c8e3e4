// Package secret keeps the values of Secrets out of everything that fleetvet reports.
// A Set learns the values, and then edits each text that may quote one.
package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// mask stands for a value.
const mask = "***"

// minLength leaves out values such as "1" and "on", which occur in any text.
const minLength = 4

// Set holds the values of one run. The zero value is empty. It is safe for concurrent use.
type Set struct {
	mutex sync.Mutex
	// byFile holds, under "", the values that are withheld everywhere.
	byFile map[string]*values
	// variables holds the names that Flux replaces in some Secret.
	variables map[string]bool
}

// Add records values that are withheld from whatever is said of one file, or of any file if that is "".
func (s *Set) Add(file string, texts ...string) {
	if len(texts) == 0 {
		return
	}

	s.mutex.Lock()
	defer s.mutex.Unlock()

	if s.byFile == nil {
		s.byFile = map[string]*values{}
	}

	if s.byFile[file] == nil {
		s.byFile[file] = &values{whole: map[string]bool{}}
	}

	s.byFile[file].add(texts)
}

// Finding returns one that keeps its place and its field, and shows no value.
func (s *Set) Finding(found finding.Finding) finding.Finding {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	known := s.concerning(found.At.File)
	edit := func(text string) string { return known.scrub(text, found.Policy != nil) }

	found.Message, found.Fix = edit(found.Message), edit(found.Fix)

	if s.setsVariable(found) {
		found.Message, found.Fix, found.IsSecret = WithoutValues(found.Message), WithoutValues(found.Fix), true
	}

	if excerpt := found.At.Excerpt; found.IsSecret || known.isIn(excerpt) || withoutCredentials(excerpt) != excerpt {
		found.At.Position = keyOnly(found.At.Position)
	}

	// The key may be a key and its value, run together.
	if last := len(found.Path) - 1; last >= 0 {
		if key, _ := found.Path.KeyAt(last); !validKey.MatchString(key) && known.has(key) {
			found.Path = found.Path[:last]
		}
	}

	if found.Policy != nil && found.Policy.Metadata != nil && len(known) > 0 {
		policy := *found.Policy
		policy.Metadata, found.Policy = policy.Metadata.Copy(), &policy

		ast.WalkTerms(policy.Metadata, func(term *ast.Term) bool {
			if text := strings.Trim(term.String(), `"`); ast.IsScalar(term.Value) && edit(text) != text {
				term.Value = ast.String(edit(text))
			}

			return false
		})
	}

	return found
}

var name = regexp.MustCompile(`(\$\{)?\w+`)

// setsVariable reports whether a finding's line gives a value to a variable that some Secret uses.
func (s *Set) setsVariable(found finding.Finding) bool {
	return len(s.variables) > 0 && slices.ContainsFunc(name.FindAllString(found.At.Excerpt, -1), func(key string) bool {
		// A variable may also be called "name", as many fields are.
		return s.variables[key] && (key != strings.ToLower(key) || found.Path.HasPrefix(fieldpath.New("data")))
	})
}

// Text edits a message of fleetvet's own, or of a tool that it runs, about a file.
func (s *Set) Text(file, text string) string {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	return s.concerning(file).scrub(text, false)
}

// Output edits what a user's policy has printed, in which a value may stand anywhere.
func (s *Set) Output(text string) string {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	return s.concerning("").scrub(text, true)
}

func (s *Set) concerning(file string) (known lists) {
	for _, name := range slices.Compact([]string{"", file}) {
		if one := s.byFile[name]; one != nil {
			known = append(known, one.indexed())
		}
	}

	return known
}

// Scrub edits a tool's error, which may quote some of these values.
func Scrub(text string, values []string) string {
	var set Set
	set.Add("", values...)

	return set.Text("", text)
}

var shown = regexp.MustCompile(quoted.String() + `|\b[0-9][\w.+-]{3,}`)

// WithoutValues withholds all that a text quotes, and its long numbers. It serves where the values are not known.
func WithoutValues(text string) string { return shown.ReplaceAllString(text, mask) }

var (
	userInfo = regexp.MustCompile(`://[^/\s]*@`)
	// query matches a URL's parameters. kustomize's own hold no credentials.
	query          = regexp.MustCompile(`[?&][\w.-]+=[^&\s"']*`)
	kustomizeQuery = regexp.MustCompile(`^.(ref|version|timeout|submodules)=`)
)

func withoutCredentials(text string) string {
	if !strings.Contains(text, "/") || !strings.ContainsAny(text, "@?") {
		return text
	}

	return query.ReplaceAllStringFunc(userInfo.ReplaceAllString(text, "://"), func(parameter string) string {
		if key, _, _ := strings.Cut(parameter, "="); !kustomizeQuery.MatchString(parameter) {
			return key + "=" + mask
		}

		return parameter
	})
}

var leadingKey = regexp.MustCompile(`^\s*(- +)?"?[\w./-]+"?: `)

// keyOnly cuts an excerpt after its key. A line that does not start with a key is not shown.
func keyOnly(at finding.Position) finding.Position {
	if key := leadingKey.FindString(at.Excerpt); key != "" && at.ExcerptColumn <= 1 {
		at.Excerpt = key + mask
	} else {
		at.Excerpt = ""
	}

	return at
}

// Withhold edits findings and gaps in place.
func (s *Set) Withhold(findings []finding.Finding, unchecked []finding.Unchecked) {
	for i, found := range findings {
		findings[i] = s.Finding(found)
	}

	for i, left := range unchecked {
		unchecked[i].Message = s.Text(left.At.File, left.Message)
	}
}
