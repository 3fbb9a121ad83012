package dispatch_test

import (
	"fmt"
	"testing"
	"time"

	"smsd/internal/app"
	"smsd/internal/dispatch"
	"smsd/internal/outbox"
	"smsd/internal/provider"
	"smsd/internal/sms"
)

var backup = gateway("backup", "unlimited")

func TestUnansweredSendIsUnknownUntilRetried(t *testing.T) {
	onBoth(t, atOnce+backup, func(t *testing.T, w *world) {
		id := w.queueOne(plain)
		w.answer(inTurn(noAnswer))
		w.start()
		time.Sleep(8 * second)
		w.expectMessage(id, sms.Unknown, 1)
		equal(t, "requests", len(w.calls()), 1)

		must(w.Retry(t.Context(), outbox.Filter{State: sms.Unknown}))(t)
		time.Sleep(second)
		w.expectSentOnce(1)
		equal(t, "requests to main", len(w.calls().where(via("main"))), 2)
	})
}

func TestIdempotentProviderGetsTheSameKeyAgain(t *testing.T) {
	onBoth(t, gateway("main", "unlimited", "idempotent = true", "price = 0.01")+backup, func(t *testing.T, w *world) {
		id := w.queueOne(plain)
		w.answer(inTurn(noAnswer, serverError))
		w.drain()
		w.expectMessage(id, sms.Sent, 3)
		for _, c := range w.calls() {
			equal(t, "key", c.Key, w.calls()[0].Key)
			equal(t, "provider", c.via, "main")
		}
		equal(t, "cost", w.status().Cost, 10_000)
	})
}

var resend = retries("on_unknown = 'resend'", "max_attempts = 3", "backoff = '1s'")

func TestResendStaysWithItsProviderAndIsPaidTwice(t *testing.T) {
	onBoth(t, resend+gateway("main", "unlimited", "price = 0.01")+backup, func(t *testing.T, w *world) {
		id := w.queueOne(plain)
		w.answer(inTurn(noAnswer))
		w.drain()
		w.expectMessage(id, sms.Sent, 2)
		equal(t, "requests to main", len(w.calls().where(via("main"))), 2)
		equal(t, "cost", w.status().Cost, 20_000)
	})
}

func TestResendTextsNobodyMoreThanMaxAttempts(t *testing.T) {
	onSQLite(t, resend+atOnce, func(t *testing.T, w *world) {
		id := w.queueOne(plain)
		w.answer(always(noAnswer))
		w.start()
		time.Sleep(12 * second)
		equal(t, "requests", len(w.calls()), 3)
		w.expectMessage(id, sms.Unknown, 3)
	})
}

func partly(outcome sms.Outcome, ids ...string) sms.Outcome {
	outcome.IDs = ids
	return outcome
}

func TestAcceptedPartsAreNeverRepeated(t *testing.T) {
	onBoth(t, retries("backoff = '1s'")+atOnce+backup, func(t *testing.T, w *world) {
		id := w.queueOne(saying(threeParts))
		// The second failure names no ids, as when the connection cannot be made.
		w.answer(inTurn(partly(serverError, "a"), serverError, partly(retryAfter(11*second), "a", "b"), partly(ok, "a", "b", "c")))
		w.drain()
		w.expectMessage(id, sms.Sent, 3)
		var got []string
		for _, c := range w.calls() {
			got = append(got, fmt.Sprint(c.via, c.Accepted))
		}
		equal(t, "requests", fmt.Sprint(got), "[main[] main[a] main[a] main[a b]]")
	})
}

func TestRefusedRestOfAMessageCostsItsParts(t *testing.T) {
	onBoth(t, gateway("main", "unlimited", "price = 0.01"), func(t *testing.T, w *world) {
		id := w.queueOne(saying(threeParts))
		w.answer(inTurn(partly(badNumber, "a", "b")))
		w.drain()
		w.expectMessage(id, sms.Failed, 1)
		equal(t, "cost", w.status().Cost, 20_000)

		must(w.Retry(t.Context(), outbox.Filter{State: sms.Failed}))(t)
		w.drain()
		equal(t, "parts skipped by the retry", fmt.Sprint(w.calls()[1].Accepted), "[a b]")
	})
}

func TestWhatMayHaveGoneOutNeverEndsAsNeverSent(t *testing.T) {
	for name, doubt := range map[string]sms.Outcome{"unanswered": noAnswer, "partly sent": partly(serverError, "a")} {
		t.Run(name, func(t *testing.T) {
			onBoth(t, resend+atOnce, func(t *testing.T, w *world) {
				w.queueOne(sms.Draft{ExpiresAt: time.Now().Add(500 * ms)})
				w.queueOne(sms.Draft{Phone: someone})
				w.queueOne(in("cancelled"))
				w.answer(always(doubt))
				w.start()
				time.Sleep(100 * ms)
				single, refused := w.queueOne(plain), w.queueOne(plain)
				w.answer(func(c call) sms.Outcome {
					if c.Key.ID == refused && !firstTry(c) {
						return unsubscribe
					}
					return doubt
				})
				time.Sleep(200 * ms)
				must(w.AddOptOuts(t.Context(), []string{someone}))(t)
				must(w.Cancel(t.Context(), "cancelled"))(t)
				must(w.Store.CancelMessages(t.Context(), []int64{single}))(t)
				time.Sleep(12 * second)
				w.expect(counts{sms.Unknown: 5})
				equal(t, "requests", len(w.calls()), 6)
			})
		})
	}
}

func TestRefusedResendStaysUnknown(t *testing.T) {
	onSQLite(t, resend+atOnce, func(_ *testing.T, w *world) {
		id := w.queueOne(plain)
		w.answer(inTurn(noAnswer, badNumber))
		w.drain()
		w.expectMessage(id, sms.Unknown, 2)
	})
}

func TestReceiptSparesAResend(t *testing.T) {
	onBoth(t, resend+atOnce, func(t *testing.T, w *world) {
		w.queueOne(plain)
		w.answer(always(noAnswer))
		w.start()
		time.Sleep(300 * ms)
		receipt := sms.Receipt{Key: w.calls()[0].Key, State: sms.Delivered}
		check(t, w.Receive(t.Context(), "main", provider.Inbound{Receipts: []sms.Receipt{receipt}}))
		time.Sleep(3 * second)
		w.expect(counts{sms.Delivered: 1})
		equal(t, "requests", len(w.calls()), 1)
	})
}

// startFreezing starts a daemon that stands still for a while on hearing its first answer.
func (w *world) startFreezing(pause time.Duration) {
	w.startWith(dispatch.Options{Observe: func(string, sms.Class, time.Duration) {
		time.Sleep(pause)
		pause = 0
	}})
	time.Sleep(100 * ms)
}

func TestLateAnswerSettlesALapsedLease(t *testing.T) {
	for answer, state := range map[*sms.Outcome]sms.State{&ok: sms.Sent, &badNumber: sms.Failed, &noAnswer: sms.Unknown} {
		t.Run(string(answer.Class), func(t *testing.T) {
			onBoth(t, retries("lease = '2s'")+atOnce, func(t *testing.T, w *world) {
				id := w.queueOne(plain)
				w.answer(always(*answer))
				w.startFreezing(5 * second)
				w.start()
				time.Sleep(second)
				w.expect(counts{sms.Sending: 1})
				time.Sleep(3 * second)
				w.expect(counts{sms.Unknown: 1})
				time.Sleep(2 * second)
				w.expect(counts{state: 1})
				w.expectMessage(id, state, 1)
				equal(t, "requests", len(w.calls()), 1)
			})
		})
	}
}

func TestLateAnswerSparesAResend(t *testing.T) {
	settings := retries("lease = '2s'", "on_unknown = 'resend'", "backoff = '5s'") + gateway("main", "unlimited", "price = 0.01")
	onBoth(t, settings, func(t *testing.T, w *world) {
		w.queueOne(plain)
		w.startFreezing(4 * second)
		w.start()
		time.Sleep(3 * second)
		w.expect(counts{sms.Queued: 1})
		time.Sleep(7 * second)
		w.expectSentOnce(1)
		equal(t, "cost", w.status().Cost, 10_000)
	})
}

func TestReplySlowerThanTheLeaseIsSentOnce(t *testing.T) {
	onBoth(t, retries("lease = '1s'", "on_unknown = 'resend'", "backoff = '100ms'")+atOnce, func(_ *testing.T, w *world) {
		w.queueOne(plain)
		w.answer(after(4*second, always(ok)))
		w.start()
		w.start()
		time.Sleep(3 * second)
		w.expect(counts{sms.Sending: 1})
		time.Sleep(2 * second)
		w.expectSentOnce(1)
	})
}

func TestBudgetCountsWhatMayHaveGoneOut(t *testing.T) {
	for name, provider := range map[string]string{
		"hold":       gateway("main", "20/s", "price = 1"),
		"idempotent": gateway("main", "20/s", "price = 1", "idempotent = true"),
	} {
		t.Run(name, func(t *testing.T) {
			onBoth(t, provider, func(t *testing.T, w *world) {
				w.change("sale", app.Change{Budget: new(sms.Money(4_000_000))})
				w.queue(10, in("sale"))
				w.answer(inTurn(noAnswer, noAnswer))
				w.drain()
				equal(t, "people texted", len(w.calls().perMessage()), 4)
				equal(t, "cost", w.status().Cost, 4_000_000)
			})
		})
	}
}

func TestDaemonThatWakesAfterItsLeaseStartsNoRequest(t *testing.T) {
	onBoth(t, retries("lease = '2s'", "on_unknown = 'resend'", "backoff = '100ms'")+atOnce, func(_ *testing.T, w *world) {
		w.queue(3, plain)
		w.commitTime = func(turn int64) time.Duration {
			if turn == 1 { // the first daemon's claim
				return 4 * second
			}
			return 0
		}
		w.start()
		time.Sleep(100 * ms)
		w.expect(counts{sms.Sending: 3})
		w.start()
		time.Sleep(5 * second)
		w.expectSentOnce(3)
	})
}
