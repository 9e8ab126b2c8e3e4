package crd

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
)

// resolve reads a path as the library prints it, such as spec.ports[0].name. A key may hold dots and
// brackets, so the text is matched against the object. What the object lacks is split at its dots.
func resolve(value ast.Value, text string) fieldpath.Path {
	if text == "<nil>" {
		return fieldpath.Path{}
	}

	path, rest := match(value, text)

	for _, key := range strings.FieldsFunc(rest, func(char rune) bool { return strings.ContainsRune(".[]", char) }) {
		path = path.Key(key)
	}

	return path
}

// match follows as much of the text as it can, and returns the rest.
func match(value ast.Value, text string) (best fieldpath.Path, left string) {
	best, left = fieldpath.Path{}, text
	text = strings.TrimPrefix(text, ".")
	inner, isBracketed := strings.CutPrefix(text, "[")

	try := func(key, rest string) {
		step := ast.StringTerm(key)
		if index, err := strconv.Atoi(key); err == nil && ast.ValueName(value) == "array" {
			step = ast.InternedTerm(index)
		}

		if child, err := value.Find(ast.Ref{step}); err == nil {
			if below, rest := match(child, rest); len(rest) < len(left) {
				best, left = append(fieldpath.Path{step}, below...), rest
			}
		}
	}

	for end := 0; end <= len(text) && left != ""; end++ {
		if isBracketed && end < len(inner) && inner[end] == ']' {
			try(inner[:end], inner[end+1:])
		}

		if end == len(text) || text[end] == '.' || text[end] == '[' {
			try(text[:end], text[end:])
		}
	}

	return best, left
}

func parent(path fieldpath.Path) fieldpath.Path { return slices.Clip(path[:max(len(path)-1, 0)]) }

func compareFaults(a, b document.SchemaFault) int {
	return cmp.Or(compareSubjects(a, b), cmp.Compare(a.Detail, b.Detail))
}

func compareSubjects(a, b document.SchemaFault) int {
	return cmp.Or(fieldpath.Compare(a.Path, b.Path), cmp.Compare(a.Problem, b.Problem))
}

// intersect keeps the faults for which the others have one of the same kind at the same field.
func intersect(faults, others []document.SchemaFault) []document.SchemaFault {
	slices.SortFunc(others, compareSubjects)

	return slices.DeleteFunc(faults, func(fault document.SchemaFault) bool {
		_, found := slices.BinarySearchFunc(others, fault, compareSubjects)

		return !found
	})
}

// holdsUnknown reports whether an unknown value lies at or below a path.
func holdsUnknown(doc document.Document, path fieldpath.Path) bool {
	return slices.ContainsFunc(doc.Unknown(), func(unknown fieldpath.Path) bool { return unknown.HasPrefix(path) })
}

// markUncertain marks the faults in an unknown value, and those that compare it with its neighbours.
// It drops the faults at the paths in Notes.Moot.
func markUncertain(doc document.Document, faults []document.SchemaFault) []document.SchemaFault {
	for i, fault := range faults {
		switch fault.Problem {
		case document.Alternatives, document.DuplicateItem, document.BadMetadata, document.BadDefinition:
			faults[i].IsUncertain = holdsUnknown(doc, fault.Path)
		case document.UnknownField:
			faults[i].IsUncertain = doc.GapAt(fault.Path, document.KeyPart) != nil
		default:
			faults[i].IsUncertain = fault.IsUncertain || doc.GapAt(fault.Path, document.ValuePart) != nil
		}
	}

	return slices.DeleteFunc(faults, func(fault document.SchemaFault) bool {
		return slices.ContainsFunc(doc.Notes.Moot, fault.Path.HasPrefix)
	})
}
