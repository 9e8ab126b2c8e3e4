package opaeval

import (
	"errors"
	"io"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/loader"
	"github.com/open-policy-agent/opa/v1/rego"
	"github.com/open-policy-agent/opa/v1/topdown"
)

// failure is an error as opa eval's JSON shows it.
type failure struct {
	Message  string           `json:"message"`
	Code     string           `json:"code,omitempty"`
	Location *ast.Location    `json:"location,omitempty"`
	Details  ast.ErrorDetails `json:"details,omitempty"`
}

// WriteError writes an error of Run in the format JSON.
func WriteError(out io.Writer, err error) error {
	return writeIndented(out, map[string][]failure{"errors": failures(err)})
}

func failures(err error) []failure {
	if list, ok := errors.AsType[rego.Errors](err); ok {
		return each(list)
	}

	if list, ok := errors.AsType[loader.Errors](err); ok {
		return each(list)
	}

	if list, ok := errors.AsType[ast.Errors](err); ok {
		return each(list)
	}

	if static, ok := errors.AsType[*ast.Error](err); ok {
		return []failure{{Message: static.Message, Code: static.Code, Location: static.Location, Details: static.Details}}
	}

	if dynamic, ok := errors.AsType[*topdown.Error](err); ok {
		return []failure{{Message: dynamic.Message, Code: dynamic.Code, Location: dynamic.Location}}
	}

	return []failure{{Message: err.Error()}}
}

func each[E error](list []E) []failure {
	var all []failure
	for _, err := range list {
		all = append(all, failures(err)...)
	}

	return all
}
