package admission

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/rules"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}

	return value
}

// remarking is the built-in rules, with a gap in every verdict.
type remarking struct{ checker.Checker }

func (r remarking) Check(ctx context.Context, request checker.Request) (checker.Verdict, error) {
	verdict, err := r.Checker.Check(ctx, request)
	verdict.Unchecked = append(verdict.Unchecked, finding.NotEvaluated.Of("object"))

	return verdict, err
}

func reviewerFor(settings string) *Reviewer {
	cfg := must(config.Parse("fleetvet.yaml", []byte("house: {replicas: {max: 100}}\n"+settings)))

	return NewReviewer(cfg, cfg.Target(), []checker.Checker{remarking{must(rules.New(cfg))}})
}

// fleet takes the rest of the metadata and of the GameServer's spec, as YAML.
func fleet(replicas int, metadata, spec string) document.Document {
	return document.Read("dump.yaml", fmt.Appendf(nil, `{apiVersion: agones.dev/v1, kind: Fleet, metadata: {name: arena, namespace: games, %s},
 spec: {replicas: %d, template: {spec: {template: {spec: {containers: [{name: game, image: "a.example/b:1"}]}}, %s}}}}`, metadata, replicas, spec))[0]
}

func creating(doc document.Document) *admissionv1.AdmissionRequest {
	return &admissionv1.AdmissionRequest{Operation: admissionv1.Create, Object: runtime.RawExtension{Raw: terms.JSON(doc.Value)}}
}

// outcomes says what became of each finding.
func outcomes(verdict Verdict) (all []string) {
	for _, fault := range verdict.Faults {
		all = append(all, fault.Rule+" "+fault.Outcome())
	}

	for _, found := range verdict.Aside.Findings {
		all = append(all, found.Rule+" "+string(found.Disposition))
	}

	return all
}

func TestEachFindingIsAFaultOrCounted(t *testing.T) {
	for settings, want := range map[string]string{
		"":                                 "deny",
		"admission: {enforcement: dryrun}": "dryrun",
		"admission: {rules: {house: {match: {kinds: [Pod]}}}}": string(finding.Unmatched),
		"waivers: [{rule: house/replicas, reason: a launch}]":  string(finding.Waived),
	} {
		verdict := must(reviewerFor(settings).Review(t.Context(), creating(fleet(500, "", "")), &sync.WaitGroup{}))
		if got := outcomes(verdict); !slices.Equal(got, []string{"house/replicas " + want}) || verdict.Allowed() == (want == "deny") {
			t.Errorf("under %q got %q, allowed %t", settings, got, verdict.Allowed())
		}

		if len(verdict.Aside.Unchecked) != 1 {
			t.Errorf("under %q the checker's gap became %v", settings, verdict.Aside.Unchecked)
		}
	}
}

func TestAStoredObjectGetsTheVerdictOfItsCreation(t *testing.T) {
	reviewer := reviewerFor("")

	for name, test := range map[string]struct {
		doc       document.Document
		hasFaults bool
	}{
		"valid":                   {fleet(3, "", ""), false},
		"too many replicas":       {fleet(500, "", ""), true},
		"a key twice in the dump": {fleet(3, "name: arena", ""), false},
		"an integer beyond int64": {fleet(3, "", "counters: {a: {capacity: 99999999999999999999}}"), true},
		"a printed float":         {fleet(3, `annotations: {build: "1.234567e+06"}`, ""), false},
		"too many values":         {fleet(3, "", "lists: {a: {values: ["+strings.Repeat("a,", MaxValues)+"a]}}"), true},
	} {
		stored := outcomes(must(reviewer.ReviewStored(t.Context(), test.doc)))
		created := outcomes(must(reviewer.Review(t.Context(), creating(test.doc), &sync.WaitGroup{})))

		if !slices.Equal(stored, created) || test.hasFaults && stored == nil {
			t.Errorf("%s: stored it has %q, and created %q", name, stored, created)
		}
	}
}

func TestAnUpdateMayComeBackWithinBoundsInSteps(t *testing.T) {
	for replicas, want := range map[int]string{400: OutcomeExisting, 500: OutcomeExisting, 501: "deny"} {
		request := creating(fleet(replicas, "", ""))
		request.Operation, request.OldObject = admissionv1.Update, creating(fleet(500, "", "")).Object

		if got := outcomes(must(reviewerFor("").Review(t.Context(), request, &sync.WaitGroup{}))); !slices.Equal(got, []string{"house/replicas " + want}) {
			t.Errorf("from 500 to %d replicas got %q", replicas, got)
		}
	}
}

func TestOneRuleDoesNotCrowdOutTheOthers(t *testing.T) {
	fault := func(rule string, severity finding.Severity, isExisting bool) Fault {
		return Fault{Finding: finding.Finding{Rule: rule, Severity: severity}, Existing: isExisting}
	}

	var got []string
	for _, one := range byImportance([]Fault{
		fault("o", finding.Error, true), fault("w", finding.Warning, false),
		fault("a", finding.Error, false), fault("a", finding.Error, false), fault("b", finding.Error, false),
	}) {
		got = append(got, one.Rule)
	}

	if strings.Join(got, "") != "abawo" {
		t.Errorf("the order is %s", got)
	}
}
