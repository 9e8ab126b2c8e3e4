package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/config"
)

// configFlags name the configuration, and what wins over it. A command adds only those that it needs.
type configFlags struct {
	file        string
	versions    cluster.Profile
	known       config.Known
	enforcement config.Action
}

func (f *configFlags) addFile(command *cobra.Command) {
	command.Flags().StringVar(&f.file, "config", "", "configuration `file` (default: the nearest .fleetvet.yaml at or above the working directory)")
}

func (f *configFlags) addVersions(command *cobra.Command) {
	add := func(name string, version *cluster.Version, releases cluster.Releases) {
		usage := fmt.Sprintf("the cluster's `version` of %s, from %s; one above %s is checked as that (default %s)",
			releases.Product, releases.Oldest, releases.Newest, releases.Default)

		command.Flags().Func(name, usage, func(text string) (err error) {
			*version, err = releases.Parse(text)

			return err
		})
	}

	add("kubernetes-version", &f.versions.Kubernetes, cluster.KubernetesReleases)
	add("agones-version", &f.versions.Agones, cluster.AgonesReleases)
}

// add adds the file, the versions, and the flags that name what the cluster holds.
func (f *configFlags) add(command *cobra.Command) {
	f.addFile(command)
	f.addVersions(command)

	flags := command.Flags()
	flags.StringArrayVar(&f.known.Cluster, "cluster", nil, "`path` of objects that the cluster already holds, such as CRDs; they are known, and not checked")
	flags.StringArrayVar(&f.known.SchemaLocations, "schema-location", nil, "local `path` of JSON schemas for custom resources, written as for kubeconform")
}

func (f *configFlags) addEnforcement(command *cobra.Command) {
	actions := []string{string(config.Deny), string(config.Warn), string(config.DryRun)}
	addChoice(command, &f.enforcement, "enforcement", "", "enforcement", "`action` in place of admission.enforcement: "+strings.Join(actions, ", "), actions...)
}

// load reads the configuration, applies the flags, and notes a version that is newer than the known ones.
func (f *configFlags) load(command *cobra.Command, policies ...string) (*config.Config, error) {
	cfg, err := config.Load(f.file, policies...)
	if err != nil {
		return nil, err
	}

	cfg.Override(f.versions)
	cfg.Know(f.known)
	cfg.Admission().Enforce(f.enforcement)

	if note := cfg.Profile().Note(); note != "" {
		fmt.Fprintln(command.ErrOrStderr(), "note:", note)
	}

	return cfg, nil
}
