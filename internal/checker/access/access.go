// Package access limits what a user's Rego reaches: the network, the environment and files.
//
// It wraps the builtins of OPA that reach them, for the whole process. A wrapper takes its limits from the
// query's context, and allows nothing if that has none. OPA's own allow_net would not do: it knows no
// ports, sockets or files, and what it refuses is only undefined.
package access

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/fleetvet/fleetvet/internal/files"
)

var errRefused = errors.New("not allowed")

// IsRefusal reports whether an error comes from a policy that reached for what it was not given.
func IsRefusal(err error) bool {
	// A custom builtin stops a query with a HaltError, which hides its cause. Ours do so only to refuse.
	_, isHalt := errors.AsType[*rego.HaltError](err)

	return isHalt || errors.Is(err, errRefused) || errors.Is(err, files.ErrOutside)
}

// Grant is what the command line allows.
type Grant struct {
	Hosts Hosts
	// Env holds the names of variables.
	Env []string
}

// Limits are those of one program. They are safe for concurrent use.
type Limits struct {
	Grant
	// Checkouts hold the modules. Each module may read the files of its own.
	Checkouts files.Tree
	// Modules are as they were parsed.
	Modules map[string]*ast.Module

	surveyOnce sync.Once
	survey     survey
	// schemas holds each downloaded schema by its URL.
	schemas sync.Map
}

type contextKey struct{}

// In returns the context for a query under these limits.
func (l *Limits) In(ctx context.Context) context.Context {
	return context.WithValue(ctx, contextKey{}, l)
}

func limitsOf(call topdown.BuiltinContext) *Limits {
	if limits, found := call.Context.Value(contextKey{}).(*Limits); found {
		return limits
	}

	return &Limits{}
}

// Files returns the checkout that a call may read. A query has no file, and gets that of the working directory.
func Files(call topdown.BuiltinContext) files.Tree {
	if call.Location.File == "" {
		return files.Checkout(".")
	}

	return limitsOf(call).Checkouts.Around(call.Location.File)
}

// builtin is one of OPA's, with a single result.
type builtin func(call topdown.BuiltinContext, args []*ast.Term) (*ast.Term, error)

var wrappers = map[string]func(*Limits, builtin, topdown.BuiltinContext, []*ast.Term) (*ast.Term, error){
	ast.HTTPSend.Name:         (*Limits).send,
	ast.NetLookupIPAddr.Name:  (*Limits).lookUp,
	ast.OPARuntime.Name:       (*Limits).runtime,
	ast.JSONSchemaVerify.Name: withSchemaAt(0),
	ast.JSONMatchSchema.Name:  withSchemaAt(1),
}

var stock = map[string]topdown.BuiltinFunc{}

// OPA's registry has no lock, so it is changed before any query runs.
func init() {
	for name, wrapper := range wrappers {
		original := topdown.GetBuiltin(name)
		stock[name] = original

		inner := func(call topdown.BuiltinContext, args []*ast.Term) (result *ast.Term, err error) {
			err = original(call, args, func(term *ast.Term) error {
				result = term

				return nil
			})

			return result, err
		}

		topdown.RegisterBuiltinFunc(name, func(call topdown.BuiltinContext, args []*ast.Term, yield func(*ast.Term) error) error {
			result, err := wrapper(limitsOf(call), inner, call, args)

			switch {
			case IsRefusal(err):
				// Any other error would only make the call undefined.
				return topdown.Halt{Err: refusalAt(call.Location, name, err)}
			case err != nil || result == nil:
				return err
			default:
				return yield(result)
			}
		})
	}
}

// Lift gives OPA its own builtins back, for "fleetvet opa". No query may be running.
func Lift() {
	for name, original := range stock {
		topdown.RegisterBuiltinFunc(name, original)
	}
}

func refusalAt(location *ast.Location, name string, cause error) error {
	return (&topdown.Error{Code: topdown.BuiltinErr, Message: name + ": " + cause.Error(), Location: location}).Wrap(cause)
}

// Foresee returns the refusals that show without input, so that a webhook gives them at its start. Tests are never run there.
func (l *Limits) Foresee() error {
	var refusals []error

	for _, file := range slices.Sorted(maps.Keys(l.Modules)) {
		for _, rule := range l.Modules[file].Rules {
			if strings.HasSuffix(file, "_test.rego") || strings.HasPrefix(rule.Head.Ref().String(), "test_") {
				continue
			}

			ast.WalkTerms(rule, func(term *ast.Term) bool {
				if ref, isRef := term.Value.(ast.Ref); isRef {
					if err := l.foresee(ref.String(), term.Location); err != nil {
						refusals = append(refusals, refusalAt(term.Location, ref.String(), err))
					}
				}

				return false
			})
		}
	}

	return errors.Join(refusals...)
}

func (l *Limits) foresee(name string, at *ast.Location) error {
	switch {
	case name == ast.OPARuntime.Name:
		return l.checkRuntime(at)
	case len(l.Hosts) == 0 && (name == ast.HTTPSend.Name || name == ast.NetLookupIPAddr.Name):
		return fmt.Errorf("the network is %w; name each host with --allow-host", errRefused)
	default:
		return nil
	}
}
