package webhook

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/fleetvet/fleetvet/internal/admission"
)

const maxLoggedFindings = 50

type loggedFinding struct {
	Rule    string `json:"rule"`
	Field   string `json:"field,omitempty"`
	Outcome string `json:"outcome"`
}

// logVerdict writes a line for a request that brings a new fault or could not
// be evaluated. Messages quote the object, which may be a Secret, so none is logged.
func logVerdict(ctx context.Context, log *slog.Logger, result admission.Verdict) {
	var (
		findings []loggedFinding
		errs     []string
		total    int
	)

	for _, found := range result.Faults {
		if found.Outcome() == admission.OutcomeExisting {
			continue
		}

		if total++; total <= maxLoggedFindings {
			findings = append(findings, loggedFinding{Rule: found.Rule, Field: found.Path.String(), Outcome: found.Outcome()})
		}
	}

	for _, failed := range result.Failures {
		errs = append(errs, failed.Checker+": "+withoutContents(failed.Cause))
	}

	if total == 0 && errs == nil {
		return
	}

	s, level := result.Subject, slog.LevelInfo
	attrs := []any{
		"outcome", result.Outcome(), "allowed", result.Allowed(), "uid", s.Request.UID, "operation", s.Request.Operation,
		"kind", s.Kind.Kind, "namespace", s.Namespace, "name", s.Name, "user", s.Request.UserInfo.Username,
	}

	if s.Request.SubResource != "" {
		attrs = append(attrs, "subresource", s.Request.SubResource)
	}

	if isDryRun(s.Request) {
		attrs = append(attrs, "serverDryRun", true)
	}

	if total > 0 {
		attrs = append(attrs, "findings", findings, "total", total)
	}

	if errs != nil {
		attrs, level = append(attrs, "errors", errs), slog.LevelError
	}

	log.Log(ctx, level, "review", attrs...)
}

// withoutContents says where an evaluation failed. The error's own text may quote the object.
func withoutContents(err error) string {
	if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled) {
		return "the caller's timeout ran out"
	}

	if failed, ok := errors.AsType[*topdown.Error](err); ok && failed.Location != nil {
		return fmt.Sprintf("%s at %s:%d", failed.Code, failed.Location.File, failed.Location.Row)
	}

	return "evaluation failed; the response gives the reason"
}
