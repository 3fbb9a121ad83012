package dispatch_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"smsd/internal/app"
	"smsd/internal/schedule"
	"smsd/internal/sms"
)

func TestAcceptedMessageIsRecorded(t *testing.T) {
	onBoth(t, gateway("main", "unlimited", "price = 0.0079", "sender = 'Acme'"), func(t *testing.T, w *world) {
		id := w.queueOne(sms.Draft{Phone: someone, Content: threeParts})
		w.drain()
		w.expectMessage(id, sms.Sent, 1)
		request, m := w.calls()[0], w.message(id)
		equal(t, "request", fmt.Sprint(request.To, request.From, request.Text), someone+"Acme"+threeParts)
		equal(t, "provider and its id", m.Provider+" "+m.ProviderID, "main p0")
		equal(t, "cost", m.Cost, 3*7900)
	})
}

func TestConcurrencyIsReachedAndNotPassed(t *testing.T) {
	onBoth(t, gateway("main", "unlimited", "concurrency = 32"), func(t *testing.T, w *world) {
		w.queue(300, plain)
		w.drain()
		w.expectSentOnce(300)
		equal(t, "most in flight", w.mostInFlight(), 32)
	})
}

func TestOneWorkerKeepsStrictOrder(t *testing.T) {
	onBoth(t, oneByOne, func(t *testing.T, w *world) {
		for i, phone := range slices.Repeat([]string{someone, british, chinese}, 3) { // three lanes
			w.queueOne(sms.Draft{Phone: phone, Content: fmt.Sprint(i)})
		}
		w.answer(inTurn(ok, ok, tooFast))
		w.drain()
		equal(t, "order", w.calls().texts(), "[0 1 2 2 3 4 5 6 7 8]")
		equal(t, "most in flight", w.mostInFlight(), 1)
	})
}

func TestBadNumbersFailAloneAndLeaveTheBreakerClosed(t *testing.T) {
	onBoth(t, gateway("main", "100/s"), func(t *testing.T, w *world) {
		bad := w.queue(20, saying("bad"))
		w.queue(100, plain)
		w.answer(when(says("bad"), badNumber))
		w.drain()
		w.expect(counts{sms.Failed: 20, sms.Sent: 100})
		w.expectMessage(bad[0], sms.Failed, 1)
		equal(t, "error", w.message(bad[0]).Error, badNumber.Reason)
		equal(t, "requests", len(w.calls()), 120)
		between(t, "time taken", w.calls().span(), second, 1250*ms)
	})
}

func TestAHundredIdenticalRefusalsHoldTheProvider(t *testing.T) {
	onBoth(t, oneByOne, func(t *testing.T, w *world) {
		w.queue(130, plain)
		w.answer(always(badNumber))
		w.start()
		time.Sleep(15 * second)
		w.expect(counts{sms.Failed: 100, sms.Queued: 30})
		equal(t, "requests, with one probe", len(w.calls()), 101)
		w.expectProvider(app.ProviderHeld, badNumber.Reason)
		w.expectWaiting(waits{schedule.ProviderHeld: 30})

		w.answer(always(ok))
		time.Sleep(8 * second)
		w.expect(counts{sms.Failed: 100, sms.Sent: 30})
		w.expectProvider(app.ProviderOK, "")
	})
}

func TestLiftingAHoldForRefusalsStartsTheCountAgain(t *testing.T) {
	onSQLite(t, oneByOne, func(t *testing.T, w *world) {
		w.queue(130, plain)
		w.answer(always(badNumber))
		w.start()
		time.Sleep(2 * second)
		equal(t, "holds lifted", must(w.Store.LiftHolds(t.Context(), "main"))(t), 1)
		time.Sleep(2 * second)
		w.expect(counts{sms.Failed: 130})
	})
}

func TestVariedRefusalsHoldNothing(t *testing.T) {
	onSQLite(t, oneByOne, func(_ *testing.T, w *world) {
		w.queue(110, plain)
		w.answer(func(c call) sms.Outcome {
			return sms.Outcome{Class: sms.Permanent, Reason: fmt.Sprint("code ", c.n/99)}
		})
		w.drain()
		w.expect(counts{sms.Failed: 110})
		w.expectProvider(app.ProviderOK, "")
	})
}

func TestProvidersOptOutListsTheNumber(t *testing.T) {
	onBoth(t, oneByOne+gateway("backup", "unlimited"), func(t *testing.T, w *world) {
		w.queue(3, sms.Draft{Phone: someone})
		w.answer(when(via("main"), unsubscribe))
		w.drain()
		w.expect(counts{sms.Suppressed: 3})
		equal(t, "requests", len(w.calls()), 1)
		equal(t, "listed", must(w.Person(t.Context(), someone))(t).OptedOut, true)
	})
}

func TestBackoffDoublesUpToItsLimit(t *testing.T) {
	settings := retries("backoff = '500ms'", "max_backoff = '3s'") + gateway("main", "unlimited", "breaker_failures = 9")
	onSQLite(t, settings, func(t *testing.T, w *world) {
		id := w.queueOne(plain)
		w.answer(when(func(c call) bool { return c.try < 5 }, serverError))
		w.start()
		time.Sleep(100 * ms)
		w.expectMessage(id, sms.Queued, 1)
		w.expectWaiting(waits{schedule.BackingOff: 1})
		time.Sleep(11 * second)
		w.expectMessage(id, sms.Sent, 6)
		gaps := w.calls().gaps()
		for i, want := range []time.Duration{500 * ms, second, 2 * second, 3 * second, 3 * second} {
			between(t, fmt.Sprint("wait ", i), gaps[i]-latency, want*8/10-ms, min(want*12/10, 3*second)+ms)
		}
	})
}

func TestRetriesAreSpreadOut(t *testing.T) {
	onSQLite(t, gateway("main", "unlimited", "breaker_failures = 99"), func(t *testing.T, w *world) {
		w.queue(19, plain)
		w.answer(when(firstTry, serverError))
		w.drain()
		w.expectSentOnce(19)
		between(t, "spread of the retries", w.calls()[19:].span(), 300*ms, 1210*ms)
	})
}

func TestOneFailingMessageDoesNotHoldUpTheRest(t *testing.T) {
	onBoth(t, retries("max_attempts = 4", "backoff = '200ms'")+gateway("main", "20/s", "concurrency = 1"), func(t *testing.T, w *world) {
		poison := w.queueOne(saying("poison"))
		for i := range 50 {
			w.queueOne(sms.Draft{SendAt: time.Now().Add(time.Duration(i+1) * 50 * ms)})
		}
		w.answer(when(says("poison"), serverError))
		w.drain()
		w.expect(counts{sms.Sent: 50, sms.Failed: 1})
		w.expectMessage(poison, sms.Failed, 4)
		equal(t, "requests", len(w.calls()), 54)
		between(t, "time taken", w.calls().span(), 2500*ms, 2800*ms)
	})
}

func TestLastAttemptIsSpentOnlyOnceTheProviderWorks(t *testing.T) {
	settings := retries("max_attempts = 2", "backoff = '1s'", "max_backoff = '1s'") + gateway("main", "unlimited", "breaker_failures = 99")
	onBoth(t, settings, func(_ *testing.T, w *world) {
		poison := w.queueOne(saying("poison"))
		w.answer(when(says("poison"), serverError))
		w.start()
		for len(w.calls()) < 6 {
			time.Sleep(50 * ms)
		}
		time.Sleep(300 * ms) // between two tries, whatever the jitter
		w.expectMessage(poison, sms.Queued, 1)
		w.queueOne(plain)
		time.Sleep(2 * second)
		w.expectMessage(poison, sms.Failed, 2)
	})
}

func TestMaxAttemptsZeroRetriesUntilSuccess(t *testing.T) {
	settings := retries("max_attempts = 0", "backoff = '100ms'", "max_backoff = '100ms'") + gateway("main", "unlimited", "breaker_ratio = 1")
	onSQLite(t, settings, func(_ *testing.T, w *world) {
		id := w.queueOne(saying("stubborn"))
		for i := range 40 {
			w.queueOne(sms.Draft{SendAt: time.Now().Add(time.Duration(i) * 80 * ms)})
		}
		w.answer(when(func(c call) bool { return c.Text == "stubborn" && c.try < 25 }, serverError))
		w.drain()
		w.expectMessage(id, sms.Sent, 26)
	})
}

func TestMaxAttemptsOneFailsAtOnce(t *testing.T) {
	onSQLite(t, retries("max_attempts = 1")+oneByOne, func(t *testing.T, w *world) {
		ids := w.queue(3, plain)
		w.answer(inTurn(ok, serverError))
		w.drain()
		w.expectMessage(ids[1], sms.Failed, 1)
		equal(t, "requests", len(w.calls()), 3)
	})
}

func TestMaxAttemptsOneSurvivesAnOutage(t *testing.T) {
	onSQLite(t, retries("max_attempts = 1", "backoff = '1s'")+gateway("main", "50/s", "cooldown = '1s'"), func(_ *testing.T, w *world) {
		w.queue(20, plain)
		w.answer(always(serverError))
		w.start()
		time.Sleep(5 * second)
		w.answer(always(ok))
		time.Sleep(4 * second)
		w.expectSentOnce(20)
	})
}
