package access

import (
	"fmt"
	"os"
	"regexp"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/runtime/info"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/fleetvet/fleetvet/internal/terms"
)

var (
	envKey       = ast.InternedTerm("env")
	variableName = regexp.MustCompile(`^_*[A-Za-z]\w*$`)
)

// survey says which variables a program reads. A builtin cannot see what is looked up in its result, so
// this is read from the source. It only turns an undefined value into an error: the result never holds other variables.
type survey struct {
	// named holds the variable of each call that names one, and "" for a call that reads another key than env.
	named map[place]string
	// mentioned are the strings of the program that name a variable of this process.
	mentioned []string
	result    *ast.Term
	err       error
}

type place struct {
	file     string
	row, col int
}

func placeOf(location *ast.Location) place { return place{location.File, location.Row, location.Col} }

func (l *Limits) surveyed() *survey {
	l.surveyOnce.Do(func() {
		s := &l.survey
		s.named = map[place]string{}

		for _, module := range l.Modules {
			ast.NewGenericVisitor(s.visit).Walk(module)
		}

		slices.Sort(s.mentioned)

		env := ast.NewObject()

		for _, name := range l.Env {
			if value, isSet := os.LookupEnv(name); isSet {
				env.Insert(ast.StringTerm(name), ast.StringTerm(value))
			}
		}

		if s.result, s.err = info.New(); s.err == nil {
			terms.Object(s.result).Insert(envKey, ast.NewTerm(env))
		}
	})

	return &l.survey
}

func (s *survey) visit(node any) bool {
	switch node := node.(type) {
	case ast.String:
		if _, isSet := os.LookupEnv(string(node)); isSet && variableName.MatchString(string(node)) {
			s.mentioned = append(s.mentioned, string(node))
		}
	case ast.Ref:
		s.note(node)
	case ast.Call:
		// object.get(opa.runtime().env, "NAME", default)
		if len(node) > 2 && node[0].String() == ast.ObjectGet.Name {
			if ref, isRef := node[1].Value.(ast.Ref); isRef {
				s.note(ref.Append(node[2]))
			}
		}
	}

	return false
}

// note takes a reference such as opa.runtime().env.NAME.
func (s *survey) note(ref ast.Ref) {
	call, isCall := ref[0].Value.(ast.Call)
	if !isCall || call[0].String() != ast.OPARuntime.Name || len(ref) < 2 || terms.Text(ref[1]) == "" {
		return
	}

	if !ref[1].Equal(envKey) {
		s.named[placeOf(call[0].Location)] = ""
	} else if len(ref) > 2 && terms.Text(ref[2]) != "" {
		s.named[placeOf(call[0].Location)] = terms.Text(ref[2])
	}
}

func (l *Limits) checkVariable(name string) error {
	if name == "" || slices.Contains(l.Env, name) {
		return nil
	}

	return fmt.Errorf("the variable %s is %w; add --allow-env %[1]s", name, errRefused)
}

// checkRuntime decides on one call. If that keeps the whole environment, any name in the program may be looked up there.
func (l *Limits) checkRuntime(at *ast.Location) error {
	found := l.surveyed()
	if name, isNamed := found.named[placeOf(at)]; isNamed {
		return l.checkVariable(name)
	}

	for _, name := range found.mentioned {
		if err := l.checkVariable(name); err != nil {
			return fmt.Errorf("%w, or read only opa.runtime().env.NAME and not the whole environment", err)
		}
	}

	if len(l.Env) == 0 {
		return fmt.Errorf("the environment is %w; name each variable with --allow-env", errRefused)
	}

	return nil
}

func (l *Limits) runtime(_ builtin, call topdown.BuiltinContext, _ []*ast.Term) (*ast.Term, error) {
	if err := l.checkRuntime(call.Location); err != nil {
		return nil, err
	}

	return l.survey.result, l.survey.err
}
