package secret

import (
	"cmp"
	"index/suffixarray"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// values are some Secrets' values, with the indexes that find them in a text.
type values struct {
	whole map[string]bool

	// These are made on first use.
	parts *suffixarray.Index
	// distinct replaces the values that are no ordinary words, and all replaces every value.
	distinct, all *strings.Replacer
}

func (v *values) add(texts []string) {
	v.parts = nil

	for _, text := range texts {
		// A message may escape a value, or join its lines.
		escaped := strconv.Quote(text)

		for _, form := range []string{text, escaped[1 : len(escaped)-1], strings.Join(strings.Fields(text), " ")} {
			if len(form) >= minLength && !v.whole[form] {
				v.whole[strings.Clone(form)] = true
			}
		}
	}
}

func (v *values) indexed() *values {
	if v.parts != nil {
		return v
	}

	// The longest comes first, since one value may start with another.
	texts := slices.SortedFunc(maps.Keys(v.whole), func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })

	var distinct, all []string

	for _, text := range texts {
		if all = append(all, text, mask); isDistinct(text) {
			distinct = append(distinct, text, mask)
		}
	}

	v.parts = suffixarray.New([]byte(strings.Join(texts, "\x00")))
	v.distinct, v.all = strings.NewReplacer(distinct...), strings.NewReplacer(all...)

	return v
}

var ordinary = regexp.MustCompile(`^([A-Za-z]?[a-z]{0,11}|.{0,5})$`)

// isDistinct is false for a word or a short number. If the password is "default", masking that word in every message would reveal it.
func isDistinct(text string) bool { return !ordinary.MatchString(text) }

// lists holds the values to withhold from messages about one file: those of every Secret, and the file's own.
type lists []*values

// has reports whether a text is a value, or a telling part of one, such as the password in a URL.
func (l lists) has(text string) bool {
	return slices.ContainsFunc(l, func(v *values) bool {
		return v.whole[text] || isDistinct(text) && len(v.parts.Lookup([]byte(text), 1)) > 0
	})
}

var (
	quoted = regexp.MustCompile(`"([^"\\]|\\.)*"|\B'[^']*'\B|\x60[^\x60]*\x60`)
	number = regexp.MustCompile(`\b[0-9]{6,}\b`)
	// word matches a scalar of YAML or JSON up to its first space, and the colon that makes it a key.
	word = regexp.MustCompile(`[^\s,:{}\[\]"'=]+("?:[\s"{\[]|"?:$)?`)
)

// scrub masks the values in a text. An ordinary word is masked only in quotes, unless isStrict.
func (l lists) scrub(text string, isStrict bool) string {
	if len(l) == 0 {
		return withoutCredentials(text)
	}

	text = quoted.ReplaceAllStringFunc(text, func(match string) string {
		if l.has(strings.TrimSuffix(match[1:len(match)-1], "...")) {
			return match[:1] + mask + match[:1]
		}

		return match
	})

	for _, v := range l {
		if text = v.distinct.Replace(text); isStrict {
			text = v.all.Replace(text)
		}
	}

	return withoutCredentials(number.ReplaceAllStringFunc(text, func(digits string) string {
		if l.has(digits) {
			return mask
		}

		return digits
	}))
}

// isIn reports whether a source line shows a value, or a part of one.
func (l lists) isIn(line string) bool {
	if len(l) == 0 {
		return false
	}

	value := line[len(leadingKey.FindString(line)):]

	return l.scrub(value, true) != value || slices.ContainsFunc(word.FindAllString(value, -1), l.has)
}
