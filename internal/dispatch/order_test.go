package dispatch_test

import (
	"testing"
	"time"

	"smsd/internal/app"
	"smsd/internal/sms"
)

func TestUrgentMessageTakesTheNextFreeSlot(t *testing.T) {
	onBoth(t, gateway("main", "10/s"), func(t *testing.T, w *world) {
		w.queue(500, plain)
		w.start()
		time.Sleep(1010 * ms)
		queued := time.Now()
		w.queueOne(sms.Draft{Content: "urgent", Priority: 1})
		time.Sleep(second)
		between(t, "wait", w.calls().where(says("urgent"))[0].at.Sub(queued), 0, 200*ms)
	})
}

func TestCampaignsPriorityIsAddedToTheMessages(t *testing.T) {
	onSQLite(t, oneByOne, func(t *testing.T, w *world) {
		w.change("login", app.Change{Priority: new(10)})
		w.queueOne(sms.Draft{Content: "-1", Priority: -1})
		w.queueOne(sms.Draft{Content: "0"})
		w.queueOne(sms.Draft{Content: "7", Priority: -3, Campaign: "login"})
		w.queueOne(sms.Draft{Content: "9", Priority: 9})
		w.queueOne(sms.Draft{Content: "10", Campaign: "login"})
		w.drain()
		equal(t, "order", w.calls().texts(), "[10 9 7 0 -1]")
	})
}

func TestCampaignsTakeTurns(t *testing.T) {
	onSQLite(t, oneByOne, func(t *testing.T, w *world) {
		w.queue(6, in("a"))
		w.queue(2, in("b"))
		w.queue(3, in("c"))
		w.drain()
		equal(t, "order", w.calls().texts(), "[a b c a b c a c a a a]")
	})
}

func TestLateCampaignNeitherWaitsNorCatchesUp(t *testing.T) {
	onSQLite(t, gateway("main", "20/s"), func(t *testing.T, w *world) {
		w.queue(200, in("large"))
		w.start()
		time.Sleep(2 * second)
		joined := time.Now()
		w.queue(50, in("late"))
		time.Sleep(2 * second)
		between(t, "its part of forty slots", len(w.calls().since(joined).where(says("late"))), 18, 21)
	})
}

func TestCampaignsTakeTurnsBesideABusierOne(t *testing.T) {
	onSQLite(t, gateway("codes", "50/s", "campaigns = ['login']")+gateway("main", "10/s"), func(t *testing.T, w *world) {
		w.queue(150, in("login"))
		w.queue(100, in("large"))
		w.queue(5, in("small"))
		w.start()
		time.Sleep(1500 * ms)
		equal(t, "sent of the small campaign", len(w.calls().where(says("small"))), 5)
	})
}
