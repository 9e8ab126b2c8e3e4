package main

import "github.com/spf13/cobra"

// exportCommand collects its subcommands from their own files.
var exportCommand = &cobra.Command{
	Use:   "export",
	Short: "Write the rules for stock conftest, OPA or Gatekeeper, or the webhook's manifests",
}

// moreCommands collects top-level commands from their own files.
var moreCommands = []*cobra.Command{exportCommand}
