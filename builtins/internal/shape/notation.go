package shape

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fleetvet/fleetvet/builtins/internal/format"
)

// openMarker is the field that makes a type take unknown fields.
const openMarker = "..."

var scalarKinds = []string{kindAny, kindBoolean, kindInt32, kindInt64, kindIntOrString, kindNumber, kindQuantity, kindString}

func (t *Table) add(file tableFile) error {
	for apiVersion, kinds := range file.Kinds {
		for kind, name := range kinds {
			if t.types[name] == nil {
				return fmt.Errorf("kind %s: unknown type %s", kind, name)
			}

			t.addKind(apiVersion, kind, name)
		}
	}

	for name, fields := range file.Types {
		object := t.types[name]
		for field, line := range fields {
			if err := t.addField(object, field, line); err != nil {
				return fmt.Errorf("%s.%s: %w", name, field, err)
			}
		}

		slices.Sort(object.required)
	}

	return nil
}

// addField reads "[TYPE] ATTRIBUTE... [; HINT]". Without a type, the line refines a field of k8s.io/api.
func (t *Table) addField(object *objectType, name, line string) error {
	if name == openMarker {
		object.open = true

		return nil
	}

	line, hint, _ := strings.Cut(line, " ; ")

	words := strings.Fields(line)
	if len(words) == 0 {
		return errors.New("the line is empty")
	}

	if declared := t.parseType(words[0]); declared != nil {
		object.fields[name], words = declared, words[1:]
	}

	field := object.fields[name]
	if field == nil {
		return fmt.Errorf("%q is not a type, and there is no such field to refine", words[0])
	}

	field.innermost().hint = hint

	for _, word := range words {
		if err := field.set(word); err != nil {
			return fmt.Errorf("%s: %w", word, err)
		}
	}

	if field.required && !slices.Contains(object.required, name) {
		object.required = append(object.required, name)
	}

	return nil
}

// parseType reads a scalar kind, a type name, []T or map[T]. It returns nil for anything else.
func (t *Table) parseType(word string) *shape {
	kind, inner := kindList, strings.TrimPrefix(word, "[]")
	if rest, isMap := strings.CutPrefix(word, "map["); isMap {
		kind, inner = kindMap, strings.TrimSuffix(rest, "]")
	}

	switch {
	case inner != word:
		if elem := t.parseType(inner); elem != nil {
			return &shape{kind: kind, elem: elem}
		}
	case slices.Contains(scalarKinds, word):
		return &shape{kind: word}
	case t.types[word] != nil:
		return &shape{kind: kindObject, object: t.types[word]}
	}

	return nil
}

func (s *shape) set(attribute string) (err error) {
	name, value, _ := strings.Cut(attribute, "=")
	scalar := s.innermost()

	switch name {
	case "required":
		s.required = true
	case "pointer":
		s.pointer = true
	case "as":
		s.alias = value
	case "when":
		s.when, err = regexp.Compile(value)
	case "unless":
		s.unless, err = regexp.Compile(value)
	case "if":
		if s.condition = conditions[value]; s.condition == nil {
			err = errors.New("unknown condition")
		}
	case "since":
		s.since = value
	case "unique":
		s.unique = value
	case "min_items":
		s.minItems, err = parseBound(value)
	case "max_items":
		s.maxItems, err = parseBound(value)
	case "enum":
		scalar.enum = strings.Split(value, ",")
	case "min":
		scalar.min, err = parseBound(value)
	case "max":
		scalar.max, err = parseBound(value)
	case "max_length":
		scalar.maxLength, err = parseBound(value)
	case "pattern":
		if scalar.pattern, err = regexp.Compile(value); scalar.hint == "" {
			err = errors.New("a pattern needs a hint")
		}
	case "format":
		err = scalar.setFormat(value)
	default:
		err = errors.New("unknown attribute")
	}

	return err
}

func (s *shape) setFormat(name string) error {
	check, found := format.Lookup(name)
	if !found {
		return errors.New("unknown format")
	}

	s.format, s.hasFormat = name, check

	return nil
}

func parseBound(text string) (*int64, error) {
	bound, err := strconv.ParseInt(text, 10, 64)

	return &bound, err
}
