package yamlread

import (
	"bytes"
	"regexp"
	"slices"
)

// disguises are the ways to write a word without its letters side by side: UTF-16, a tag such as
// !!binary, an escaped letter, and an escaped line break. A pattern is tried only if its mark occurs, which is cheaper to find.
var disguises = []struct {
	mark    byte
	pattern *regexp.Regexp
}{
	{0, regexp.MustCompile(`\x00`)},
	{'!', regexp.MustCompile(`![!<]`)},
	{'%', regexp.MustCompile(`%TAG`)},
	{'\\', regexp.MustCompile(`\\((x|u00|U000000)[4-7]|[\r\n\x{85}\x{2028}\x{2029}])`)},
}

// MayHold returns false only if no document in the data can be of one of these kinds. It does not parse.
func MayHold(data []byte, kinds []string) bool {
	for _, disguise := range disguises {
		if bytes.IndexByte(data, disguise.mark) >= 0 && disguise.pattern.Match(data) {
			return true
		}
	}

	return slices.ContainsFunc(kinds, func(kind string) bool { return namesKind(data, kind) })
}

// MayHold is the function of that name for one text. An item of a typed list may leave its kind to the list.
func (t *Text) MayHold(kinds []string) bool {
	return t.list != nil && slices.Contains(kinds, t.list.itemKind) || MayHold(t.data, kinds)
}

// namesKind finds the kind, or its typed list, as a whole word.
func namesKind(data []byte, kind string) bool {
	for {
		before, after, found := bytes.Cut(data, []byte(kind))
		if !found {
			return false
		}

		if !startsWithLetter(before[max(len(before)-1, 0):]) && (!startsWithLetter(after) || bytes.HasPrefix(after, []byte("List"))) {
			return true
		}

		data = after
	}
}

func startsWithLetter(data []byte) bool {
	return len(data) > 0 && ('a' <= data[0] && data[0] <= 'z' || 'A' <= data[0] && data[0] <= 'Z')
}
