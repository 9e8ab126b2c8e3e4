package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/webhook"
)

type serveFlags struct {
	addr, metricsAddr string

	config  *string
	options webhook.Options
}

func newServeCommand() *cobra.Command {
	var flags serveFlags

	command := &cobra.Command{
		Use:   "serve --tls-cert-file FILE --tls-key-file FILE",
		Short: "Guard a cluster as a validating admission webhook",
		Long: `Guard a cluster as a validating admission webhook.

It answers /validate, /healthz, /readyz and /metrics over TLS, and reloads its
files when they change. "fleetvet export webhook" prints the manifests that run it.`,
		Example: "  fleetvet serve --addr :8443 --tls-cert-file tls.crt --tls-key-file tls.key",
		Args:    cobra.NoArgs,
		RunE:    flags.run,
	}

	flags.config = addConfigFlag(command)
	addVersionFlags(command, &flags.options.Versions)
	addClusterFlags(command, &flags.options.Known)
	addEnforcementFlag(command, &flags.options.Enforcement)
	command.Flags().StringVar(&flags.addr, "addr", "127.0.0.1:8443", "`address` to listen on")
	command.Flags().StringVar(&flags.metricsAddr, "metrics-addr", "", "also serve /metrics, /healthz and /readyz on this `address`, in plain HTTP")
	command.Flags().StringVar(&flags.options.CertFile, "tls-cert-file", "", "PEM `file` with the serving certificate")
	command.Flags().StringVar(&flags.options.KeyFile, "tls-key-file", "", "PEM `file` with its private key")
	addWebhookPolicyFlags(command, &flags.options.Policies)

	cobra.CheckErr(command.MarkFlagRequired("tls-cert-file"))
	cobra.CheckErr(command.MarkFlagRequired("tls-key-file"))

	return command
}

// webhookPolicyFlags are those of addWebhookPolicyFlags that mean nothing without policies.
var webhookPolicyFlags = []string{"data", "namespace", "all-namespaces", "rego-version"}

// addWebhookPolicyFlags adds the flags for the user's own policies, which serve and audit share.
func addWebhookPolicyFlags(command *cobra.Command, policies *checker.PolicyOptions) {
	flags := command.Flags()
	flags.StringSliceVarP(&policies.Policies, "policy", "p", nil, "also run the conftest policies and Gatekeeper Constraints at this `path`")
	flags.StringSliceVarP(&policies.Data, "data", "d", nil, "`path` of YAML or JSON that the policies read as data")
	flags.StringSliceVarP(&policies.Namespaces, "namespace", "n", nil, "Rego `package` of the policies to run (default main)")
	flags.BoolVar(&policies.AllNamespaces, "all-namespaces", false, "run the policies of every Rego package")
	flags.StringVar(&policies.RegoVersion, "rego-version", "v1", "`version` of the policies' syntax: v0 or v1")
	addAllowFlags(command, &policies.Allow)
}

func (f *serveFlags) run(command *cobra.Command, _ []string) (err error) {
	if f.options.ConfigFile, err = config.Find(*f.config); err != nil {
		return err
	}

	f.options.ConfigIsFound = f.options.ConfigFile != *f.config

	// The configuration is read here only for these flags, since it may be a pipe.
	for _, name := range webhookPolicyFlags {
		if !command.Flags().Changed(name) || len(f.options.Policies.Policies) > 0 {
			continue
		}

		if cfg, err := config.Load(*f.config); err == nil && len(cfg.Policies.Paths) == 0 {
			return fmt.Errorf("--%s is about your own policies, so it needs --policy", name)
		}
	}

	f.options.Policies = givenOptions(command, f.options.Policies)
	f.options.Log = slog.New(slog.NewJSONHandler(command.ErrOrStderr(), nil))

	server, err := webhook.New(command.Context(), f.options)
	if err != nil {
		return err
	}

	ctx, stop := signal.NotifyContext(command.Context(), syscall.SIGTERM, os.Interrupt)
	defer stop()

	// A second signal ends the process without waiting.
	context.AfterFunc(ctx, stop)

	listener, err := net.Listen("tcp", f.addr)
	if err != nil {
		return err
	}

	var plain net.Listener

	if f.metricsAddr != "" {
		if plain, err = net.Listen("tcp", f.metricsAddr); err != nil {
			return errors.Join(fmt.Errorf("--metrics-addr: %w", err), listener.Close())
		}
	}

	return server.Serve(ctx, listener, plain)
}
