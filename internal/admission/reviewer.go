// Package admission turns an AdmissionReview into a verdict: what is exempt,
// how each finding is enforced, and which ones the old object had too.
package admission

import (
	"context"
	"slices"
	"sync"
	"time"

	admissionv1 "k8s.io/api/admission/v1"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/exemption"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/triage"
)

// Reviewer checks requests under one configuration. It is safe for concurrent use.
type Reviewer struct {
	config     *config.Config
	admission  *config.Admission
	target     *cluster.Target
	checkers   []enforced
	exemptions []exemption.Exemption
}

// enforced is a checker, with every constraint that one of its findings could come under.
type enforced struct {
	checker.Checker
	constraints []config.Constraint
	isOwn       bool
}

// NewReviewer enforces the checkers' findings as the configuration says.
func NewReviewer(cfg *config.Config, target *cluster.Target, checkers []checker.Checker) *Reviewer {
	r := &Reviewer{config: cfg, admission: cfg.Admission(), target: target}

	for _, one := range checkers {
		next := enforced{Checker: one}
		for _, rule := range one.Rules() {
			if severity, isOn := cfg.Severity(rule); isOn {
				next.constraints = append(next.constraints, r.constraints(rule.ID, severity, rule.Own)...)
				next.isOwn = next.isOwn || rule.Own
			}
		}

		r.checkers = append(r.checkers, next)
	}

	r.exemptions = exemption.List(r.admission, slices.ContainsFunc(r.checkers, func(one enforced) bool { return one.isOwn }))

	return r
}

func (r *Reviewer) constraints(rule string, severity finding.Severity, isOwn bool) []config.Constraint {
	if isOwn {
		return r.admission.PolicyConstraints(rule, severity)
	}

	return r.admission.Constraints(rule, severity)
}

// Review returns an error only for a request that no API server would send.
// An evaluation that outlives the context is left in running.
func (r *Reviewer) Review(ctx context.Context, request *admissionv1.AdmissionRequest, running *sync.WaitGroup) (Verdict, error) {
	if r.exempts(request, exemption.Object{}) {
		return Verdict{}, nil
	}

	object, err := readObject(request.Object.Raw)
	if err != nil {
		return Verdict{}, err
	}

	return r.review(ctx, request, object, running)
}

func (r *Reviewer) review(ctx context.Context, request *admissionv1.AdmissionRequest, object document.Document, running *sync.WaitGroup) (Verdict, error) {
	s, err := newSubject(request, object)
	if err != nil {
		return Verdict{}, err
	}

	if r.exempts(request, s.forExemptions()) || !r.selectsNamespace(s.Namespace) {
		return Verdict{Subject: s}, nil
	}

	var tasks []task

	for _, one := range r.checkers {
		if strictest := s.action(one.constraints); strictest != "" && (one.isOwn || exemption.ChangesConfiguration(request.SubResource)) {
			tasks = append(tasks, task{Checker: one.Checker, strictest: strictest})
		}
	}

	current := review{
		Reviewer: r, Verdict: Verdict{Subject: s, Checked: tasks != nil}, running: running,
		policy: triage.Policy{Config: r.config, Now: time.Now(), IsAdmission: true},
	}
	current.run(ctx, tasks)
	current.withholdSecrets()

	return current.Verdict, nil
}
