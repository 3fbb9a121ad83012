package main

import (
	"cmp"
	"fmt"
	"time"

	"smsd/internal/simulator"
)

// workload is a full queue and the carrier that it drains to.
type workload struct {
	protocol protocol
	size     int
	latency  time.Duration
	window   int // zero leaves each sender its best
}

var (
	httpDrain = workload{protocol: overHTTP, size: 60_000}
	smppDrain = workload{protocol: overSMPP, size: 100_000}
	slowDrain = workload{protocol: overHTTP, size: 40_000, latency: 100 * time.Millisecond, window: 1000}
)

// count is enough to leave most of the queue waiting when the window is full.
func (w workload) count(t *trial) int {
	return t.scaled(w.size, 3*max(w.window, t.session.concurrencyOver(w.protocol), t.session.window, kannelSMPPWindow))
}

func (w workload) install(t *trial, s *site) (*smsd, carrier) {
	c := t.startCarrier(w.protocol, withheld)
	p := c.provider()
	p.Concurrency = cmp.Or(w.window, p.Concurrency)
	return t.install(s, p), c
}

// drain imports a list, and times it out of smsd just as it is timed out of Kannel.
func (w workload) drain(t *trial, s *site) figure {
	return w.drainWith(w.install(t, s))
}

func (w workload) drainWith(d *smsd, c carrier) figure {
	l := d.newList(w.count(d.t))
	d.queue(l)
	d.start()
	rate := c.release(l, w.latency)
	d.finish(c, l)
	return rate
}

func (w workload) versusKannel(ratios byEngine) func(*trial) {
	return func(t *trial) { t.report(w.drain(t, t.newSite()).over("drain").aim(ratios[t.backend.engine])) }
}

func slowProvider(t *trial) { t.report(slowDrain.drain(t, t.newSite()).aim(atLeast(9000))) }

// prompt sets smsd up on a new site, with a carrier that answers at once.
func (t *trial) prompt(p protocol) (*smsd, carrier) {
	c := t.startCarrier(p, simulator.Behaviour{})
	return t.install(t.newSite(), c.provider()), c
}

func (d *smsd) limit(rate int) { d.config.Providers[0].Rate = fmt.Sprintf("%d/s", rate) }

func holdRate(rate int) func(*trial) {
	return func(t *trial) {
		d, c := t.prompt(overHTTP)
		d.limit(rate)
		l := d.newList(rate * t.scaled(5, 2))
		d.queue(l)
		m := d.start()
		m.began = c.awaitArrivals(1).First
		held := m.rate("sent", l.count-1, c.awaitAll(l))
		d.finish(c, l)
		t.report(held)
		t.report(figure{label: "share of the rate", value: 100 * held.value / float64(rate), unit: percent, target: atLeast(98)})
		t.report(figure{label: "fullest second", value: float64(100*c.Stats().FullestSecond) / float64(rate), unit: percent, target: atMost(102)})
	}
}
