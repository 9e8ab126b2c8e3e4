package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/config"
)

// addClusterFlags adds the flags that name what the cluster holds. They add to the configuration.
func addClusterFlags(command *cobra.Command, known *config.Known) {
	flags := command.Flags()
	flags.StringArrayVar(&known.Cluster, "cluster", nil, "`path` of objects that the cluster already holds, such as CRDs; they are known, and not checked")
	flags.StringArrayVar(&known.SchemaLocations, "schema-location", nil, "local `path` of JSON schemas for custom resources, written as for kubeconform")
}

// addVersionFlags adds the flags that name the target's versions. They win over the configuration.
func addVersionFlags(command *cobra.Command, profile *cluster.Profile) {
	add := func(name string, version *cluster.Version, releases cluster.Releases) {
		usage := fmt.Sprintf("the cluster's %s, from %s; one above %s is checked as that (default %s)", releases.Product, releases.Oldest, releases.Newest, releases.Default)
		command.Flags().Var(versionFlag{version: version, releases: releases}, name, usage)
	}

	add("kubernetes-version", &profile.Kubernetes, cluster.KubernetesReleases)
	add("agones-version", &profile.Agones, cluster.AgonesReleases)
}

// applyVersions lets the flags win over the configuration, and notes a version that is newer than the known ones.
func applyVersions(command *cobra.Command, cfg *config.Config, flags cluster.Profile) {
	cfg.Override(flags)

	if note := cfg.Profile().Note(); note != "" {
		fmt.Fprintln(command.ErrOrStderr(), "note:", note)
	}
}

type versionFlag struct {
	version  *cluster.Version
	releases cluster.Releases
}

func (versionFlag) Type() string { return "version" }

func (f versionFlag) String() string {
	if *f.version == (cluster.Version{}) {
		return ""
	}

	return f.version.String()
}

func (f versionFlag) Set(text string) (err error) {
	*f.version, err = f.releases.Parse(text)

	return err
}
