package webhook

import (
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/fleetvet/fleetvet/internal/admission"
)

// The outcomes of a request that gets no verdict.
const (
	outcomeMalformed  = "malformed"
	outcomeTooLarge   = "too_large"
	outcomeTooSlow    = "too_slow"
	outcomeOverloaded = "overloaded"
)

// maxRuleLabels bounds the series, since a user's policy may build its rule ids from the object.
const maxRuleLabels = 1000

type metrics struct {
	registry *prometheus.Registry

	requests, findings *prometheus.CounterVec
	// Server-side dry runs are counted here as well, so that the totals keep their labels.
	dryRunRequests, dryRunFindings *prometheus.CounterVec

	duration prometheus.Histogram
	inFlight prometheus.Gauge
	stale    *prometheus.GaugeVec

	rulesLock sync.Mutex
	rules     map[string]bool
}

func newMetrics() *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))

	factory := promauto.With(registry)
	m := &metrics{
		registry: registry,
		rules:    map[string]bool{},
		requests: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "fleetvet_admission_requests_total", Help: "Requests to /validate, by outcome.",
		}, []string{"outcome"}),
		findings: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "fleetvet_admission_findings_total", Help: "Findings, by rule and by what they did to the request.",
		}, []string{"rule", "outcome"}),
		dryRunRequests: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "fleetvet_admission_server_dry_run_requests_total", Help: "The part of fleetvet_admission_requests_total that was server-side dry runs.",
		}, []string{"outcome"}),
		dryRunFindings: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "fleetvet_admission_server_dry_run_findings_total", Help: "The part of fleetvet_admission_findings_total that came from server-side dry runs.",
		}, []string{"rule", "outcome"}),
		duration: factory.NewHistogram(prometheus.HistogramOpts{
			Name: "fleetvet_admission_duration_seconds", Help: "Time to answer a request to /validate.",
			Buckets: prometheus.ExponentialBuckets(0.0005, 2, 16),
		}),
		inFlight: factory.NewGauge(prometheus.GaugeOpts{
			Name: "fleetvet_admission_in_flight", Help: "Requests to /validate that are being answered.",
		}),
		stale: factory.NewGaugeVec(prometheus.GaugeOpts{
			Name: "fleetvet_reload_failed", Help: "1 while the files are unusable and the last good version is in use.",
		}, []string{"source"}),
	}

	// A series that appears with its first event hides that event from rate().
	for _, outcome := range []string{admission.OutcomeAllowed, admission.OutcomeDenied, admission.OutcomeExempt, admission.OutcomeError} {
		m.requests.WithLabelValues(outcome)
		m.dryRunRequests.WithLabelValues(outcome)
	}

	for _, outcome := range []string{outcomeMalformed, outcomeTooLarge, outcomeTooSlow, outcomeOverloaded} {
		m.requests.WithLabelValues(outcome)
	}

	return m
}

func (m *metrics) watchExpiry(expiry func() time.Time) {
	promauto.With(m.registry).NewGaugeFunc(prometheus.GaugeOpts{
		Name: "fleetvet_certificate_expiry_timestamp_seconds", Help: "When the certificate in use expires.",
	}, func() float64 { return float64(expiry().Unix()) })
}

func (m *metrics) countRequest(outcome string, started time.Time) {
	m.requests.WithLabelValues(outcome).Inc()
	m.duration.Observe(time.Since(started).Seconds())
}

func (m *metrics) countVerdict(result admission.Verdict, isDryRun bool, started time.Time) {
	m.countRequest(result.Outcome(), started)

	if isDryRun {
		m.dryRunRequests.WithLabelValues(result.Outcome()).Inc()
	}

	for _, found := range result.Faults {
		rule := m.ruleLabel(found.Rule)
		m.findings.WithLabelValues(rule, found.Outcome()).Inc()

		// Both series start together, so that subtracting one from the other loses none.
		if part := m.dryRunFindings.WithLabelValues(rule, found.Outcome()); isDryRun {
			part.Inc()
		}
	}
}

func (m *metrics) ruleLabel(rule string) string {
	m.rulesLock.Lock()
	defer m.rulesLock.Unlock()

	if !m.rules[rule] && len(m.rules) >= maxRuleLabels {
		return "other"
	}

	m.rules[rule] = true

	return strings.ToValidUTF8(rule, "?")
}
