package dispatch_test

import (
	"fmt"
	"testing"
	"time"

	"smsd/internal/app"
	"smsd/internal/schedule"
	"smsd/internal/sms"
)

func TestOutageLongerThanTheRetryScheduleFailsNothing(t *testing.T) {
	settings := retries("max_attempts = 3", "backoff = '100ms'", "max_backoff = '400ms'") + gateway("main", "20/s", "cooldown = '500ms'")
	onBoth(t, settings, func(t *testing.T, w *world) {
		w.queue(8, plain)
		w.answer(always(serverError))
		w.start()
		time.Sleep(20 * second)
		between(t, "requests: five, and the probes", len(w.calls()), 35, 45)
		w.expectProvider(app.ProviderDown, serverError.Reason)

		w.answer(always(ok))
		time.Sleep(2 * second)
		w.expectSentOnce(8)
		w.expectProvider(app.ProviderOK, "")
	})
}

func TestProbesPreferUntriedMessages(t *testing.T) {
	onSQLite(t, retries("backoff = '100ms'")+gateway("main", "unlimited", "concurrency = 1", "cooldown = '1s'"), func(t *testing.T, w *world) {
		w.queue(5, sms.Draft{Content: "poison", Priority: 1})
		untried := w.queue(10, plain)
		w.answer(when(says("poison"), serverError))
		w.start()
		time.Sleep(900 * ms)
		equal(t, "requests", len(w.calls()), 5)
		w.expectWaiting(waits{schedule.ProviderDown: 15})
		w.expectMessage(untried[0], sms.Queued, 0)
		time.Sleep(300 * ms)
		equal(t, "the probe", w.calls()[5].Key.ID, untried[0])
	})
}

func TestBreakerOpensByRatio(t *testing.T) {
	for failEvery, state := range map[int]app.ProviderState{2: app.ProviderDown, 3: app.ProviderOK} {
		t.Run(fmt.Sprint("one in ", failEvery), func(t *testing.T) {
			onSQLite(t, oneByOne, func(t *testing.T, w *world) {
				w.queue(40, plain)
				w.answer(when(func(c call) bool { return (c.n+1)%failEvery == 0 }, serverError))
				w.start()
				time.Sleep(second)
				w.expectProvider(state, "")
				equal(t, "requests", len(w.calls()), 20*(failEvery-1))
			})
		})
	}
}

func TestRefusedProbeIsFollowedByAnother(t *testing.T) {
	onSQLite(t, gateway("main", "unlimited", "concurrency = 1", "cooldown = '1s'", "breaker_failures = 1"), func(_ *testing.T, w *world) {
		w.queue(5, plain)
		w.answer(inTurn(serverError, badNumber))
		w.start()
		time.Sleep(1300 * ms)
		w.expect(counts{sms.Queued: 1, sms.Failed: 1, sms.Sent: 3})
	})
}

func TestUnknownProbesDoubleTheCooldownAndRiskTheLeastUrgent(t *testing.T) {
	settings := retries("backoff = '1s'", "max_backoff = '4s'") + gateway("main", "unlimited", "concurrency = 1", "cooldown = '1s'")
	onBoth(t, settings, func(t *testing.T, w *world) {
		w.queue(10, sms.Draft{Content: "urgent", Priority: 5})
		w.queue(10, saying("bulk"))
		w.answer(when(func(c call) bool { return c.n < 9 }, noAnswer))
		w.start()
		time.Sleep(17 * second)
		w.expect(counts{sms.Unknown: 9, sms.Sent: 11})
		for i, want := range []time.Duration{second, 2 * second, 4 * second, 4 * second, 4 * second} {
			between(t, fmt.Sprint("cooldown ", i), w.calls().gaps()[4+i], want, want+150*ms)
		}
		equal(t, "the probes, and the next message", w.calls()[5:11].texts(), "[urgent bulk bulk bulk bulk urgent]")
	})
}

// The times are a tenth of the defaults, so six minutes stand for an hour.
func TestAnHourOfHangsCostsTheSendsInFlightAndAFewProbes(t *testing.T) {
	settings := retries("max_backoff = '6m'") + gateway("main", "100/s", "concurrency = 20", "timeout = '3s'", "cooldown = '1s'")
	onSQLite(t, settings, func(t *testing.T, w *world) {
		w.queue(100, plain)
		w.answer(after(3*second, always(noAnswer)))
		w.start()
		time.Sleep(6 * time.Minute)
		lost := len(w.calls())
		between(t, "requests", lost, 25, 20+4+10)
		w.expect(counts{sms.Unknown: int64(lost), sms.Queued: int64(100 - lost)})
	})
}

func TestFiveFailuresInARowOpenTheBreakerHoweverFarApart(t *testing.T) {
	for name, test := range map[string]struct {
		settings string
		delay    time.Duration
	}{
		"one worker that hangs": {gateway("main", "unlimited", "concurrency = 1", "cooldown = '5m'"), 30 * second},
		"a slow rate":           {gateway("main", "2/m", "cooldown = '5m'"), 0},
	} {
		t.Run(name, func(t *testing.T) {
			onSQLite(t, test.settings, func(_ *testing.T, w *world) {
				w.queue(20, plain)
				w.answer(after(test.delay, always(noAnswer)))
				w.start()
				time.Sleep(160 * second)
				w.expect(counts{sms.Unknown: 5, sms.Queued: 15})
				w.expectProvider(app.ProviderDown, noAnswer.Reason)
			})
		})
	}
}
