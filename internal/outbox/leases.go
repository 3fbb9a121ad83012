package outbox

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"slices"

	"smsd/internal/sms"
)

// DaemonID is random, and forms the top half of each of the daemon's claims.
type DaemonID int64

// NewDaemonID makes an id for one run of the dispatcher.
func NewDaemonID() DaemonID { return DaemonID(rand.Int64N(1<<31-1) + 1) }

// Claim is the token for the daemon's nth pull.
func (id DaemonID) Claim(n uint32) int64 { return int64(id)<<32 | int64(n) }

// Daemon is what a dispatcher says about itself when it renews its lease.
type Daemon struct {
	Host      string             `json:"host"`
	PID       int                `json:"pid"`
	Started   sms.Instant        `json:"started"`
	Seen      sms.Instant        `json:"seen"`
	Campaigns []string           `json:"campaigns,omitempty"` // if it serves only some
	Rates     map[string]float64 `json:"rates,omitempty"`     // messages a second, by campaign
	Down      map[string]string  `json:"down,omitempty"`      // providers whose breaker is open, and why
}

// Renew extends the lease on all of a daemon's claims.
func (tx *Tx) Renew(id DaemonID, until sms.Instant, report Daemon) {
	tx.exec(`INSERT INTO sms_daemon (id, lease_ms, report) VALUES (?, ?, ?) `+replacing("lease_ms", "report"), id, until, encode(report))
}

// Leave removes a daemon that holds nothing.
func (tx *Tx) Leave(id DaemonID) { tx.exec(`DELETE FROM sms_daemon WHERE id = ?`, id) }

// Lapsed removes daemons whose lease has run out, and returns the rows that no
// daemon now holds. Each must be requeued or finished, with its Claim kept.
func (tx *Tx) Lapsed() []*Row {
	tx.exec(`DELETE FROM sms_daemon WHERE lease_ms < ?`, tx.Now)
	alive, f := column[DaemonID](tx.rows(`SELECT id FROM sms_daemon`)), tx.flights()
	var ids []int64
	f.each(func(c *claim, row flight) {
		if !slices.Contains(alive, DaemonID(c.token>>32)) {
			ids = append(ids, row.ID)
		}
	})
	rows := tx.waiting(`sms FORCE INDEX (PRIMARY) WHERE id IN (?)`, in(ids))
	for _, id := range ids {
		f.land(id)
	}
	return rows
}

func (q *session) daemons(now sms.Instant) (daemons []Daemon) {
	for _, report := range column[string](q.rows(`SELECT report FROM sms_daemon WHERE lease_ms >= ? ORDER BY id`, now)) {
		var daemon Daemon
		q.fail(json.Unmarshal([]byte(report), &daemon))
		daemons = append(daemons, daemon)
	}
	return daemons
}

// Unsettled looks for what the board does not show, and brings the view up to
// the same moment: rows not yet checked, and rows in flight by campaign.
func (s *Store) Unsettled(ctx context.Context, v *View) (unchecked bool, sending map[string]int, err error) {
	err = s.snapshot(ctx, func(q *session) {
		v.load(q, s.readMeta(q, anyUnchecked, &unchecked))
		sending = q.flights().byCampaign()
	})
	if err != nil {
		*v = View{}
	}
	return unchecked, sending, err
}
