package dispatch

import (
	"context"
	"time"

	"github.com/rs/zerolog"

	"smsd/internal/logs"
	"smsd/internal/outbox"
	"smsd/internal/schedule"
	"smsd/internal/sms"
)

// chore is work beside the loop. Every daemon does all of them, and each is safe to repeat.
type chore struct {
	name  string
	every time.Duration
	do    func(context.Context) error
}

func (d *Dispatcher) chores() []chore {
	tidier := &tidier{Dispatcher: d, scheduler: schedule.New(Routes(d.config), nil), scanAfter: map[int64]time.Time{}}
	return []chore{
		{"check new rows", beat, d.intake},
		{"clear cancelled and expired rows", 12 * beat, tidier.tidy},
		{"match early receipts", 6 * beat, d.store.MatchParked},
		{"read recent recipients", 12 * beat, d.learnRecipients},
		{"announce finished campaigns", 12 * beat, d.store.AnnounceFinished},
		{"clear abandoned imports", outbox.ImportLease, d.store.ClearAbandoned},
		{"drop old records", 5 * time.Minute, d.dropOld},
	}
}

// Chores keep to one beat, since waking up is most of what an idle daemon costs.
const beat = 85 * time.Millisecond

func (c chore) untilNext() time.Duration {
	return c.every - time.Duration(time.Now().UnixNano())%beat
}

func (c chore) repeat(ctx context.Context, log zerolog.Logger) {
	trouble := logs.NewTrouble(log, c.name)
	for timer := time.NewTimer(0); ; timer.Reset(c.untilNext()) {
		select {
		case <-ctx.Done():
			return
		case <-timer.C:
			if err := c.do(ctx); ctx.Err() == nil {
				trouble.Report(err)
			}
		}
	}
}

// intake also wakes the loop when another process has written.
func (d *Dispatcher) intake(ctx context.Context) error {
	unchecked, err := d.store.Peek(ctx)
	if !unchecked || err != nil {
		return err
	}
	return d.store.Intake(ctx, d.config.Checker())
}

func (d *Dispatcher) learnRecipients(ctx context.Context) error {
	limit := d.config.Messages.Cap
	if limit.Unlimited() {
		return nil
	}
	return d.store.LearnRecipients(ctx, &d.texted, sms.InstantOf(d.store.Now().Add(-limit.Per)))
}

func (d *Dispatcher) dropOld(ctx context.Context) error {
	err := d.store.DropStale(ctx, d.config.Messages.RepeatWindow)
	if retain := d.config.Database.Retain; retain > 0 && err == nil {
		_, err = d.store.Purge(ctx, sms.InstantOf(d.store.Now().Add(-retain)))
	}
	return err
}

// tidier moves rows that will never be sent from where they are.
type tidier struct {
	*Dispatcher
	scheduler *schedule.Scheduler
	view      outbox.View
	scanAfter map[int64]time.Time
}

// scanRest is how many times longer a lane rests than it took to scan for expired rows.
const scanRest = 30

func (t *tidier) tidy(ctx context.Context) error {
	if err := t.store.Refresh(ctx, &t.view); err != nil {
		return err
	}
	for id, after := range t.scanAfter {
		if time.Now().After(after) {
			delete(t.scanAfter, id)
		}
	}
	now := sms.InstantOf(t.store.Now())
	for _, lane := range t.view.Lanes {
		campaign := t.view.Campaigns[lane.Campaign]
		_, resting := t.scanAfter[lane.ID]
		var err error
		switch {
		case campaign.Withdrew(lane.LaneKey):
			err = t.store.ClearCancelled(ctx, lane.ID)
		case lane.Expires <= now && !resting:
			began := time.Now()
			err = t.store.ClearExpired(ctx, lane.ID, campaign)
			t.scanAfter[lane.ID] = time.Now().Add(min(scanRest*time.Since(began), time.Minute))
		default:
			err = t.recheck(ctx, lane, now)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// recheck gives a lane that lacks a region or a template one look under these settings.
func (t *tidier) recheck(ctx context.Context, lane *sms.Lane, now sms.Instant) error {
	if routing, _ := t.scheduler.Routing(&t.view.Board, lane, now); !lane.NoRegion && routing != schedule.NeedsTemplate {
		return nil
	}
	if _, done := t.rechecked.Load(lane.ID); done {
		return nil
	}
	err := t.store.Recheck(ctx, lane.ID, t.config.Checker())
	if err == nil {
		t.rechecked.Store(lane.ID, true)
	}
	return err
}
