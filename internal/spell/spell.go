// Package spell words the error for a name that is not known.
package spell

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

const (
	maxEdits  = 3
	maxListed = 8
)

// Nearest returns the known name that this one is a slip for, or "".
func Nearest(name string, known []string) string {
	nearest, edits := "", min(maxEdits, len(name)/2)+1

	for _, candidate := range known {
		if distance := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate)); distance < edits {
			nearest, edits = candidate, distance
		}
	}

	return nearest
}

// Unknown names the mistake, with the nearest known name or else a short list of them.
func Unknown(noun, name string, known []string) string {
	message, nearest := fmt.Sprintf("unknown %s %.80q", noun, name), Nearest(name, known)

	switch {
	case nearest != "":
		return fmt.Sprintf("%s; did you mean %q?", message, nearest)
	case len(known) <= maxListed:
		return message + "; want one of " + strings.Join(known, ", ")
	default:
		return message
	}
}

// IsTypo reports whether a name is one slip of the hand away from a known one: a letter too many, too few or wrong, or two swapped.
func IsTypo(name string, known []string) bool {
	letters := func(word string) []rune { return slices.Sorted(slices.Values([]rune(word))) }

	return len(name) > maxEdits && slices.ContainsFunc(known, func(candidate string) bool {
		distance := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate))

		return distance <= 1 || distance == 2 && slices.Equal(letters(name), letters(candidate))
	})
}
