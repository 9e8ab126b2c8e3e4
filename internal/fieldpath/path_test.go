package fieldpath_test

import (
	"encoding/json"
	"testing"

	"github.com/fleetvet/fleetvet/internal/fieldpath"
)

func TestPathNotation(t *testing.T) {
	for steps, want := range map[string]string{
		`["spec", "ports", 0, "name"]`:    "spec.ports[0].name",
		`["metadata", "labels", "build"]`: "metadata.labels[build]",
		`["data", "maps.json"]`:           "data[maps.json]",
	} {
		var path fieldpath.Path
		if err := json.Unmarshal([]byte(steps), &path); err != nil {
			t.Fatal(err)
		}

		if got := path.String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
