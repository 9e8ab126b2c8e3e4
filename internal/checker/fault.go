package checker

import (
	"fmt"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
)

// FieldError is a fault in one field of a policy's own YAML.
type FieldError struct {
	Path  fieldpath.Path
	Cause error
	place string
}

// ErrorAt puts the file and the line of a field before an error.
func ErrorAt(doc document.Document, path fieldpath.Path, err error) error {
	return &FieldError{Path: path, Cause: err, place: fmt.Sprintf("%s:%d", doc.File, doc.YAML.LocateKey(path).Line)}
}

func (e *FieldError) Error() string { return e.place + ": " + e.Cause.Error() }

func (e *FieldError) Unwrap() error { return e.Cause }

// FieldErrors returns each of the joined errors. One that names no field is at the root.
func FieldErrors(err error) (all []*FieldError) {
	switch err := err.(type) { //nolint:errorlint // the tree is taken apart
	case nil:
	case *FieldError:
		all = append(all, err)
	case interface{ Unwrap() []error }:
		for _, one := range err.Unwrap() {
			all = append(all, FieldErrors(one)...)
		}
	default:
		all = append(all, &FieldError{Path: fieldpath.Path{}, Cause: err})
	}

	return all
}
