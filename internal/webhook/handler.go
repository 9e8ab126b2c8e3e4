package webhook

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"mime"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/fleetvet/fleetvet/internal/admission"
)

// The API server's default and highest timeoutSeconds.
const (
	defaultTimeout = 10 * time.Second
	maxTimeout     = 30 * time.Second
)

var (
	reviewType = metav1.TypeMeta{APIVersion: admissionv1.SchemeGroupVersion.String(), Kind: "AdmissionReview"}
	operations = []admissionv1.Operation{admissionv1.Create, admissionv1.Update, admissionv1.Delete, admissionv1.Connect}
)

// refusal is an HTTP error in place of a verdict. The API server applies its failurePolicy to it.
type refusal struct {
	status  int
	outcome string
	reason  string
}

func malformed(reason string) *refusal {
	return &refusal{status: http.StatusBadRequest, outcome: outcomeMalformed, reason: reason}
}

// handler serves /validate.
type handler struct {
	// reviewer returns the Reviewer of the configuration that was loaded last.
	reviewer func() *admission.Reviewer
	limits   *limits
	metrics  *metrics
	log      *slog.Logger
	// shedLogged is the second, in Unix time, in which an overload was last logged.
	shedLogged atomic.Int64
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	started := time.Now()

	h.metrics.inFlight.Inc()
	defer h.metrics.inFlight.Dec()

	timeout := timeoutOf(r)
	if h.limits.slots.isFull(timeout) {
		h.refuse(w, r, overloaded, started)

		return
	}

	ctx, cancel := context.WithDeadline(r.Context(), started.Add(timeout))
	defer cancel()

	request, result, refused := h.answer(ctx, w, r)
	if refused != nil {
		h.refuse(w, r, refused, started)

		return
	}

	h.metrics.countVerdict(result, isDryRun(request), started)
	logVerdict(ctx, h.log, result)

	w.Header().Set("Content-Type", "application/json")

	if err := json.NewEncoder(w).Encode(admissionv1.AdmissionReview{TypeMeta: reviewType, Response: result.Response(request)}); err != nil {
		h.log.Warn("the answer was not delivered", "uid", request.UID, "error", err)
	}
}

func (h *handler) answer(ctx context.Context, w http.ResponseWriter, r *http.Request) (*admissionv1.AdmissionRequest, admission.Verdict, *refusal) {
	if media, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); media != "application/json" {
		return nil, admission.Verdict{}, &refusal{http.StatusUnsupportedMediaType, outcomeMalformed, "the Content-Type must be application/json"}
	}

	body, release, refused := h.limits.readBody(ctx, w, r)
	if refused != nil {
		return nil, admission.Verdict{}, refused
	}
	defer release()

	finish, refused := h.limits.slots.acquire(ctx, len(body))
	if refused != nil {
		return nil, admission.Verdict{}, refused
	}

	// The slot lasts as long as the work, which can outlive the answer.
	var running sync.WaitGroup

	defer func() {
		go func() {
			running.Wait()
			finish()
		}()
	}()

	request, err := decodeRequest(body)
	if err != nil {
		return nil, admission.Verdict{}, malformed(err.Error())
	}

	result, err := h.reviewer().Review(ctx, request, &running)
	if err != nil {
		return nil, admission.Verdict{}, malformed(err.Error())
	}

	return request, result, nil
}

func (h *handler) refuse(w http.ResponseWriter, r *http.Request, refused *refusal, started time.Time) {
	h.metrics.countRequest(refused.outcome, started)

	// An overload is logged once a second, since a line for each request would add to it.
	if now := time.Now().Unix(); refused != overloaded || h.shedLogged.Swap(now) != now {
		h.log.Warn("request refused", "outcome", refused.outcome, "reason", refused.reason, "remote", r.RemoteAddr)
	}

	http.Error(w, refused.reason, refused.status)
}

// isDryRun reports whether the API server will store nothing, as under kubectl's --dry-run=server.
func isDryRun(request *admissionv1.AdmissionRequest) bool {
	return request.DryRun != nil && *request.DryRun
}

// timeoutOf is the caller's timeout, less the time that the answer needs to get back.
func timeoutOf(r *http.Request) time.Duration {
	timeout, err := time.ParseDuration(r.URL.Query().Get("timeout"))
	if err != nil || timeout <= 0 {
		timeout = defaultTimeout
	}

	timeout = min(timeout, maxTimeout)

	return timeout - min(timeout/5, time.Second)
}

// decodeRequest leaves the objects as text. Its errors are logged, so they quote nothing.
func decodeRequest(body []byte) (*admissionv1.AdmissionRequest, error) {
	var review admissionv1.AdmissionReview

	switch err := kubejson.Unmarshal(body, &review); {
	case err != nil:
		return nil, errors.New("the body is not the JSON of an AdmissionReview")
	case review.TypeMeta != reviewType:
		return nil, fmt.Errorf("want an %s of %s", reviewType.Kind, reviewType.APIVersion)
	case review.Request == nil || review.Request.UID == "":
		return nil, errors.New("request.uid is missing")
	case !slices.Contains(operations, review.Request.Operation):
		return nil, fmt.Errorf("request.operation must be one of %v", operations)
	}

	return review.Request, nil
}
