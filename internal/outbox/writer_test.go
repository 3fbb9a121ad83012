package outbox_test

import (
	"testing"

	"smsd/internal/outbox"
	"smsd/internal/sms"
)

// writeAlone takes enough turns in a row for a writer to guess the next.
func (b *box) writeAlone() {
	for range 20 {
		b.turn(func(*outbox.Tx) {})
	}
}

func TestAWriterThatWasAloneSeesAnothersClaims(t *testing.T) {
	eachBox(t, func(t *testing.T, b *box) {
		other, ids := openBox(t, b.url), b.queue(4)
		b.writeAlone()
		sameIDs(t, idsOf(other.claim(2)), ids[:2])
		sameIDs(t, idsOf(b.claim(9)), ids[2:])
		b.expect(counts{sms.Sending: 4})
	})
}

func TestAWriterThatWasAloneSeesAnothersCancel(t *testing.T) {
	eachBox(t, func(t *testing.T, b *box) {
		other := openBox(t, b.url)
		b.queue(1)
		b.writeAlone()
		check(t, other.CancelCampaign(t.Context(), "c"))
		later := b.queue(1)[0]
		campaign, _, err := b.FindCampaign(t.Context(), "c")
		check(t, err)
		equal(t, "withdrawn, although queued after the cancel", campaign.Withdrew(b.one(later).LaneKey), false)
		b.expect(counts{sms.Queued: 2})
	})
}

func TestNothingIsCommittedAfterAStatementFails(t *testing.T) {
	eachBox(t, func(t *testing.T, b *box) {
		b.queue(1)
		b.writeAlone()
		b.exec(`ALTER TABLE sms_lane RENAME TO aside`) // written after the rows and their ids
		if ids, err := b.Enqueue(t.Context(), outbox.Request{Messages: b.messages(3)}); err == nil {
			t.Errorf("got ids %v, and no error", ids)
		}
		b.exec(`ALTER TABLE aside RENAME TO sms_lane`)
		b.expect(counts{sms.Queued: 1})
	})
}
