package dispatch_test

import (
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"smsd/internal/app"
	"smsd/internal/dispatch"
	"smsd/internal/schedule"
	"smsd/internal/sms"
)

// startThree returns a function that counts the daemons that have sent something.
func (w *world) startThree() (working func() int) {
	var sent [3]atomic.Bool
	for i := range sent {
		w.startWith(dispatch.Options{Observe: func(string, sms.Class, time.Duration) { sent[i].Store(true) }})
	}
	return func() (n int) {
		for i := range sent {
			if sent[i].Load() {
				n++
			}
		}
		return n
	}
}

func TestDaemonsShareOneRate(t *testing.T) {
	onBoth(t, gateway("main", "50/s", "concurrency = 2"), func(t *testing.T, w *world) {
		w.queue(100, plain)
		w.answer(after(30*ms, always(ok)))
		working := w.startThree()
		time.Sleep(2500 * ms)
		w.expectSentOnce(100)
		between(t, "daemons at work", working(), 2, 3)
		between(t, "shortest gap", slices.Min(w.calls().gaps()), 20*ms, 21*ms)
		between(t, "time taken", w.calls().span(), 1980*ms, 2100*ms)
	})
}

func TestDaemonsShareAThrottle(t *testing.T) {
	onBoth(t, gateway("main", "5/s"), func(t *testing.T, w *world) {
		w.queue(8, plain)
		w.answer(inTurn(ok, retryAfter(3*second)))
		w.startThree()
		time.Sleep(7 * second)
		w.expectSentOnce(8)
		between(t, "pause", w.calls().gaps()[1], 3*second, 3100*ms)
	})
}

func TestDaemonsShareAHoldAndItsProbes(t *testing.T) {
	onBoth(t, gateway("main", "5/s", "cooldown = '1s'"), func(t *testing.T, w *world) {
		w.queue(8, plain)
		w.answer(always(badPassword))
		w.startThree()
		time.Sleep(4500 * ms)
		equal(t, "requests: one, and the probes", len(w.calls()), 5)
		w.answer(always(ok))
		time.Sleep(3 * second)
		w.expectSentOnce(8)
	})
}

func TestDaemonsShareACap(t *testing.T) {
	onBoth(t, table("[messages]", "cap = '5/day'")+gateway("main", "unlimited", "concurrency = 2"), func(t *testing.T, w *world) {
		w.queue(20, sms.Draft{Phone: someone})
		w.answer(after(500*ms, always(ok)))
		working := w.startThree()
		time.Sleep(3 * second)
		w.expect(counts{sms.Sent: 5, sms.Queued: 15})
		w.expectWaiting(waits{schedule.Capped: 15})
		equal(t, "daemons at work", working(), 3)
	})
}

func TestDaemonsShareABudget(t *testing.T) {
	onBoth(t, gateway("main", "unlimited", "concurrency = 8", "price = 0.1"), func(t *testing.T, w *world) {
		w.change("sale", app.Change{Budget: new(sms.Money(3_000_000))})
		w.queue(60, in("sale"))
		w.answer(after(500*ms, always(ok)))
		working := w.startThree()
		time.Sleep(3 * second)
		w.expect(counts{sms.Sent: 30, sms.Queued: 30})
		w.expectWaiting(waits{schedule.OverBudget: 30})
		equal(t, "daemons at work", working(), 3)
	})
}

func TestStoppingFinishesTheSendsInFlight(t *testing.T) {
	onBoth(t, retries("lease = '1s'")+gateway("main", "unlimited", "concurrency = 10"), func(t *testing.T, w *world) {
		w.queue(30, plain)
		w.answer(after(3*second, always(ok)))
		d := w.start()
		time.Sleep(second)
		d.stop()
		w.expect(counts{sms.Sent: 10, sms.Queued: 20})
		equal(t, "daemons listed", len(w.status().Daemons), 0)
	})
}
