package dispatch

import (
	"context"
	"os"
	"time"

	"smsd/internal/outbox"
	"smsd/internal/sms"
)

// The lease is renewed often enough for status to be current, and well before it lapses.
const (
	busyRenewal = time.Second
	idleRenewal = 5 * time.Second
)

// lease covers all of this daemon's claims. Renewing it also publishes the daemon's state.
type lease struct {
	id       outbox.DaemonID
	length   time.Duration
	claims   uint32
	renewed  time.Time
	held     bool
	report   outbox.Daemon  // as last published
	finished map[string]int // since then, by campaign
}

func newLease(length time.Duration, now sms.Instant, campaigns []string) lease {
	host, _ := os.Hostname() // it is only a label
	return lease{
		id: outbox.NewDaemonID(), length: length, renewed: time.Now(), finished: map[string]int{},
		report: outbox.Daemon{Host: host, PID: os.Getpid(), Started: now, Campaigns: campaigns},
	}
}

func (l *lease) nextClaim() int64 {
	l.claims++
	return l.id.Claim(l.claims)
}

func (d *Dispatcher) untilRenewal() time.Duration {
	l, every := &d.lease, idleRenewal
	if len(l.finished) > 0 || len(l.report.Rates) > 0 || d.Mode != Forever {
		every = busyRenewal
	}
	for _, g := range d.gates {
		if _, published := l.report.Down[g.Name]; published != g.isDown() {
			return 0
		}
	}
	if !l.held {
		return 0
	}
	return min(every, l.length/4) - time.Since(l.renewed)
}

// renewLease does nothing unless it is time. It returns what it published.
func (d *Dispatcher) renewLease(tx *outbox.Tx) *outbox.Daemon {
	l := &d.lease
	if d.untilRenewal() > 0 {
		return nil
	}
	report := l.report
	report.Seen, report.Rates, report.Down = tx.Now, l.rates(), d.downProviders(tx)
	tx.Renew(l.id, tx.Now.Add(l.length), report)
	// A daemon that was itself cut off gives the others time to come back too.
	if time.Since(l.renewed) < l.length/2 {
		tx.Sync()
		d.recoverLapsed(tx)
	}
	return &report
}

// rates blends the last stretch with those before, so that a slow campaign has a steady figure.
func (l *lease) rates() map[string]float64 {
	const memory, negligible = 4 * time.Second, 0.005
	elapsed := max(time.Since(l.renewed), time.Millisecond).Seconds()
	weight := elapsed / (elapsed + memory.Seconds())
	if len(l.report.Rates) == 0 {
		weight = 1 // beside others a new campaign eases in, or the sum would pass the provider's rate
	}
	rates := map[string]float64{}
	for campaign, n := range l.finished {
		rates[campaign] = weight * float64(n) / max(elapsed, busyRenewal.Seconds()/4)
	}
	for campaign, earlier := range l.report.Rates {
		if rates[campaign] += (1 - weight) * earlier; rates[campaign] < negligible {
			delete(rates, campaign)
		}
	}
	return rates
}

func (d *Dispatcher) downProviders(tx *outbox.Tx) map[string]string {
	down := map[string]string{}
	for _, g := range d.gates {
		_, wasDown := d.lease.report.Down[g.Name]
		switch isDown := g.isDown(); {
		case isDown:
			if down[g.Name] = g.failure; !wasDown {
				d.announce(tx, sms.ProviderDown, sms.HoldKey{Provider: g.Name}, g.failure)
			}
		case wasDown:
			d.announce(tx, sms.ProviderBack, sms.HoldKey{Provider: g.Name}, "")
		}
	}
	return down
}

func (d *Dispatcher) recoverLapsed(tx *outbox.Tx) {
	rows := tx.Lapsed()
	for _, row := range rows {
		row.Explain("the daemon stopped during the send", "")
		d.inDoubt(tx, row, d.view.Providers[row.Provider])
	}
	if len(rows) > 0 {
		d.Log.Warn().Int("messages", len(rows)).Msg("a daemon stopped with sends in flight, which may have gone out")
	}
}

func (d *Dispatcher) renewed(report *outbox.Daemon) {
	if l := &d.lease; report != nil {
		l.report, l.renewed, l.held = *report, time.Now().Add(-d.store.Now().Sub(report.Seen.Time())), true
		clear(l.finished)
		d.workers.dismissIdle()
	}
}

func (d *Dispatcher) leave(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	// If this fails the lease runs out by itself.
	d.trouble.Report(d.store.Turn(ctx, &d.view, func(tx *outbox.Tx) { tx.Leave(d.lease.id) }))
	d.trouble.Report(d.store.AnnounceFinished(ctx))
}
