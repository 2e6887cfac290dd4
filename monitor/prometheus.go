package monitor

import (
	"cmp"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/gsqld/gsqld/column"
)

// NewMetricsHandler serves the metrics of the database, the Go runtime and the process in Prometheus format.
// It counts the statements that end after this call.
func NewMetricsHandler(m *Monitor) http.Handler {
	durations := prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name: "gsql_statement_duration_seconds", Help: "How long statements took, by where their plans ran.",
		Buckets: prometheus.ExponentialBuckets(0.0001, 4, 11),
	}, []string{"engine"})
	failures := prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "gsql_statement_errors_total", Help: "Statements that failed.",
	}, []string{"sqlstate"})
	m.AddObserver(func(r *Record) {
		durations.WithLabelValues(cmp.Or(r.Engine(), "none")).Observe(r.Duration.Seconds())
		if r.Code != "" {
			failures.WithLabelValues(string(r.Code)).Inc()
		}
	})
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		durations, failures, prometheus.CollectorFunc(func(out chan<- prometheus.Metric) { emitMetrics(m.CollectMetrics(), out) }),
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
	)
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}

func emitMetrics(metrics Metrics, out chan<- prometheus.Metric) {
	gauge := func(name, help string, value int64) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, nil), prometheus.GaugeValue, float64(value))
	}
	sessions := prometheus.NewDesc("gsql_sessions", "Open sessions.", []string{"state"}, nil)
	for state, count := range metrics.SessionsByState {
		out <- prometheus.MustNewConstMetric(sessions, prometheus.GaugeValue, float64(count), string(state))
	}
	rejections := prometheus.NewDesc("gsql_sessions_refused_total", "Clients that were denied a session.", nil, nil)
	out <- prometheus.MustNewConstMetric(rejections, prometheus.CounterValue, float64(metrics.RejectedSessions))
	gauge("gsql_host_memory_bytes", "What statements and host leases hold of --memory.", metrics.HostUsed)
	gauge("gsql_host_memory_limit_bytes", "The value of --memory.", metrics.HostLimit)
	gauge("gsql_leases", "Open leases.", metrics.LeaseCount)
	gauge("gsql_lease_bytes", "What open leases hold, on the host and the GPU.", metrics.LeaseBytes)
	gauge("gsql_gpu_up", "1 if queries can use a GPU.", column.BoolInt(metrics.HasGPU && metrics.GPUFailure == nil))
	gauge("gsql_gpu_memory_bytes", "What the server has taken of the GPU's memory.", metrics.GPUMemory.Held)
	gauge("gsql_gpu_memory_resident_bytes", "The part of that in resident columns.", metrics.GPUMemory.Resident)
	gauge("gsql_gpu_memory_idle_bytes", "The part of that kept for reuse.", metrics.GPUMemory.Idle)
	gauge("gsql_gpu_memory_limit_bytes", "The value of --gpu-memory.", metrics.GPUMemory.Limit)
}
