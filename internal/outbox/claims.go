package outbox

import (
	"slices"

	"smsd/internal/sms"
)

// Pull shows visit up to limit due rows of a lane, in order, until it returns
// false. Every row for which it returns true must be claimed, requeued or finished.
// prepare sees all the candidates first.
func (tx *Tx) Pull(lane *sms.Lane, limit int, prepare func([]*Row), visit func(*Row) bool) {
	row := Row{LaneKey: lane.LaneKey, State: sms.Queued, lane: lane.ID}
	var rows []*Row
	f := tx.flights()
	tx.rows(`SELECT `+checkedColumns+`, sms.created_ms, provider, error, o.phone IS NOT NULL
		FROM sms FORCE INDEX (sms_order) LEFT JOIN sms_optout o ON o.phone = sms.phone`+fromHead,
		headArgs(lane, limit+1+f.ahead(lane))...).
		each(append(row.checkedFields(), (*int64)(&row.Created), &row.Provider, &row.Error, &row.OptedOut), func() {
			if !f.has(row.Key.ID) {
				rows = append(rows, new(row))
			}
		})
	due := slices.IndexFunc(rows, func(r *Row) bool { return r.Due > tx.Now })
	if due < 0 || due > limit {
		due = min(limit, len(rows))
	}
	prepare(rows[:due])
	taken := 0
	for taken < due && tx.err == nil && visit(rows[taken]) {
		taken++
	}
	if taken < len(rows) {
		lane.Head = rows[taken].Position()
	} else {
		lane.Head = sms.Position{Due: sms.Never}
		delete(tx.view.Lanes, lane.ID)
	}
	tx.advanced[lane.ID] = lane
}

// Claim puts the rows of one pull in a daemon's hands, reserving each one's Cost.
func (tx *Tx) Claim(rows []*Row, provider string, token int64) {
	if len(rows) == 0 {
		return
	}
	c := &claim{token: token, lane: rows[0].lane, campaign: rows[0].Campaign, provider: provider, rows: make([]flight, len(rows))}
	for i, row := range rows {
		row.State, row.Provider, row.Claim = sms.Sending, provider, token
		c.rows[i] = flight{row.Position(), row.Cost}
	}
	f := tx.flights()
	f.add(c)
	f.changed[c] = true
}

// Reclaim says which of the claimed rows are still this daemon's to settle, and
// each of those must then be requeued or finished. They include rows given up
// as unknown when its lease lapsed: a late answer undoes that.
func (tx *Tx) Reclaim(rows []*Row) map[*Row]bool {
	type claimed struct{ id, token int64 }
	f, held, lapsed := tx.flights(), make(map[*Row]bool, len(rows)), map[claimed]*Row{}
	var ids []int64
	for _, row := range rows {
		if c := f.byRow[row.Key.ID]; c != nil && c.token == row.Claim {
			held[row] = true
			f.land(row.Key.ID)
		} else {
			lapsed[claimed{row.Key.ID, row.Claim}], ids = row, append(ids, row.Key.ID)
		}
	}
	if len(ids) == 0 {
		return held
	}
	resent := map[int64]bool{} // and answered in this same turn
	for row := range held {
		resent[row.Key.ID] = true
	}
	for _, stored := range tx.waiting(`sms FORCE INDEX (PRIMARY) WHERE id IN (?)`, in(ids)) {
		if row := lapsed[claimed{stored.Key.ID, stored.Claim}]; row != nil && !resent[stored.Key.ID] {
			held[row], tx.thinned[stored.lane] = true, true
			tx.Refund(stored, row.Cost)
		}
	}
	for _, stored := range tx.logged(`sms_log l FORCE INDEX (PRIMARY) WHERE id IN (?) AND state = 'unknown'`, in(ids)) {
		if row := lapsed[claimed{stored.Key.ID, stored.Claim}]; row != nil && !held[row] {
			tx.unlog([]sms.Key{stored.Key})
			tx.tally(stored, -1)
			held[row], row.moved = true, true
		}
	}
	return held
}

// stillThere drops rows that someone deleted from sms while they were in flight, so that a retry does not bring them back.
func (tx *Tx) stillThere(rows []*Row) []*Row {
	if tx.view == nil {
		return rows
	}
	there := map[sms.Key]bool{}
	for _, key := range collect(tx.rows(`SELECT id, nonce FROM sms FORCE INDEX (PRIMARY) WHERE id IN (?)`, in(mapSlice(rows, rowID))), keyFields) {
		there[key] = true
	}
	if tx.err != nil {
		return nil
	}
	return slices.DeleteFunc(rows, func(row *Row) bool {
		gone := !row.moved && !there[row.Key]
		if gone { // MariaDB can also drop a row when its disk fills, and this is the only trace
			tx.store.options.Log.Warn().Int64("sms.id", row.Key.ID).Str("sms.campaign", row.Campaign).
				Str("sms.to", row.Phone.Masked()).Msg("a message vanished from table sms while in flight, and will not be retried")
		}
		return gone
	})
}
