package dispatch_test

import (
	"testing"
	"time"

	"smsd/internal/app"
	"smsd/internal/sms"
)

func TestIdleDaemonSeesAnInsertQuickly(t *testing.T) {
	onBoth(t, atOnce, func(t *testing.T, w *world) {
		w.start()
		for i := range 5 {
			time.Sleep(313 * ms)
			inserted := time.Now()
			w.insert(someone, "hello")
			time.Sleep(200 * ms)
			between(t, "wait", w.calls()[i].at.Sub(inserted), 0, 100*ms)
		}
	})
}

func TestBlockedDaemonOnlyRenewsItsLease(t *testing.T) {
	stuckWith := func(outcome sms.Outcome) func(*world) {
		return func(w *world) {
			w.answer(always(outcome))
			w.queue(20, plain)
		}
	}
	for name, arrange := range map[string]func(*world){
		"empty":     func(*world) {},
		"scheduled": func(w *world) { w.queue(5, sms.Draft{SendAt: time.Now().Add(time.Hour)}) },
		"no route":  func(w *world) { w.queue(5, sms.Draft{Phone: british}) },
		"no region": func(w *world) { w.insert("2025559999", "hello") },
		"capped":    func(w *world) { w.queue(5, sms.Draft{Phone: someone}) },
		"rules": func(w *world) {
			w.change("paused", app.Change{Paused: new(true), TTL: new(time.Hour)})
			w.change("closed", app.Change{Window: window(w.t, "03:00-04:00")})
			w.change("poor", app.Change{Budget: new(sms.Money(1))})
			for _, campaign := range []string{"paused", "closed", "poor"} {
				w.queue(5, in(campaign))
			}
		},
		"down":      stuckWith(serverError),
		"held":      stuckWith(badPassword),
		"throttled": stuckWith(retryAfter(time.Hour)),
		"workers all busy": func(w *world) {
			w.answer(after(time.Minute, always(ok)))
			w.queue(20, plain)
		},
	} {
		t.Run(name, func(t *testing.T) {
			settings := threeADay + gateway("main", "unlimited", "concurrency = 5", "countries = ['US']", "cooldown = '5m'", "price = 1")
			onSQLite(t, settings, func(t *testing.T, w *world) {
				arrange(w)
				w.start()
				time.Sleep(40 * second) // until the reported rate has faded
				before := w.turns.Load()
				time.Sleep(15 * second)
				between(t, "turns", w.turns.Load()-before, 2, 4)
			})
		})
	}
}

func TestBudgetThatIsAllInFlightIsLookedAtOnceASecond(t *testing.T) {
	onSQLite(t, gateway("main", "unlimited", "price = 1"), func(t *testing.T, w *world) {
		w.change("sale", app.Change{Budget: new(sms.Money(2_000_000))})
		w.answer(after(5*second, always(ok)))
		w.queue(20, in("sale"))
		w.start()
		time.Sleep(4500 * ms)
		between(t, "turns", w.turns.Load(), 1, 6)
	})
}
