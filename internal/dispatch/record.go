package dispatch

import (
	"cmp"
	"math/rand/v2"
	"time"

	"smsd/internal/config"
	"smsd/internal/outbox"
	"smsd/internal/sms"
)

// recipientPause is how long a row waits when its recipient has had too many and the provider names no time.
const recipientPause = time.Minute

// record writes each answer. It works on copies, since a failed commit has it run again.
func (d *Dispatcher) record(tx *outbox.Tx, answered []*send) {
	copies, rows := make([]outbox.Row, len(answered)), make([]*outbox.Row, len(answered))
	for i, s := range answered {
		copies[i], rows[i] = *s.row, &copies[i]
	}
	ours := tx.Reclaim(rows)
	d.bookAnswers(tx, answered, func(i int, s *send, previous outbox.Booking) {
		if s.recorded = ""; ours[rows[i]] {
			rows[i].Claim = 0
			d.settle(tx, rows[i], s, previous)
			s.recorded = rows[i].State
		}
	})
}

// bookAnswers visits each answer with what was known of its provider just before it.
func (d *Dispatcher) bookAnswers(tx *outbox.Tx, answered []*send, visit func(int, *send, outbox.Booking)) {
	bookings := map[string]outbox.Booking{}
	for i, s := range answered {
		booking, ok := bookings[s.gate.Name]
		if !ok {
			booking = d.view.Providers[s.gate.Name]
		}
		visit(i, s, booking)
		switch s.Class {
		case sms.Accepted:
			booking.Accepted = max(booking.Accepted, s.answered)
		case sms.Transient, sms.InDoubt:
			booking.Failed = max(booking.Failed, s.answered)
		default:
		}
		bookings[s.gate.Name] = booking
	}
	for name, booking := range bookings {
		tx.Book(name, booking)
	}
}

// settle deletes the row or reschedules it, as its answer requires.
func (d *Dispatcher) settle(tx *outbox.Tx, row *outbox.Row, s *send, provider outbox.Booking) {
	if s.Class == "" {
		row.Cost, row.Provider = 0, cmp.Or(row.Pinned, row.Avoid)
		tx.Requeue(row)
		return
	}
	row.Explain(s.Reason, s.Detail)
	switch s.Class {
	case sms.Accepted:
		d.liftHolds(tx, s)
		tx.Refund(s.row, s.prepaid)
		row.Cost += s.prepaid
		accepted(tx, row, s.IDs)
		return
	case sms.InDoubt:
		keepParts(row, s.IDs)
		d.inDoubt(tx, row, provider)
		return
	case sms.Permanent, sms.OptedOut, sms.Transient, sms.Throttled, sms.Account:
	}
	// The provider says that this send did not go, but an earlier one or some parts may have.
	gaveUp := sms.Failed
	if row.Doubt && row.Parts == "" {
		gaveUp = sms.Unknown
	}
	keepParts(row, s.IDs)
	row.Cost = 0
	refused := func(state sms.State) {
		row.Attempts++
		row.Cost = s.gate.Price.Times(len(row.Parts.IDs()))
		tx.Finish(row, state)
	}
	held := d.hold(tx, s, provider)
	switch {
	case s.Class == sms.OptedOut:
		tx.OptOut(outbox.ByProvider, row.Phone)
		refused(sms.Suppressed)
	case s.Class == sms.Permanent && !held:
		refused(gaveUp)
	case s.Class == sms.Transient && d.outOfAttempts(row, provider):
		refused(gaveUp)
	case s.Class == sms.Transient:
		row.Avoid = row.Provider
		d.backOff(tx, row, s.answered)
	case s.Scope == sms.ScopeRecipient:
		row.Stage, row.Due = sms.Retrying, s.answered.Add(cmp.Or(s.RetryAfter, recipientPause))
		tx.Requeue(row)
	default:
		d.waitForProvider(tx, row, s.answered, provider)
	}
}

func accepted(tx *outbox.Tx, row *outbox.Row, ids []string) {
	row.Attempts++
	row.Explain("", "")
	row.Doubt, row.Parts = false, ""
	if len(ids) > 0 {
		row.ProviderID = ids[0]
	}
	if len(ids) > 1 {
		row.Parts = outbox.PartsOf(ids)
	}
	tx.Finish(row, sms.Sent)
}

// keepParts pins a row that has partly gone out, so that no part is repeated.
func keepParts(row *outbox.Row, ids []string) {
	if len(ids) > 0 {
		row.Parts, row.Doubt, row.Pinned = outbox.PartsOf(ids), true, row.Provider
	}
}

// inDoubt deals with a send that may have gone out. It is repeated only where the settings say that is safe, or wanted.
func (d *Dispatcher) inDoubt(tx *outbox.Tx, row *outbox.Row, provider outbox.Booking) {
	row.Doubt, row.Pinned = true, row.Provider
	settings, _ := d.config.Provider(row.Provider)
	again := d.config.Dispatch.OnUnknown == config.Resend && !d.onLastAttempt(row) // each may be another text
	if settings.Idempotent {
		again = !d.outOfAttempts(row, provider)
	}
	if !again {
		row.Attempts++
		tx.Finish(row, sms.Unknown)
		return
	}
	d.backOff(tx, row, tx.Now)
}

func (d *Dispatcher) onLastAttempt(row *outbox.Row) bool {
	limit := d.config.Dispatch.MaxAttempts
	return limit > 0 && row.Attempts+1 >= limit
}

// outOfAttempts spends the last attempt only if the provider has accepted
// something since the row's previous failure. So an outage never fails a row.
func (d *Dispatcher) outOfAttempts(row *outbox.Row, provider outbox.Booking) bool {
	return d.onLastAttempt(row) && provider.Accepted > cmp.Or(row.Failed, provider.Failed)
}

// backOff reschedules a failed row, twice as far off each time, give or take a fifth.
func (d *Dispatcher) backOff(tx *outbox.Tx, row *outbox.Row, failed sms.Instant) {
	settings := d.config.Dispatch
	delay := settings.Backoff
	for n := 0; n < row.Attempts && delay < settings.MaxBackoff; n++ {
		delay *= 2
	}
	delay = min(delay, settings.MaxBackoff)
	delay = min(time.Duration(float64(delay)*(0.8+0.4*rand.Float64())), settings.MaxBackoff)
	if d.onLastAttempt(row) {
		row.Stage = sms.LastAttempt
	} else {
		row.Stage = sms.Retrying
		row.Attempts++
	}
	row.Failed, row.Due = failed, failed.Add(delay)
	tx.Requeue(row)
}

// waitForProvider requeues a row at no cost in attempts. The first time it keeps
// its place. If the same row goes on meeting trouble that others do not, it
// steps back, so that it cannot keep the provider held.
func (d *Dispatcher) waitForProvider(tx *outbox.Tx, row *outbox.Row, failed sms.Instant, provider outbox.Booking) {
	if row.Failed != 0 {
		settings, lastWait := d.config.Dispatch, row.Due.Sub(row.Failed)
		if row.Due = failed; provider.Accepted > row.Failed {
			row.Due = failed.Add(min(max(2*lastWait, settings.Backoff), settings.MaxBackoff))
		}
	}
	row.Stage, row.Failed = sms.Retrying, failed
	tx.Requeue(row)
}
