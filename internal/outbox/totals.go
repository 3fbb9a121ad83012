package outbox

import (
	"maps"
	"math"
	"slices"

	"smsd/internal/sms"
)

// Total sums finished messages. It outlives their history.
type Total struct {
	Campaign string
	State    sms.State
	Reason   string
	Messages int64
	Segments int64
	Cost     sms.Money

	ids span // of every message that it has counted
}

// span is a range of ids, both ends included.
type span struct{ first, last int64 }

var (
	noIDs  = span{math.MaxInt64, math.MinInt64}
	allIDs = span{math.MinInt64, math.MaxInt64}
)

func (s span) with(other span) span { return span{min(s.first, other.first), max(s.last, other.last)} }
func (s span) within(other span) span {
	return span{max(s.first, other.first), min(s.last, other.last)}
}

// spanOf bounds the ids of the history's rows with a campaign and state that match. sms_log has no index on either.
func (q *session) spanOf(where string, args ...any) span {
	ids := noIDs
	var one span
	q.rows(`SELECT first_id, last_id FROM sms_total WHERE messages > 0`+where, args...).
		each([]any{&one.first, &one.last}, func() { ids = ids.with(one) })
	return ids
}

type totalKey struct {
	campaign string
	state    sms.State
	reason   string
}

// tally counts a finished row in its present state, or with sign -1 takes it out again.
func (tx *Tx) tally(row *Row, sign int) {
	total := tx.total(totalKey{row.Campaign, row.State, row.Reason})
	total.Messages += int64(sign)
	total.Segments += int64(sign * row.Segments)
	total.Cost += sms.Money(sign) * row.Cost
	total.ids = total.ids.with(span{row.Key.ID, row.Key.ID})
}

// total is what this transaction adds to a stored one.
func (tx *Tx) total(key totalKey) *Total {
	total := tx.counted[key]
	if total == nil {
		total = &Total{Campaign: key.campaign, State: key.state, Reason: key.reason, ids: noIDs}
		tx.counted[key] = total
	}
	return total
}

var addTotals = bulk[*Total]{
	into: "INSERT INTO sms_total",
	fields: []field[*Total]{
		text("campaign", func(t *Total) string { return t.Campaign }),
		text("state", func(t *Total) sms.State { return t.State }),
		text("reason", func(t *Total) string { return t.Reason }),
		number("messages", func(t *Total) int64 { return t.Messages }),
		number("segments", func(t *Total) int64 { return t.Segments }),
		number("cost", func(t *Total) sms.Money { return t.Cost }),
		number("first_id", func(t *Total) int64 { return t.ids.first }),
		number("last_id", func(t *Total) int64 { return t.ids.last }),
	},
	onConflict: `ON DUPLICATE KEY UPDATE messages = messages + VALUES(messages),
		segments = segments + VALUES(segments), cost = cost + VALUES(cost),
		first_id = LEAST(first_id, VALUES(first_id)), last_id = GREATEST(last_id, VALUES(last_id))`,
}

func (tx *Tx) writeTotals() {
	addTotals.write(tx.session, slices.Collect(maps.Values(tx.counted)))
	clear(tx.counted)
}

// Refund takes back what Requeue charged for a send in doubt, now that the row itself bears the cost.
func (tx *Tx) Refund(row *Row, cost sms.Money) {
	if cost != 0 {
		tx.total(totalKey{row.Campaign, sms.Unknown, row.Reason}).Cost -= cost
	}
}

// Spending returns what a campaign has cost, and what its sends in flight may add.
func (tx *Tx) Spending(campaign string) (spent, inFlight sms.Money) {
	tx.rows(`SELECT COALESCE(SUM(cost), 0) FROM sms_total WHERE campaign = ?`, campaign).into(&spent)
	tx.flights().each(func(c *claim, row flight) {
		if c.campaign == campaign {
			inFlight += row.cost
		}
	})
	return spent, inFlight
}
