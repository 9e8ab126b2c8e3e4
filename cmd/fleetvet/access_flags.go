package main

import (
	"errors"
	"regexp"

	"github.com/spf13/cobra"

	"github.com/fleetvet/fleetvet/internal/checker/access"
	"github.com/fleetvet/fleetvet/internal/files"
)

var variableName = regexp.MustCompile(`^[\w.-]+$`)

// addAllowFlags adds the flags that widen what policies reach. No file can set them, since a checkout may bring that file.
func addAllowFlags(command *cobra.Command, grant *access.Grant) {
	command.Flags().Func("allow-host", "let your policies call this `HOST[:PORT]` (repeatable)", grant.Hosts.Add)
	command.Flags().Func("allow-env", "let your policies read the environment variable of this `NAME` (repeatable)", func(name string) error {
		if !variableName.MatchString(name) {
			return errors.New("want the name of one variable")
		}

		grant.Env = append(grant.Env, name)

		return nil
	})
}

// checkNamedPolicies refuses a link that leads out of the checkouts of the policies and data that any command's flags name.
func checkNamedPolicies(command *cobra.Command, _ []string) error {
	values := func(names ...string) (all []string) {
		for _, name := range names {
			if flag := command.Flags().Lookup(name); flag != nil {
				if list, isList := flag.Value.(interface{ GetSlice() []string }); isList {
					all = append(all, list.GetSlice()...)
				}
			}
		}

		return all
	}

	paths := values("policy", "data", "bundle")
	roots := files.Named(paths...)

	for _, path := range paths {
		if err := roots.CheckPolicies(path, values("ignore")...); err != nil {
			return err
		}
	}

	return nil
}
