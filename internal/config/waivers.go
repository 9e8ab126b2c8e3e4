package config

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// Waiver suppresses the findings of a rule that meet all of its conditions.
type Waiver struct {
	// Place is its file and line.
	Place string
	// Rule is an id or a family, or names a reason, as in unchecked/no-schema.
	Rule string
	// Paths are patterns like those of ignore. None means any file, and an admission request too.
	Paths []string
	// Object matches a title such as "Fleet games/arena", and Field a path in Kubernetes' notation.
	// They are regular expressions so that the exports can use them as they are.
	Object, Field *regexp.Regexp
	// Expiry is the end of its last day, in UTC. It is zero for a waiver without one.
	Expiry time.Time

	config *Config
}

// HasExpired reports whether its last day is over.
func (w *Waiver) HasExpired(now time.Time) bool { return !w.Expiry.IsZero() && !now.Before(w.Expiry) }

// LastDay returns the date that was given as until.
func (w *Waiver) LastDay() string { return w.Expiry.AddDate(0, 0, -1).Format(time.DateOnly) }

// IsForGaps reports whether it accepts something that is not checked, and no finding.
func (w *Waiver) IsForGaps() bool { return catalog.Rule{ID: w.Rule}.Family() == finding.ReasonFamily }

// Names reports whether the waiver is for this rule.
func (w *Waiver) Names(rule catalog.Rule) bool {
	return slices.Contains(w.config.names.namesOf(rule), w.Rule)
}

// Matches reports whether a finding meets every condition but the date.
// A path may be that of the finding's file, or of the build in which it shows.
func (w *Waiver) Matches(found finding.Finding) bool {
	return w.Names(catalog.Rule{ID: found.Rule, Own: found.Policy != nil}) &&
		w.Object.MatchString(found.Object.String()) && w.Field.MatchString(found.Path.String()) &&
		(w.Paths == nil || w.Covers(found.At.File) || slices.ContainsFunc(found.Scopes, w.Covers))
}

// Covers reports whether one of its paths matches a file.
func (w *Waiver) Covers(file string) bool { return w.config.matches(w.Paths, file) }

// HasFiles reports whether anything exists at its paths.
func (w *Waiver) HasFiles() bool {
	found := false

	for _, pattern := range w.Paths {
		// A directory that cannot be read has no files to check either.
		_ = doublestar.GlobWalk(os.DirFS(w.config.dir), anchored(pattern), func(string, fs.DirEntry) error {
			found = true

			return fs.SkipAll
		}, doublestar.WithNoFollow())
	}

	return found
}

var (
	namePattern  = regexp.MustCompile(`^[^/]+$`)
	fieldPattern = regexp.MustCompile(`^([^.\[\]]+|\[[^\]]+\])(\.[^.\[\]]+|\[[^\]]+\])*$`)
	fieldStep    = regexp.MustCompile(`\[[^\]]+\]|[^.\[\]]+`)
)

func (c *Config) readWaiver(entry node) {
	var kind, namespace, name, field, reason string

	waiver := &Waiver{Place: fmt.Sprintf("%s:%d", shortest(entry.doc.File), entry.location().Line), config: c}

	entry.fields(map[string]func(node){
		"rule": func(rule node) {
			if waiver.Rule = rule.text(); waiver.Rule != "" && !waiver.IsForGaps() {
				c.names.note(waiver.Rule, rule)
			} else if waiver.Rule != "" && waiver.Rule != finding.ReasonFamily {
				if _, err := catalog.Reason(waiver.Rule); err != nil {
					rule.fail(err.Error())
				}
			}
		},
		"paths": func(list node) {
			if waiver.Paths = readPatterns(list); waiver.Paths == nil {
				list.fail("want at least one path; leave the key out to mean every file")
			}
		},
		"kind":      func(word node) { kind = readWord(word, kindName, "want a kind, such as Fleet") },
		"namespace": func(word node) { namespace = readWord(word, namespacePattern, wantNamespace) },
		"name":      func(word node) { name = readWord(word, namePattern, `want a name, in which "*" stands for any text`) },
		"field": func(word node) {
			field = readWord(word, fieldPattern, "want a field, such as spec.containers[*].image")
		},
		"reason": func(text node) { reason = text.text() },
		"until": func(date node) {
			day, err := time.Parse(time.DateOnly, strings.Trim(date.value.String(), `"`))
			if err != nil {
				date.fail("want a date, such as 2027-03-31")
			}

			waiver.Expiry = day.AddDate(0, 0, 1)
		},
	})

	if waiver.Rule == "" || strings.TrimSpace(reason) == "" {
		entry.fail("a waiver needs a rule and a reason")
	}

	waiver.Object, waiver.Field = titleExpression(kind, namespace, name), fieldExpression(field)
	c.Waivers = append(c.Waivers, waiver)

	if c.waiversByName == nil {
		c.waiversByName = map[string][]*Waiver{}
	}

	names := []string{""}
	if waiver.Paths != nil {
		names = nil
	}

	for _, pattern := range waiver.Paths {
		names = append(names, plainPart(pattern))
	}

	for _, name := range names {
		c.waiversByName[name] = append(c.waiversByName[name], waiver)
	}
}

// plainPart returns the directories with which a pattern starts, or the one name that it matches at any depth.
func plainPart(pattern string) string {
	steps := strings.Split(anchored(pattern), "/")
	if len(steps) > 1 && steps[0] == "**" {
		steps = steps[1:2]
	}

	if i := slices.IndexFunc(steps, func(step string) bool { return strings.ContainsAny(step, `*?[]{}\`) }); i >= 0 {
		steps = steps[:i]
	}

	return strings.Join(steps, "/")
}

// WaiversAt returns the waivers that may cover one of some paths, so that thousands need not be tried for each finding.
func (c *Config) WaiversAt(paths ...string) []*Waiver {
	waivers := slices.Clip(c.waiversByName[""])

	for i := 0; i < len(paths) && len(c.Waivers) > 0; i++ {
		steps := strings.Split(c.relative(paths[i]), "/")
		for j, step := range steps {
			if waivers = append(waivers, c.waiversByName[step]...); j > 0 {
				waivers = append(waivers, c.waiversByName[strings.Join(steps[:j+1], "/")]...)
			}
		}
	}

	return waivers
}

// WaiversFor returns those that match a finding, whatever their date.
func (c *Config) WaiversFor(found finding.Finding) (matching []*Waiver) {
	for _, waiver := range c.WaiversAt(append([]string{found.At.File}, found.Scopes...)...) {
		if waiver.Matches(found) {
			matching = append(matching, waiver)
		}
	}

	return matching
}

// wildcard returns the regular expression for a pattern in which "*" stands for any text of this class.
func wildcard(pattern, class string) string {
	return strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, class+"*")
}

func titleExpression(kind, namespace, name string) *regexp.Regexp {
	expression := "^" + cmp.Or(kind, `\S*`)

	switch name := wildcard(cmp.Or(name, "*"), "[^/]"); {
	case namespace != "":
		expression += " " + wildcard(namespace, "[^/]") + "/" + name + "$"
	case name != "[^/]*":
		expression += " ([^/]*/)?" + name + "$"
	default:
		expression += "( |$)"
	}

	return regexp.MustCompile(expression)
}

// fieldExpression matches a field and all below it. A key may be written after a dot or in brackets.
func fieldExpression(field string) *regexp.Regexp {
	if field == "" {
		return regexp.MustCompile("")
	}

	var expression strings.Builder

	for _, step := range fieldStep.FindAllString(field, -1) {
		key := strings.TrimSuffix(strings.TrimPrefix(step, "["), "]")
		fmt.Fprintf(&expression, `((^|\.)%s|\[%s\])`, wildcard(key, `[^.\[]`), wildcard(key, `[^\]]`))
	}

	return regexp.MustCompile("^" + expression.String() + `($|[.\[])`)
}
