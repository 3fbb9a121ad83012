package outbox_test

import (
	"fmt"
	"testing"
	"time"

	"smsd/internal/outbox"
	"smsd/internal/sms"
)

func (b *box) receive(receipts ...sms.Receipt) {
	b.t.Helper()
	check(b.t, b.Receive(b.t.Context(), "main", receipts, nil, sms.Keywords{}))
}

func (b *box) matchParked() {
	b.t.Helper()
	b.advance(time.Second)
	check(b.t, b.MatchParked(b.t.Context()))
}

func TestReceiptsInAnyOrderCountOnce(t *testing.T) {
	eachBox(t, func(t *testing.T, b *box) {
		b.queue(4)
		rows := b.claim(4)
		id := func(i int) string { return fmt.Sprint("p", rows[i].Key.ID) }
		b.receive(sms.Receipt{ProviderID: id(0), State: sms.Delivered})
		b.matchParked()
		b.finish(rows[:3], sms.Sent)
		b.finish(rows[3:], sms.Unknown)
		b.matchParked()
		b.receive(sms.Receipt{ProviderID: id(1), State: sms.Delivered}, sms.Receipt{ProviderID: id(1), State: sms.Sent})
		b.receive(sms.Receipt{ProviderID: id(1), State: sms.Delivered}, sms.Receipt{ProviderID: id(1), State: sms.Undelivered})
		b.receive(sms.Receipt{Key: rows[3].Key, State: sms.Undelivered, Reason: "blocked", Fault: sms.OptedOut})
		check(t, b.Receive(t.Context(), "other", []sms.Receipt{{ProviderID: id(2), Key: rows[2].Key, State: sms.Delivered}}, nil, sms.Keywords{}))
		b.expect(counts{sms.Delivered: 2, sms.Sent: 1, sms.Undelivered: 1})
		equal(t, "opted out", must(b.OptOuts(t.Context(), "", 9))(t)[0].Phone, rows[3].Phone)
	})
}

func TestALongMessageIsDeliveredWhenAllItsPartsAre(t *testing.T) {
	eachBox(t, func(_ *testing.T, b *box) {
		b.queue(1)
		rows := b.claim(1)
		rows[0].ProviderID, rows[0].Parts = "a", outbox.PartsOf([]string{"a", "b", "c"})
		b.finish(rows, sms.Sent)
		for _, part := range []string{"c", "a", "a"} {
			b.receive(sms.Receipt{ProviderID: part, State: sms.Delivered})
			b.expect(counts{sms.Sent: 1})
		}
		b.receive(sms.Receipt{ProviderID: "b", State: sms.Delivered})
		b.expect(counts{sms.Delivered: 1})
	})
}

func TestAReceiptFindsAMessageOnAnOldShelf(t *testing.T) {
	eachBox(t, func(_ *testing.T, b *box) {
		ids := b.queue(2)
		b.finish(b.claim(1), sms.Sent)
		b.exec(`UPDATE sms_meta SET logged = 5000000`)
		b.finish(b.claim(1), sms.Sent)
		b.receive(sms.Receipt{ProviderID: fmt.Sprint("p", ids[0]), State: sms.Delivered})
		b.matchParked()
		b.expect(counts{sms.Delivered: 1, sms.Sent: 1})
	})
}

func TestAReceiptStopsAResend(t *testing.T) {
	eachBox(t, func(_ *testing.T, b *box) {
		b.queue(1)
		row := b.claim(1)[0]
		b.turn(func(tx *outbox.Tx) {
			tx.Reclaim([]*outbox.Row{row})
			row.Doubt, row.Pinned, row.Claim = true, "main", 0
			tx.Requeue(row)
		})
		b.receive(sms.Receipt{Key: row.Key, State: sms.Delivered})
		b.expect(counts{sms.Delivered: 1})
	})
}

func TestStartUndoesOnlyAStop(t *testing.T) {
	eachBox(t, func(t *testing.T, b *box) {
		must(b.AddOptOuts(t.Context(), []sms.Phone{phone(1)}))(t)
		stop := sms.Reply{ProviderID: "1", From: phone(0), Text: "Stop."}
		for _, reply := range []sms.Reply{stop, {From: phone(0), Text: "start"}, stop, {From: phone(1), Text: "START"}} {
			check(t, b.Receive(t.Context(), "main", nil, []sms.Reply{reply}, sms.DefaultKeywords()))
		}
		listed := must(b.OptOuts(t.Context(), "", 9))(t)
		equal(t, "listed", len(listed), 1)
		equal(t, "who", listed[0].Phone, phone(1))
		equal(t, "replies, less the repeated callback", len(must(b.Replies(t.Context(), "", 0, 9))(t)), 3)
	})
}

// skipShelves closes the open shelf, as if that many shelves of other messages had finished.
func (b *box) skipShelves(n int) {
	b.t.Helper()
	b.exec(`UPDATE sms_meta SET logged = logged + ? * 4096`, n)
}

func (b *box) sendAs(providerID string, parts ...string) *outbox.Row {
	b.t.Helper()
	b.queue(1)
	rows := b.claim(1)
	rows[0].ProviderID, rows[0].Parts = providerID, outbox.PartsOf(parts)
	b.finish(rows, sms.Sent)
	b.advance(time.Second)
	return rows[0]
}

func TestAReusedProviderIDMeansTheNewestMessage(t *testing.T) {
	eachBox(t, func(t *testing.T, b *box) {
		// Each pair is this many shelves apart: on one, in one span of the search, in two, and either side of what is kept in memory.
		for _, apart := range []int{0, 1, 10, 100} {
			id := fmt.Sprint("id", apart)
			older := b.sendAs(id)
			b.skipShelves(apart)
			newer := b.sendAs(id)
			b.skipShelves(1)
			b.receive(sms.Receipt{ProviderID: id, State: sms.Delivered})
			equal(t, id+", newer", b.one(newer.Key.ID).State, sms.Delivered)
			equal(t, id+", older", b.one(older.Key.ID).State, sms.Sent)
		}
	})
}

func TestPartsAreFoundOnAClosedShelf(t *testing.T) {
	eachBox(t, func(_ *testing.T, b *box) {
		b.sendAs("a", "a", "b")
		b.skipShelves(30)
		b.receive(sms.Receipt{ProviderID: "b", State: sms.Delivered}, sms.Receipt{ProviderID: "a", State: sms.Delivered})
		b.expect(counts{sms.Delivered: 1})
	})
}

func TestAParkedReceiptFindsAnIDThatWasLearnedLate(t *testing.T) {
	eachBox(t, func(_ *testing.T, b *box) {
		b.queue(1)
		row := b.claim(1)[0]
		b.turn(func(tx *outbox.Tx) {
			tx.Reclaim([]*outbox.Row{row})
			tx.Finish(row, sms.Unknown)
		})
		b.skipShelves(1)
		b.receive(sms.Receipt{ProviderID: "late", State: sms.Delivered})
		b.matchParked()
		b.receive(sms.Receipt{Key: row.Key, ProviderID: "late", State: sms.Sent})
		b.skipShelves(200)
		b.matchParked()
		b.expect(counts{sms.Delivered: 1})
	})
}

func TestAReceiptLeavesAnotherMessageWithTheSameIDAlone(t *testing.T) {
	eachBox(t, func(t *testing.T, b *box) {
		first := b.sendAs("first")
		b.exec(`INSERT INTO sms (id, phone, content) VALUES (?, '+12025550143', 'again')`, first.Key.ID)
		check(t, b.Intake(t.Context(), checker))
		b.finish(b.claim(1), sms.Sent)
		b.receive(sms.Receipt{ProviderID: "first", State: sms.Delivered})
		b.expect(counts{sms.Delivered: 1, sms.Sent: 1})
	})
}

func TestAnyTextCanBeAProviderID(t *testing.T) {
	eachBox(t, func(_ *testing.T, b *box) {
		ids := []string{`a'b"c\`, "<é>&😀\u2028", "?; DELETE FROM sms_log; --", "007", "7", "Case", "case"}
		for _, id := range ids {
			b.sendAs(id)
		}
		for i, id := range ids {
			b.receive(sms.Receipt{ProviderID: id, State: sms.Delivered})
			b.expect(counts{sms.Delivered: int64(i + 1), sms.Sent: int64(len(ids) - i - 1)})
		}
	})
}
