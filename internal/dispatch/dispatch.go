// Package dispatch is the loop: it pulls rows as the limiter and the breaker
// allow, sends each to a provider, and deletes or reschedules it.
package dispatch

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"smsd/internal/config"
	"smsd/internal/logs"
	"smsd/internal/outbox"
	"smsd/internal/provider"
	"smsd/internal/schedule"
	"smsd/internal/sms"
)

// Mode says when Run returns.
type Mode int

// The modes.
const (
	Forever Mode = iota
	Drain        // when nothing is due, in flight or awaiting a retry
	Once         // after one send
)

// Options adjust a Dispatcher. The zero value serves every campaign for ever.
type Options struct {
	Mode      Mode
	Campaigns []string
	Log       zerolog.Logger
	// Observe, if set, is told of each answer.
	Observe func(provider string, class sms.Class, took time.Duration)
}

// Dispatcher sends what is in one outbox. Any number may share a database.
type Dispatcher struct {
	Options
	store     *outbox.Store
	config    *config.Config
	gates     []*gate
	scheduler *schedule.Scheduler
	workers   workers
	answers   chan *send
	released  chan []*send
	rechecked sync.Map          // lanes checked against these settings
	texted    outbox.Recipients // within the period of the cap
	trouble   *logs.Trouble

	// The rest belongs to the goroutine that called Run.
	view               outbox.View
	lease              lease
	unrecorded         []*send
	inHand             int  // rows pulled and not yet recorded
	recovering         bool // the last turn failed
	stopping           bool
	stuck              error
	commitLag          lag
	lastTurn, lastSend time.Duration // how long they took
}

// New takes an open provider for each one in the settings, by name.
func New(store *outbox.Store, cfg *config.Config, providers map[string]provider.Provider, options Options) *Dispatcher {
	d := &Dispatcher{Options: options, store: store, config: cfg, trouble: logs.NewTrouble(options.Log, "reach the outbox")}
	routes, concurrency := Routes(cfg), 0
	for i, settings := range cfg.Providers {
		d.gates = append(d.gates, newGate(settings, providers[settings.Name], routes[i], cfg.Dispatch.MaxBackoff))
		concurrency += settings.Concurrency
	}
	d.scheduler = schedule.New(routes, options.Campaigns)
	d.workers = newWorkers(d.work)
	d.answers, d.released = make(chan *send, concurrency), make(chan []*send, 1)
	d.lease = newLease(cfg.Dispatch.Lease, sms.InstantOf(store.Now()), options.Campaigns)
	return d
}

// Run sends until ctx ends or the mode is satisfied. It then finishes and
// records the sends in flight. A drain that cannot finish returns a *StuckError.
func (d *Dispatcher) Run(ctx context.Context) error {
	stopBackground := d.startBackground(ctx)
	defer stopBackground()
	for !d.stopping || d.inHand > 0 {
		if d.awaitWork(ctx) {
			if err := d.takeTurn(ctx); err != nil {
				return err
			}
		}
	}
	d.leave(ctx)
	return d.stuck
}

// takeTurn records the answers that are in and pulls a row for each free
// worker, all in one commit. Only then does it let the workers send.
func (d *Dispatcher) takeTurn(ctx context.Context) error {
	began, answered := time.Now(), d.gatherAnswers()
	var pulled [][]*send
	var beat *outbox.Daemon
	err := d.store.Turn(context.WithoutCancel(ctx), &d.view, func(tx *outbox.Tx) {
		d.record(tx, answered)
		beat = d.renewLease(tx)
		pulled = d.pull(tx)
	})
	d.trouble.Report(err)
	if err != nil {
		return d.keep(answered, slices.Concat(pulled...), err)
	}
	d.recovering, d.lastTurn = false, time.Since(began)
	d.send(pulled)
	d.release(answered)
	d.renewed(beat)
	return nil
}

// keep holds answers until the database is back. The failed commit may have
// claimed the pulled rows after all, so they are given back unsent.
func (d *Dispatcher) keep(answered, pulled []*send, cause error) error {
	if !d.lease.held && d.inHand == 0 && outbox.IsDenied(cause) {
		return cause
	}
	d.unrecorded, d.recovering = answered, true
	for _, s := range pulled {
		d.hear(s)
	}
	if d.stopping && time.Since(d.lease.renewed) > 2*d.lease.length {
		return fmt.Errorf("%d outcomes could not be recorded, and will be reported as unknown: %w", len(d.unrecorded), cause)
	}
	time.Sleep(retryPause)
	return nil
}

const retryPause = 100 * time.Millisecond

func (d *Dispatcher) startBackground(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	for _, g := range d.gates {
		running.Go(func() { d.pace(g) })
	}
	running.Go(d.logAnswers)
	for _, c := range d.chores() {
		running.Go(func() { c.repeat(ctx, d.Log) })
	}
	return func() {
		cancel()
		for _, g := range d.gates {
			close(g.paced)
		}
		close(d.released)
		running.Wait()
		close(d.workers.stop)
	}
}
