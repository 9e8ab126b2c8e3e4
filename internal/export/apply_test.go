package export

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/load"
	"github.com/fleetvet/fleetvet/internal/config"
)

func TestOwnRulesFitClientSideApplyOrSaySo(t *testing.T) {
	const policy = "package main\nimport data.fleetvet.v1\ndeny contains \"banned\" if { some c in v1.containers; c.value.image == data.banned }"

	for size, want := range map[int]string{64 << 10: "", 256 << 10: "the template FleetvetOwn has"} {
		dir, cfg := t.TempDir(), &config.Config{}

		for name, text := range map[string]string{"main.rego": policy, "data.json": fmt.Sprintf(`{"banned": %q}`, strings.Repeat("a", size))} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}

		policies, err := load.Policies(t.Context(), checker.PolicyOptions{Policies: []string{dir}, Data: []string{dir}, Config: cfg})
		if err != nil {
			t.Fatal(err)
		}

		own, err := NewOwn(policies)
		if err != nil {
			t.Fatal(err)
		}

		manifests, err := Gatekeeper(t.Context(), cfg, own)
		if notes := strings.Join(manifests.Notes, ""); err != nil || !strings.HasPrefix(notes, want) || (notes == "") != (want == "") {
			t.Errorf("with %d bytes of data: %q, %v", size, notes, err)
		}
	}
}
