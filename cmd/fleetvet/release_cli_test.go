package main

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"testing"

	"github.com/spf13/cobra"
)

func listCommands(*testing.T, release) []string {
	root := newRootCommand()
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	root.InitDefaultVersionFlag()

	return commandEntries(root.Name(), root)
}

// commandEntries lists a shorthand apart from its flag, so that a flag may gain one.
func commandEntries(path string, command *cobra.Command) []string {
	command.InitDefaultHelpFlag()

	entries := []string{path}

	for _, flag := range slices.Concat(visited(command.LocalFlags().VisitAll), visited(command.InheritedFlags().VisitAll)) {
		entries = append(entries, path+" --"+flag.Name)

		if flag.Shorthand != "" {
			entries = append(entries, path+" --"+flag.Name+" -"+flag.Shorthand)
		}
	}

	for _, child := range command.Commands() {
		for _, name := range append([]string{child.Name()}, child.Aliases...) {
			entries = append(entries, commandEntries(path+" "+name, child)...)
		}
	}

	return entries
}

func visited[T any](visitAll func(func(T))) (items []T) {
	visitAll(func(item T) { items = append(items, item) })

	return items
}

func listRules(t *testing.T, r release) []string {
	t.Helper()

	return regexp.MustCompile(`(?m)^[\w-]+/[\w-]+`).FindAllString(string(r.output(t, "rules")), -1)
}

func listJSONKeys(t *testing.T, r release) []string {
	t.Helper()

	var entries []string

	for name, args := range map[string][]string{
		"check": {"check", "--no-fail", "-o", "json", "-p", "policy", "error.yaml", "warning.yaml"},
		"sarif": {"check", "--no-fail", "-o", "sarif", "error.yaml"},
		"eval":  {"eval", "-i", "two.yaml", "findings := data.fleetvet.findings"},
	} {
		var output any
		if err := json.Unmarshal(r.output(t, args...), &output); err != nil {
			t.Fatalf("%s: %v", name, err)
		}

		entries = append(entries, jsonEntries(name, output)...)
	}

	return entries
}

// jsonEntries lists the path and the type of each scalar.
func jsonEntries(path string, value any) (entries []string) {
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			entries = append(entries, jsonEntries(path+"."+key, member)...)
		}
	case []any:
		for _, item := range value {
			entries = append(entries, jsonEntries(path+"[]", item)...)
		}
	case float64:
		entries = []string{path + " number"}
	default:
		entries = []string{fmt.Sprintf("%s %T", path, value)}
	}

	return entries
}
