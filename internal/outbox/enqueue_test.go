package outbox_test

import (
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"smsd/internal/outbox"
	"smsd/internal/sms"
)

func TestConcurrentRequestsWithOneKeyQueueOnce(t *testing.T) {
	eachBox(t, func(t *testing.T, b *box) {
		request := outbox.Request{Messages: b.messages(2), Key: "k", Digest: "d", KeepFor: time.Hour}
		answers, errs := make([][]int64, 20), make([]error, 20)
		var callers sync.WaitGroup
		for i := range answers {
			callers.Go(func() { answers[i], errs[i] = b.Enqueue(t.Context(), request) })
		}
		callers.Wait()
		check(t, errors.Join(errs...))
		for _, ids := range answers {
			sameIDs(t, ids, idsOf(b.all(outbox.Filter{})))
		}
		b.finish(b.claim(2), sms.Sent)

		full := request
		full.Refusal = outbox.ErrQueueFull
		sameIDs(t, must(b.Enqueue(t.Context(), full))(t), answers[0])
		request.Digest = "other"
		if _, err := b.Enqueue(t.Context(), request); !errors.Is(err, outbox.ErrKeyReused) {
			t.Errorf("with another digest: %v", err)
		}
		b.advance(2 * time.Hour)
		check(t, b.DropStale(t.Context(), time.Hour))
		must(b.Enqueue(t.Context(), request))(t)
		b.expect(counts{sms.Sent: 2, sms.Queued: 2})
	})
}

func TestTextIsStoredUnchanged(t *testing.T) {
	eachBox(t, func(t *testing.T, b *box) {
		const text = "您好 👩‍👩‍👧 '); DROP TABLE sms; -- \\ ? \"\nVALUES(x) IN (?) "
		message := must(checker.Check(sms.Draft{Phone: "+12025550100", Content: text, Campaign: "Aa'?", Ref: "r?"}))(t)
		id := must(b.Enqueue(t.Context(), outbox.Request{Messages: []sms.Message{message}}))(t)[0]
		b.finish(b.claim(1), sms.Sent)
		equal(t, "text", b.one(id).Content, message.Content)
		equal(t, "in its campaign", len(b.all(outbox.Filter{Campaign: "Aa'?"})), 1)
		equal(t, "in another case", len(b.all(outbox.Filter{Campaign: "aa'?"})), 0)
	})
}

func TestIntake(t *testing.T) {
	eachBox(t, func(t *testing.T, b *box) {
		later := time.Now().Add(time.Hour).UTC().Format(time.DateTime)
		if !strings.HasPrefix(b.url, "sqlite") {
			later = strings.Replace(later, " ", "T", 1)
		}
		b.exec(`INSERT INTO sms (phone, content, campaign, send_at) VALUES
			('+1 202 555 0100', 'good', NULL, NULL), ('nonsense', 'bad', 'c', NULL), ('+12025550101', '', 'c', NULL),
			('(202) 555-0102', 'national', 'c', NULL), ('+12025550103', 'later', 'c', ?)`, later)
		b.expect(counts{sms.Queued: 5})
		check(t, b.Intake(t.Context(), sms.Checker{}))
		b.expect(counts{sms.Queued: 3, sms.Failed: 2})
		rows := b.all(outbox.Filter{State: sms.Queued})
		equal(t, "phone", rows[0].Phone, "+12025550100")
		equal(t, "campaign", rows[0].Campaign, sms.DefaultCampaign)
		equal(t, "waits for a region", rows[1].NoRegion, true)
		equal(t, "scheduled", rows[2].Due.Time().After(time.Now()), true)

		check(t, b.Refresh(t.Context(), &b.view))
		for id := range b.view.Lanes {
			check(t, b.Recheck(t.Context(), id, checker))
		}
		equal(t, "with a region", b.one(rows[1].Key.ID).Phone, "+12025550102")
		equal(t, "due", len(b.claim(9)), 2)
	})
}
