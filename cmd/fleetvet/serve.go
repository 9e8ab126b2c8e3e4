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

	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/webhook"
)

type serveFlags struct {
	addr, metricsAddr string

	config  configFlags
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

	flags.config.add(command)
	flags.config.addEnforcement(command)
	command.Flags().StringVar(&flags.addr, "addr", "127.0.0.1:8443", "`address` to listen on")
	command.Flags().StringVar(&flags.metricsAddr, "metrics-addr", "", "also serve /metrics, /healthz and /readyz on this `address`, in plain HTTP")
	command.Flags().StringVar(&flags.options.CertFile, "tls-cert-file", "", "PEM `file` with the serving certificate")
	command.Flags().StringVar(&flags.options.KeyFile, "tls-key-file", "", "PEM `file` with its private key")
	addRunFlags(command, &flags.options.Policies)

	cobra.CheckErr(command.MarkFlagRequired("tls-cert-file"))
	cobra.CheckErr(command.MarkFlagRequired("tls-key-file"))

	return command
}

func (f *serveFlags) run(command *cobra.Command, _ []string) (err error) {
	if f.options.ConfigFile, err = config.Find(f.config.file); err != nil {
		return err
	}

	f.options.ConfigIsFound = f.options.ConfigFile != f.config.file
	f.options.Versions, f.options.Known, f.options.Enforcement = f.config.versions, f.config.known, f.config.enforcement

	// The configuration is read here only for these flags, since it may be a pipe.
	if refusal := refuseFlags(command, "is about your own policies, so it needs --policy", forPolicies...); refusal != nil && len(f.options.Policies.Policies) == 0 {
		if cfg, err := config.Load(f.config.file); err == nil && len(cfg.Policies.Paths) == 0 {
			return refusal
		}
	}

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
