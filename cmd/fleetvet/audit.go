package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fleetvet/fleetvet/internal/audit"
	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/export/deployment"
	"github.com/fleetvet/fleetvet/internal/report"
	"github.com/fleetvet/fleetvet/internal/triage"
)

type auditFlags struct {
	config      *string
	versions    cluster.Profile
	known       config.Known
	enforcement config.Action
	options     audit.Options
	live        audit.Cluster
	resources   []string
	output      string
	strictness  triage.Strictness
	verbose     bool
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

	f.config = addConfigFlag(command)
	addVersionFlags(command, &f.versions)
	addClusterFlags(command, &f.known)
	addEnforcementFlag(command, &f.enforcement)

	flags := command.Flags()
	flags.Lookup("kubernetes-version").Usage = "the version of Kubernetes to check for (default: the cluster's, or " + cluster.KubernetesReleases.Default.String() + " for a dump)"
	flags.StringVar(&f.live.Kubeconfig, "kubeconfig", "", "kubeconfig `file` (default: as for kubectl)")
	flags.StringVar(&f.live.Context, "context", "", "`name` of the kubeconfig's context (default: the current one)")
	flags.DurationVar(&f.live.Timeout, "request-timeout", time.Minute, "time limit for each request to the cluster")
	flags.StringSliceVar(&f.resources, "resource", nil, "also list this `resource`, as in pods or deployments.apps, besides those of Agones and KUDO")
	flags.StringSliceVar(&f.options.Namespaces.Include, "include-namespace", nil, "audit only this `namespace`")
	flags.StringSliceVar(&f.options.Namespaces.Exclude, "exclude-namespace", []string{deployment.DefaultNamespace, "kube-system"}, "leave out this `namespace`")
	flags.StringVarP(&f.output, "output", "o", "text", "output `format`: "+strings.Join(report.Formats(), ", "))
	flags.BoolVar(&f.strictness.FailOnWarn, "fail-on-warn", false, "exit 1 for warnings and 2 if anything would be denied")
	flags.BoolVar(&f.strictness.FailOnUnchecked, "fail-on-unchecked", false, "exit 1 if anything could not be listed or checked")
	flags.BoolVar(&f.verbose, "verbose", false, "list every finding, and each thing that was not checked")
	command.MarkFlagsMutuallyExclusive("include-namespace", "exclude-namespace")
	completeWith(command, "output", report.Formats()...)

	addWebhookPolicyFlags(command, &f.options.Policies)

	return command
}

func (f *auditFlags) run(command *cobra.Command, paths []string) (err error) {
	format, err := report.FormatNamed(f.output)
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
	cfg, err := config.Load(*f.config, f.options.Policies.Policies...)
	if err != nil {
		return err
	}

	applyVersions(command, cfg, f.versions)
	cfg.Know(f.known)
	cfg.Admission().Enforce(f.enforcement)

	for _, name := range webhookPolicyFlags {
		if command.Flags().Changed(name) && len(f.options.Policies.Policies)+len(cfg.Policies.Paths) == 0 {
			return fmt.Errorf("--%s is about your own policies, so it needs --policy; --include-namespace chooses the cluster's namespaces", name)
		}
	}

	for _, name := range slices.Concat(f.options.Namespaces.Include, f.options.Namespaces.Exclude) {
		if len(validation.IsDNS1123Label(name)) > 0 {
			return fmt.Errorf("%q is not the name of a namespace", name)
		}
	}

	f.options.Policies = givenOptions(command, f.options.Policies)
	f.options.Config, f.options.Policies.Note = cfg, func(text string) { note(command, text) }

	return nil
}

func (f *auditFlags) store(command *cobra.Command, paths []string) (_ audit.Store, err error) {
	if len(paths) > 0 {
		for _, name := range []string{"kubeconfig", "context", "request-timeout", "resource"} {
			if command.Flags().Changed(name) {
				return nil, fmt.Errorf("--%s is for a live cluster, and a dump is audited as it is", name)
			}
		}

		return &audit.Dump{Paths: paths, Stdin: command.InOrStdin()}, nil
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
	if f.output == "text" {
		return result.WriteText(command.OutOrStdout(), f.verbose)
	}

	options := reportOptions(false)
	options.Verbose = f.verbose

	err := format.Write(command.OutOrStdout(), result.Result, options)

	// These formats have no place for what is exempt.
	fmt.Fprintln(command.ErrOrStderr(), result.Summary(f.verbose))

	return err
}
