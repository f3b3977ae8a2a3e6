package api

import (
	"strconv"
	"sync"

	"github.com/labstack/echo/v4"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

var processMetrics = sync.OnceValue(func() *prometheus.Registry {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return registry
})

// traffic counts the requests of one server.
type traffic struct {
	registry *prometheus.Registry
	requests *prometheus.CounterVec
}

func newTraffic() *traffic {
	t := &traffic{registry: prometheus.NewRegistry(), requests: prometheus.NewCounterVec(
		prometheus.CounterOpts{Name: "reprobox_requests_total", Help: "Requests that this node answered."}, []string{"route", "status"})}
	t.registry.MustRegister(t.requests)
	return t
}

// count stands outside of logRequests, which turns an error into its status.
func (t *traffic) count(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		defer func() { t.requests.WithLabelValues(c.Path(), strconv.Itoa(c.Response().Status)).Inc() }()
		return next(c)
	}
}

func (h handlers) GetMetrics(c echo.Context) error {
	all := prometheus.Gatherers{h.appliance.Metrics.Gatherer(), h.traffic.registry, processMetrics()}
	promhttp.HandlerFor(all, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError}).ServeHTTP(c.Response(), c.Request())
	return nil
}
