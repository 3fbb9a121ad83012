package outbox

import (
	"context"

	"smsd/internal/sms"
)

// Snapshot is the whole outbox in figures, as of one moment.
type Snapshot struct {
	sms.Board
	Now       sms.Instant
	Queued    map[int64]LaneCount // by lane
	Sending   map[string]int      // by campaign
	Unchecked []Unchecked
	Totals    []Total
	Daemons   []Daemon
}

// LaneCount counts a lane's queued messages.
type LaneCount struct{ Due, Later int64 }

// Unchecked counts a campaign's rows from plain INSERTs that no daemon has seen yet.
type Unchecked struct {
	Campaign string
	Messages int64
	Oldest   sms.Instant
}

// Snapshot needs only the right to read.
func (s *Store) Snapshot(ctx context.Context) (*Snapshot, error) {
	shot := &Snapshot{Queued: map[int64]LaneCount{}}
	return shot, s.snapshot(ctx, func(q *session) {
		var view View
		view.load(q, s.readMeta(q, "0", new(int)))
		shot.Board, shot.Now = view.Board, sms.InstantOf(s.Now())
		for _, lane := range shot.Lanes {
			shot.Queued[lane.ID] = q.countLane(lane, shot.Now)
		}
		shot.Sending = q.flights().byCampaign()
		q.flights().each(func(c *claim, _ flight) {
			if count := shot.Queued[c.lane]; count.Due > 0 {
				shot.Queued[c.lane] = LaneCount{count.Due - 1, count.Later}
			}
		})
		shot.Unchecked = collect(q.rows(`SELECT `+uncheckedCampaign+`, COUNT(*), MIN(`+createdMillis+`)
			FROM sms FORCE INDEX (sms_order) WHERE lane = 0 GROUP BY 1`),
			func(u *Unchecked) []any { return []any{&u.Campaign, &u.Messages, &u.Oldest} })
		shot.Totals = q.totals(`TRUE`)
		shot.Daemons = q.daemons(shot.Now)
	})
}

// countLane takes two index ranges, which is much quicker than grouping the whole index.
func (q *session) countLane(lane *sms.Lane, now sms.Instant) (count LaneCount) {
	const rows = `SELECT COUNT(*) FROM sms FORCE INDEX (sms_order) WHERE lane = ? AND urgency = 0`
	q.rows(`SELECT (`+rows+` AND due_ms <= ?), (`+rows+` AND due_ms > ?)`, lane.ID, now, lane.ID, now).
		into(&count.Due, &count.Later)
	return count
}

func (q *session) totals(where string, args ...any) []Total {
	return collect(q.rows(`SELECT campaign, state, reason, messages, segments, cost FROM sms_total WHERE `+where, args...),
		func(t *Total) []any {
			return []any{&t.Campaign, &t.State, &t.Reason, &t.Messages, &t.Segments, &t.Cost}
		})
}

// Totals returns the sums of finished messages.
func (s *Store) Totals(ctx context.Context) (totals []Total, err error) {
	err = s.read(ctx, func(q *session) { totals = q.totals(`TRUE`) })
	return totals, err
}
