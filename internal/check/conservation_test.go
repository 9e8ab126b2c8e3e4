package check_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/check"
	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/corpus"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// accuser raises a finding of its own at every value, so that no two can be merged, and remembers them all.
type accuser struct {
	mutex  sync.Mutex
	raised []finding.Finding
}

func (*accuser) Name() string          { return "accuser" }
func (*accuser) Rules() []catalog.Rule { return nil }

func (*accuser) Finish(context.Context, *cluster.Target, []checker.Subject) (checker.Verdict, error) {
	return checker.Verdict{}, nil
}

func (a *accuser) Check(_ context.Context, request checker.Request) (verdict checker.Verdict, _ error) {
	a.mutex.Lock()
	defer a.mutex.Unlock()

	doc := request.Document
	fieldpath.Walk(doc.Value, func(path fieldpath.Path, _ *ast.Term) {
		number := len(a.raised)
		found := finding.Finding{
			Rule: []string{"own/kept", "own/waived", "own/off"}[number%3], Severity: finding.Error, Message: fmt.Sprint(number),
			Path: slices.Clone(path), At: doc.Start(), Object: doc.Ref(), Policy: &finding.Policy{},
		}
		found.Key = finding.Key{Rule: found.Rule, Message: found.Message, Value: finding.Digest{sha256.Sum256([]byte(found.Message))[0]}}

		if gap := doc.GapAt(path, document.ValuePart); gap != nil {
			found.Gap = new(doc.Count(*gap))
		}

		a.raised, verdict.Findings = append(a.raised, found), append(verdict.Findings, found)
	})

	return verdict, nil
}

func TestWhateverIsRaisedIsReportedOrCounted(t *testing.T) {
	cases, err := corpus.Unpack(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}

	cfg, err := config.Parse(config.FileName, []byte("{version: 1, rules: {own/off: off}, waivers: [{rule: own/waived, reason: why}]}"), "policy")
	if err != nil {
		t.Fatal(err)
	}

	totals := map[finding.Disposition]int{}

	for _, c := range cases {
		if !slices.Contains([]string{"silent", "alarms", "noise", "flux", "argo"}, c.Group()) || slices.Contains(c.Args, "--base") {
			continue
		}

		witness, options := &accuser{}, optionsFor(t, c)
		options.Config, options.Policies.Checkers = cfg, []checker.Checker{witness}

		with, err := check.Run(t.Context(), options)
		if err != nil {
			t.Fatalf("%s: %v", c.Name, err)
		}

		options.Policies.Checkers = nil

		without, err := check.Run(t.Context(), options)
		if err != nil {
			t.Fatalf("%s: %v", c.Name, err)
		}

		accounted := len(with.Findings) - len(without.Findings)
		for disposition, count := range with.Suppressed {
			accounted += count - without.Suppressed[disposition]
			totals[disposition] += count
		}

		if accounted != len(witness.raised) {
			t.Errorf("%s: %d findings were raised, and %d reported or counted", c.Name, len(witness.raised), accounted)
		}

		for _, found := range witness.raised {
			if found.Gap != nil && !slices.ContainsFunc(with.Unchecked, func(left finding.Unchecked) bool {
				return left.Reason == found.Gap.Reason && left.Reason.ID != "" && strings.HasSuffix(left.At.File, found.Gap.At.File)
			}) {
				t.Errorf("%s: the gap at %s is not listed with a reason", c.Name, found.Path)
			}
		}
	}

	if totals[finding.Uncertain] == 0 || totals[finding.Waived] == 0 || totals[finding.Off] == 0 {
		t.Errorf("some dispositions were never reached: %v", totals)
	}
}
