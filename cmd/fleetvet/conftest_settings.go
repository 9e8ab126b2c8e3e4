package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/spf13/cobra"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/load"
	"github.com/fleetvet/fleetvet/internal/files"
)

// conftestKeys are the flags that mean here what they mean to conftest.
var conftestKeys = []string{
	"all-namespaces", "combine", "data", "fail-on-warn", "namespace", "no-color", "no-fail", "output", "parser",
	"policy", "quiet", "rego-version", "show-builtin-errors", "strict", "suppress-exceptions", "trace",
}

// conftestSettings is conftest's own configuration file, whose keys are the names of flags.
type conftestSettings struct{ file string }

func (s *conftestSettings) add(command *cobra.Command) {
	command.Flags().StringVarP(&s.file, "config-file", "c", "", "conftest's settings, in this TOML `file` (default "+load.DefaultSettings+", if your policies run)")
}

// apply sets each flag that the file names and the command line does not. One file serves
// several commands, so a key that is another command's flag is ignored.
func (s *conftestSettings) apply(command *cobra.Command, policies *checker.PolicyOptions, except ...string) error {
	var settings map[string]any

	file := cmp.Or(s.file, load.DefaultSettings)

	text, err := s.read()
	if err == nil {
		err = toml.Unmarshal(text, &settings)
	}

	if errors.Is(err, fs.ErrNotExist) && s.file == "" {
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

		if err := s.confine(key, policies); err != nil {
			return fmt.Errorf("%s:%d: %s: %w; to trust this file, name it with --config-file", file, lineOf(key, string(text)), key, err)
		}
	}

	return nil
}

func (s *conftestSettings) read() ([]byte, error) {
	if s.file != "" {
		return os.ReadFile(s.file)
	}

	checkout := files.Checkout(".")
	if err := checkout.Check(load.DefaultSettings); err != nil {
		return nil, err
	}

	return files.ReadRegular(checkout, load.DefaultSettings)
}

// confine keeps the paths that a key has set inside the checkout, unless the user has named the file and so trusts it.
func (s *conftestSettings) confine(key string, policies *checker.PolicyOptions) error {
	for _, path := range map[string][]string{"policy": policies.Policies, "data": policies.Data}[key] {
		if err := files.Checkout(".").CheckPolicies(path); err != nil && s.file == "" {
			return err
		}
	}

	return nil
}

// lineOf finds a top-level key, since the TOML library keeps its positions to itself.
func lineOf(key, text string) int {
	before := regexp.MustCompile(`(?m)^[ \t]*["']?`+key+`["']?[ \t]*=`).Split(text, 2)[0]

	return strings.Count(before, "\n") + 1
}
