package rules

import (
	"fmt"
	"maps"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/config"
)

// Modules returns the built-in policy, with the module that tells it the configuration.
func Modules(cfg *config.Config) (map[string]*ast.Module, error) {
	known, err := catalog.Load()
	if err != nil {
		return nil, err
	}

	modules, err := catalog.Modules()
	if err != nil {
		return nil, err
	}

	modules = maps.Clone(modules)
	modules["configured.rego"], err = ast.ParseModule("configured.rego", Configured(known.Rules, cfg))

	return modules, err
}

// Configured writes the module fleetvet.configured: those of the rules that are on, and the settings.
func Configured(rules []catalog.Rule, cfg *config.Config) string {
	var text strings.Builder

	text.WriteString("package fleetvet.configured\n\nrules := {\n")

	for _, rule := range rules {
		if severity, on := cfg.Severity(rule); on {
			fmt.Fprintf(&text, "\t%q: {\"family\": %q, \"name\": %q, \"severity\": %q, \"partial\": %t},\n",
				rule.ID, rule.Package[0], rule.Package[1], severity, rule.Partial)
		}
	}

	fmt.Fprintf(&text, "}\n\nsettings := %v\n", cfg.Settings())

	return text.String()
}
