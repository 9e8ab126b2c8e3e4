package export

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"sigs.k8s.io/yaml"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/exemption"
	"github.com/fleetvet/fleetvet/internal/export/portability"
)

// houseFamily holds the rules that take their limits from a constraint's parameters.
const houseFamily = "house"

// constraintKind is one template. Clusters store these names, so they must never change.
//
// All the rules would not fit one template, but there are few: Gatekeeper runs
// each constraint on its own, and so scans the object again for each.
type constraintKind struct {
	// part names the kind, FleetvetPART, and its ready constraints.
	part        string
	description string
	families    []string
}

// constraintKinds starts with the one that takes every family which no other names.
var constraintKinds = []constraintKind{
	{"Core", "Checks the fields, names, labels and numbers of any object.", nil},
	{"Pod", "Checks Pod specs, wherever they are nested.", []string{"pod"}},
	{"Agones", "Checks what Agones demands of its kinds.", []string{"agones", "allocation", "autoscaler"}},
	{"Cluster", "Checks Services, Ingresses, Jobs, RBAC, storage and the other built-in kinds.", []string{
		"admission", "apiserver", "batch", "hpa", "network", "quota", "rbac", "scheduling", "storage",
	}},
	{"House", "Enforces a team's own limits on labels, replicas, counters and containers.", []string{houseFamily}},
}

// ownKind holds the user's own rules. It is written only if there are any.
var ownKind = constraintKind{"Own", "Enforces a team's own rules.", nil}

func (k constraintKind) name() string { return "Fleetvet" + k.part }

func (k constraintKind) isHouse() bool { return slices.Contains(k.families, houseFamily) }

func (k constraintKind) enforces(rule catalog.Rule) bool {
	if rule.Own {
		return k.part == ownKind.part
	}

	named := slices.IndexFunc(constraintKinds, func(kind constraintKind) bool { return slices.Contains(kind.families, rule.Family()) })

	return constraintKinds[max(named, 0)].part == k.part
}

// GatekeeperManifests holds two YAML streams. A cluster takes the second only once it has the first.
type GatekeeperManifests struct {
	Templates, Constraints []byte
	// Notes name the templates that the user's rules, data or waivers make too large for client-side apply.
	Notes []string
}

// Gatekeeper returns the portable edition as ConstraintTemplates, and Constraints that enforce it as configured.
func Gatekeeper(ctx context.Context, cfg *config.Config, own Own) (GatekeeperManifests, error) {
	all, err := portableRules(cfg)
	if err != nil {
		return GatekeeperManifests{}, err
	}

	var (
		templates, constraints bytes.Buffer
		notes                  []string
	)

	kinds := constraintKinds
	if len(own.Rules) > 0 {
		all, kinds = append(all, own.enabled(cfg)...), append(slices.Clone(kinds), ownKind)
	}

	for _, kind := range kinds {
		rules := slices.DeleteFunc(slices.Clone(all), func(rule catalog.Rule) bool { return !kind.enforces(rule) })

		template, err := kind.template(ctx, rules, own, cfg)
		if err != nil {
			return GatekeeperManifests{}, err
		}

		if err := appendYAML(&templates, template); err != nil {
			return GatekeeperManifests{}, err
		}

		if note := ApplyNote("the template "+kind.name(), template); note != "" {
			notes = append(notes, note)
		}

		ready, err := kind.constraints(rules, cfg)
		if err != nil {
			return GatekeeperManifests{}, err
		}

		for _, next := range ready {
			if err := appendYAML(&constraints, next); err != nil {
				return GatekeeperManifests{}, err
			}
		}
	}

	return GatekeeperManifests{Templates: templates.Bytes(), Constraints: constraints.Bytes(), Notes: notes}, nil
}

// gatekeeperObject is a template or a constraint.
type gatekeeperObject[Spec templateSpec | constraintSpec] struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Metadata   struct {
		Name        string            `json:"name"`
		Labels      map[string]string `json:"labels"`
		Annotations map[string]string `json:"annotations,omitempty"`
	} `json:"metadata"`
	Spec Spec `json:"spec"`
}

func newGatekeeperObject[Spec templateSpec | constraintSpec](apiVersion, kind, name string, spec Spec) gatekeeperObject[Spec] {
	object := gatekeeperObject[Spec]{APIVersion: apiVersion, Kind: kind, Spec: spec}
	object.Metadata.Name = name
	object.Metadata.Labels = map[string]string{"app.kubernetes.io/managed-by": "fleetvet"}

	return object
}

func appendYAML[Spec templateSpec | constraintSpec](stream *bytes.Buffer, object gatekeeperObject[Spec]) error {
	data, err := yaml.Marshal(object)
	stream.WriteString("---\n")
	stream.Write(data)

	return err
}

type templateSpec struct {
	CRD struct {
		Spec struct {
			Names struct {
				Kind string `json:"kind"`
			} `json:"names"`
			Validation struct {
				Schema parameterSchema `json:"openAPIV3Schema"`
			} `json:"validation"`
		} `json:"spec"`
	} `json:"crd"`
	Targets []templateTarget `json:"targets"`
}

type templateTarget struct {
	Target string         `json:"target"`
	Code   []templateCode `json:"code"`
}

type templateCode struct {
	Engine string     `json:"engine"`
	Source regoSource `json:"source"`
}

type regoSource struct {
	Version string   `json:"version"`
	Rego    string   `json:"rego"`
	Libs    []string `json:"libs"`
}

// entryModule reaches the adapter through an import: Gatekeeper leaves a spelled-out data.lib undefined, and admits all.
const entryModule = `package %s

import data.lib.fleetvet.portable.hosts.gatekeeper

violation contains found if some found in gatekeeper.violations
`

func (k constraintKind) template(ctx context.Context, rules []catalog.Rule, own Own, cfg *config.Config) (gatekeeperObject[templateSpec], error) {
	modules, err := k.libs(ctx, rules, own, cfg)
	if err != nil {
		return gatekeeperObject[templateSpec]{}, err
	}

	name := strings.ToLower(k.name())
	source := regoSource{Version: "v1", Rego: fmt.Sprintf(entryModule, name)}

	for _, next := range modules {
		lib, err := minify(next.file, next.text("lib."))
		if err != nil {
			return gatekeeperObject[templateSpec]{}, err
		}

		source.Libs = append(source.Libs, lib)
	}

	spec := templateSpec{Targets: []templateTarget{{
		Target: "admission.k8s.gatekeeper.sh",
		Code:   []templateCode{{Engine: "Rego", Source: source}},
	}}}
	spec.CRD.Spec.Names.Kind = k.name()
	spec.CRD.Spec.Validation.Schema = k.parameters(rules)

	template := newGatekeeperObject("templates.gatekeeper.sh/v1", "ConstraintTemplate", name, spec)
	template.Metadata.Annotations = map[string]string{"description": k.description}

	return template, nil
}

// libs also holds the other templates' rules that may cover one of its findings, so that one mistake still gives one.
func (k constraintKind) libs(ctx context.Context, rules []catalog.Rule, own Own, cfg *config.Config) ([]module, error) {
	portable, err := portability.Load()
	if err != nil {
		return nil, err
	}

	held, err := portableRules(cfg)
	if err != nil {
		return nil, err
	}

	held = slices.DeleteFunc(held, func(rule catalog.Rule) bool { return !k.enforces(rule) && !portable.MayCover(rule) })

	if k.part == ownKind.part {
		held = rules
	}

	enforced := ast.NewSet()
	for _, rule := range rules {
		enforced.Add(ast.StringTerm(rule.ID))
	}

	exemptions, err := json.Marshal(exemption.List(cfg.Admission(), false))
	if err != nil {
		return nil, err
	}

	admission := fmt.Sprintf("enforced := %s\nexemptions := %s\nenforces_existing := %t\ntrusted_owners := %q\n",
		enforced, exemptions, cfg.Admission().Existing() == config.Deny, cfg.Admission().TrustedOwners())

	modules, err := edition(ctx, held, own, cfg, admission, portability.TwinRoot+".hosts.gatekeeper.violations")
	if err != nil {
		return nil, err
	}

	// The first template reports what does not fit the table of shapes, so it reaches every kind. So may the user's rules.
	isNamed := func(string) bool { return true }
	if k.part != constraintKinds[0].part && k.part != ownKind.part {
		names := portable.TypeNames(rules)
		isNamed = func(name string) bool { return names[name] }
	}

	return withTrimmedTable(modules, isNamed)
}
