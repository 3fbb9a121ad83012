package outbox

import (
	"context"
	"slices"

	"smsd/internal/sms"
)

func (q *session) holds() []sms.Hold {
	return collect(q.rows(`SELECT provider, scope, subject, cause, reason, since_ms, seen_ms, until_ms, strikes FROM sms_hold`),
		func(h *sms.Hold) []any {
			return []any{&h.Provider, &h.Scope, &h.Subject, &h.Cause, &h.Reason, &h.Since, &h.Seen, &h.Until, &h.Strikes}
		})
}

// Hold sets or replaces a hold.
func (tx *Tx) Hold(h sms.Hold) {
	h.Reason = clip(h.Reason, reasonLength)
	if v := tx.view; v != nil {
		if slices.Contains(v.Holds, h) {
			return
		}
		v.Holds = append(without(v.Holds, h.HoldKey), h)
	}
	tx.exec(`INSERT INTO sms_hold (provider, scope, subject, cause, reason, since_ms, seen_ms, until_ms, strikes)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) `+replacing("reason", "since_ms", "seen_ms", "until_ms", "strikes"),
		h.Provider, h.Scope, h.Subject, h.Cause, h.Reason, h.Since, h.Seen, h.Until, h.Strikes)
}

// Lift ends a hold.
func (tx *Tx) Lift(key sms.HoldKey) {
	if v := tx.view; v != nil {
		v.Holds = without(v.Holds, key)
	}
	tx.exec(`DELETE FROM sms_hold WHERE provider = ? AND scope = ? AND subject = ? AND cause = ?`, key.Provider, key.Scope, key.Subject, key.Cause)
}

// without copies, so that a caller may go on ranging over the old slice.
func without(holds []sms.Hold, key sms.HoldKey) []sms.Hold {
	return slices.DeleteFunc(slices.Clone(holds), func(h sms.Hold) bool { return h.HoldKey == key })
}

// LiftHolds ends every hold on a provider, and returns how many there were.
func (s *Store) LiftHolds(ctx context.Context, provider string) (lifted int64, err error) {
	err = s.write(ctx, func(tx *Tx) { lifted = tx.matched(`DELETE FROM sms_hold WHERE provider = ?`, provider) })
	return lifted, err
}
