// Package webhook answers the API server's admission reviews with the verdicts of the rules.
package webhook

import (
	"context"
	"sync"

	admissionv1 "k8s.io/api/admission/v1"

	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/engine"
	"github.com/fleetvet/fleetvet/internal/policy"
)

// reviewer judges requests under one configuration. It is safe for concurrent use.
type reviewer struct {
	admission *config.Admission
	judges    []judge
}

func newReviewer(ctx context.Context, cfg *config.Config, policies policy.Options) (*reviewer, error) {
	compiled, err := engine.New(cfg)
	if err != nil {
		return nil, err
	}

	rules, err := rulesJudge(compiled, cfg)
	if err != nil {
		return nil, err
	}

	r := &reviewer{admission: cfg.Admission(), judges: []judge{rules}}

	if len(policies.Policies) > 0 {
		own, err := policiesJudge(ctx, cfg.Admission(), policies)
		if err != nil {
			return nil, err
		}

		r.judges = append(r.judges, own)
	}

	return r, nil
}

// review returns an error only for a request that no API server would send.
// An evaluation that outlives the context is left in running.
func (r *reviewer) review(ctx context.Context, request *admissionv1.AdmissionRequest, running *sync.WaitGroup) (verdict, error) {
	if !changesConfiguration(request) {
		return verdict{}, nil
	}

	s, err := newSubject(request)
	if err != nil {
		return verdict{}, err
	}

	result := verdict{subject: s}
	if s.isTerminating() || s.isAgonesAtWork(r.admission) {
		return result, nil
	}

	for _, judge := range r.judges {
		if strictest := s.action(judge.reach); strictest != "" {
			result.judged = true
			judge.hear(ctx, &result, strictest, running)
		}
	}

	return result, nil
}
