package catalog

import (
	"fmt"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/finding"
)

const configuredFile = "configured.rego"

// Configuration is what the rules follow of .fleetvet.yaml.
type Configuration interface {
	Severity(Rule) (severity finding.Severity, isOn bool)
	Settings() ast.Object
}

// Defaults is the Configuration of a host that has no such file.
type Defaults struct{}

// Severity implements Configuration.
func (Defaults) Severity(rule Rule) (finding.Severity, bool) { return rule.Severity, true }

// Settings implements Configuration.
func (Defaults) Settings() ast.Object { return ast.NewObject() }

// Configured writes the module fleetvet.configured: those of the rules that are on, and the settings.
func Configured(rules []Rule, cfg Configuration) string {
	var text strings.Builder

	text.WriteString("package fleetvet.configured\n\nrules := {\n")

	for _, rule := range rules {
		if severity, on := cfg.Severity(rule); on {
			fmt.Fprintf(&text, "\t%q: {\"family\": %q, \"name\": %q, \"severity\": %q, \"partial\": %t",
				rule.ID, rule.Package[0], rule.Package[1], severity, rule.Partial)

			if rule.Assumes != nil {
				fmt.Fprintf(&text, ", \"assumes\": %s", ast.MustInterfaceToValue(rule.Assumes))
			}

			text.WriteString("},\n")
		}
	}

	fmt.Fprintf(&text, "}\n\nsettings := %v\n", cfg.Settings())

	return text.String()
}
