// Package admission turns an AdmissionReview into a verdict: what is exempt,
// how each finding is enforced, and which ones the old object had too.
package admission

import (
	"context"
	"sync"

	admissionv1 "k8s.io/api/admission/v1"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// Reviewer checks requests under one configuration. It is safe for concurrent use.
type Reviewer struct {
	config    *config.Config
	admission *config.Admission
	target    *cluster.Target
	checkers  []enforced
}

// enforced is a checker, with every constraint that one of its findings could come under.
type enforced struct {
	checker.Checker
	constraints []config.Constraint
}

// NewReviewer enforces the checkers' findings as the configuration says.
func NewReviewer(cfg *config.Config, target *cluster.Target, checkers []checker.Checker) *Reviewer {
	r := &Reviewer{config: cfg, admission: cfg.Admission(), target: target}

	for _, one := range checkers {
		next := enforced{Checker: one}
		for _, rule := range one.Rules() {
			next.constraints = append(next.constraints, r.constraints(rule.ID, rule.Severity, rule.Own)...)
		}

		r.checkers = append(r.checkers, next)
	}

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
	if !changesConfiguration(request) {
		return Verdict{}, nil
	}

	s, err := newSubject(request)
	if err != nil {
		return Verdict{}, err
	}

	if s.isTerminating() || s.isAgonesAtWork(r.admission) {
		return Verdict{Subject: s}, nil
	}

	current := review{Reviewer: r, Verdict: Verdict{Subject: s}, running: running}

	for _, one := range r.checkers {
		if strictest := s.action(one.constraints); strictest != "" {
			current.Checked = true
			current.apply(ctx, one, strictest)
		}
	}

	return current.Verdict, nil
}
