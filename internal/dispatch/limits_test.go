package dispatch_test

import (
	"testing"

	"smsd/internal/app"
	"smsd/internal/schedule"
	"smsd/internal/sms"
)

var threeADay = table("[messages]", "cap = '3/day'", "cap_exempt = ['login']")

func TestCapDefersTheExcess(t *testing.T) {
	onBoth(t, threeADay+atOnce, func(t *testing.T, w *world) {
		w.queue(4, sms.Draft{Phone: someone, Campaign: "a"})
		w.queue(3, sms.Draft{Phone: someone, Campaign: "b"})
		w.queue(5, plain)
		w.drain()
		w.expect(counts{sms.Sent: 8, sms.Queued: 4})
		w.expectWaiting(waits{schedule.Capped: 4})

		sleepUntil(t, "2000-01-01 23:59:00")
		w.drain()
		w.expect(counts{sms.Sent: 8, sms.Queued: 4})
		sleepUntil(t, "2000-01-02 00:00:01")
		w.drain()
		w.expect(counts{sms.Sent: 11, sms.Queued: 1})
	})
}

func TestExemptCampaignsAreNeitherCappedNorCounted(t *testing.T) {
	onBoth(t, threeADay+atOnce, func(_ *testing.T, w *world) {
		for _, campaign := range []string{"login", "sale", "login"} {
			w.queue(4, sms.Draft{Phone: someone, Campaign: campaign})
			w.drain()
		}
		w.expect(counts{sms.Sent: 11, sms.Queued: 1})
	})
}

func TestCapCountsUnknownButNotFailed(t *testing.T) {
	onBoth(t, threeADay+atOnce, func(_ *testing.T, w *world) {
		w.queue(6, sms.Draft{Phone: someone})
		w.answer(inTurn(badNumber, noAnswer))
		w.drain()
		w.expect(counts{sms.Failed: 1, sms.Unknown: 1, sms.Sent: 2, sms.Queued: 2})
	})
}

func TestBudgetPausesBeforeItIsPassed(t *testing.T) {
	onBoth(t, gateway("main", "unlimited", "price = 0.0079"), func(t *testing.T, w *world) {
		w.change("sale", app.Change{Budget: new(sms.Money(10*3*7900 + 7900))})
		w.queue(40, sms.Draft{Campaign: "sale", Content: threeParts})
		w.queue(5, plain)
		w.drain()
		w.expect(counts{sms.Sent: 15, sms.Queued: 30})
		w.expectWaiting(waits{schedule.OverBudget: 30})

		w.change("sale", app.Change{Budget: new(sms.Money(40 * 3 * 7900))})
		w.drain()
		w.expectSentOnce(45)
		equal(t, "cost", must(w.Status(t.Context(), "sale"))(t).Cost, 40*3*7900)
	})
}

func TestFailedSendsGiveTheirBudgetBack(t *testing.T) {
	onBoth(t, gateway("main", "unlimited", "price = 1"), func(t *testing.T, w *world) {
		w.change("sale", app.Change{Budget: new(sms.Money(5_000_000))})
		w.queue(10, in("sale"))
		w.answer(inTurn(badNumber, badNumber))
		w.drain()
		w.expect(counts{sms.Failed: 2, sms.Sent: 5, sms.Queued: 3})
		equal(t, "cost", w.status().Cost, 5_000_000)
	})
}
