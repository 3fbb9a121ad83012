package dispatch_test

import (
	"testing"
	"time"

	"smsd/internal/app"
	"smsd/internal/schedule"
	"smsd/internal/sms"
)

func TestScheduledMessageGoesOnTime(t *testing.T) {
	onBoth(t, atOnce, func(t *testing.T, w *world) {
		at := time.Now().Add(3333 * ms)
		w.queueOne(sms.Draft{SendAt: at})
		w.start()
		time.Sleep(second)
		w.expectWaiting(waits{schedule.Scheduled: 1})
		equal(t, "until", w.status().Waiting[0].Until, sms.InstantOf(at))
		time.Sleep(3 * second)
		between(t, "lateness", w.calls()[0].at.Sub(at), 0, ms)
	})
}

func TestNothingIsSentAfterItsExpiry(t *testing.T) {
	onBoth(t, gateway("main", "10/s"), func(_ *testing.T, w *world) {
		// The last of these is claimed in time, but its slot is too late.
		w.queue(30, sms.Draft{ExpiresAt: time.Now().Add(990 * ms)})
		w.drain()
		w.expect(counts{sms.Sent: 10, sms.Expired: 20})
	})
}

func TestMessagesExpireWhereverTheyWait(t *testing.T) {
	onBoth(t, gateway("main", "unlimited", "countries = ['US']"), func(t *testing.T, w *world) {
		w.change("paused", app.Change{Paused: new(true)})
		w.change("closed", app.Change{Window: window(t, "03:00-04:00")})
		expires := time.Now().Add(2 * second)
		for _, draft := range []sms.Draft{in("retry"), in("paused"), in("closed"), {Phone: british}} {
			draft.ExpiresAt = expires
			w.queueOne(draft)
		}
		w.answer(always(serverError))
		w.start()
		time.Sleep(second)
		w.expectWaiting(waits{schedule.BackingOff: 1, schedule.Paused: 1, schedule.OutsideHours: 1, schedule.NoRoute: 1})
		time.Sleep(3 * second)
		w.expect(counts{sms.Expired: 4})
		equal(t, "requests", len(w.calls()), 1)
	})
}

func TestTTLCountsFromWhenAMessageFirstFallsDue(t *testing.T) {
	onBoth(t, atOnce, func(_ *testing.T, w *world) {
		w.change("login", app.Change{TTL: new(2 * second)})
		retried := w.queueOne(sms.Draft{Campaign: "login", Content: "retried"})
		own := w.queueOne(sms.Draft{Campaign: "login", Content: "retried", ExpiresAt: time.Now().Add(time.Hour)})
		scheduled := w.queueOne(sms.Draft{Campaign: "login", SendAt: time.Now().Add(3 * second)})
		w.answer(when(func(c call) bool { return c.Text == "retried" && firstTry(c) }, serverError))
		w.start()
		time.Sleep(5 * second)
		w.expectMessage(retried, sms.Expired, 1)
		w.expectMessage(own, sms.Sent, 2)
		w.expectMessage(scheduled, sms.Sent, 1)
	})
}

func TestNewTTLReachesWaitingMessages(t *testing.T) {
	onBoth(t, atOnce, func(_ *testing.T, w *world) {
		w.change("sale", app.Change{Paused: new(true)})
		w.queue(3, in("sale"))
		w.start()
		time.Sleep(2 * second)
		w.change("sale", app.Change{TTL: new(second)})
		time.Sleep(2 * second)
		w.expect(counts{sms.Expired: 3})
	})
}

func TestProviderIsToldTheTimeLeft(t *testing.T) {
	onSQLite(t, gateway("main", "1/s"), func(t *testing.T, w *world) {
		w.change("login", app.Change{TTL: new(5 * time.Minute)})
		w.queueOne(plain)
		w.queueOne(in("login"))
		w.queueOne(sms.Draft{ExpiresAt: time.Now().Add(time.Hour)})
		w.drain()
		for i, want := range []time.Duration{0, 5*time.Minute - second, time.Hour - 2*second} {
			between(t, "validity", w.calls()[i].Validity, want-5*ms, want)
		}
	})
}

func window(t *testing.T, text string) *sms.Window { return new(must(sms.ParseWindow(text))(t)) }

// sleepUntil is quick only while no daemon runs.
func sleepUntil(t *testing.T, utc string) time.Time {
	at := must(time.Parse(time.DateTime, utc))(t)
	time.Sleep(time.Until(at))
	return at
}

const (
	newYork    = "+12125550100"
	losAngeles = "+12135550100"
)

func TestLocalHoursAreTheRecipients(t *testing.T) {
	onBoth(t, atOnce, func(t *testing.T, w *world) {
		sleepUntil(t, "2027-01-12 14:00:00")
		w.change("default", app.Change{Window: window(t, "09:00-21:00")})
		w.queueOne(sms.Draft{Phone: newYork, Content: "east"})
		w.queueOne(sms.Draft{Phone: losAngeles, Content: "west"})
		w.queueOne(sms.Draft{Phone: newYork, Content: "west", Timezone: "America/Los_Angeles"})
		w.drain()
		equal(t, "sent", w.calls().texts(), "[east]")
		w.expectWaiting(waits{schedule.OutsideHours: 2})
		opens := w.status().Waiting[0].Until

		equal(t, "until", opens, sms.InstantOf(sleepUntil(t, "2027-01-12 16:59:58").Add(2*second)))
		w.start()
		time.Sleep(3 * second)
		w.expectSentOnce(3)
		between(t, "lateness", w.calls()[1].at.Sub(opens.Time()), 0, ms)
	})
}

func TestWindowOpensAndClosesOnTime(t *testing.T) {
	for name, test := range map[string]struct {
		window, start string // two seconds before the change
		opens         bool
	}{
		"opens on the day summer time begins": {"09:00-20:00", "2027-03-14 12:59:58", true},
		"opens on the day summer time ends":   {"09:00-20:00", "2027-11-07 13:59:58", true},
		"opens before midnight":               {"Fri 22:00-06:00", "2027-01-16 02:59:58", true},
		"closes after midnight":               {"Fri 22:00-06:00", "2027-01-16 10:59:58", false},
	} {
		t.Run(name, func(t *testing.T) {
			onSQLite(t, gateway("main", "7/s"), func(t *testing.T, w *world) {
				change := sleepUntil(t, test.start).Add(2 * second)
				time.Sleep(10 * ms) // so that a slot falls just after the change
				w.change("default", app.Change{Window: window(t, test.window)})
				w.queue(50, sms.Draft{Phone: newYork})
				w.start()
				time.Sleep(4 * second)
				all, later := len(w.calls()), len(w.calls().since(change))
				between(t, "requests", all, 13, 15)
				if test.opens {
					equal(t, "requests before it opens", all-later, 0)
				} else {
					equal(t, "requests after it closes", later, 0)
				}
			})
		})
	}
}
