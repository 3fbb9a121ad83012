// Package hooks delivers stored events to a receiver, at least once each.
package hooks

import (
	"context"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"smsd/internal/config"
	"smsd/internal/logs"
	"smsd/internal/outbox"
)

const (
	concurrency    = 64
	requestTimeout = 15 * time.Second
	pollEvery      = 200 * time.Millisecond
	lastChance     = 2 * time.Second // for what is due when the daemon stops

	// No request starts after startWithin, so each ends while its event is still leased.
	lease       = time.Minute
	startWithin = lease / 2
)

// Run delivers a hook's events until ctx ends, and then for a moment more if any are due.
func Run(ctx context.Context, store *outbox.Store, hook config.Hook, log zerolog.Logger) {
	log = log.With().Str("hook", hook.Name).Logger()
	receiver, err := newReceiver(hook)
	if err != nil {
		log.Error().Err(err).Msg("cannot deliver events")
		return
	}
	defer receiver.close()
	c := &courier{
		store: store, hook: hook.Name, receiver: receiver, log: log,
		receiverTrouble: logs.NewTrouble(log, "deliver events"),
		storeTrouble:    logs.NewTrouble(log, "reach the stored events"),
		taken:           make(chan attempt, widestWindow),
		ended:           make(chan attempt, widestWindow),
		pace:            pace{window: narrowestWindow},
	}

	overtime, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	var workers sync.WaitGroup
	for range concurrency {
		workers.Go(func() { c.work(overtime) })
	}
	for ctx.Err() == nil {
		c.take(ctx)
		c.gather(ctx)
		c.settle(ctx)
	}

	defer time.AfterFunc(lastChance, cancel).Stop()
	c.flush(overtime)
	close(c.taken)
	workers.Wait()
	close(c.ended)
	for a := range c.ended {
		c.unsettled = append(c.unsettled, a)
	}
	closing, stop := context.WithTimeout(context.WithoutCancel(ctx), lastChance)
	defer stop()
	c.settle(closing)
}

// courier carries one hook's events from the outbox to its workers, and their results back.
type courier struct {
	store                         *outbox.Store
	hook                          string
	receiver                      *receiver
	log                           zerolog.Logger
	receiverTrouble, storeTrouble *logs.Trouble
	taken, ended                  chan attempt

	// The rest belongs to the goroutine that called Run.
	pace      pace
	inHand    int  // taken and not yet settled
	backlog   bool // the last take left some behind
	unsettled []attempt
}

// attempt is one event's trip to the receiver.
type attempt struct {
	outbox.Event
	startBy time.Time
	made    bool
	err     error
}

func (c *courier) work(ctx context.Context) {
	for a := range c.taken {
		if time.Now().Before(a.startBy) {
			a.err = c.receiver.post(ctx, a.Event)
			a.made = a.err == nil || ctx.Err() == nil
		}
		c.ended <- a
	}
}

// take hands the workers as many due events as the pace allows.
func (c *courier) take(ctx context.Context) {
	c.backlog = false
	room := c.pace.room(c.inHand)
	if room == 0 {
		return
	}
	startBy := time.Now().Add(startWithin)
	events, err := c.store.TakeEvents(ctx, c.hook, room, lease)
	if c.storeTrouble.Report(err); err != nil {
		return
	}
	c.inHand += len(events)
	c.backlog = len(events) == room
	for _, event := range events {
		c.taken <- attempt{Event: event, startBy: startBy}
	}
}

// gather collects results until the next poll or, with a backlog, until half the window is free.
func (c *courier) gather(ctx context.Context) {
	poll := time.After(pollEvery)
	for !c.backlog || c.inHand-len(c.unsettled) > c.pace.window/2 {
		select {
		case a := <-c.ended:
			c.unsettled = append(c.unsettled, a)
		case <-poll:
			return
		case <-ctx.Done():
			return
		}
	}
}

// flush delivers until nothing is due or the receiver fails. One that is resting gets another chance.
func (c *courier) flush(ctx context.Context) {
	c.pace.wake()
	for c.take(ctx); c.inHand > 0 && ctx.Err() == nil; c.take(ctx) {
		c.gather(ctx)
		c.settle(ctx)
	}
}

// settle records the results so far, or keeps them until the database is back.
func (c *courier) settle(ctx context.Context) {
	if len(c.unsettled) == 0 {
		return
	}
	v := judge(c.unsettled, c.store.Now())
	err := c.store.SettleEvents(ctx, v.done, v.retry)
	if c.storeTrouble.Report(err); err != nil {
		return
	}
	c.inHand -= len(c.unsettled)
	c.unsettled = nil
	if v.delivered > 0 {
		c.pace.quicken()
	} else if v.failure != nil {
		c.pace.rest()
	}
	if v.delivered > 0 || v.failure != nil {
		c.receiverTrouble.Report(v.failure)
	}
	if v.dropped > 0 {
		c.log.Error().Err(v.failure).Int("events", v.dropped).Msg("gave up on events that are three days old")
	}
}
