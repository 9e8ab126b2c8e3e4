package main

import (
	"github.com/spf13/cobra"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/load"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/export"
)

// ownFlags name the user's policies for a command that describes or exports them.
type ownFlags struct {
	config  configFlags
	options checker.PolicyOptions
}

func addOwnFlags(command *cobra.Command, verb string) *ownFlags {
	var f ownFlags

	f.config.addFile(command)
	addPolicyFlags(command, &f.options, "also "+verb+" your own rules in this `folder`, file or bundle", "Rego `package` of your rules, or a glob (default main)")

	return &f
}

func (f *ownFlags) load(command *cobra.Command) (*config.Config, load.Set, error) {
	collectLessOften()

	cfg, err := f.config.load(command, f.options.Policies...)
	if err != nil {
		return nil, load.Set{}, err
	}

	f.options = f.options.Under(cfg)
	if err := refuseFlags(command, needsPolicies, forPolicies...); err != nil && len(f.options.Policies) == 0 {
		return nil, load.Set{}, err
	}

	policies, err := load.Policies(command.Context(), f.options)

	return cfg, policies, err
}

// loadForExport names each rule that is on, and cannot be exported or loses its exactness.
func (f *ownFlags) loadForExport(command *cobra.Command) (*config.Config, export.Own, error) {
	cfg, policies, err := f.load(command)
	if err != nil {
		return nil, export.Own{}, err
	}

	own, err := export.NewOwn(policies)

	for _, rule := range policies.Rules() {
		if _, on := cfg.Severity(rule); on && own.Obstacles[rule.ID] != "" {
			note(command, rule.ID+" is not exported: it "+own.Obstacles[rule.ID])
		} else if on && own.Inexact[rule.ID] != "" {
			note(command, rule.ID+" is not exact under conftest or Gatekeeper, which round integers beyond 2^53: it "+own.Inexact[rule.ID])
		}
	}

	for _, waiver := range cfg.Waivers {
		if waiver.Paths != nil && !waiver.IsForGaps() {
			note(command, waiver.Place+": the waiver for "+waiver.Rule+" is not exported: it names files")
		}
	}

	return cfg, own, err
}

// addPolicyFlags adds the flags that every command has for the user's policies. Their usage says what it does with them.
func addPolicyFlags(command *cobra.Command, options *checker.PolicyOptions, policyUsage, namespaceUsage string) {
	flags := command.Flags()
	flags.StringSliceVarP(&options.Policies, "policy", "p", nil, policyUsage)
	flags.StringSliceVarP(&options.Namespaces, "namespace", "n", nil, namespaceUsage)
	flags.StringSliceVarP(&options.Data, "data", "d", nil, "YAML or JSON data for your policies, from this `folder` or file")
	flags.StringVar(&options.RegoVersion, "rego-version", "", "Rego `version` of your policies: v0 or v1 (default v1)")
	completeWith(command, "rego-version", "v0", "v1")

	options.Note = func(text string) { note(command, text) }
}

// addRunFlags adds those of the commands that run the user's policies on objects: check, serve and audit.
func addRunFlags(command *cobra.Command, options *checker.PolicyOptions) {
	addPolicyFlags(command, options,
		"also run the conftest policies and Gatekeeper Constraints in this `folder` or file",
		"Rego `package` of your policies to run, or a glob (default main)")
	command.Flags().BoolVar(&options.AllNamespaces, "all-namespaces", false, "run every Rego package of your policies")
	addAllowFlags(command, &options.Allow)
}

// forPolicies are the flags that mean nothing without policies.
var forPolicies = []string{"data", "namespace", "all-namespaces", "rego-version", "combine", "strict", "trace"}

const needsPolicies = "is for your own Rego policies; name their folder with --policy"
