package triage

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/finding"
)

func TestOneMistakeInSeveralBuildsIsOneFinding(t *testing.T) {
	at := func(line int, scope, object, message string, value byte) finding.Finding {
		return finding.Finding{
			Rule: "x/y", Object: finding.Ref{Name: object}, Message: message, Scopes: []string{scope},
			At:  finding.Location{File: "base.yaml", Position: finding.Position{Line: line}},
			Key: finding.Key{Rule: "x/y", Message: message, Value: finding.Digest{value}},
		}
	}
	result := Result{Findings: []finding.Finding{
		at(1, "us", "us-arena", "bad label", 1), at(1, "eu", "eu-arena", "bad label", 1),
		at(2, "eu", "eu-arena", "eu-arena lacks it", 0), at(2, "us", "us-arena", "us-arena lacks it", 0),
		at(3, "eu", "eu-arena", "eu-arena is too long", 2), at(3, "eu", "eu-lobby", "eu-lobby is too long", 3),
		at(4, "eu", "arena", "5 is too many", 5), at(4, "us", "arena", "6 is too many", 6),
		at(5, "eu", "arena", "bad label", 7), at(5, "eu", "arena", "bad label", 7), at(5, "eu", "lobby", "bad label", 7), at(5, "us", "arena", "bad label", 8),
	}}
	Policy{Config: &config.Config{}}.Settle(&result)

	var got []string
	for _, found := range result.Findings {
		got = append(got, fmt.Sprint(found.At.Line, " ", found.Object, " ", found.Scopes))
	}

	want := []string{"1 eu-arena [eu us]", "2 eu-arena [eu us]", "3 eu-arena [eu]", "3 eu-lobby [eu]", "4 arena [eu]", "4 arena [us]", "5 arena [eu us]"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
