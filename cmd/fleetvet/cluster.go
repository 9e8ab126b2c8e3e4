package main

import (
	"github.com/spf13/cobra"

	"github.com/fleetvet/fleetvet/internal/config"
)

// addClusterFlags adds the flags that name what the cluster holds. They add to the configuration.
func addClusterFlags(command *cobra.Command, known *config.Known) {
	flags := command.Flags()
	flags.StringArrayVar(&known.Cluster, "cluster", nil, "`path` of objects that the cluster already holds, such as CRDs; they are known, and not checked")
	flags.StringArrayVar(&known.SchemaLocations, "schema-location", nil, "local `path` of JSON schemas for custom resources, written as for kubeconform")
}
