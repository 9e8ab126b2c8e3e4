package deployment

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/format"
	"github.com/open-policy-agent/opa/v1/loader"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/conftest"
	"github.com/fleetvet/fleetvet/internal/checker/enforced"
	"github.com/fleetvet/fleetvet/internal/checker/load"
)

var notInKey = regexp.MustCompile(`[^-\w]+`)

// addPolicies flattens the folders, since a ConfigMap has none. Rego finds a rule by its package, not by its file.
func (v *values) addPolicies(ctx context.Context) error {
	if len(v.Policies.Policies) == 0 {
		return nil
	}

	if _, err := load.Policies(ctx, v.Policies); err != nil {
		return err
	}

	if err := refuseFileReads(v.source.Modules); err != nil {
		return err
	}

	plain := slices.DeleteFunc(slices.Clone(v.Policies.Policies), conftest.IsBundle)

	names, err := loader.FilteredPaths(plain, checker.AllBut(".rego"))
	if err != nil {
		return err
	}

	resources, err := enforced.Find(v.Policies.Policies...)
	if err != nil {
		return err
	}

	for _, resource := range slices.Concat(resources...) {
		if !slices.Contains(names, resource.File) {
			names = append(names, resource.File)
		}
	}

	files := map[string][]byte{}

	for _, name := range names {
		extension := filepath.Ext(name)
		stem := notInKey.ReplaceAllString(strings.TrimSuffix(filepath.Base(name), extension), "-")

		key := stem + strings.ToLower(extension)
		for n := 2; files[key] != nil; n++ {
			key = fmt.Sprintf("%s.%d%s", stem, n, strings.ToLower(extension))
		}

		if files[key], err = os.ReadFile(name); err != nil {
			return err
		}
	}

	// A bundle names its own Rego version, so its modules are written in a syntax that both versions take.
	for i, name := range slices.Sorted(maps.Keys(v.source.Modules)) {
		if slices.ContainsFunc(names, func(copied string) bool { return filepath.Clean(copied) == name }) {
			continue
		}

		options := format.Opts{RegoVersion: ast.RegoV0CompatV1}
		if files[fmt.Sprintf("bundle.%d.rego", i)], err = format.AstWithOpts(v.source.Modules[name], options); err != nil {
			return err
		}
	}

	return v.addConfigMap("fleetvet-policy", files)
}

// refuseFileReads fails for a rule that opens a file as it runs. Tests are never run in the Pod.
func refuseFileReads(modules map[string]*ast.Module) error {
	var errs []error

	for _, name := range slices.Sorted(maps.Keys(modules)) {
		for _, rule := range modules[name].Rules {
			if strings.HasSuffix(name, "_test.rego") || strings.HasPrefix(rule.Head.Ref().String(), "test_") {
				continue
			}

			ast.WalkRefs(rule, func(ref ast.Ref) bool {
				if called := ref.String(); called == "parse_config_file" || called == "parse_combined_config_files" {
					errs = append(errs, fmt.Errorf("%s:%d: %s reads a file that the Pod will not have; ship it with --data", name, rule.Location.Row, called))
				}

				return false
			})
		}
	}

	return errors.Join(errs...)
}
