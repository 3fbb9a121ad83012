package outbox

import (
	"errors"
	"maps"
	"slices"

	"smsd/internal/sms"
)

// Pull shows visit up to limit due rows of a lane, in order, until it returns
// false. Every row for which it returns true must be claimed, requeued or finished.
// prepare sees all the candidates first.
func (tx *Tx) Pull(lane *sms.Lane, limit int, prepare func([]*Row), visit func(*Row) bool) {
	row := Row{LaneKey: lane.LaneKey, State: sms.Queued, lane: lane.ID}
	var rows []*Row
	tx.rows(`SELECT `+checkedColumns+`, created_ms, provider, error,
		EXISTS (SELECT 1 FROM sms_optout o WHERE o.phone = sms.phone)`+fromHead, headArgs(lane, limit+1)...).
		each(append(row.checkedFields(), (*int64)(&row.Created), &row.Provider, &row.Error, &row.OptedOut), func() {
			rows = append(rows, new(row))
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

var errRowsChanged = errors.New("another program changed rows as they were being claimed")

// Claim puts pulled rows in a daemon's hands, reserving each one's Cost.
func (tx *Tx) Claim(rows []*Row, provider string, claim int64) {
	byCost := map[sms.Money][]int64{}
	for _, row := range rows {
		row.State, row.Provider, row.Claim = sms.Sending, provider, claim
		byCost[row.Cost] = append(byCost[row.Cost], row.Key.ID)
	}
	for cost, ids := range byCost {
		claimed := tx.exec(`UPDATE sms FORCE INDEX (PRIMARY) SET state = 'sending', provider = ?, claim = ?, cost = ?
			WHERE id IN (?) AND state = 'queued'`, provider, claim, cost, in(ids))
		if claimed != int64(len(ids)) {
			tx.fail(errRowsChanged)
		}
	}
}

// Reclaim says which of the claimed rows are still this daemon's to settle.
// That includes rows given up as unknown when its lease lapsed: a late answer undoes that.
func (tx *Tx) Reclaim(rows []*Row) map[*Row]bool {
	type claimed struct{ id, claim int64 }
	open := make(map[claimed]*Row, len(rows))
	for _, row := range rows {
		open[claimed{row.Key.ID, row.Claim}] = row
	}
	held := make(map[*Row]bool, len(rows))
	var stored claimed
	var lane int64
	tx.rows(`SELECT id, claim, lane FROM sms FORCE INDEX (PRIMARY) WHERE id IN (?)`, in(mapSlice(rows, rowID))).
		each([]any{&stored.id, &stored.claim, &lane}, func() {
			if row := open[stored]; row != nil {
				held[row] = true
				delete(open, stored)
				if lane != row.lane { // it was queued to be sent again
					tx.thinned[lane] = true
				}
			}
		})
	missing := mapSlice(slices.Collect(maps.Values(open)), rowID)
	for _, lapsed := range tx.logged(`sms_log l WHERE id IN (?) AND state = 'unknown'`, in(missing)) {
		if row := open[claimed{lapsed.Key.ID, lapsed.Claim}]; row != nil && !held[row] {
			tx.unlog([]sms.Key{lapsed.Key})
			tx.tally(lapsed, -1)
			held[row], row.moved = true, true
		}
	}
	return held
}

// sendingByCampaign counts the messages in any daemon's hands, by campaign.
func (q *session) sendingByCampaign() map[string]int {
	counts := map[string]int{}
	var campaign string
	var n int
	q.rows(`SELECT campaign, COUNT(*) FROM sms FORCE INDEX (sms_order) WHERE state = 'sending' GROUP BY campaign`).
		each([]any{&campaign, &n}, func() { counts[campaign] = n })
	return counts
}

// RecentSend is a message that reached, or may have reached, a recipient.
type RecentSend struct {
	Phone    sms.Phone
	Campaign string
	At       sms.Instant // zero while it is in flight
}

// RecentSends lists what the rows' recipients have been sent since the given time.
func (tx *Tx) RecentSends(rows []*Row, since sms.Instant) []RecentSend {
	phones := in(slices.Compact(slices.Sorted(slices.Values(mapSlice(rows, func(r *Row) sms.Phone { return r.Phone })))))
	fields := func(s *RecentSend) []any { return []any{&s.Phone, &s.Campaign, &s.At} }
	return slices.Concat(
		collect(tx.rows(`SELECT phone, campaign, 0 FROM sms FORCE INDEX (sms_order) WHERE state = 'sending' AND phone IN (?)`, phones), fields),
		collect(tx.rows(`SELECT phone, campaign, finished_ms FROM `+byPhone+` AND s.closed_ms > ? AND finished_ms > ?
			AND state IN ('sent', 'delivered', 'undelivered', 'unknown')`, phones, since, since), fields),
	)
}

// byPhone finds history by a list of phones, shelf by shelf.
const byPhone = `sms_shelf s STRAIGHT_JOIN sms_log l FORCE INDEX (sms_log_phone) ON l.shelf = s.id WHERE l.phone IN (?)`
