package dispatch_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"smsd/internal/app"
	"smsd/internal/dispatch"
	"smsd/internal/schedule"
	"smsd/internal/sms"
)

func (w *world) expectStuck(cause string) {
	w.t.Helper()
	err := w.tryDrain()
	if stuck, is := errors.AsType[*dispatch.StuckError](err); !is || !strings.Contains(stuck.Cause, cause) {
		w.t.Fatalf("the drain returned %v, want it stuck on %q", err, cause)
	}
}

func TestDrainLeavesWhatIsNotDue(t *testing.T) {
	onBoth(t, atOnce, func(t *testing.T, w *world) {
		w.change("paused", app.Change{Paused: new(true)})
		w.change("closed", app.Change{Window: window(t, "03:00-04:00")})
		for _, draft := range []sms.Draft{plain, in("paused"), in("closed"), {SendAt: time.Now().Add(time.Minute)}} {
			w.queueOne(draft)
		}
		began := time.Now()
		w.drain()
		between(t, "time taken", time.Since(began), latency, 200*ms)
		w.expectWaiting(waits{schedule.Paused: 1, schedule.OutsideHours: 1, schedule.Scheduled: 1})
	})
}

func TestDrainWaitsForChecksRetriesAndThrottles(t *testing.T) {
	onBoth(t, oneByOne, func(_ *testing.T, w *world) {
		for range 3 {
			w.insert(someone, "hello")
		}
		w.answer(inTurn(serverError, retryAfter(2*second), scoped(retryAfter(3*second), sms.ScopeRecipient)))
		w.drain()
		w.expectSentOnce(3)
	})
}

func TestDrainWaitsForAnotherDaemonsSends(t *testing.T) {
	onBoth(t, atOnce, func(_ *testing.T, w *world) {
		w.queueOne(plain)
		w.answer(after(2*second, always(ok)))
		w.start()
		time.Sleep(100 * ms)
		w.drain()
		w.expectSentOnce(1)
	})
}

func TestDrainWaitsForADeadDaemonsLease(t *testing.T) {
	onBoth(t, retries("lease = '3s'")+atOnce, func(_ *testing.T, w *world) {
		w.queueOne(plain)
		w.startFreezing(6 * second)
		w.drain()
		w.expect(counts{sms.Unknown: 1})
	})
}

func TestDrainNamesAWrongPasswordAndTheNextProbesIt(t *testing.T) {
	onBoth(t, gateway("main", "20/s", "cooldown = '2s'"), func(_ *testing.T, w *world) {
		w.queue(10, plain)
		w.answer(always(badPassword))
		w.expectStuck("provider main is held: HTTP 401")
		time.Sleep(second)
		w.expectStuck("provider main is held: HTTP 401")
		w.expect(counts{sms.Queued: 10})

		time.Sleep(second)
		w.answer(always(ok))
		w.drain()
		w.expectSentOnce(10)
	})
}

var twoAttempts = retries("max_attempts = 2", "backoff = '200ms'", "max_backoff = '1s'")

func TestDrainIsStuckOnALastAttemptThatKeepsFailing(t *testing.T) {
	onBoth(t, twoAttempts+gateway("main", "unlimited", "cooldown = '1s'"), func(_ *testing.T, w *world) {
		w.queue(3, plain)
		w.answer(always(serverError))
		w.expectStuck("last attempt keeps failing: HTTP 500")
		w.expect(counts{sms.Queued: 3})

		w.answer(always(ok))
		w.drain()
		w.expectSentOnce(3)
	})
}

func TestDrainEndsWhenAnOldHoldMeetsAnOutage(t *testing.T) {
	onSQLite(t, twoAttempts+gateway("main", "unlimited", "cooldown = '1s'"), func(_ *testing.T, w *world) {
		w.queueOne(plain)
		w.answer(always(badPassword))
		w.expectStuck(badPassword.Reason)
		time.Sleep(second)
		w.answer(always(serverError))
		w.expectStuck(serverError.Reason)
	})
}

func TestDrainGivesALastAttemptToAHealthyProvider(t *testing.T) {
	onSQLite(t, retries("max_attempts = 1")+atOnce+backup, func(_ *testing.T, w *world) {
		w.queue(3, plain)
		w.answer(when(via("main"), serverError))
		w.drain()
		w.expectSentOnce(3)
	})
}

func TestDrainServesOnlyTheCampaignsNamed(t *testing.T) {
	onSQLite(t, gateway("main", "unlimited", "countries = ['US']"), func(t *testing.T, w *world) {
		w.queue(2, in("a"))
		w.queue(2, in("b"))
		w.queueOne(sms.Draft{Campaign: "b", Phone: british})
		check(t, w.startWith(dispatch.Options{Mode: dispatch.Drain, Campaigns: []string{"a"}}).wait())
		equal(t, "sent", w.calls().texts(), "[a a]")
	})
}

func TestOnceSendsOneMessage(t *testing.T) {
	onSQLite(t, gateway("uk", "unlimited", "countries = ['GB']")+atOnce, func(t *testing.T, w *world) {
		once := func() { check(t, w.startWith(dispatch.Options{Mode: dispatch.Once}).wait()) }
		once()
		w.queue(2, plain)
		w.queue(2, sms.Draft{Phone: british})
		once()
		w.expect(counts{sms.Sent: 1, sms.Queued: 3})
	})
}
