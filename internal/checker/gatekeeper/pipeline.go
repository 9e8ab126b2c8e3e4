package gatekeeper

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/json"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/spell"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// Pipeline is what Gatekeeper does to an object before its Constraints see it: it may exempt, mutate and expand it.
// The zero value does nothing. It is safe for concurrent use once it is filled.
type Pipeline struct {
	expansions []*expansion
	mutators   []*mutator
	exclusions []exclusion
}

// expansion is an ExpansionTemplate.
type expansion struct {
	name              string
	ApplyTo           []applyTo     `json:"applyTo"`
	TemplateSource    string        `json:"templateSource"`
	EnforcementAction config.Action `json:"enforcementAction"`
	GeneratedGVK      struct {
		Group   string `json:"group"`
		Version string `json:"version"`
		Kind    string `json:"kind"`
	} `json:"generatedGVK"`
}

// applyTo lists kinds, and knows no wildcard.
type applyTo struct {
	Groups   []string `json:"groups"`
	Versions []string `json:"versions"`
	Kinds    []string `json:"kinds"`
}

func applies(all []applyTo, kind schema.GroupVersionKind) bool {
	return slices.ContainsFunc(all, func(one applyTo) bool {
		return slices.Contains(one.Groups, kind.Group) && slices.Contains(one.Versions, kind.Version) && slices.Contains(one.Kinds, kind.Kind)
	})
}

// exclusion is an entry of spec.match in Gatekeeper's Config.
type exclusion struct {
	Namespaces []string `json:"excludedNamespaces"`
	Processes  []string `json:"processes"`
}

var specPath = fieldpath.New("spec")

func decodeSpec[T any](doc document.Document, into *T) error {
	if err := json.UnmarshalCaseSensitivePreserveInts(terms.JSON(terms.Object(ast.NewTerm(doc.Value), "spec")), into); err != nil {
		return checker.ErrorAt(doc, specPath, fmt.Errorf("invalid %s: %w", doc.Kind(), err))
	}

	return nil
}

// Add takes an ExpansionTemplate, a mutator or the Config, and passes over any other document. Mutators run in the order in which they are added.
func (p *Pipeline) Add(doc document.Document) error {
	switch doc.Type().Group {
	case "expansion" + domain:
		return p.addExpansion(doc)
	case "mutations" + domain:
		return p.addMutator(doc)
	case "config" + domain:
		var spec struct {
			Match []exclusion `json:"match"`
		}

		// Gatekeeper reads no Config of another name.
		if err := decodeSpec(doc, &spec); err != nil || doc.Name() != "config" {
			return err
		}

		p.exclusions = append(p.exclusions, spec.Match...)
	}

	return nil
}

func (p *Pipeline) addExpansion(doc document.Document) error {
	e := &expansion{name: doc.Name()}

	switch err, action := decodeSpec(doc, e), doc.Text("spec", "enforcementAction"); {
	case err != nil:
		return err
	case len(e.ApplyTo) == 0 || e.TemplateSource == "" || e.GeneratedGVK.Kind == "":
		return checker.ErrorAt(doc, specPath, errors.New("an ExpansionTemplate needs applyTo, templateSource and generatedGVK"))
	case applies(e.ApplyTo, schema.GroupVersionKind(e.GeneratedGVK)):
		return checker.ErrorAt(doc, specPath.Key("generatedGVK"), errors.New("an ExpansionTemplate may not apply to the kind that it generates"))
	case action != "" && !slices.Contains(actions, action):
		return checker.ErrorAt(doc, specPath.Key("enforcementAction"), errors.New(spell.Unknown("enforcementAction", action, actions)))
	}

	p.expansions = append(p.expansions, e)

	return nil
}

// Expands reports whether an ExpansionTemplate applies to a kind.
func (p *Pipeline) Expands(kind schema.GroupVersionKind) bool {
	return slices.ContainsFunc(p.expansions, func(e *expansion) bool { return applies(e.ApplyTo, kind) })
}

// HasExpansions reports whether anything is generated at all.
func (p *Pipeline) HasExpansions() bool { return p.expansions != nil }

// Exempts reports whether Gatekeeper keeps an object from its Constraints. A deployed one is taken to have the stock webhook configuration.
func (p *Pipeline) Exempts(review checker.Review, options checker.PolicyOptions) bool {
	if options.Anonymous {
		return p.excludes(review, "audit")
	}

	name, namespace := review.NamespaceName(), review.Namespace
	if review.IsNamespace() {
		name, namespace = review.Document.Name(), review.Object()
	}

	return p.excludes(review, "webhook") ||
		options.Deployed && (name == "gatekeeper-system" || terms.At(namespace, "metadata", "labels", "admission"+domain+"/ignore") != nil)
}

func (p *Pipeline) excludes(review checker.Review, process string) bool {
	name := review.NamespaceName()
	if review.IsNamespace() {
		name = review.Document.Name()
	}

	return name != "" && slices.ContainsFunc(p.exclusions, func(one exclusion) bool {
		return len(one.Processes) > 0 && lists(one.Processes, process) && !config.Match{ExcludedNamespaces: one.Namespaces}.CoversNamespace(name)
	})
}

// maxSubjects bounds what one object expands to. ExpansionTemplates may form a cycle.
const maxSubjects = 100

// Expand returns the object, and then all that it expands to. With mutates, each of them is as the mutators may leave it.
// If an expansion fails, it returns the others too.
func (p *Pipeline) Expand(review checker.Review, mutates bool) (all []*Subject, err error) {
	all = []*Subject{{Review: review}}

	for i := 0; i < len(all); i++ {
		parent := all[i]
		if len(all) > maxSubjects {
			return all[:1], fmt.Errorf("it expands to more than %d objects", maxSubjects)
		}

		if mutates {
			p.mutate(parent)
		}

		for _, e := range p.expansions {
			source := fieldpath.New(strings.Split(e.TemplateSource, ".")...)

			switch template := source.In(parent.Document.Value); {
			case !applies(e.ApplyTo, parent.Document.Type()):
			case template == nil || ast.ValueName(template.Value) != "object":
				err = fmt.Errorf("ExpansionTemplate %s finds no map at %s", e.name, e.TemplateSource)
			default:
				all = append(all, e.generate(parent, source, template))
			}
		}
	}

	return all, err
}

// generate gives the copy its parent's namespace, a name and an owner. Gatekeeper reviews it without an operation or a user.
func (e *expansion) generate(parent *Subject, source fieldpath.Path, object *ast.Term) *Subject {
	set := func(value *ast.Term, keys ...string) { object = terms.With(object, fieldpath.New(keys...), value) }
	text, owner, kind := ast.StringTerm, parent.Document, schema.GroupVersionKind(e.GeneratedGVK)

	set(text(kind.GroupVersion().String()), "apiVersion")
	set(text(kind.Kind), "kind")
	set(text(strings.ToLower(owner.Name()+"-"+kind.Kind)), "metadata", "name")

	if namespace := parent.NamespaceName(); namespace != "" {
		set(text(namespace), "metadata", "namespace")
	}

	if owner.Name() != "" {
		reference := ast.ObjectTerm(
			ast.InternedItem("apiVersion", owner.Text("apiVersion")), ast.InternedItem("kind", owner.Kind()),
			ast.InternedItem("name", owner.Name()), ast.InternedItem("uid", ""),
		)
		set(ast.ArrayTerm(append(terms.Items(object, "metadata", "ownerReferences"), reference)...), "metadata", "ownerReferences")
	}

	doc := document.Document{File: owner.File, Value: object.Value, Class: document.Object}

	for _, gap := range owner.Gaps {
		if len(gap.Path) > len(source) && gap.Path.HasPrefix(source) {
			gap.Path = gap.Path[len(source):]
			doc.Gaps = append(doc.Gaps, gap)
		}
	}

	review := checker.NewReview(checker.Request{Document: doc})
	review.Namespace, review.Inventory, review.IsUnplaced = parent.Namespace, parent.Inventory, parent.IsUnplaced && doc.Namespace() == ""

	return &Subject{Review: review, expansion: e, source: slices.Concat(parent.source, source)}
}
