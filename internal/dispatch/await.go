package dispatch

import (
	"context"
	"time"

	"smsd/internal/sms"
)

// drainPoll is how often a drain looks at other daemons' sends.
const drainPoll = 100 * time.Millisecond

// awaitWork reports whether there is a turn to take. If not, it first sleeps
// until something happens that may change that.
func (d *Dispatcher) awaitWork(ctx context.Context) bool {
	d.stopping = d.stopping || ctx.Err() != nil
	if len(d.unrecorded) > 0 || len(d.answers) > 0 || d.untilRenewal() <= 0 {
		return true
	}
	sleep, changed, done := d.untilRenewal(), d.store.Changed(), ctx.Done()
	if d.stopping {
		if d.inHand == 0 {
			return false
		}
		changed, done = nil, nil
	} else if full := d.untilRoom(); full > 0 && (d.Mode == Forever || d.inHand > 0) {
		sleep, changed = min(sleep, full), nil
	} else if err := d.store.Refresh(ctx, &d.view); err != nil {
		d.trouble.Report(err)
		sleep, changed = retryPause, nil
	} else if sleep = min(sleep, d.untilPull()); sleep <= 0 {
		return true
	} else if d.Mode != Forever && d.inHand == 0 {
		if d.stopping = d.drained(ctx); d.stopping {
			return false
		}
		sleep = min(sleep, drainPoll)
	}
	timer := time.NewTimer(sleep)
	defer timer.Stop()
	select {
	case s := <-d.answers:
		d.hear(s)
	case <-changed:
	case <-done:
	case <-timer.C:
	}
	return false
}

// untilRoom is the least time before any provider has a worker and a slot, if no
// answer comes first. Until then it does not matter what is written to the queue.
func (d *Dispatcher) untilRoom() time.Duration {
	sleep := stalledAfter // a throttled provider's share grows with time
	for _, g := range d.gates {
		if d.freeWorkers(g) > 0 {
			sleep = min(sleep, g.slots(d.view.Providers[g.Name], d.store.Now(), d.commitLag.lead()).untilNeeded())
		}
	}
	return sleep
}

// untilPull is how long it will be before a provider can take a row, if no answer or write comes first.
func (d *Dispatcher) untilPull() time.Duration {
	now := d.store.Now()
	due, wake := d.scheduler.Due(&d.view.Board, sms.InstantOf(now))
	sleep := time.Hour
	if wake != sms.Never {
		sleep = wake.Time().Sub(now)
	}
	if len(due) == 0 {
		return sleep
	}
	for _, g := range d.gates {
		sleep = min(sleep, g.update())
	}
	for _, g := range d.gates {
		if d.freeWorkers(g) == 0 {
			continue
		}
		for range d.scheduler.Picks(&d.view.Board, due, g.route, sms.InstantOf(now)) {
			sleep = min(sleep, g.slots(d.view.Providers[g.Name], now, d.commitLag.lead()).untilNeeded())
			break
		}
	}
	return sleep
}

func (d *Dispatcher) freeWorkers(g *gate) int {
	if d.Mode == Once {
		return min(g.freeWorkers(), 1-d.inHand)
	}
	return g.freeWorkers()
}
