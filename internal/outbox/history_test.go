package outbox_test

import (
	"errors"
	"testing"
	"time"

	"smsd/internal/outbox"
	"smsd/internal/sms"
)

func TestCancelTakesOnlyWhatWasThere(t *testing.T) {
	eachBox(t, func(t *testing.T, b *box) {
		b.queue(1000)
		b.exec(`INSERT INTO sms (phone, content, campaign) VALUES ('+12025550100', 'unchecked', 'c')`)
		b.advance(time.Second)
		check(t, b.CancelCampaign(t.Context(), "c"))
		b.queue(2)
		check(t, b.Intake(t.Context(), checker))
		check(t, b.Refresh(t.Context(), &b.view))
		for id := range b.view.Lanes {
			check(t, b.ClearCancelled(t.Context(), id))
		}
		b.expect(counts{sms.Cancelled: 1001, sms.Queued: 2})
		equal(t, "retried", must(b.Retry(t.Context(), outbox.Filter{State: sms.Cancelled}, checker, nil))(t).Queued, 1001)
		equal(t, "claimed", len(b.claim(2000)), 1003)
	})
}

func TestATTLReachesRowsAlreadyQueued(t *testing.T) {
	eachBox(t, func(t *testing.T, b *box) {
		b.queue(3)
		b.advance(time.Hour)
		b.queue(2)
		campaign := must(b.ChangeCampaign(t.Context(), "c", func(c *sms.Campaign) { c.TTL = time.Minute }))(t)
		check(t, b.Refresh(t.Context(), &b.view))
		for id := range b.view.Lanes {
			check(t, b.ClearExpired(t.Context(), id, &campaign))
		}
		b.expect(counts{sms.Expired: 3, sms.Queued: 2})
	})
}

func TestRetryKeepsTheKeyOnlyOfWhatMayHaveGoneOut(t *testing.T) {
	eachBox(t, func(t *testing.T, b *box) {
		ids := b.queue(3)
		rows := b.claim(3)
		rows[1].Explain("HTTP 500", "Boom")
		b.finish(rows[:1], sms.Unknown)
		b.finish(rows[1:], sms.Failed)
		retry := func(f outbox.Filter) int { return must(b.Retry(t.Context(), f, checker, []string{"main"}))(t).Queued }
		equal(t, "by error", retry(outbox.Filter{State: sms.Failed, Error: "boom"}), 1)
		equal(t, "by id", retry(outbox.Filter{IDs: ids[:1]}), 1)
		equal(t, "unknown keeps its key", b.one(ids[0]).Key, rows[0].Key)
		equal(t, "and its provider", b.one(ids[0]).Pinned, "main")
		equal(t, "failed keeps its key", b.one(ids[1]).Key == rows[1].Key, false)
		must(b.CancelMessages(t.Context(), ids))(t)
		b.expect(counts{sms.Unknown: 1, sms.Cancelled: 1, sms.Failed: 1})
	})
}

func TestPurgeKeepsTotalsAndOptOuts(t *testing.T) {
	eachBox(t, func(t *testing.T, b *box) {
		b.queue(1200)
		b.finish(b.claim(1000), sms.Sent)
		check(t, b.Receive(t.Context(), "main", nil, []sms.Reply{{From: phone(1), Text: "STOP"}}, sms.DefaultKeywords()))
		b.advance(time.Hour)
		b.finish(b.claim(1000), sms.Sent)
		equal(t, "purged", must(b.Purge(t.Context(), sms.InstantOf(b.Now().Add(-time.Minute))))(t), 1000)
		equal(t, "left", len(b.all(outbox.Filter{})), 200)
		equal(t, "found by phone", len(must(b.ByPhone(t.Context(), phone(1100)))(t)), 1)
		equal(t, "total", b.reported()[sms.Sent], 1200)
		equal(t, "replies", len(must(b.Replies(t.Context(), "", 0, 9))(t)), 0)
		equal(t, "opt-outs", len(must(b.OptOuts(t.Context(), "", 9))(t)), 1)
	})
}

func TestForget(t *testing.T) {
	eachBox(t, func(t *testing.T, b *box) {
		b.queue(2)
		rows := b.claim(2)
		if _, err := b.Forget(t.Context(), phone(0)); !errors.Is(err, outbox.ErrInFlight) {
			t.Errorf("in flight: %v", err)
		}
		b.finish(rows, sms.Sent)
		b.queue(2)
		check(t, b.Receive(t.Context(), "main", nil, []sms.Reply{{From: phone(0), Text: "stop"}}, sms.DefaultKeywords()))
		equal(t, "erased", must(b.Forget(t.Context(), phone(0)))(t), outbox.Forgotten{Messages: 2, Replies: 1})
		equal(t, "theirs", len(must(b.ByPhone(t.Context(), phone(0)))(t)), 0)
		equal(t, "another's", len(must(b.ByPhone(t.Context(), phone(1)))(t)), 2)
		equal(t, "still opted out", must(b.OptedOut(t.Context(), []sms.Phone{phone(0)}))(t)[phone(0)], true)
	})
}

func TestAFilterFindsMessagesAmongOthers(t *testing.T) {
	eachBox(t, func(t *testing.T, b *box) {
		ids := b.queue(5)
		rows := b.claim(5)
		for _, i := range []int{3, 1} {
			b.finish(rows[i:i+1], sms.Failed)
			b.finish(rows[i-1:i], sms.Sent)
		}
		b.receive(sms.Receipt{Key: rows[2].Key, State: sms.Undelivered})
		b.exec(`INSERT INTO sms (phone, content, campaign) VALUES ('+12025550143', 'unchecked', 'c'), ('+12025550143', 'another', 'd')`)
		sameIDs(t, idsOf(b.all(outbox.Filter{State: sms.Failed})), []int64{ids[1], ids[3]})
		sameIDs(t, idsOf(b.all(outbox.Filter{State: sms.Undelivered, Campaign: "c"})), ids[2:3])
		sameIDs(t, idsOf(b.all(outbox.Filter{State: sms.Expired})), nil)
		equal(t, "in the campaign", len(b.all(outbox.Filter{Campaign: "c"})), 6)
	})
}
