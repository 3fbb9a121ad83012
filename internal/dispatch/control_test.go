package dispatch_test

import (
	"testing"
	"time"

	"smsd/internal/app"
	"smsd/internal/outbox"
	"smsd/internal/provider"
	"smsd/internal/schedule"
	"smsd/internal/sms"
)

func TestPausingFiveTimesSendsEachOnce(t *testing.T) {
	onBoth(t, gateway("main", "unlimited", "concurrency = 20"), func(t *testing.T, w *world) {
		w.queue(500, in("sale"))
		w.answer(after(90*ms, always(ok)))
		w.start()
		for range 5 {
			time.Sleep(350 * ms)
			w.change("sale", app.Change{Paused: new(true)})
			paused := time.Now()
			time.Sleep(second)
			equal(t, "requests while paused", len(w.calls().since(paused.Add(ms))), 0)
			w.expectWaiting(waits{schedule.Paused: int64(500 - len(w.calls()))})
			w.change("sale", app.Change{Paused: new(false)})
		}
		time.Sleep(2 * second)
		w.expectSentOnce(500)
	})
}

func TestCancelWithdrawsWhatIsQueuedAndNothingLater(t *testing.T) {
	onBoth(t, gateway("main", "10/s"), func(t *testing.T, w *world) {
		w.queue(50, in("sale"))
		w.start()
		time.Sleep(950 * ms)
		equal(t, "cancelled", must(w.Cancel(t.Context(), "sale"))(t), 40)
		w.queueOne(in("sale"))
		time.Sleep(second)
		w.expect(counts{sms.Sent: 11, sms.Cancelled: 40})

		must(w.Retry(t.Context(), outbox.Filter{State: sms.Cancelled}))(t)
		time.Sleep(5 * second)
		w.expectSentOnce(51)
	})
}

func TestSendThatFailsAfterACancelIsNotRetried(t *testing.T) {
	onBoth(t, retries("backoff = '100ms'")+atOnce, func(t *testing.T, w *world) {
		w.queue(3, in("sale"))
		w.answer(after(second, inTurn(serverError, tooFast)))
		w.start()
		time.Sleep(500 * ms)
		must(w.Cancel(t.Context(), "sale"))(t)
		time.Sleep(3 * second)
		w.expect(counts{sms.Sent: 1, sms.Cancelled: 2})
		equal(t, "requests", len(w.calls()), 3)
	})
}

func TestDaemonFinishesAnInterruptedCancel(t *testing.T) {
	onBoth(t, atOnce, func(t *testing.T, w *world) {
		w.queue(5, in("sale"))
		check(t, w.Store.CancelCampaign(t.Context(), "sale"))
		w.expectWaiting(waits{schedule.Cancelling: 5})
		w.drain()
		w.expect(counts{sms.Cancelled: 5})
	})
}

func TestOneMessageCanBeCancelled(t *testing.T) {
	onBoth(t, gateway("main", "1/s"), func(t *testing.T, w *world) {
		ids := w.queue(3, plain)
		w.start()
		time.Sleep(500 * ms)
		must(w.CancelMessage(t.Context(), ids[1]))(t)
		time.Sleep(second)
		w.expect(counts{sms.Sent: 2, sms.Cancelled: 1})
		w.expectMessage(ids[1], sms.Cancelled, 0)
	})
}

func TestStopReachesQueuedMessagesButNotEssentialOnes(t *testing.T) {
	onBoth(t, gateway("main", "1/s"), func(t *testing.T, w *world) {
		w.change("login", app.Change{Essential: new(true)})
		w.queue(4, sms.Draft{Phone: someone, Content: "sale"})
		w.answer(inTurn(ok, serverError))
		w.start()
		time.Sleep(1500 * ms)
		check(t, w.Receive(t.Context(), "main", provider.Inbound{Replies: []sms.Reply{{From: someone, Text: " Stop. "}}}))
		w.insert("+1 (202) 555-9999", "sale")
		w.queueOne(sms.Draft{Phone: someone, Campaign: "login", Content: "code"})
		time.Sleep(4 * second)
		w.expect(counts{sms.Sent: 2, sms.Suppressed: 4})
		equal(t, "requests", w.calls().texts(), "[sale sale code]")
	})
}
