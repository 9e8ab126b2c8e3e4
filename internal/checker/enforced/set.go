package enforced

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/cel"
	"github.com/fleetvet/fleetvet/internal/checker/gatekeeper"
	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

// resource is one object of a policy, such as a template or a binding.
type resource struct {
	document.Document
	// deployed is nil for one that the user has named.
	deployed *cluster.Object
	// isFar says that it may be meant for other objects than those at hand.
	isFar bool
}

// deployedResource leaves out the parsed text, which workers cannot share. The lines in its errors are those of its Rego.
func deployedResource(object cluster.Object) resource {
	doc := document.Document{
		File: object.Name, Value: object.Value, Class: document.Object, Cluster: object.Cluster,
		Origin: document.Written{In: object.Scope}, YAML: yamlread.Blank(0),
	}

	return resource{Document: doc, deployed: &object}
}

// title has no namespace, since only a tool's default gives such an object one.
func (r resource) title() string { return r.Kind() + " " + r.Name() }

func (r resource) start() finding.Location {
	if r.deployed != nil {
		return r.deployed.At
	}

	return r.Start()
}

// compiler compiles each different policy once, however many clusters have it. It is safe for concurrent use.
type compiler struct {
	options checker.PolicyOptions
	results sync.Map
}

// optionsFor gives a deployed policy the limits that the command line sets, and nothing else that is meant for the user's own.
func (c *compiler) optionsFor(r resource) checker.PolicyOptions {
	if r.deployed == nil {
		return c.options
	}

	return checker.PolicyOptions{Allow: c.options.Allow, Deployed: true}
}

func once[T any](c *compiler, r resource, compile func() (T, error)) (T, error) {
	if r.deployed != nil && r.deployed.Doubt != "" {
		return *new(T), doubtError(r.deployed.Doubt)
	}

	key := fmt.Sprint(r.deployed == nil, r.title(), r.Text("apiVersion"), fieldpath.New("spec").In(r.Value))
	entry, _ := c.results.LoadOrStore(key, sync.OnceValues(compile))
	result, _ := entry.(func() (T, error))

	return result()
}

// doubtError says why a policy's content is not known.
type doubtError string

func (e doubtError) Error() string { return string(e) }

func (c *compiler) template(r resource) (*gatekeeper.Template, error) {
	return once(c, r, func() (*gatekeeper.Template, error) { return gatekeeper.NewTemplate(r.Document, c.optionsFor(r)) })
}

func (c *compiler) program(r resource) (*cel.Program, error) {
	return once(c, r, func() (*cel.Program, error) {
		return cel.CompilePolicy(r.Document, fieldpath.New("spec"), c.kubernetes())
	})
}

// kubernetes is the newest release that the cluster may run, so that no refusal rests on an assumption.
func (c *compiler) kubernetes() cluster.Version {
	if c.options.Config == nil {
		return cluster.KubernetesReleases.Newest
	}

	return c.options.Config.Profile().LatestKubernetes()
}

// set holds the policies of one cluster, ready to run.
type set struct {
	*compiler
	// The Constraints that the user has named see a file as gator does, and the deployed ones as Gatekeeper's webhook will.
	named, deployed      []*gatekeeper.Constraint
	pipeline             gatekeeper.Pipeline
	validating, mutating []*cel.Binding

	// templates are by the kind that they define, and policies by their title.
	templates, policies map[string]resource
	rules               []catalog.Rule
	// far holds the ids of the rules whose Constraints or bindings are all far.
	far map[string]bool
	// unrun holds the policies that cannot be run, and refusals those among them that the user has named.
	unrun    []finding.Unchecked
	refusals []error
	notes    []string
}

func (c *compiler) newSet(resources []resource) *set {
	s := &set{compiler: c, templates: map[string]resource{}, policies: map[string]resource{}, far: map[string]bool{}}

	slices.SortStableFunc(resources, func(a, b resource) int { return strings.Compare(a.title(), b.title()) })

	for _, r := range resources {
		switch {
		case gatekeeper.IsTemplate(r.Document):
			s.templates[r.Text("spec", "crd", "spec", "names", "kind")] = r
		case isAdmissionPolicy(r.Document):
			s.policies[r.title()] = r
		case !gatekeeper.IsConstraint(r.Document) && !isBinding(r.Document):
			s.settle(r, s.addToPipeline(r))
		}
	}

	for _, r := range resources {
		switch {
		case gatekeeper.IsConstraint(r.Document):
			s.settle(r, s.addConstraint(r))
		case isBinding(r.Document):
			s.settle(r, s.addBinding(r))
		}
	}

	return s
}

// settle records why a resource is not run, if it is not.
func (s *set) settle(r resource, err error) {
	if err == nil || r.isFar {
		return
	}

	_, isDoubt := errors.AsType[doubtError](err)

	switch {
	case r.deployed == nil && !isDoubt:
		s.refusals = append(s.refusals, err)
	case s.options.Webhook:
		s.refusals = append(s.refusals, r.Wrap(fmt.Errorf("the webhook cannot enforce %s: %w", r.Title(), err)))
	default:
		left := finding.NotEvaluated.At(r.start(), "%s is not run: %v", r.title(), checker.FieldErrors(err)[0].Cause)
		left.Object = r.Ref()
		s.unrun = append(s.unrun, left)
	}
}

func (s *set) note(r resource, why string) {
	if r.deployed == nil {
		s.notes = append(s.notes, r.Wrap(fmt.Errorf("%s is not run: %s", r.Title(), why)).Error())
	}
}

func (s *set) addToPipeline(r resource) error {
	switch engine := cluster.ForeignEngine(r.Type().GroupKind()); {
	case engine != "" && s.options.Webhook:
		s.note(r, "it is for "+engine)

		return nil
	case engine != "":
		return doubtError("fleetvet does not run the policies of " + engine)
	case r.deployed != nil && r.deployed.Doubt != "":
		return doubtError(r.deployed.Doubt)
	default:
		return s.pipeline.Add(r.Document)
	}
}

// enter lists the rule of a Constraint or a binding, and reports whether it is on.
func (s *set) enter(r resource, rule catalog.Rule) bool {
	if isFar, isKnown := s.far[rule.ID]; isFar || !isKnown {
		s.far[rule.ID] = r.isFar
	}

	if s.rules = append(s.rules, rule); s.options.Config == nil {
		return true
	}

	_, isOn := s.options.Config.Severity(rule)

	return isOn
}

func (s *set) addConstraint(r resource) error {
	switch {
	case gatekeeper.IsExported(r.Document) && !s.options.Alone:
		if r.deployed == nil {
			s.notes = append(s.notes, "the Constraints that fleetvet exported are not run, since the built-in rules are on")
		}

		return nil
	case r.deployed != nil && r.deployed.Doubt != "":
		return doubtError(r.deployed.Doubt)
	}

	constraint, err := s.constraint(r)

	switch {
	case err != nil:
		return err
	case constraint.Idleness() != "":
		s.note(r, constraint.Idleness())
	case !s.enter(r, constraint.Rule()):
	case r.deployed != nil && constraint.Obstacle() != "":
		return doubtError(constraint.Obstacle())
	case constraint.IsForGenerated() && !s.pipeline.HasExpansions():
		return doubtError("it matches only what an ExpansionTemplate generates, and there is none")
	case s.options.Webhook && constraint.Unenforceable(s.options.Anonymous) != "":
		return doubtError(constraint.Unenforceable(s.options.Anonymous))
	case r.deployed == nil:
		s.named = append(s.named, constraint)
	default:
		s.deployed = append(s.deployed, constraint)
	}

	return nil
}

func (s *set) constraint(r resource) (*gatekeeper.Constraint, error) {
	source, isKnown := s.templates[r.Kind()]
	if !isKnown {
		return gatekeeper.Unusable(r.Kind(), "no ConstraintTemplate among the policies defines "+r.Kind()).NewConstraint(r.Document, s.optionsFor(r))
	}

	template, err := s.template(source)
	if err != nil && source.deployed == nil {
		return nil, err
	} else if err != nil {
		template = gatekeeper.Unusable(r.Kind(), fmt.Sprintf("its template cannot be used: %v", checker.FieldErrors(err)[0].Cause))
	}

	return template.NewConstraint(r.Document, s.optionsFor(r))
}

func (s *set) addBinding(r resource) error {
	title := strings.TrimSuffix(r.Kind(), "Binding") + " " + r.Text("spec", "policyName")

	policy, isKnown := s.policies[title]
	if !isKnown {
		return doubtError("neither the input nor --cluster has " + title)
	} else if r.deployed != nil && r.deployed.Doubt != "" {
		return doubtError(r.deployed.Doubt)
	}

	program, err := s.program(policy)
	if err != nil && policy.deployed != nil {
		return doubtError(fmt.Sprintf("its policy cannot be used: %v", checker.FieldErrors(err)[0].Cause))
	} else if err != nil {
		return err
	}

	binding, err := cel.NewBinding(r.Document, policy.Document, program)

	switch {
	case err != nil:
		return err
	case policy.Kind() == mutatingPolicy:
		s.mutating = append(s.mutating, binding)
	case !s.enter(r, binding.Rule()):
	case s.options.Webhook && binding.Unenforceable(s.options.Anonymous) != "":
		return doubtError(binding.Unenforceable(s.options.Anonymous))
	default:
		s.validating = append(s.validating, binding)
	}

	return nil
}
