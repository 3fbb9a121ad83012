package server

import (
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"smsd/internal/app"
	"smsd/internal/sms"
)

// Metrics is what /metrics shows. Labels come from the settings or from fixed lists, never from a message.
type Metrics struct {
	registry  *prometheus.Registry
	outbox    *outboxCollector
	sends     *prometheus.CounterVec
	sendTime  *prometheus.HistogramVec
	writeTime prometheus.Histogram
	callbacks *prometheus.CounterVec
	reloaded  prometheus.Gauge
}

// NewMetrics starts every count at zero.
func NewMetrics() *Metrics {
	registry := prometheus.NewRegistry()
	with := promauto.With(registry)
	m := &Metrics{
		registry: registry,
		outbox:   &outboxCollector{},
		sends: with.NewCounterVec(prometheus.CounterOpts{
			Name: "smsd_sends_total", Help: "Requests to a provider, by the class of its answer.",
		}, []string{"provider", "outcome"}),
		sendTime: with.NewHistogramVec(prometheus.HistogramOpts{
			Name: "smsd_send_duration_seconds", Help: "How long a provider took to answer.",
			Buckets: []float64{.005, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 30, 60},
		}, []string{"provider"}),
		writeTime: with.NewHistogram(prometheus.HistogramOpts{
			Name: "smsd_database_write_duration_seconds", Help: "How long a write transaction took.",
			Buckets: []float64{.001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 5, 10},
		}),
		callbacks: with.NewCounterVec(prometheus.CounterOpts{
			Name: "smsd_callbacks_total", Help: "HTTP callbacks, by what became of them.",
		}, []string{"provider", "result"}),
		reloaded: with.NewGauge(prometheus.GaugeOpts{
			Name: "smsd_config_last_reload_successful", Help: "0 if the last reload was refused.",
		}),
	}
	m.reloaded.Set(1)
	registry.MustRegister(m.outbox, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

// ObserveSend fits dispatch.Options.Observe.
func (m *Metrics) ObserveSend(provider string, class sms.Class, took time.Duration) {
	m.sends.WithLabelValues(provider, string(class)).Inc()
	m.sendTime.WithLabelValues(provider).Observe(took.Seconds())
}

// ObserveWrite fits outbox.Options.Observe.
func (m *Metrics) ObserveWrite(took time.Duration) { m.writeTime.Observe(took.Seconds()) }

// ObserveReload takes the result of reading the settings again.
func (m *Metrics) ObserveReload(err error) { m.reloaded.Set(oneIf(err == nil)) }

// watch creates each provider's series at zero, or Prometheus would miss their first increase.
func (m *Metrics) watch(a *app.App) {
	m.outbox.app.Store(a)
	for _, p := range a.Config.Providers {
		m.sendTime.WithLabelValues(p.Name)
		for _, class := range []sms.Class{sms.Accepted, sms.Permanent, sms.OptedOut, sms.Transient, sms.Throttled, sms.Account, sms.InDoubt} {
			m.sends.WithLabelValues(p.Name, string(class))
		}
		for _, result := range []callbackResult{stored, forged, unreadable, postponed} {
			m.callbacks.WithLabelValues(p.Name, string(result))
		}
	}
}

func (m *Metrics) handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
