package dispatch_test

import (
	"slices"
	"testing"
	"time"

	"smsd/internal/sms"
)

func TestSlowRateKeepsEveryGap(t *testing.T) {
	onBoth(t, gateway("main", "1/2s"), func(t *testing.T, w *world) {
		w.queue(3, plain)
		w.drain()
		w.queue(2, plain)
		w.drain() // a new daemon must wait for the last one's slot to end
		equal(t, "requests", len(w.calls()), 5)
		for _, gap := range w.calls().gaps() {
			between(t, "gap", gap, 2*second, 2*second+ms)
		}
	})
}

func TestRateCountsSegments(t *testing.T) {
	onBoth(t, gateway("main", "10/s"), func(t *testing.T, w *world) {
		w.queue(30, saying(threeParts))
		w.drain()
		w.expectSentOnce(30)
		between(t, "time taken", w.calls().span(), 8700*ms, 8800*ms)
	})
}

func TestHighRateIsReachedAndNotPassed(t *testing.T) {
	onSQLite(t, gateway("main", "2000/s"), func(t *testing.T, w *world) {
		w.queue(300, plain)
		w.drain()
		w.expectSentOnce(300)
		between(t, "time taken", w.calls().span(), 149*ms, 153*ms)
	})
}

func TestNoBurstAfterIdlingOrAnOutage(t *testing.T) {
	onBoth(t, retries("backoff = '100ms'")+gateway("main", "10/s", "cooldown = '3s'"), func(t *testing.T, w *world) {
		w.start()
		time.Sleep(3 * second)
		w.answer(when(func(c call) bool { return c.n >= 5 && c.n < 10 }, serverError))
		w.queue(25, plain)
		time.Sleep(8 * second)
		w.expectSentOnce(25)
		between(t, "outage", slices.Max(w.calls().gaps()), 3*second, 3400*ms)
		between(t, "shortest gap", slices.Min(w.calls().gaps()), 100*ms, 101*ms)
	})
}

func TestLittleIsClaimedAhead(t *testing.T) {
	onSQLite(t, gateway("main", "100/s"), func(t *testing.T, w *world) {
		w.queue(100, plain)
		w.start()
		for range 10 {
			time.Sleep(73 * ms)
			between(t, "claimed: 50 ms of the rate, and those in flight", w.status().Counts[sms.Sending], 1, 8)
		}
	})
}

func TestSlowCommitsKeepTheRate(t *testing.T) {
	for name, test := range map[string]struct {
		commitTime func(turn int64) time.Duration
		longest    time.Duration
	}{
		"all of them": {func(int64) time.Duration { return 30 * ms }, 1150 * ms},
		"one in five": {func(turn int64) time.Duration { return []time.Duration{ms, ms, ms, ms, 40 * ms}[turn%5] }, 1300 * ms},
	} {
		t.Run(name, func(t *testing.T) {
			onSQLite(t, gateway("main", "200/s"), func(t *testing.T, w *world) {
				w.queue(200, plain)
				w.commitTime = test.commitTime
				w.drain()
				w.expectSentOnce(200)
				between(t, "time taken", w.calls().span(), 985*ms, test.longest)
			})
		})
	}
}
