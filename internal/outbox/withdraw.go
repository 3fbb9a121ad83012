package outbox

import (
	"context"

	"smsd/internal/sms"
)

// step is how many rows a long job changes in one turn, so that sending goes on between its turns.
const step = 900

func (s *Store) selectIDs(ctx context.Context, where string, args ...any) (ids []int64, err error) {
	err = s.read(ctx, func(q *session) {
		ids = column[int64](q.rows(`SELECT id FROM sms FORCE INDEX (sms_order) `+where, args...))
	})
	return ids, err
}

// eachQueued calls change for each of the rows that is still queued, a step at a time.
func (s *Store) eachQueued(ctx context.Context, ids []int64, change func(*Tx, *Row)) error {
	return inSteps(ctx, s, ids, func(tx *Tx, ids []int64) {
		for _, row := range tx.withCampaigns(tx.waiting(byIDs+` FOR UPDATE`, encode(ids))) {
			if row.State == sms.Queued {
				tx.thinned[row.lane], row.Claim = true, 0
				change(tx, row)
			}
		}
	})
}

// withdraw finishes queued rows without sending them, and returns how many.
func (s *Store) withdraw(ctx context.Context, ids []int64, state sms.State, applies func(*Tx, *Row) bool) (n int, err error) {
	err = s.eachQueued(ctx, ids, func(tx *Tx, row *Row) {
		if row.lane != 0 && applies(tx, row) {
			tx.Finish(row, state)
			n++
		}
	})
	return n, err
}

// CancelMessages cancels those of the messages that are checked and queued.
func (s *Store) CancelMessages(ctx context.Context, ids []int64) (int, error) {
	return s.withdraw(ctx, ids, sms.Cancelled, func(*Tx, *Row) bool { return true })
}

// CancelCampaign stops, at once, every message that the campaign has now.
// They stay in sms, never to be sent, until ClearCancelled moves them.
func (s *Store) CancelCampaign(ctx context.Context, name string) error {
	return s.write(ctx, func(tx *Tx) {
		tx.changeCampaign(name, func(c *sms.Campaign) { c.Cancelled = max(tx.Now, c.Cancelled+1) })
	})
}

// ClearCancelled moves a lane that a cancel has withdrawn to the history.
func (s *Store) ClearCancelled(ctx context.Context, lane int64) error {
	ids, err := s.selectIDs(ctx, `WHERE lane = ?`, lane)
	if err != nil {
		return err
	}
	if _, err = s.withdraw(ctx, ids, sms.Cancelled, func(tx *Tx, r *Row) bool { return tx.Campaign(r.Campaign).Withdrew(r.LaneKey) }); err != nil {
		return err
	}
	return s.write(ctx, func(tx *Tx) { tx.thinned[lane] = true })
}

// ClearExpired moves a lane's expired rows to the history, and notes when its
// next one expires. This is only for tidiness: every claim checks expiry.
func (s *Store) ClearExpired(ctx context.Context, lane int64, campaign *sms.Campaign) error {
	var expired []int64
	next, now := sms.Never, sms.InstantOf(s.Now())
	err := s.read(ctx, func(q *session) {
		var id, expires, start int64
		q.rows(`SELECT id, expires_ms, start_ms FROM sms FORCE INDEX (sms_order) WHERE lane = ?`, lane).
			each([]any{&id, &expires, &start}, func() {
				if deadline := campaign.Deadline(sms.Instant(expires), sms.Instant(start)); deadline <= now {
					expired = append(expired, id)
				} else {
					next = min(next, deadline)
				}
			})
	})
	if err != nil {
		return err
	}
	_, err = s.withdraw(ctx, expired, sms.Expired, func(tx *Tx, r *Row) bool {
		return tx.Campaign(r.Campaign).Deadline(r.Expires, r.Start) <= tx.Now
	})
	if err != nil {
		return err
	}
	return s.write(ctx, func(tx *Tx) {
		tx.exec(`UPDATE sms_lane SET expires_ms = ?, turn = ? WHERE id = ?`, next, tx.turn, lane)
	})
}
