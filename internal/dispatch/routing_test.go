package dispatch_test

import (
	"testing"
	"time"

	"smsd/internal/app"
	"smsd/internal/schedule"
	"smsd/internal/sms"
)

func TestFirstProviderThatCanCarryAMessageGetsIt(t *testing.T) {
	settings := gateway("codes", "unlimited", "campaigns = ['login']") + gateway("uk", "unlimited", "countries = ['GB']") +
		gateway("main", "10/s", "concurrency = 1") + backup
	onSQLite(t, settings, func(t *testing.T, w *world) {
		w.queue(3, sms.Draft{Campaign: "login", Phone: british, Content: "codes"})
		w.queue(3, sms.Draft{Phone: british, Content: "uk"})
		w.queue(20, saying("main")) // busy, but not down
		w.drain()
		w.expectSentOnce(26)
		for _, c := range w.calls() {
			equal(t, "provider", c.via, c.Text)
		}
	})
}

func TestTrafficMovesToTheNextProviderAndBack(t *testing.T) {
	for _, trouble := range []sms.Outcome{serverError, badPassword} {
		t.Run(string(trouble.Class), func(t *testing.T) {
			onBoth(t, retries("backoff = '100ms'")+gateway("main", "20/s", "cooldown = '1s'")+gateway("backup", "20/s"), func(t *testing.T, w *world) {
				w.queue(100, plain)
				w.answer(when(via("main"), trouble))
				w.start()
				time.Sleep(2500 * ms)
				between(t, "sent by the backup", len(w.calls().where(via("backup"))), 42, 51)
				between(t, "requests to main", len(w.calls().where(via("main"))), 3, 7)

				w.answer(always(ok))
				time.Sleep(1200 * ms)
				recovered := time.Now()
				time.Sleep(3 * second)
				w.expectSentOnce(100)
				later := w.calls().since(recovered).where(firstTry)
				equal(t, "sent by the backup after recovery", len(later.where(via("backup"))), 0)
				between(t, "sent by main after recovery", len(later), 10, 40)
			})
		})
	}
}

func TestRetryPrefersAnotherProvider(t *testing.T) {
	onSQLite(t, retries("backoff = '100ms'")+atOnce+backup, func(t *testing.T, w *world) {
		id := w.queueOne(plain)
		w.answer(inTurn(serverError, serverError))
		w.drain()
		w.expectMessage(id, sms.Sent, 3)
		equal(t, "providers", w.calls()[0].via+" "+w.calls()[1].via+" "+w.calls()[2].via, "main backup main")
	})
}

func TestOnlyALongThrottleMovesTraffic(t *testing.T) {
	for pause, want := range map[time.Duration]string{3 * second: "main", time.Hour: "backup"} {
		t.Run(pause.String(), func(t *testing.T) {
			onSQLite(t, oneByOne+backup, func(t *testing.T, w *world) {
				w.queue(5, plain)
				w.answer(inTurn(retryAfter(pause)))
				w.drain()
				equal(t, "accepted by "+want, len(w.calls().answered(sms.Accepted).where(via(want))), 5)
			})
		})
	}
}

func TestProviderThatOnlyEverThrottlesLosesItsTraffic(t *testing.T) {
	onSQLite(t, gateway("main", "10/s")+gateway("backup", "10/s"), func(t *testing.T, w *world) {
		w.queue(150, plain)
		w.answer(when(via("main"), tooFast))
		w.start()
		time.Sleep(40 * second)
		w.expectSentOnce(150)

		w.answer(always(ok))
		time.Sleep(15 * second)
		equal(t, "provider after recovery", w.sendOne().Provider, "main")
	})
}

func (w *world) sendOne() app.Message {
	id := w.queueOne(plain)
	time.Sleep(second)
	return w.message(id)
}

func TestWeightsShareTheLoad(t *testing.T) {
	settings := gateway("main", "unlimited", "weight = 3") + backup + gateway("second", "unlimited", "weight = 1")
	onSQLite(t, settings, func(t *testing.T, w *world) {
		w.queue(400, plain)
		w.drain()
		w.expectSentOnce(400)
		between(t, "sent by main", len(w.calls().where(via("main"))), 285, 315)
		equal(t, "sent by the provider with no weight", len(w.calls().where(via("backup"))), 0)
	})
}

func TestWeightsShareATrickle(t *testing.T) {
	onSQLite(t, gateway("main", "unlimited", "weight = 3")+gateway("second", "unlimited", "weight = 1"), func(t *testing.T, w *world) {
		for i := range 20 {
			w.queueOne(sms.Draft{SendAt: time.Now().Add(time.Duration(i) * 50 * ms)})
		}
		w.start()
		time.Sleep(second)
		w.expectSentOnce(20)
		between(t, "sent by main", len(w.calls().where(via("main"))), 14, 16)
	})
}

func TestHangingProviderDoesNotStallThoseItSharesWith(t *testing.T) {
	settings := gateway("main", "unlimited", "weight = 1", "concurrency = 4") + gateway("second", "unlimited", "weight = 1")
	onSQLite(t, settings, func(_ *testing.T, w *world) {
		w.queue(100, plain)
		w.answer(func(c call) sms.Outcome {
			if c.via == "main" {
				time.Sleep(5 * second)
			}
			return ok
		})
		w.start()
		time.Sleep(2500 * ms)
		w.expect(counts{sms.Sent: 96, sms.Sending: 4})
	})
}

func TestSlowProviderDelaysOnlyItsOwnMessages(t *testing.T) {
	settings := gateway("uk", "1/s", "countries = ['GB']", "concurrency = 1") + gateway("main", "100/s")
	onSQLite(t, settings, func(_ *testing.T, w *world) {
		w.queue(50, sms.Draft{Phone: british, Priority: 9})
		w.queue(50, plain)
		w.answer(func(c call) sms.Outcome {
			if c.via == "uk" {
				time.Sleep(2 * second)
			}
			return ok
		})
		w.start()
		time.Sleep(550 * ms)
		w.expect(counts{sms.Sent: 50, sms.Sending: 1, sms.Queued: 49})
	})
}

func TestMessageWithNoRouteWaitsForOne(t *testing.T) {
	onBoth(t, gateway("main", "unlimited", "countries = ['US']"), func(_ *testing.T, w *world) {
		w.queue(2, sms.Draft{Phone: british})
		w.queueOne(plain)
		w.expectStuck("no provider carries")
		w.expectWaiting(waits{schedule.NoRoute: 2})
		w.configure(atOnce)
		w.drain()
		w.expectSentOnce(3)
	})
}

var (
	alibaba = table("[[provider]]", "name = 'china'", "type = 'alibaba'", "rate = 'unlimited'", "url = 'http://127.0.0.1:1/'",
		"access_key_id = 'id'", "access_key_secret = 'secret'", "sender = '商店'")
	shipped = table("[[template]]", "name = 'shipped'", "text = '您的订单{{order}}已发货'", "codes = { china = 'SMS_1' }")
)

func TestTextWaitsForItsTemplate(t *testing.T) {
	onBoth(t, alibaba, func(t *testing.T, w *world) {
		w.insert(chinese, "您的订单A17已发货")
		w.insert(chinese, "没有模板")
		w.expectStuck("[[template]]")
		w.expectWaiting(waits{schedule.NeedsTemplate: 2})

		w.configure(alibaba + shipped)
		w.expectStuck("[[template]]")
		w.expect(counts{sms.Sent: 1, sms.Queued: 1})
		equal(t, "template", w.calls()[0].Template, "shipped")
	})
}

func TestTextWithNoTemplateGoesToAProviderThatNeedsNone(t *testing.T) {
	onSQLite(t, alibaba+backup+shipped, func(t *testing.T, w *world) {
		approved := w.queueOne(sms.Draft{Phone: chinese, Content: "您的订单A17已发货"})
		free := w.queueOne(sms.Draft{Phone: chinese, Content: "没有模板"})
		w.drain()
		equal(t, "providers", w.message(approved).Provider+" "+w.message(free).Provider, "china backup")
	})
}

func TestNumberWaitsForTheRegion(t *testing.T) {
	onBoth(t, atOnce, func(t *testing.T, w *world) {
		w.insert("(202) 555-9999", "hello")
		w.insert("not a number", "hello")
		w.expectStuck("region")
		w.expectWaiting(waits{schedule.NeedsRegion: 1})

		w.configure(table("[messages]", "region = 'US'") + atOnce)
		w.drain()
		w.expect(counts{sms.Sent: 1, sms.Failed: 1})
		equal(t, "recipient", w.calls()[0].To, someone)
	})
}
