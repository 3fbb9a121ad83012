package outbox

import (
	"context"
	"errors"
	"slices"
	"time"

	"smsd/internal/sms"
)

func keyFields(k *sms.Key) []any { return []any{&k.ID, &k.Nonce} }

// Purge drops the messages that finished, and the replies that came, before a
// time. It works in small steps, and keeps totals and opt-outs.
func (s *Store) Purge(ctx context.Context, before sms.Instant) (messages int, err error) {
	var shelves, replies []int64
	err = s.read(ctx, func(q *session) {
		shelves = column[int64](q.rows(`SELECT id FROM sms_shelf WHERE opened_ms < ? ORDER BY id`, before))
		replies = column[int64](q.rows(`SELECT id FROM sms_reply WHERE received_ms < ?`, before))
	})
	if err != nil {
		return 0, err
	}
	for _, shelf := range shelves {
		n, err := s.purgeShelf(ctx, shelf, before)
		if messages += n; err != nil {
			return messages, err
		}
	}
	return messages, inSteps(ctx, s, replies, func(tx *Tx, ids []int64) { tx.exec(`DELETE FROM sms_reply WHERE id IN (?)`, in(ids)) })
}

func (s *Store) purgeShelf(ctx context.Context, shelf int64, before sms.Instant) (int, error) {
	var ids []int64
	err := s.read(ctx, func(q *session) {
		ids = column[int64](q.rows(`SELECT id FROM sms_log FORCE INDEX (sms_log_provider_id) WHERE shelf = ? AND finished_ms < ?`, shelf, before))
	})
	if err != nil {
		return 0, err
	}
	slices.Sort(ids)
	err = inSteps(ctx, s, ids, func(tx *Tx, ids []int64) {
		tx.exec(`DELETE FROM sms_log WHERE id IN (?) AND finished_ms < ?`, in(ids), before)
	})
	if err != nil {
		return 0, err
	}
	return len(ids), s.write(ctx, func(tx *Tx) {
		if tx.matched(`DELETE FROM sms_shelf WHERE id = ? AND NOT EXISTS (SELECT 1 FROM sms_log WHERE shelf = ?)`, shelf, shelf) > 0 {
			tx.exec(`DELETE FROM sms_part WHERE shelf = ?`, shelf)
		}
	})
}

func inSteps[T any](ctx context.Context, s *Store, items []T, work func(*Tx, []T)) error {
	for chunk := range slices.Chunk(items, step) {
		if err := s.write(ctx, func(tx *Tx) { work(tx, chunk) }); err != nil {
			return err
		}
	}
	return nil
}

// EraseTexts empties the texts in a campaign's history.
func (s *Store) EraseTexts(ctx context.Context, campaign string) error {
	var ids []int64
	err := s.read(ctx, func(q *session) {
		ids = q.loggedIDs(Filter{Campaign: campaign}, ` AND content <> ''`)
	})
	if err != nil {
		return err
	}
	return inSteps(ctx, s, ids, func(tx *Tx, ids []int64) {
		tx.exec(`UPDATE sms_log SET content = '', error = reason WHERE id IN (?) AND campaign = ?`, in(ids), campaign)
	})
}

// ErrInFlight means that Forget has to be repeated.
var ErrInFlight = errors.New("a message to this number is being sent; try again in a moment")

// Forgotten counts what Forget erased.
type Forgotten struct {
	Messages int   `json:"messages"`
	Replies  int64 `json:"replies"`
}

// Forget cancels a person's checked messages, then erases them with their replies and events. Totals and the opt-out stay.
func (s *Store) Forget(ctx context.Context, phone sms.Phone) (done Forgotten, err error) {
	var ids []int64
	if err = s.read(ctx, func(q *session) { ids = column[int64](q.rows(`SELECT id FROM sms WHERE phone = ?`, phone)) }); err != nil {
		return done, err
	}
	if _, err = s.CancelMessages(ctx, ids); err != nil {
		return done, err
	}
	err = s.write(ctx, func(tx *Tx) {
		if len(tx.waiting(`sms WHERE id IN (?)`, in(ids))) > 0 {
			tx.fail(callerError{ErrInFlight})
		}
		keys := collect(tx.rows(`SELECT l.id, nonce FROM `+byPhone, encode([]sms.Phone{phone})), keyFields)
		tx.unlog(keys)
		done = Forgotten{len(keys), tx.matched(`DELETE FROM sms_reply WHERE phone = ?`, phone)}
		tx.exec(`DELETE FROM sms_event WHERE phone = ?`, phone)
	})
	return done, err
}

// DropStale deletes bookkeeping that nothing will read again.
func (s *Store) DropStale(ctx context.Context, repeatWindow time.Duration) error {
	const (
		eventLife = 7 * 24 * time.Hour // only a hook that was removed leaves one so long
		holdLife  = 24 * time.Hour     // past its probe: nothing that it covers is left
	)
	var requests []string
	var events []int64
	now := sms.InstantOf(s.Now())
	err := s.read(ctx, func(q *session) {
		requests = column[string](q.rows(`SELECT name FROM sms_request WHERE keep_ms < ?`, now))
		events = column[int64](q.rows(`SELECT id FROM sms_event WHERE due_ms < ?`, now.Add(-eventLife)))
	})
	return errors.Join(err,
		inSteps(ctx, s, requests, func(tx *Tx, names []string) { tx.exec(`DELETE FROM sms_request WHERE name IN (?)`, in(names)) }),
		inSteps(ctx, s, events, func(tx *Tx, ids []int64) { tx.exec(`DELETE FROM sms_event WHERE id IN (?)`, in(ids)) }),
		s.write(ctx, func(tx *Tx) {
			tx.exec(`DELETE FROM sms_hold WHERE until_ms < ?`, now.Add(-holdLife))
			tx.forgetImports(column[int64](tx.rows(`SELECT id FROM sms_import WHERE state = 'ready' AND NOT `+stillCounts, now.Add(-repeatWindow))))
			tx.dropEmptyLanes()
		}))
}
