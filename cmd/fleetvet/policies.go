package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/load"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/export"
)

// ownFlags name the user's policies for a command that describes or exports them.
type ownFlags struct {
	config  *string
	options checker.PolicyOptions
}

func addOwnFlags(command *cobra.Command, verb string) *ownFlags {
	f := &ownFlags{config: addConfigFlag(command)}

	flags := command.Flags()
	flags.StringSliceVarP(&f.options.Policies, "policy", "p", nil, "also "+verb+" your own rules in this `folder`, file or bundle")
	flags.StringSliceVarP(&f.options.Data, "data", "d", nil, "YAML or JSON data for your rules, from this `folder` or file")
	flags.StringSliceVarP(&f.options.Namespaces, "namespace", "n", nil, "Rego `package` of your rules, or a glob (default main)")
	flags.StringVar(&f.options.RegoVersion, "rego-version", "v1", "Rego `version` of your rules: v0 or v1")

	return f
}

func (f *ownFlags) load(command *cobra.Command) (*config.Config, load.Set, error) {
	collectLessOften()

	cfg, err := config.Load(*f.config, f.options.Policies...)
	if err != nil {
		return nil, load.Set{}, err
	}

	options := givenOptions(command, f.options).Under(cfg)
	options.Note = func(text string) { note(command, text) }

	if err := requirePolicies(command, options, "data", "namespace", "rego-version"); err != nil {
		return nil, load.Set{}, err
	}

	policies, err := load.Policies(command.Context(), options)

	return cfg, policies, err
}

// loadForExport names each rule that is on and cannot be exported.
func (f *ownFlags) loadForExport(command *cobra.Command) (*config.Config, export.Own, error) {
	cfg, policies, err := f.load(command)
	if err != nil {
		return nil, export.Own{}, err
	}

	own, err := export.NewOwn(policies)

	for _, rule := range policies.Rules() {
		if _, on := cfg.Severity(rule); on && own.Obstacles[rule.ID] != "" {
			note(command, rule.ID+" is not exported: it "+own.Obstacles[rule.ID])
		}
	}

	for _, waiver := range cfg.Waivers {
		if waiver.Paths != nil && !waiver.IsForGaps() {
			note(command, waiver.Place+": the waiver for "+waiver.Rule+" is not exported: it names files")
		}
	}

	return cfg, own, err
}

// givenOptions drops the default of --rego-version, which must not win over the configuration.
func givenOptions(command *cobra.Command, options checker.PolicyOptions) checker.PolicyOptions {
	if !command.Flags().Changed("rego-version") {
		options.RegoVersion = ""
	}

	return options
}

// requirePolicies refuses these flags if there are no policies for them to apply to.
func requirePolicies(command *cobra.Command, options checker.PolicyOptions, flags ...string) error {
	for _, name := range flags {
		if len(options.Policies) == 0 && command.Flags().Changed(name) {
			return fmt.Errorf("--%s is for your own Rego policies; name their folder with --policy", name)
		}
	}

	return nil
}
