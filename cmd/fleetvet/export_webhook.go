package main

import (
	"github.com/spf13/cobra"

	"github.com/fleetvet/fleetvet/internal/export/deployment"
)

func newExportWebhookCommand() *cobra.Command {
	var (
		options  deployment.Options
		settings configFlags
	)

	command := &cobra.Command{
		Use:     "webhook --image IMAGE",
		Short:   "Print the manifests that run the admission webhook in a cluster",
		Example: "  fleetvet export webhook --image registry.example/fleetvet:1.0 --enforcement dryrun --failure-policy Ignore | kubectl apply -f -",
		Args:    cobra.NoArgs,
	}

	settings.addFile(command)
	settings.addVersions(command)
	settings.addEnforcement(command)
	addAllowFlags(command, &options.Policies.Allow)

	flags := command.Flags()
	flags.StringVar(&options.Image, "image", "", "container `image` built from fleetvet's Dockerfile")
	flags.StringVarP(&options.Namespace, "namespace", "n", deployment.DefaultNamespace, "`namespace` for the webhook alone; nothing in it is checked")
	flags.StringVar(&options.FailurePolicy, "failure-policy", "Fail", "`policy` for writes while the webhook is down: Fail or Ignore")
	flags.StringSliceVar(&options.Resources, "resource", nil, "also check this `resource`, as in pods, deployments.apps or deployments.apps/scale")
	flags.StringSliceVarP(&options.Policies.Policies, "policy", "p", nil, "also run the Gatekeeper Constraints, and the conftest policies of the configured namespaces, at this `path`")
	flags.StringSliceVarP(&options.Policies.Data, "data", "d", nil, "`path` of YAML or JSON to ship, which the policies read as data")
	flags.StringSliceVar(&options.Policies.Namespaces, "policy-namespace", nil, "Rego `package` of the policies to run, or a glob, as -n of check (default main)")
	flags.BoolVar(&options.Policies.AllNamespaces, "all-namespaces", false, "run the policies of every Rego package")
	flags.StringVar(&options.Policies.RegoVersion, "rego-version", "", "`version` of the policies' syntax: v0 or v1 (default v1)")
	flags.Uint16Var(&options.MetricsPort, "metrics-port", 0, "also serve metrics and health on this `port`, in plain HTTP")
	flags.BoolVar(&options.CertManager, "cert-manager", false, "get certificates from cert-manager, instead of printing self-signed ones")
	flags.StringVar(&options.PreviousCA, "previous-ca", "", "PEM `file` with the authority of an earlier export, trusted while the replicas change over")
	flags.StringVar(&options.AuditSchedule, "audit-schedule", "", "add a CronJob that runs fleetvet audit on this cron `schedule`, as in @daily")
	cobra.CheckErr(command.MarkFlagRequired("image"))

	command.RunE = func(command *cobra.Command, _ []string) error {
		options.ConfigFile, options.Versions, options.Enforcement = settings.file, settings.versions, settings.enforcement
		options.Note = func(text string) { note(command, text) }

		return deployment.Write(command.Context(), command.OutOrStdout(), options)
	}

	return command
}
