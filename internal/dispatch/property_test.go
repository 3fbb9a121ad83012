package dispatch_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"smsd/internal/app"
	"smsd/internal/dispatch"
	"smsd/internal/outbox"
	"smsd/internal/schedule"
	"smsd/internal/sms"
)

// Daemons come, freeze and go, the carrier answers at random, and an operator meddles.
func TestPromisesHoldWhateverHappens(t *testing.T) {
	settings := table("[messages]", "cap = '4/day'") +
		retries("max_attempts = 3", "backoff = '50ms'", "max_backoff = '200ms'", "lease = '1s'") +
		gateway("main", "100/s", "concurrency = 4", "cooldown = '100ms'", "price = 1", "weight = 2") +
		gateway("backup", "unlimited", "concurrency = 2", "cooldown = '100ms'", "price = 1", "weight = 1")
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			onBoth(t, settings, func(t *testing.T, w *world) {
				r := rand.New(rand.NewPCG(seed, 0))
				w.change("poor", app.Change{Budget: new(sms.Money(15_000_000))})
				w.answer(erratic(r))
				queued := meddle(w, r)
				w.answer(always(ok))
				w.change("paused", app.Change{Paused: new(false)})
				time.Sleep(second)
				w.drain()

				report := w.status()
				equal(t, "messages", report.Counts.Total(), queued)
				equal(t, "left without a reason", report.Counts.Unfinished(), report.WaitingFor(schedule.Capped)+report.WaitingFor(schedule.OverBudget))
				reached := w.calls().where(func(c call) bool { return c.class == sms.Accepted || c.class == sms.InDoubt })
				equal(t, "cost", report.Cost, sms.Money(1_000_000).Times(len(reached)))
				between(t, "sends within the budget", len(reached.where(says("poor"))), 0, 15)
				between(t, "sends within the cap", len(reached.where(says("capped"))), 0, 4)
				texts := reached.perMessage()
				check(t, w.EachMessage(t.Context(), outbox.Filter{}, func(m app.Message) error {
					if n, wentOut := texts[m.ID], m.State == sms.Sent || m.State == sms.Unknown; n > 1 || wentOut != (n == 1) {
						t.Errorf("message %d went out %d times, and is %s (%s)", m.ID, n, m.State, m.Error)
					}
					return nil
				}))
			})
		})
	}
}

func erratic(r *rand.Rand) script {
	outcomes := append(slices.Repeat([]sms.Outcome{ok, ok, ok, serverError}, 6), badNumber, noAnswer, badPassword,
		retryAfter(50*ms), scoped(retryAfter(200*ms), sms.ScopeRecipient), scoped(badPassword, sms.ScopeCountry))
	draws := r.Perm(1000)
	return func(c call) sms.Outcome {
		draw := draws[c.n%len(draws)]
		time.Sleep(time.Duration(draw%47) * ms)
		return outcomes[draw%len(outcomes)]
	}
}

// meddle returns how many messages it queued, once all its daemons have stopped.
func meddle(w *world, r *rand.Rand) (queued int64) {
	start := func() *daemon {
		freezeIn := r.IntN(30)
		return w.startWith(dispatch.Options{Observe: func(string, sms.Class, time.Duration) {
			if freezeIn--; freezeIn == 0 {
				time.Sleep(1500 * ms) // longer than its lease
			}
		}})
	}
	drafts := []sms.Draft{plain, in("poor"), in("paused"), in("cancelled"), {Phone: someone, Content: "capped"}}
	daemons := []*daemon{start(), start(), start()}
	for range 60 {
		switch time.Sleep(time.Duration(r.IntN(100)) * ms); r.IntN(10) {
		case 0:
			i := r.IntN(len(daemons))
			daemons[i].stop()
			daemons[i] = start()
		case 1:
			w.change("paused", app.Change{Paused: new(r.IntN(2) == 0)})
		case 2:
			check(w.t, w.Store.CancelCampaign(w.t.Context(), "cancelled"))
		case 3:
			must(w.Retry(w.t.Context(), outbox.Filter{State: []sms.State{sms.Failed, sms.Expired, sms.Cancelled}[r.IntN(3)]}))(w.t)
		default:
			draft := drafts[r.IntN(len(drafts))]
			if draft.Priority = r.IntN(2); r.IntN(4) == 0 {
				draft.ExpiresAt = time.Now().Add(200 * ms)
			}
			queued += int64(len(w.queue(1+r.IntN(8), draft)))
		}
	}
	for _, d := range daemons {
		d.stop()
	}
	return queued
}
