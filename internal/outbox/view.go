package outbox

import (
	"context"

	"smsd/internal/sms"
)

// View is a copy of the board that is kept current by reading only what
// changed. The zero value is ready for Refresh. It is for one goroutine.
type View struct {
	sms.Board
	Providers map[string]Booking

	turn  int64
	stale bool
}

// Booking is what all daemons know about a provider.
type Booking struct {
	Slot     int64 // of the last send booked, in nanoseconds since 1970
	Segments int   // of that send
	Accepted sms.Instant
	Failed   sms.Instant
}

func (v *View) markStale() {
	if v != nil {
		v.stale = true
	}
}

// Refresh brings the view up to the latest write that this process knows of.
func (s *Store) Refresh(ctx context.Context, v *View) error {
	if v.Lanes != nil && v.turn == s.latestTurn() {
		return nil
	}
	err := s.snapshot(ctx, func(q *session) { v.load(q, s.readMeta(q, "0", new(int))) })
	if err != nil {
		*v = View{}
		return err
	}
	s.noteTurn(v.turn)
	return nil
}

func (v *View) load(q *session, turn int64) {
	since := v.turn
	if v.Lanes == nil || turn < v.turn { // the turn goes back if a backup is restored
		v.Lanes, v.Campaigns, since = map[int64]*sms.Lane{}, map[string]*sms.Campaign{}, -1
	}
	q.visitLanes(func(stored storedLane) {
		v.Lanes[stored.ID] = &stored.Lane
		if stored.Head.Due == sms.Never {
			delete(v.Lanes, stored.ID)
		}
	}, `turn > ? AND hidden = 0`, since)
	q.visitCampaigns(func(c *sms.Campaign) { v.Campaigns[c.Name] = c }, `turn > ?`, since)
	v.Providers = map[string]Booking{}
	var name string
	var b Booking
	q.rows(`SELECT name, slot_ns, slot_segments, accepted_ms, failed_ms FROM sms_provider`).
		later([]any{&name, &b.Slot, &b.Segments, &b.Accepted, &b.Failed}, func() { v.Providers[name] = b })
	v.Holds = q.holds() // which syncs
	v.turn, v.stale = turn, false
}

// Turn runs work in a write transaction throughout which the view is exact. It
// may start work over, but never once a query has been answered. After an error
// the commit may or may not have happened.
func (s *Store) Turn(ctx context.Context, v *View, work func(*Tx)) error {
	started := false
	err := s.writeOnce(ctx, func(tx *Tx) {
		if started {
			*v = View{}
		}
		tx.view, started = v, true
		v.stale = v.Lanes == nil || v.turn != tx.turn-1
		tx.Sync()
		if tx.err == nil {
			work(tx)
			tx.Sync()
			v.turn = tx.turn
		}
	})
	if err != nil {
		*v = View{}
	}
	return s.explain(err)
}

// Sync writes what has been gathered so far, and shows it in the view.
func (tx *Tx) Sync() {
	tx.flush()
	if v := tx.view; v.stale {
		v.load(tx.session, tx.turn-1) // one short, so that the next load rereads what this turn writes
	}
}

// Book records a provider's latest send and answers.
func (tx *Tx) Book(provider string, b Booking) {
	if tx.view.Providers[provider] == b {
		return
	}
	tx.view.Providers[provider] = b
	tx.exec(`INSERT INTO sms_provider (name, slot_ns, slot_segments, accepted_ms, failed_ms) VALUES (?, ?, ?, ?, ?) `+
		replacing("slot_ns", "slot_segments", "accepted_ms", "failed_ms"), provider, b.Slot, b.Segments, b.Accepted, b.Failed)
}
