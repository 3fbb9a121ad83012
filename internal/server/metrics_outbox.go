package server

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"smsd/internal/app"
)

// reportTimeout is under Prometheus's own, so that a dead database still leaves a scrape.
const reportTimeout = 5 * time.Second

var (
	databaseUp    = describe("database_up", "1 if the outbox could be read for this scrape.")
	messageCount  = describe("messages", "Messages in each state, across all daemons.", "state")
	waitingCount  = describe("queue_waiting_messages", "Queued messages that are kept back, by the reason.", "reason")
	queueAge      = describe("queue_age_seconds", "How long the oldest due message has waited, among those that no rule keeps back.")
	providerState = describe("provider_state", "1 for a provider's present state; down is an open breaker.", "provider", "state")
	partialHolds  = describe("provider_partial_holds", "Senders, templates and countries that are held or throttled at a provider.", "provider")
	daemonCount   = describe("daemons", "Dispatchers that hold a lease on this outbox.")
)

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("smsd_"+name, help, labels, nil)
}

// outboxCollector turns the status report into gauges.
type outboxCollector struct {
	app atomic.Pointer[app.App]

	mu     sync.Mutex
	status *app.Status // nil if the database did not answer
	stale  time.Time
}

// report reuses its answer for ten times as long as it took, so that scrapes
// of a huge queue use a tenth of one connection at most.
func (c *outboxCollector) report() *app.Status {
	c.mu.Lock()
	defer c.mu.Unlock()
	if began := time.Now(); began.After(c.stale) {
		ctx, cancel := context.WithTimeout(context.Background(), reportTimeout)
		defer cancel()
		c.status, _ = c.app.Load().Status(ctx, "") // the dispatcher logs the cause
		c.stale = time.Now().Add(min(10*time.Since(began), 10*time.Second))
	}
	return c.status
}

func (c *outboxCollector) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{databaseUp, messageCount, waitingCount, queueAge, providerState, partialHolds, daemonCount} {
		out <- desc
	}
}

func (c *outboxCollector) Collect(out chan<- prometheus.Metric) {
	gauge := func(desc *prometheus.Desc, value float64, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
	}
	status := c.report()
	if gauge(databaseUp, oneIf(status != nil)); status == nil {
		return
	}
	for state, n := range status.Counts {
		gauge(messageCount, float64(n), string(state))
	}
	for _, waiting := range status.Waiting {
		gauge(waitingCount, float64(waiting.Messages), string(waiting.Reason))
	}
	var age time.Duration
	if status.OldestDue != 0 {
		age = max(0, status.Time.Sub(status.OldestDue))
	}
	gauge(queueAge, age.Seconds())
	gauge(daemonCount, float64(len(status.Daemons)))
	for _, p := range status.Providers {
		for _, state := range []app.ProviderState{app.ProviderOK, app.ProviderThrottled, app.ProviderDown, app.ProviderHeld} {
			gauge(providerState, oneIf(p.State == state), p.Name, string(state))
		}
		gauge(partialHolds, float64(len(p.Partial)), p.Name)
	}
}
