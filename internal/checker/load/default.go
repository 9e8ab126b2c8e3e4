package load

import (
	"slices"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/conftest"
	"github.com/fleetvet/fleetvet/internal/checker/enforced"
	"github.com/fleetvet/fleetvet/internal/files"
)

// conftest reads these without being told to. Nobody has named them, so they must stay inside the working directory's checkout.
const (
	DefaultPolicies = "policy"
	DefaultSettings = "conftest.toml"
)

// UseDefault gives the options DefaultPolicies, unless they name others.
func UseDefault(options *checker.PolicyOptions) error {
	if len(options.Policies) > 0 {
		return nil
	}

	options.Policies = []string{DefaultPolicies}

	return files.Checkout(".").CheckPolicies(DefaultPolicies)
}

// NoteUnused tells a run without policies of those that conftest would have run here. Constraints among the input's paths are run anyway.
func NoteUnused(options checker.PolicyOptions, paths []string) {
	isInput := slices.ContainsFunc(paths, func(path string) bool { return files.IsWithin(path, DefaultPolicies) })

	if files.IsRegular(files.Tree{}, DefaultSettings) {
		options.Notef("%[1]s is not read; add -c %[1]s to run your policies with it", DefaultSettings)
	} else if UseDefault(&options) != nil {
		return
	} else if found, _ := enforced.Find(DefaultPolicies); conftest.HasRego(DefaultPolicies) || !isInput && slices.ContainsFunc(slices.Concat(found...), enforced.Enforces) {
		options.Notef("./%[1]s is not run; add -p %[1]s to run it", DefaultPolicies)
	}
}
