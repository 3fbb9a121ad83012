package outbox

import (
	"encoding/binary"
	"maps"
	"slices"

	"smsd/internal/sms"
)

// claim is the rows of one pull that are still in a daemon's hands.
type claim struct {
	token    int64
	lane     int64
	campaign string
	provider string
	rows     []flight
}

type flight struct {
	sms.Position
	cost sms.Money
}

// flights is the table sms_claim: every row in flight, in any daemon.
type flights struct {
	claims  map[int64]*claim // by token
	byRow   map[int64]*claim
	changed map[*claim]bool
}

// flights is read once in a transaction, and kept for the next while no other process writes.
func (q *session) flights() *flights {
	if q.inFlight != nil {
		return q.inFlight
	}
	f := &flights{claims: map[int64]*claim{}, byRow: map[int64]*claim{}, changed: map[*claim]bool{}}
	var c claim
	var packed []byte
	q.rows(`SELECT token, lane, campaign, provider, packed FROM sms_claim`).
		each([]any{&c.token, &c.lane, &c.campaign, &c.provider, &packed}, func() {
			c.rows = unpackFlights(packed)
			f.add(new(c))
		})
	q.inFlight = f
	return f
}

func (f *flights) add(c *claim) {
	f.claims[c.token] = c
	for _, row := range c.rows {
		f.byRow[row.ID] = c
	}
}

func (f *flights) has(id int64) bool { return f.byRow[id] != nil }

// land takes a row out of its claim.
func (f *flights) land(id int64) {
	f.changed[f.byRow[id]] = true
	delete(f.byRow, id)
}

// each visits the rows in flight.
func (f *flights) each(visit func(*claim, flight)) {
	for _, c := range f.claims {
		for _, row := range c.rows {
			if f.byRow[row.ID] == c {
				visit(c, row)
			}
		}
	}
}

// ahead counts the rows in flight that a read from the lane's head will meet.
// There are some only after an earlier row has been put back.
func (f *flights) ahead(lane *sms.Lane) (n int) {
	for _, c := range f.claims {
		for i := len(c.rows) - 1; c.lane == lane.ID && i >= 0 && c.rows[i].Compare(lane.Head) >= 0; i-- {
			n++
		}
	}
	return n
}

// mark shows on a row of sms that it is in flight, if it is.
func (f *flights) mark(row *Row) {
	row.State = sms.Queued
	if c := f.byRow[row.Key.ID]; c != nil {
		row.State, row.Provider, row.Claim = sms.Sending, c.provider, c.token
		row.Cost = c.rows[slices.IndexFunc(c.rows, func(r flight) bool { return r.ID == row.Key.ID })].cost
	}
}

func (f *flights) byCampaign() map[string]int {
	counts := map[string]int{}
	f.each(func(c *claim, _ flight) { counts[c.campaign]++ })
	return counts
}

func (f *flights) ids() []int64 { return slices.Collect(maps.Keys(f.byRow)) }

var saveClaims = bulk[*claim]{
	into: "INSERT INTO sms_claim",
	fields: []field[*claim]{
		number("token", func(c *claim) int64 { return c.token }),
		number("lane", func(c *claim) int64 { return c.lane }),
		text("campaign", func(c *claim) string { return c.campaign }),
		text("provider", func(c *claim) string { return c.provider }),
		field[*claim]{name: "packed", value: func(c *claim) any { return packFlights(c.rows) }}.always(),
	},
	onConflict: replacing("packed"),
}

func (tx *Tx) writeClaims() {
	f := tx.inFlight
	if f == nil {
		return
	}
	var open []*claim
	var closed []int64
	for c := range f.changed {
		if c.rows = slices.DeleteFunc(c.rows, func(row flight) bool { return f.byRow[row.ID] != c }); len(c.rows) > 0 {
			open = append(open, c)
		} else {
			closed = append(closed, c.token)
			delete(f.claims, c.token)
		}
	}
	clear(f.changed)
	saveClaims.write(tx.session, open)
	tx.exec(`DELETE FROM sms_claim WHERE token IN (?)`, in(closed))
}

func packFlights(rows []flight) []byte {
	packed := make([]byte, 0, 24+4*len(rows))
	var last flight
	for _, row := range rows {
		packed = binary.AppendVarint(packed, row.ID-last.ID)
		packed = binary.AppendVarint(packed, int64(row.Due-last.Due))
		packed = binary.AppendVarint(packed, int64(row.cost-last.cost))
		last = row
	}
	return packed
}

func unpackFlights(packed []byte) (rows []flight) {
	next := func() int64 {
		value, size := binary.Varint(packed)
		packed = packed[min(max(size, 1), len(packed)):]
		return value
	}
	for row := (flight{}); len(packed) > 0; rows = append(rows, row) {
		row.ID += next()
		row.Due += sms.Instant(next())
		row.cost += sms.Money(next())
	}
	return rows
}
