// Package metrics counts what this process does, for Prometheus.
package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Metrics count what this process does. docs/operations.md lists them.
type Metrics struct {
	with         promauto.Factory
	registry     *prometheus.Registry
	runs         *prometheus.CounterVec
	runSeconds   prometheus.Histogram
	waitSeconds  prometheus.Histogram
	misses       prometheus.Counter
	redeliveries prometheus.Counter
	restarts     *prometheus.CounterVec
}

func New() *Metrics {
	registry := prometheus.NewRegistry()
	with := promauto.With(prometheus.WrapRegistererWithPrefix("reprobox_", registry))
	seconds := []float64{0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300}
	m := &Metrics{
		with:         with,
		registry:     registry,
		runs:         with.NewCounterVec(prometheus.CounterOpts{Name: "runs_total", Help: "Runs that this node ended."}, []string{"status"}),
		runSeconds:   with.NewHistogram(prometheus.HistogramOpts{Name: "run_seconds", Help: "How long a run took.", Buckets: seconds}),
		waitSeconds:  with.NewHistogram(prometheus.HistogramOpts{Name: "queue_wait_seconds", Help: "How long a run waited for a worker.", Buckets: seconds}),
		misses:       with.NewCounter(prometheus.CounterOpts{Name: "misses_total", Help: "Requests that a card could not answer."}),
		redeliveries: with.NewCounter(prometheus.CounterOpts{Name: "redeliveries_total", Help: "Runs taken over from a process that died."}),
		restarts:     with.NewCounterVec(prometheus.CounterOpts{Name: "browser_restarts_total", Help: "Browsers that were replaced."}, []string{"reason"}),
	}
	for _, status := range []evidence.Status{evidence.Passed, evidence.Failed, evidence.Stopped, evidence.Errored} {
		m.runs.WithLabelValues(string(status))
	}
	return m
}

// Gatherer is what Prometheus reads.
func (m *Metrics) Gatherer() prometheus.Gatherer { return m.registry }

// Gauge adds a figure that is read whenever it is asked for.
func (m *Metrics) Gauge(name, help string, read func() float64) {
	m.with.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, read)
}

func (m *Metrics) RunStarted(run evidence.Run) {
	m.waitSeconds.Observe(time.Since(run.CreatedAt).Seconds())
}

func (m *Metrics) RunTakenOver() { m.redeliveries.Inc() }

func (m *Metrics) RunEnded(run evidence.Run) {
	m.runs.WithLabelValues(string(run.Status)).Inc()
	m.misses.Add(float64(len(run.Misses)))
	if run.WallMS > 0 {
		m.runSeconds.Observe(float64(run.WallMS) / 1000)
	}
}

func (m *Metrics) BrowserRestarted(reason string) { m.restarts.WithLabelValues(reason).Inc() }
