package export

import (
	"context"
	"encoding/json"
	"errors"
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

// constraintKinds lists the templates. The first takes every family of rules that no other names.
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

	// These need the types inside Flux's and Argo CD's kinds, which trimmedTable leaves out.
	if rule.ID == "flux/oci-tag" || rule.ID == "schema/unrecognized" {
		return false
	}

	named := slices.IndexFunc(constraintKinds, func(kind constraintKind) bool { return slices.Contains(kind.families, rule.Family()) })

	return constraintKinds[max(named, 0)].part == k.part
}

// GatekeeperManifests holds two YAML streams, since a cluster refuses a Constraint until its template is installed.
type GatekeeperManifests struct {
	Templates, Constraints []byte
	// Notes name the templates that the user's rules, data or waivers make too large for client-side apply.
	Notes []string
}

// Gatekeeper returns the portable edition as ConstraintTemplates, and Constraints that enforce it as configured.
func Gatekeeper(ctx context.Context, cfg *config.Config, own Own) (GatekeeperManifests, error) {
	portable, err := newEdition(cfg, own)
	if err != nil {
		return GatekeeperManifests{}, err
	}

	kinds := constraintKinds
	if len(own.Rules) > 0 {
		kinds = append(slices.Clone(kinds), ownKind)
	}

	var manifests GatekeeperManifests

	for _, kind := range kinds {
		rules := slices.DeleteFunc(slices.Clone(portable.rules), func(rule catalog.Rule) bool { return !kind.enforces(rule) })

		libs, libsErr := kind.libs(ctx, rules, portable)
		constraints, constraintsErr := kind.constraints(rules, cfg)
		template := kind.template(rules, libs)

		if err := errors.Join(libsErr, constraintsErr, appendYAML(&manifests.Templates, template), appendYAML(&manifests.Constraints, constraints...)); err != nil {
			return GatekeeperManifests{}, err
		}

		if note := ApplyNote("the template "+kind.name(), template); note != "" {
			manifests.Notes = append(manifests.Notes, note)
		}
	}

	return manifests, nil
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

func appendYAML[Spec templateSpec | constraintSpec](stream *[]byte, objects ...gatekeeperObject[Spec]) error {
	for _, object := range objects {
		data, err := yaml.Marshal(object)
		if err != nil {
			return err
		}

		*stream = fmt.Appendf(*stream, "---\n%s", data)
	}

	return nil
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

// entryModule reaches the adapter through an import: Gatekeeper rewrites only imports of data.lib,
// so a direct reference would be undefined and every object admitted.
const entryModule = `package %s

import data.lib.fleetvet.portable.hosts.gatekeeper

violation contains found if some found in gatekeeper.violations
`

func (k constraintKind) template(rules []catalog.Rule, libs []string) gatekeeperObject[templateSpec] {
	name := strings.ToLower(k.name())
	source := regoSource{Version: "v1", Rego: fmt.Sprintf(entryModule, name), Libs: libs}

	spec := templateSpec{Targets: []templateTarget{{
		Target: "admission.k8s.gatekeeper.sh",
		Code:   []templateCode{{Engine: "Rego", Source: source}},
	}}}
	spec.CRD.Spec.Names.Kind = k.name()
	spec.CRD.Spec.Validation.Schema = k.parameters(rules)

	template := newGatekeeperObject("templates.gatekeeper.sh/v1", "ConstraintTemplate", name, spec)
	template.Metadata.Annotations = map[string]string{"description": k.description}

	return template
}

// libs returns the Rego of a template. Built-in rules of other templates come along if they may cover
// one of its findings, so that one mistake still gives one finding.
func (k constraintKind) libs(ctx context.Context, rules []catalog.Rule, portable edition) ([]string, error) {
	held, cfg := rules, portable.cfg

	if k.part != ownKind.part {
		held = slices.DeleteFunc(slices.Clone(portable.rules), func(rule catalog.Rule) bool {
			return !k.enforces(rule) && (rule.Own || !portable.analysis.MayCover(rule))
		})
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

	modules, err := portable.modules(ctx, held, admission, portability.TwinRoot+".hosts.gatekeeper.violations")
	if err != nil {
		return nil, err
	}

	// The first template reports what does not fit the table of shapes, so it reaches every kind. So may the user's rules.
	isNamed := func(string) bool { return true }
	if k.part != constraintKinds[0].part && k.part != ownKind.part {
		names := portable.analysis.TypeNames(rules)
		isNamed = func(name string) bool { return names[name] }
	}

	libs := make([]string, len(modules))

	for i, next := range modules {
		if next.file == tableFile {
			next.body = trimmedTable(next.constant, isNamed)
		}

		if libs[i], err = minify(next.file, next.text("lib.")); err != nil {
			return nil, err
		}
	}

	return libs, nil
}
