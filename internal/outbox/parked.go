package outbox

import (
	"context"
	"slices"
	"time"

	"smsd/internal/sms"
)

// A receipt can overtake the answer to its send, so one that matches nothing is
// parked and tried again, at growing intervals. On arrival only recent history
// is searched, which keeps callbacks quick. The first retry searches the rest.
const (
	parkedStep = 200 // each may be sought on every shelf
	parkedFor  = 72 * time.Hour
)

func (tx *Tx) park(receipts []*receipt) {
	receipts = slices.DeleteFunc(receipts, func(r *receipt) bool {
		return tx.Now.Sub(r.arrived) > parkedFor || (r.State == sms.Sent && r.Key.ID == 0)
	})
	insert := bulk[*receipt]{into: "INSERT INTO sms_receipt", fields: []field[*receipt]{
		number("id", func(r *receipt) int64 { return r.parkedID }),
		text("provider", func(r *receipt) string { return r.provider }),
		text("provider_id", func(r *receipt) string { return r.ProviderID }),
		number("message_id", func(r *receipt) int64 { return r.Key.ID }),
		number("nonce", func(r *receipt) int64 { return r.Key.Nonce }),
		text("state", func(r *receipt) sms.State { return r.State }),
		text("reason", func(r *receipt) string { return r.Reason }),
		text("fault", func(r *receipt) sms.Class { return r.Fault }),
		number("shelf", func(r *receipt) int64 { return r.oldestShelf }),
		number("arrived_ms", func(r *receipt) sms.Instant { return r.arrived }),
		number("due_ms", func(r *receipt) sms.Instant { return tx.Now + (tx.Now-r.arrived)/2 + 1 }),
	}}
	insert.write(tx.session, receipts)
}

// MatchParked tries the parked receipts that are due.
func (s *Store) MatchParked(ctx context.Context) error {
	turn, now := s.latestTurn(), sms.InstantOf(s.Now())
	if turn == s.noneParkedAt.Load() {
		return nil
	}
	first := sms.Never
	err := s.read(ctx, func(q *session) {
		q.rows(`SELECT due_ms FROM sms_receipt FORCE INDEX (sms_receipt_due) ORDER BY due_ms LIMIT 1`).into(&first)
	})
	if err == nil && first == sms.Never {
		s.noneParkedAt.Store(turn)
	}
	for more := first <= now; more && err == nil; {
		err = s.write(ctx, func(tx *Tx) { more = tx.matchParked(now) == parkedStep })
	}
	return err
}

// matchParked tries a step of those due by a time, and returns how many.
func (tx *Tx) matchParked(by sms.Instant) int {
	parked := collect(tx.rows(`SELECT id, provider, provider_id, message_id, nonce, state, reason, fault, shelf, arrived_ms
		FROM sms_receipt FORCE INDEX (sms_receipt_due) WHERE due_ms <= ? ORDER BY due_ms, id LIMIT ?`, by, parkedStep),
		func(r *receipt) []any {
			return []any{&r.parkedID, &r.provider, &r.ProviderID, &r.Key.ID, &r.Key.Nonce, &r.State, &r.Reason, &r.Fault, &r.oldestShelf, &r.arrived}
		})
	tx.exec(`DELETE FROM sms_receipt WHERE id IN (?)`, in(mapSlice(parked, func(r receipt) int64 { return r.parkedID })))
	tx.applyReceipts(mapSlice(parked, func(r receipt) *receipt { return &r }), 0)
	return len(parked)
}
