package outbox

import (
	"maps"
	"slices"
	"time"

	"smsd/internal/sms"
)

type receipt struct {
	sms.Receipt
	provider    string
	arrived     sms.Instant
	parkedID    int64
	oldestShelf int64 // its message is not on any before this
	row         *Row
}

// applyReceipts searches the history back to a shelf, and parks the receipts that match nothing.
func (tx *Tx) applyReceipts(receipts []*receipt, backTo int64) {
	if len(receipts) == 0 {
		return
	}
	found := matches{}
	tx.matchByKey(receipts, found)
	// Newest first, since providers use ids again.
	for newest, span := tx.openShelf(), int64(1); newest >= max(backTo, 0); newest, span = newest-span, span*3 {
		tx.matchByProviderID(receipts, max(newest-span+1, 0), newest, found)
	}
	changed := map[*Row]bool{}
	holds := tx.holds()
	for _, r := range receipts {
		switch {
		case r.row == nil && backTo <= r.oldestShelf: // no shelf is left to search
			r.oldestShelf = tx.openShelf()
		case r.row != nil && tx.applyReceipt(r.row, r.Receipt):
			changed[r.row] = true
			holds = tx.judgeSender(holds, r)
		}
	}
	tx.writeReceipts(changed)
	tx.park(slices.DeleteFunc(receipts, func(r *receipt) bool { return r.row != nil }))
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
	tx.readMatches(ids, found)
	for _, r := range receipts {
		if row := found[r.Key]; row != nil && row.Provider == r.provider {
			r.row = row
		}
	}
}

func (tx *Tx) matchByProviderID(receipts []*receipt, oldest, newest int64, found matches) {
	seeking := map[string][]*receipt{}
	for _, r := range receipts {
		if r.row == nil && r.ProviderID != "" && r.oldestShelf <= newest {
			seeking[r.ProviderID] = append(seeking[r.ProviderID], r)
		}
	}
	if len(seeking) == 0 {
		return
	}
	entries := tx.seek(slices.Collect(maps.Keys(seeking)), oldest, newest)
	tx.readMatches(mapSlice(entries, func(e entry) int64 { return e.key.ID }), found)
	for _, e := range entries {
		row := found[e.key]
		for _, r := range seeking[e.providerID] {
			if row != nil && row.Provider == r.provider && (r.row == nil || r.row.Finished < row.Finished) {
				r.row = row
			}
		}
	}
}

// readMatches reads as much of each message as a receipt needs.
func (tx *Tx) readMatches(ids []int64, found matches) {
	var r Row
	tx.rows(`SELECT id, nonce, state, campaign, phone, provider, provider_id, sender, ref, segments, cost, reason,
		COALESCE(parts, ''), finished_ms FROM sms_log FORCE INDEX (PRIMARY) WHERE id IN (?)`, in(ids)).
		each([]any{
			&r.Key.ID, &r.Key.Nonce, (*string)(&r.State), &r.Campaign, (*string)(&r.Phone), &r.Provider, &r.ProviderID, &r.Sender, &r.Ref,
			&r.Segments, (*int64)(&r.Cost), &r.Reason, (*string)(&r.Parts), (*int64)(&r.Finished),
		}, func() { found.add(new(r)) })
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
	if row.ProviderID == "" && r.ProviderID != "" {
		row.ProviderID = r.ProviderID
		tx.exec(`UPDATE sms_log SET provider_id = ? WHERE id = ? AND nonce = ?`, row.ProviderID, row.Key.ID, row.Key.Nonce)
		tx.shelve([]entry{{row.ProviderID, row.Key}}) // its own shelf may have been searched for the last time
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
		tx.onLogged(keys, `UPDATE sms_log SET state = ?, reason = ?, error = ?, parts = NULLIF(?, ''), claim = 0, receipt_ms = ?`,
			v.state, v.reason, v.reason, v.parts, tx.Now)
	}
}
