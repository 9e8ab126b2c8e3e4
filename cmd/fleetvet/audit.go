package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fleetvet/fleetvet/internal/audit"
	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/export/deployment"
	"github.com/fleetvet/fleetvet/internal/report"
	"github.com/fleetvet/fleetvet/internal/triage"
)

type auditFlags struct {
	config     configFlags
	options    audit.Options
	live       audit.Cluster
	resources  []string
	output     outputFlags
	strictness triage.Strictness
}

func newAuditCommand() *cobra.Command {
	var f auditFlags

	command := &cobra.Command{
		Use:   "audit [FILE... | -]",
		Short: "Say which stored objects the admission webhook would deny",
		Long: `Say which stored objects the admission webhook would deny.

Each object is reviewed as "fleetvet serve" would review its creation. With no argument,
the objects are listed from the kubeconfig's cluster, to which nothing is written.`,
		Example: `  fleetvet audit --context staging
  fleetvet audit --resource deployments.apps --include-namespace games
  kubectl get fleets -A -o yaml | fleetvet audit -`,
		RunE: f.run,
	}

	f.config.add(command)
	f.config.addEnforcement(command)
	f.output.add(command)

	flags := command.Flags()
	flags.Lookup("kubernetes-version").Usage = "the `version` of Kubernetes to check for (default: the cluster's, or " + cluster.KubernetesReleases.Default.String() + " for a dump)"
	flags.StringVar(&f.live.Kubeconfig, "kubeconfig", "", "kubeconfig `file` (default: as for kubectl)")
	flags.StringVar(&f.live.Context, "context", "", "`name` of the kubeconfig's context (default: the current one)")
	flags.DurationVar(&f.live.Timeout, "request-timeout", time.Minute, "time limit for each request to the cluster")
	flags.StringSliceVar(&f.resources, "resource", nil, "also list this `resource`, as in pods or deployments.apps, besides those of Agones and KUDO")
	flags.StringSliceVar(&f.options.Namespaces.Include, "include-namespace", nil, "audit only this `namespace`")
	flags.StringSliceVar(&f.options.Namespaces.Exclude, "exclude-namespace", []string{deployment.DefaultNamespace, "kube-system"}, "leave out this `namespace`")
	flags.BoolVar(&f.strictness.FailOnWarn, "fail-on-warn", false, "exit 1 for warnings and 2 if anything would be denied")
	flags.BoolVar(&f.strictness.FailOnUnchecked, "fail-on-unchecked", false, "exit 1 if anything could not be listed or checked")
	flags.BoolVar(&f.output.verbose, "verbose", false, "list every finding, and each thing that was not checked")
	command.MarkFlagsMutuallyExclusive("include-namespace", "exclude-namespace")

	addRunFlags(command, &f.options.Policies)

	return command
}

func (f *auditFlags) run(command *cobra.Command, paths []string) (err error) {
	format, err := report.FormatNamed(f.output.name)
	if err != nil {
		return err
	}

	if err := f.configure(command); err != nil {
		return err
	}

	if f.options.Store, err = f.store(command, paths); err != nil {
		return err
	}

	if closer, isOpen := f.options.Store.(io.Closer); isOpen {
		defer func() {
			if failure := closer.Close(); failure != nil {
				err = failure
			}
		}()
	}

	collectLessOften()

	result, err := audit.Run(command.Context(), f.options)
	if err != nil {
		return err
	}

	if err := f.report(command, format, result); err != nil {
		return err
	}

	return exitCode(result.ExitCode(f.strictness))
}

func (f *auditFlags) configure(command *cobra.Command) error {
	cfg, err := f.config.load(command, f.options.Policies.Policies...)
	if err != nil {
		return err
	}

	for _, name := range slices.Concat(f.options.Namespaces.Include, f.options.Namespaces.Exclude) {
		if len(validation.IsDNS1123Label(name)) > 0 {
			return fmt.Errorf("%q is not the name of a namespace", name)
		}
	}

	if f.options.Config = cfg; len(f.options.Policies.Under(cfg).Policies) > 0 {
		return nil
	}

	return refuseFlags(command, "is about your own policies, so it needs --policy; --include-namespace chooses the cluster's namespaces", forPolicies...)
}

func (f *auditFlags) store(command *cobra.Command, paths []string) (_ audit.Store, err error) {
	if len(paths) > 0 {
		return &audit.Dump{Paths: paths, Stdin: command.InOrStdin()},
			refuseFlags(command, "is for a live cluster, and a dump is audited as it is", "kubeconfig", "context", "request-timeout", "resource")
	}

	if f.live.Timeout <= 0 {
		return nil, errors.New("--request-timeout must be above 0")
	}

	registration := deployment.Register(f.resources, f.options.Config.Admission())
	if text := registration.UnlistedNote(); text != "" {
		note(command, text)
	}

	if !command.Flags().Changed("exclude-namespace") {
		f.options.Namespaces.Exclude = deployment.Unguarded(deployment.DefaultNamespace, registration.Resources, f.options.Config.Admission())
	}

	f.live.UserAgent = "fleetvet/" + buildVersion()
	f.live.Optional, f.live.Required, err = deployment.Audited(registration.Resources)

	return &f.live, err
}

func (f *auditFlags) report(command *cobra.Command, format report.Format, result *audit.Result) error {
	if f.output.name == "text" {
		return result.WriteText(command.OutOrStdout(), f.output.verbose)
	}

	err := format.Write(command.OutOrStdout(), result.Result, f.output.options())

	// These formats have no place for what is exempt.
	fmt.Fprintln(command.ErrOrStderr(), result.Summary(f.output.verbose))

	return err
}
