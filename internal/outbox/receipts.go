package outbox

import (
	"context"
	"slices"
	"time"

	"smsd/internal/sms"
)

// A receipt can overtake the answer to its send, so one that matches nothing is
// parked and tried again, at growing intervals. On arrival only recent history
// is searched, which keeps callbacks quick.
const (
	recentShelves = 26
	allShelves    = 1 << 30
	parkedStep    = 200 // each may be sought on every shelf
	parkedFor     = 72 * time.Hour
)

type receipt struct {
	sms.Receipt
	provider string
	arrived  sms.Instant
	parkedID int64
	row      *Row
}

func (tx *Tx) applyReceipts(receipts []*receipt, shelves int64) {
	if len(receipts) == 0 {
		return
	}
	found := matches{}
	tx.matchByKey(receipts, found)
	// Newest first, since providers use ids again.
	for newest, span := tx.loggedEver/shelfSize, int64(2); newest >= 0 && shelves > 0; newest, shelves, span = newest-span, shelves-span, span*3 {
		tx.matchByProviderID(unmatched(receipts), newest-span+1, newest, found)
	}
	changed := map[*Row]bool{}
	holds := tx.holds()
	for _, r := range receipts {
		if r.row != nil && tx.applyReceipt(r.row, r.Receipt) {
			changed[r.row] = true
			holds = tx.judgeSender(holds, r)
		}
	}
	tx.writeReceipts(changed)
	tx.park(unmatched(receipts))
}

func unmatched(receipts []*receipt) []*receipt {
	return slices.DeleteFunc(slices.Clone(receipts), func(r *receipt) bool { return r.row != nil })
}

// matches keeps one Row for each message, however many receipts find it.
type matches map[sms.Key]*Row

func (m matches) add(row *Row) *Row {
	if m[row.Key] == nil {
		m[row.Key] = row
	}
	return m[row.Key]
}

func (tx *Tx) matchByKey(receipts []*receipt, found matches) {
	var ids []int64
	named := map[sms.Key]string{}
	for _, r := range receipts {
		if r.Key.ID != 0 {
			ids, named[r.Key] = append(ids, r.Key.ID), r.provider
		}
	}
	// A message that waits to be sent again need not be, now that it is known to have gone.
	for _, row := range tx.waiting(`sms FORCE INDEX (PRIMARY) WHERE id IN (?) AND doubt = 1`, in(ids)) {
		if row.State == sms.Queued && named[row.Key] == row.Provider && row.Parts == "" && found[row.Key] == nil {
			tx.thinned[row.lane], row.Claim = true, 0
			row.Explain("", "")
			tx.Finish(found.add(row), sms.Sent)
		}
	}
	tx.flush()
	for _, row := range tx.logged(`sms_log l WHERE id IN (?)`, in(ids)) {
		found.add(row)
	}
	for _, r := range receipts {
		if row := found[r.Key]; row != nil && row.Provider == r.provider {
			r.row = row
		}
	}
}

func (tx *Tx) matchByProviderID(receipts []*receipt, oldest, newest int64, found matches) {
	type name struct{ provider, id string }
	var ids []string
	for _, r := range receipts {
		if r.ProviderID != "" {
			ids = append(ids, r.ProviderID)
		}
	}
	latest := map[name]*Row{}
	note := func(id string, row *Row) {
		if known := latest[name{row.Provider, id}]; known == nil || known.Finished < row.Finished {
			latest[name{row.Provider, id}] = found.add(row)
		}
	}
	for _, row := range tx.logged(`sms_shelf s STRAIGHT_JOIN sms_log l FORCE INDEX (sms_log_provider_id) ON l.shelf = s.id
		WHERE s.id BETWEEN ? AND ? AND l.provider_id IN (?)`, oldest, newest, in(ids)) {
		note(row.ProviderID, row)
	}
	var row Row
	var partID string
	tx.rows(`SELECT `+loggedColumns+`, p.provider_id FROM sms_shelf s STRAIGHT_JOIN sms_part p ON p.shelf = s.id
		STRAIGHT_JOIN sms_log l FORCE INDEX (PRIMARY) ON l.id = p.id AND l.shelf = p.shelf
		WHERE s.id BETWEEN ? AND ? AND p.provider_id IN (?)`, oldest, newest, in(ids)).
		each(append(row.loggedFields(), &partID), func() { note(partID, new(row)) })
	for _, r := range receipts {
		r.row = latest[name{r.provider, r.ProviderID}]
	}
}

// applyReceipt reports whether the row changed. A final state never does.
func (tx *Tx) applyReceipt(row *Row, r sms.Receipt) bool {
	awaited := row.Parts.IDs()
	switch {
	case row.State == sms.Unknown && len(awaited) == 0: // with parts, some never left
	case row.State == sms.Sent && r.State != sms.Sent:
	default:
		return false
	}
	if len(awaited) > 0 && r.State == sms.Delivered {
		row.Parts = PartsOf(slices.DeleteFunc(awaited, func(id string) bool { return id == r.ProviderID }))
		if row.Parts != "" {
			return true
		}
	}
	tx.tally(row, -1)
	row.State, row.Claim = r.State, 0
	if row.Explain("", ""); r.State == sms.Undelivered {
		row.Explain(r.Reason, "")
	}
	if row.ProviderID == "" {
		row.ProviderID = r.ProviderID
		tx.exec(`UPDATE sms_log SET provider_id = ? WHERE id = ? AND nonce = ?`, row.ProviderID, row.Key.ID, row.Key.Nonce)
	}
	tx.tally(row, 1)
	tx.announceState(row)
	if r.Fault == sms.OptedOut {
		tx.OptOut(ByProvider, row.Phone)
	}
	return true
}

// judgeSender counts receipts in a row that blame a sender. A delivery clears it.
func (tx *Tx) judgeSender(holds []sms.Hold, r *receipt) []sms.Hold {
	hold := sms.Hold{HoldKey: sms.HoldKey{Provider: r.provider, Scope: sms.ScopeSender, Subject: r.row.Sender, Cause: sms.HeldByReceipts}}
	at := slices.IndexFunc(holds, func(h sms.Hold) bool { return h.HoldKey == hold.HoldKey })
	switch {
	case r.Fault == sms.Account:
		if at >= 0 {
			hold = holds[at]
		}
		if hold.Strikes++; hold.Strikes <= sms.ReceiptStrikes {
			hold.Since, hold.Until = tx.Now, tx.Now.Add(time.Minute)
		}
		hold.Reason, hold.Seen = r.Reason, tx.Now
		tx.Hold(hold)
		return append(without(holds, hold.HoldKey), hold)
	case r.State == sms.Delivered && at >= 0:
		tx.Lift(hold.HoldKey)
		return without(holds, hold.HoldKey)
	default:
		return holds
	}
}

func (tx *Tx) writeReceipts(changed map[*Row]bool) {
	type verdict struct {
		state  sms.State
		reason string
		parts  Parts
	}
	groups := map[verdict][]sms.Key{}
	for row := range changed {
		v := verdict{row.State, row.Reason, row.Parts}
		groups[v] = append(groups[v], row.Key)
	}
	for v, keys := range groups {
		tx.onLogged(keys, `UPDATE sms_log SET state = ?, reason = ?, error = ?, parts = ?, claim = 0, receipt_ms = ?`,
			v.state, v.reason, v.reason, v.parts, tx.Now)
	}
}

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
		number("arrived_ms", func(r *receipt) sms.Instant { return r.arrived }),
		number("due_ms", func(r *receipt) sms.Instant { return tx.Now + (tx.Now-r.arrived)/2 + 1 }),
	}}
	insert.write(tx.session, receipts)
}

// MatchParked tries the parked receipts that are due.
func (s *Store) MatchParked(ctx context.Context) error {
	now := s.Now().UnixMilli()
	due := func(q *session, limit int) []receipt {
		return collect(q.rows(`SELECT id, provider, provider_id, message_id, nonce, state, reason, fault, arrived_ms
			FROM sms_receipt FORCE INDEX (sms_receipt_due) WHERE due_ms <= ? ORDER BY due_ms, id LIMIT ?`, now, limit),
			func(r *receipt) []any {
				return []any{&r.parkedID, &r.provider, &r.ProviderID, &r.Key.ID, &r.Key.Nonce, &r.State, &r.Reason, &r.Fault, &r.arrived}
			})
	}
	var parked []receipt
	err := s.read(ctx, func(q *session) { parked = due(q, 1) })
	for len(parked) > 0 && err == nil {
		err = s.write(ctx, func(tx *Tx) {
			parked = due(tx.session, parkedStep)
			tx.exec(`DELETE FROM sms_receipt WHERE id IN (?)`, in(mapSlice(parked, func(r receipt) int64 { return r.parkedID })))
			tx.applyReceipts(mapSlice(parked, func(r receipt) *receipt { return &r }), allShelves)
		})
	}
	return err
}
