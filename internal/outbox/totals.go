package outbox

import "smsd/internal/sms"

// Total sums finished messages. It outlives their history.
type Total struct {
	Campaign string
	State    sms.State
	Reason   string
	Messages int64
	Segments int64
	Cost     sms.Money
}

type totalKey struct {
	campaign string
	state    sms.State
	reason   string
}

// tally counts a finished row in its present state, or with sign -1 takes it out again.
func (tx *Tx) tally(row *Row, sign int) {
	tx.count(totalKey{row.Campaign, row.State, row.Reason},
		Total{Messages: int64(sign), Segments: int64(sign * row.Segments), Cost: sms.Money(sign) * row.Cost})
}

func (tx *Tx) count(key totalKey, change Total) {
	sum := tx.counted[key]
	tx.counted[key] = Total{
		key.campaign, key.state, key.reason,
		sum.Messages + change.Messages, sum.Segments + change.Segments, sum.Cost + change.Cost,
	}
}

var addTotals = bulk[Total]{
	into: "INSERT INTO sms_total",
	fields: []field[Total]{
		text("campaign", func(t Total) string { return t.Campaign }),
		text("state", func(t Total) sms.State { return t.State }),
		text("reason", func(t Total) string { return t.Reason }),
		number("messages", func(t Total) int64 { return t.Messages }),
		number("segments", func(t Total) int64 { return t.Segments }),
		number("cost", func(t Total) sms.Money { return t.Cost }),
	},
	onConflict: `ON DUPLICATE KEY UPDATE messages = messages + VALUES(messages),
		segments = segments + VALUES(segments), cost = cost + VALUES(cost)`,
}

func (tx *Tx) writeTotals() {
	changes := make([]Total, 0, len(tx.counted))
	for _, change := range tx.counted {
		changes = append(changes, change)
	}
	addTotals.write(tx.session, changes)
	clear(tx.counted)
}

// Refund takes back what Requeue charged for a send in doubt, now that the row itself bears the cost.
func (tx *Tx) Refund(row *Row, cost sms.Money) {
	if cost != 0 {
		tx.count(totalKey{row.Campaign, sms.Unknown, row.Reason}, Total{Cost: -cost})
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
