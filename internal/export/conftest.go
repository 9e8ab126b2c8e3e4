package export

import (
	"context"
	"path/filepath"

	"github.com/open-policy-agent/opa/v1/format"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/config"
)

// conftestFolder is the one folder that the export writes to, so that the team's own policies can sit beside it.
const conftestFolder = "fleetvet"

// Conftest writes the portable edition into dir, and returns the rules that it holds.
func Conftest(ctx context.Context, dir string, cfg *config.Config, own Own) ([]catalog.Rule, error) {
	portable, err := newEdition(cfg, own)
	if err != nil {
		return nil, err
	}

	// The library comes along for the rules that a team keeps beside the export.
	modules, err := portable.modules(ctx, portable.rules, "rounded := true\n", "data.main", "data.fleetvet.v1")
	if err != nil {
		return nil, err
	}

	files := map[string][]byte{}

	for _, next := range modules {
		// The import keeps the files valid for a team that runs with --rego-version v0.
		files[next.file], err = format.Source(next.file, []byte(next.text("", "rego.v1")))
		if err != nil {
			return nil, err
		}
	}

	return portable.rules, replaceOwnFiles(filepath.Join(dir, conftestFolder), files)
}
