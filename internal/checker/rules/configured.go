package rules

import (
	"fmt"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/config"
)

// Configured writes the module fleetvet.configured: those of the rules that are on, and the settings.
func Configured(rules []catalog.Rule, cfg *config.Config) string {
	var text strings.Builder

	text.WriteString("package fleetvet.configured\n\nrules := {\n")

	for _, rule := range rules {
		if severity, on := cfg.Severity(rule); on {
			fmt.Fprintf(&text, "\t%q: {\"family\": %q, \"name\": %q, \"severity\": %q, \"partial\": %t",
				rule.ID, rule.Package[0], rule.Package[1], severity, rule.Partial)

			if rule.Assumes != nil {
				fmt.Fprintf(&text, ", \"assumes\": %s", assumesOf(rule))
			}

			text.WriteString("},\n")
		}
	}

	fmt.Fprintf(&text, "}\n\nsettings := %v\n", cfg.Settings())

	return text.String()
}

func assumesOf(rule catalog.Rule) *ast.Term {
	return ast.NewTerm(ast.MustInterfaceToValue(rule.Assumes))
}
