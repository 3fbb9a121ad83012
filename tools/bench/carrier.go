package main

import (
	"cmp"
	"fmt"
	"time"

	"smsd/internal/simulator"
	"smsd/internal/sms"
	"smsd/tools/internal/rig"
)

type protocol string

const (
	overHTTP protocol = "http"
	overSMPP protocol = "smpp"
)

// silence is how long a sender with work left may send nothing before the trial fails.
const silence = time.Minute

// carrier is the simulator, for one trial.
type carrier struct {
	*simulator.Carrier
	t        *trial
	protocol protocol
}

var withheld = simulator.Behaviour{Withhold: true}

func (t *trial) startCarrier(p protocol, b simulator.Behaviour) carrier {
	c := get(simulator.Start(simulator.Options{SMPP: loopback(0), Behaviour: b}))
	t.cleanup(c.Close)
	return carrier{c, t, p}
}

func (o options) concurrencyOver(p protocol) int {
	return cmp.Or(o.concurrency, map[protocol]int{overHTTP: 512, overSMPP: 1024}[p])
}

// provider points smsd at the carrier, with no limit on its rate.
func (c carrier) provider() rig.Provider {
	p := rig.Provider{Type: string(c.protocol), Rate: "unlimited", Concurrency: c.t.session.concurrencyOver(c.protocol)}
	if c.protocol == overSMPP {
		p.Address, p.SystemID, p.Password = c.SMPPAddress(), "bench", "bench"
	} else {
		p.URL = c.URL()
	}
	return p
}

// await polls, as the carrier's own times give the figures. It returns the counts that satisfied reached.
func (c carrier) await(reached func(simulator.Stats) bool) (stats simulator.Stats) {
	progress, changed := 0, time.Now()
	c.t.await(func() bool {
		if stats = c.Stats(); stats.Arrivals+stats.Receipts > progress {
			progress, changed = stats.Arrivals+stats.Receipts, time.Now()
		}
		if time.Since(changed) > silence {
			must(fmt.Errorf("the carrier has heard nothing for %v, after %d arrivals", silence, stats.Arrivals))
		}
		return reached(stats)
	})
	return stats
}

func (c carrier) awaitArrivals(n int) simulator.Stats {
	return c.await(func(s simulator.Stats) bool { return s.Arrivals >= n })
}

// awaitAll returns the time at which the last of a list arrived.
func (c carrier) awaitAll(l list) time.Time {
	segments := l.count * sms.Measure(l.text(l.first)).Segments
	return c.await(func(s simulator.Stats) bool { return s.Segments >= segments }).Last
}

// release starts answering a sender that has the whole list waiting, and times
// the messages that had not yet arrived, up to the answer to the last.
func (c carrier) release(l list, latency time.Duration) figure {
	early := 0
	for arrived := c.awaitArrivals(1).Arrivals; arrived > early; arrived = c.Stats().Arrivals {
		early = arrived
		c.t.sleep(200 * time.Millisecond) // the sender is still filling its window
	}
	m := c.t.startMeter()
	c.Set(simulator.Behaviour{Latency: latency})
	return m.rate("drain", l.count-early, c.awaitAll(l).Add(latency))
}
