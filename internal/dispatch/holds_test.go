package dispatch_test

import (
	"slices"
	"testing"
	"time"

	"smsd/internal/app"
	"smsd/internal/provider"
	"smsd/internal/schedule"
	"smsd/internal/sms"
)

func TestWrongPasswordHoldsTheQueueAndSpendsNothing(t *testing.T) {
	onBoth(t, retries("max_attempts = 1")+gateway("main", "20/s", "cooldown = '1s'"), func(t *testing.T, w *world) {
		ids := w.queue(6, plain)
		w.answer(always(badPassword))
		w.start()
		time.Sleep(10500 * ms)
		equal(t, "requests: one, and the probes", len(w.calls()), 11)
		w.expectProvider(app.ProviderHeld, badPassword.Reason)
		w.expectWaiting(waits{schedule.ProviderHeld: 6})

		w.answer(always(ok))
		time.Sleep(2 * second)
		w.expectSentOnce(6)
		w.expectProvider(app.ProviderOK, "")
		for _, id := range ids {
			w.expectMessage(id, sms.Sent, 1)
		}
	})
}

func TestScopedHoldKeepsBackOnlyItsOwnMessages(t *testing.T) {
	settings := gateway("main", "50/s", "cooldown = '2s'") + table("[[template]]", "name = 'code'", "text = 'Code {{n}}'", "codes = { main = 'T1' }")
	for scope, draft := range map[sms.Scope]sms.Draft{
		sms.ScopeSender:   {Content: "Hi", Sender: "Unlisted"},
		sms.ScopeTemplate: {Content: "Code 1234"},
		sms.ScopeCountry:  {Content: "Hi", Phone: british},
	} {
		t.Run(string(scope), func(t *testing.T) {
			onBoth(t, settings, func(t *testing.T, w *world) {
				w.queue(10, draft)
				w.queue(20, plain)
				w.answer(when(says(draft.Content), scoped(badPassword, scope)))
				w.start()
				time.Sleep(second)
				w.expect(counts{sms.Sent: 20, sms.Queued: 10})
				w.expectWaiting(waits{schedule.ProviderHeld: 10})
				w.expectProvider(app.ProviderOK, "")
				equal(t, "partial holds", len(w.status().Providers[0].Partial), 1)
				between(t, "refused requests", len(w.calls().answered(sms.Account)), 1, 4)

				w.answer(always(ok))
				time.Sleep(2 * second)
				w.expectSentOnce(30)
			})
		})
	}
}

func TestOneMessageCannotKeepTheProviderHeld(t *testing.T) {
	onSQLite(t, gateway("main", "20/s", "concurrency = 1", "cooldown = '500ms'"), func(_ *testing.T, w *world) {
		w.queueOne(sms.Draft{Content: "poison", Priority: 1})
		w.queue(60, plain)
		w.answer(when(says("poison"), badPassword))
		w.start()
		time.Sleep(7 * second)
		w.expect(counts{sms.Sent: 60, sms.Queued: 1})
	})
}

func TestReceiptsThatBlameTheSenderHoldIt(t *testing.T) {
	onBoth(t, atOnce, func(t *testing.T, w *world) {
		unlisted := sms.Draft{Sender: "Unlisted"}
		w.queue(sms.ReceiptStrikes, unlisted)
		w.drain()
		for _, c := range w.calls() {
			receipt := sms.Receipt{Key: c.Key, State: sms.Undelivered, Reason: "unregistered", Fault: sms.Account}
			check(t, w.Receive(t.Context(), "main", provider.Inbound{Receipts: []sms.Receipt{receipt}}))
		}
		w.queue(3, unlisted)
		w.queueOne(plain)
		w.expectStuck("unregistered")
		w.expectWaiting(waits{schedule.ProviderHeld: 3})

		time.Sleep(time.Minute)
		w.start()
		time.Sleep(second)
		w.expect(counts{sms.Undelivered: 5, sms.Sent: 2, sms.Queued: 2})
		probe := sms.Receipt{Key: w.calls()[6].Key, State: sms.Delivered}
		check(t, w.Receive(t.Context(), "main", provider.Inbound{Receipts: []sms.Receipt{probe}}))
		time.Sleep(second)
		w.expect(counts{sms.Undelivered: 5, sms.Sent: 3, sms.Delivered: 1})
	})
}

func TestRetryAfterStopsAllRequests(t *testing.T) {
	onBoth(t, gateway("main", "50/s"), func(t *testing.T, w *world) {
		ids := w.queue(20, plain)
		w.answer(inTurn(ok, retryAfter(3*second)))
		w.start()
		time.Sleep(second)
		w.expectProvider(app.ProviderThrottled, tooFast.Reason)
		w.expectWaiting(waits{schedule.Throttled: 19})
		time.Sleep(4 * second)
		between(t, "pause", w.calls().gaps()[1]-latency, 3*second, 3*second+50*ms)
		w.expectSentOnce(20)
		w.expectMessage(ids[1], sms.Sent, 1)
	})
}

func TestThrottleSlowsTheRateWhichThenRecovers(t *testing.T) {
	onSQLite(t, gateway("main", "10/s"), func(t *testing.T, w *world) {
		w.queue(90, plain)
		w.answer(inTurn(tooFast))
		w.drain()
		gaps := w.calls().gaps()
		between(t, "pause", gaps[0], second, 1050*ms)
		between(t, "first gap after it", gaps[1], 190*ms, 200*ms)
		equal(t, "last gap", gaps[len(gaps)-1], 100*ms)
		equal(t, "shortest gap", slices.Min(gaps), 100*ms)
	})
}

func TestThrottlesOfSendsInFlightTogetherSlowDownOnce(t *testing.T) {
	onSQLite(t, gateway("main", "unlimited", "concurrency = 16"), func(t *testing.T, w *world) {
		w.queue(40, plain)
		w.answer(when(func(c call) bool { return c.n < 16 }, tooFast))
		w.drain()
		resumed := w.calls()[16].at
		equal(t, "requests as the pause ends", len(w.calls().where(func(c call) bool { return c.at.Equal(resumed) })), 8)
	})
}

func TestRecipientThrottleDefersThatMessageAlone(t *testing.T) {
	onBoth(t, gateway("main", "20/s"), func(t *testing.T, w *world) {
		id := w.queueOne(plain)
		w.queue(10, plain)
		w.answer(inTurn(scoped(retryAfter(4*second), sms.ScopeRecipient)))
		w.start()
		time.Sleep(600 * ms)
		w.expect(counts{sms.Sent: 10, sms.Queued: 1})
		w.expectProvider(app.ProviderOK, "")
		time.Sleep(4 * second)
		w.expectMessage(id, sms.Sent, 1)
		between(t, "wait", w.calls().span(), 4*second, 4050*ms)
	})
}

func TestThrottleLongAfterAFailureIsOnlyAShortWait(t *testing.T) {
	onSQLite(t, oneByOne, func(_ *testing.T, w *world) {
		w.queue(2, plain)
		w.answer(inTurn(serverError, ok, tooFast))
		first := w.start()
		time.Sleep(second)
		first.stop()
		time.Sleep(time.Hour)
		w.start()
		time.Sleep(10 * second)
		w.expectSentOnce(2)
	})
}
