package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/BurntSushi/toml"
	"github.com/spf13/cobra"
)

const (
	defaultPolicies = "policy"
	defaultSettings = "conftest.toml"
)

// conftestKeys are the flags that mean here what they mean to conftest.
var conftestKeys = []string{
	"all-namespaces", "combine", "data", "fail-on-warn", "namespace", "no-color", "no-fail", "output", "parser",
	"policy", "quiet", "rego-version", "show-builtin-errors", "strict", "suppress-exceptions", "trace",
}

// conftestSettings is conftest's own configuration file, whose keys are the names of flags.
type conftestSettings struct{ file string }

func (s *conftestSettings) add(command *cobra.Command) {
	command.Flags().StringVarP(&s.file, "config-file", "c", "", "conftest's settings, in this TOML `file` (default "+defaultSettings+", if your policies run)")
}

// apply sets each flag that the file names and the command line does not. One file serves
// several commands, so a key that is another command's flag is ignored.
func (s *conftestSettings) apply(command *cobra.Command, except ...string) error {
	var settings map[string]any

	file := cmp.Or(s.file, defaultSettings)
	if _, err := toml.DecodeFile(file, &settings); errors.Is(err, fs.ErrNotExist) && s.file == "" {
		return nil
	} else if err != nil {
		return fmt.Errorf("reading %s: %w", file, err)
	}

	for _, key := range slices.Sorted(maps.Keys(settings)) {
		if !slices.Contains(conftestKeys, key) {
			note(command, fmt.Sprintf("%s: fleetvet does not use %q", file, key))

			continue
		}

		if flag := command.Flags().Lookup(key); flag == nil || flag.Changed || slices.Contains(except, key) {
			continue
		}

		values, isList := settings[key].([]any)
		if !isList {
			values = []any{settings[key]}
		}

		for _, value := range values {
			if err := command.Flags().Set(key, fmt.Sprint(value)); err != nil {
				return fmt.Errorf("%s: %w", file, err)
			}
		}
	}

	return nil
}
