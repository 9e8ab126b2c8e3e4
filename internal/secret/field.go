package secret

import (
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/document"
)

// Mask stands for a value that is withheld.
const Mask = mask

var (
	// credential matches, among a chart's values, a key that a chart which is not rendered here may put into a Secret.
	credential = regexp.MustCompile(`(?i) (values\w*|parameters|substitute) .*(password|secret|token|api.?key)( value|"?: )?$| stringData `)
	// A chart puts the digest of a Secret on its Pods, and a weak value can be guessed from it. That of an image is kept.
	digest   = regexp.MustCompile(`(sha256:)?\b[0-9a-f]{63,}\b`)
	checksum = regexp.MustCompile(`(?i)(checksum|hash)\S*( value)?$`)
	// token matches a word of a value. One that is a Secret's whole value is masked, however ordinary.
	token = regexp.MustCompile(`[\w.-]+`)
)

// Field returns one line of the text under some keys of an object, as it may be shown. The keys include the names of list items.
func (s *Set) Field(root *ast.Term, keys []string, text, line string) string {
	field, key := strings.Join(keys, " "), ""
	if line != text {
		key = leadingKey.FindString(line)
	}

	s.mutex.Lock()
	defer s.mutex.Unlock()

	known, value := s.concerning(""), strings.TrimSpace(line[len(key):])

	switch {
	case isSecret(root) && (!public.MatchString(field) || strings.HasSuffix(field, "/last-applied-configuration")),
		document.IsCiphertext(text), checksum.MatchString(field), credential.MatchString(" " + field), known.has(strings.TrimSpace(line)):
		return mask
	case value == "":
		return line
	case IsMentioned([]byte(text)) && strings.Contains(text, ":") && !structural.MatchString(line), credential.MatchString(" " + field + " " + key),
		slices.ContainsFunc([]string{value, strings.Trim(value, `"'`)}, known.has):
		return key + mask
	}

	shown := token.ReplaceAllStringFunc(known.scrub(line, false), func(found string) string {
		if slices.ContainsFunc(known, func(v *values) bool { return v.whole[found] }) {
			return mask
		}

		return found
	})

	// scrub drops a URL's user and password without a trace.
	if userInfo.MatchString(line) {
		shown = strings.Replace(shown, "://", "://"+mask+"@", 1)
	}

	return digest.ReplaceAllStringFunc(shown, func(found string) string {
		if strings.HasPrefix(found, "sha256:") || slices.Contains(keys, "image") {
			return found
		}

		return mask
	})
}

// Key returns a key of an object as it may be shown. In a Secret, a missing ":" makes one key of a key and its value.
func Key(root *ast.Term, keys []string) string {
	if key := keys[len(keys)-1]; !isSecret(root) || validKey.MatchString(key) || public.MatchString(strings.Join(keys, " ")) {
		return key
	}

	return mask
}
