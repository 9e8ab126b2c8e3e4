package neighbours

import (
	"slices"
	"testing"
)

func TestTheNarrowestRingWins(t *testing.T) {
	index := Index[string, string]{}

	for name, place := range map[string]Place{
		"eu apps":  {Cluster: "eu", Scope: "apps", File: "eu/apps/a.yaml"},
		"us infra": {Cluster: "us", Scope: "infra", File: "us/infra/a.yaml"},
		"loose":    {File: "misc/a.yaml"},
		"stored":   {Stored: true, Scope: "apps", File: "dump.yaml"},
	} {
		index.Add("kind", name, append(place.Rings(), place.Directories(Input)...), nil)
	}

	for _, test := range []struct {
		rings []Ring
		want  []string
	}{
		{Place{Cluster: "eu", Scope: "apps"}.Own(), []string{"eu apps"}},
		{Place{Cluster: "us", Scope: "games"}.Own(), []string{"us infra"}},
		{Place{Scope: "games"}.Own(), nil},
		{append(Place{}.Own(), Input, Stored), []string{"eu apps", "loose", "us infra"}},
		{[]Ring{Place{}.InScope(), Loose}, []string{"loose"}},
		{[]Ring{Stored}, []string{"stored"}},
		{Place{File: "us/games/b.yaml"}.Directories(Input), []string{"us infra"}},
		{Place{File: "us/games/b.yaml"}.Directories(Loose), nil},
	} {
		if got := slices.Sorted(slices.Values(index.Nearest("kind", test.rings...))); !slices.Equal(got, test.want) {
			t.Errorf("%v holds %q, want %q", test.rings, got, test.want)
		}
	}
}
