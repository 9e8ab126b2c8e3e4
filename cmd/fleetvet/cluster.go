package main

import "github.com/spf13/cobra"

func addClusterFlag(command *cobra.Command, paths *[]string) {
	command.Flags().StringArrayVar(paths, "cluster", nil, "`path` of objects that the cluster already holds, such as CRDs; they are known, and not checked")
}
