package appliance

import (
	"context"
	"math"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/reprobox/reprobox/cardstore/evidence"
)

// metrics count what this process does. docs/operations.md lists them.
type metrics struct {
	registry     *prometheus.Registry
	runs         *prometheus.CounterVec
	runSeconds   prometheus.Histogram
	waitSeconds  prometheus.Histogram
	misses       prometheus.Counter
	redeliveries prometheus.Counter
	restarts     *prometheus.CounterVec
}

func newMetrics(a *Appliance) *metrics {
	registry := prometheus.NewRegistry()
	with := promauto.With(prometheus.WrapRegistererWithPrefix("reprobox_", registry))
	seconds := []float64{0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300}
	m := &metrics{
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
	gauge := func(name, help string, read func() float64) {
		with.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, read)
	}
	gauge("queue_depth", "Runs that wait or are under way, on all nodes.", a.queueDepth)
	gauge("runs_under_way", "Runs that this node is working on.", func() float64 { return float64(len(a.running.all())) })
	gauge("stages_open", "Stages and captures that are open on this node.", func() float64 { return float64(a.browsers.Load()) })
	gauge("tunnels_open", "Tunnels that end on this node.", func() float64 { return float64(len(a.tunnels.all())) })
	return m
}

// Metrics returns this appliance's Prometheus metrics.
func (a *Appliance) Metrics() prometheus.Gatherer { return a.metrics.registry }

func (m *metrics) runEnded(run evidence.Run) {
	m.runs.WithLabelValues(string(run.Status)).Inc()
	m.misses.Add(float64(len(run.Misses)))
	if run.WallMS > 0 {
		m.runSeconds.Observe(float64(run.WallMS) / 1000)
	}
}

func (m *metrics) browserRestarted(reason string) { m.restarts.WithLabelValues(reason).Inc() }

// queueDepth is NaN during an outage, so that the other metrics are still served.
func (a *Appliance) queueDepth() float64 {
	const patience = 3 * time.Second
	ctx, cancel := context.WithTimeout(a.life, patience)
	defer cancel()
	q, err := a.runQueue()
	if err != nil {
		return math.NaN()
	}
	depth, err := q.Depth(ctx)
	if err != nil {
		return math.NaN()
	}
	return float64(depth)
}
