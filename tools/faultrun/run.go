//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"smsd/internal/simulator"
	"smsd/internal/sms"
	"smsd/internal/testenv"
	"smsd/tools/internal/rig"
)

const (
	lease   = 3 * time.Second
	timeout = 5 * time.Second
	latency = 20 * time.Millisecond
)

// plan says what a fault run does.
type plan struct {
	seed                            uint64
	database                        string
	messages, faults, daemons, rate int
	resend                          bool
	only                            []string // names of faults; empty is all
}

// run is a fault run under way.
type run struct {
	plan
	*site
	storage *storage
	logf    func(format string, args ...any)

	mu       sync.Mutex
	fleet    []member
	evidence evidence
	struck   map[string]int
}

// member is a daemon that should be running.
type member struct {
	*rig.Daemon
	listen string
}

func (p plan) validate() error {
	switch {
	case p.daemons < 2:
		return errors.New("-daemons must be at least 2")
	case p.rate < 1 || p.faults < 1:
		return errors.New("-rate and -faults must be at least 1")
	case p.messages < 100*p.faults || p.messages > rig.People:
		return fmt.Errorf("-messages must be from 100 for each fault to %d", rig.People)
	default:
		return nil
	}
}

func (p plan) run(ctx context.Context, binary, dir string, logf func(string, ...any)) (_ *result, err error) {
	if err := p.validate(); err != nil {
		return nil, err
	}
	r := &run{plan: p, logf: logf, struck: map[string]int{}, fleet: make([]member, p.daemons), evidence: newEvidence(p.messages)}
	r.evidence.rate = sms.Rate{Count: p.rate, Per: time.Second}
	if r.storage, err = openStorage(p.database, filepath.Join(dir, "db"), 512<<20+p.messages*4<<10); err != nil {
		return nil, err
	}
	defer r.storage.close()
	if r.site, err = newSite(ctx, binary, dir, r.storage.url, simulator.Options{Seed: p.seed, Behaviour: usual()}); err != nil {
		return nil, err
	}
	defer r.close()
	if err := r.setUp(ctx); err != nil {
		return nil, err
	}

	began, gauges := time.Now(), newGauges(r.fleet[0], r.storage)
	watching, stopWatching := context.WithCancel(ctx)
	var watchers sync.WaitGroup
	watchers.Go(func() { gauges.sample(watching) })
	r.sendCallbacksTo(r.fleet[0])
	watchers.Go(func() { r.balanceCallbacks(watching) })
	watchers.Go(func() { r.evidence.stalls = watchStalls(watching) })
	err = r.playRounds(ctx)
	stopWatching()
	watchers.Wait()
	if err != nil {
		return nil, err
	}
	took := time.Since(began)
	for _, m := range r.fleet {
		if err := m.Stop(ctx); err != nil {
			return nil, err
		}
	}
	if err := r.gather(ctx, &r.evidence); err != nil {
		return nil, err
	}
	result := &result{plan: p, took: took, struck: r.struck, gauges: gauges, verdict: r.evidence.check()}
	gauges.check(result.broken)
	return result, nil
}

func (r *run) setUp(ctx context.Context) (err error) {
	r.config.Database.URL = r.storage.proxiedURL()
	r.config.Dispatch.Lease = lease.String()
	if r.resend {
		r.config.Dispatch.OnUnknown = "resend"
	}
	r.provider().Rate, r.provider().Timeout = r.evidence.rate.String(), timeout.String()
	if r.cli, err = r.smsd("cli"); err != nil {
		return err
	}
	if _, err := r.db.ExecContext(ctx, `CREATE TABLE shop_order (id INT PRIMARY KEY)`); err != nil {
		return err
	}
	for seat := range r.fleet {
		if err := r.seat(ctx, seat); err != nil {
			return err
		}
	}
	return nil
}

// seat starts a daemon in a place of the fleet.
func (r *run) seat(ctx context.Context, seat int) error {
	listen := fmt.Sprint("127.0.0.1:", testenv.FreePort())
	r.config.Server = rig.Server{Listen: listen, Token: token}
	d, err := r.join(ctx, nil)
	if err == nil {
		r.locked(func() { r.fleet[seat] = member{d, listen} })
	}
	return err
}

func (r *run) locked(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
}

// balanceCallbacks sends receipts and replies to each daemon in turn, frozen or not.
func (r *run) balanceCallbacks(ctx context.Context) {
	for n := 0; sleep(ctx, 100*time.Millisecond) == nil; n++ {
		r.locked(func() {
			if m := r.fleet[n%len(r.fleet)]; m.Running() {
				r.sendCallbacksTo(m)
			}
		})
	}
}

func (r *run) sendCallbacksTo(m member) {
	r.carrier.SetCallbackURL("http://" + m.listen + "/callbacks/" + providerName + "/" + token)
}

// playRounds queues a backlog, and then in each round some more messages, while
// one fault strikes the machines and another the carrier.
func (r *run) playRounds(ctx context.Context) error {
	strikes, err := r.script()
	if err != nil {
		return err
	}
	backlog, rounds := r.messages/5, len(strikes[0])
	if err := r.importList(ctx, 0, backlog); err != nil {
		return err
	}
	fed := func(round int) int { return (r.messages - backlog) * round / rounds }
	for round := range rounds {
		// Suppressed, refused and unknown messages never reach a phone.
		if err := r.awaitReceived(ctx, fed(round)*9/10); err != nil {
			return err
		}
		traffic := r.carrier.Stats().Received + 1
		group, ctx := errgroup.WithContext(ctx)
		group.Go(func() error { return r.feed(ctx, round, backlog+fed(round), fed(round+1)-fed(round)) })
		for _, hand := range strikes {
			if round < len(hand) {
				group.Go(func() error { return r.strike(ctx, hand[round], traffic) })
			}
		}
		if err := errors.Join(group.Wait(), r.checkFleet(ctx)); err != nil {
			return err
		}
	}
	if err := r.awaitFinished(ctx); err != nil {
		return err
	}
	return r.awaitReceipts(ctx)
}

func (r *run) checkFleet(ctx context.Context) error {
	for _, m := range r.fleet {
		if !m.Running() {
			return errors.Join(errExited, m.Wait(ctx))
		}
	}
	return nil
}

func (r *run) awaitReceipts(ctx context.Context) error {
	return errors.Join(
		retry(ctx, "every receipt to be acknowledged", func() (err error) {
			acknowledged := r.carrier.Stats().Receipts
			r.locked(func() {
				if acknowledged < r.evidence.receiptsIssued {
					err = fmt.Errorf("%d of %d were", acknowledged, r.evidence.receiptsIssued)
				}
			})
			return err
		}),
		r.awaitNoRow(ctx, "early receipts to be matched", `SELECT 1 FROM sms_receipt LIMIT 1`),
	)
}
