package outbox

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"maps"
	"math"
	"slices"

	"smsd/internal/sms"
)

// laneID is a hash of the key, so a writer names a lane without looking it up.
func laneID(key sms.LaneKey) int64 {
	sum := sha256.Sum256([]byte(encode(key)))
	return int64(binary.BigEndian.Uint64(sum[:])>>1 | 1)
}

type storedLane struct {
	sms.Lane
	hidden bool
}

func (q *session) lanes(where string, args ...any) (lanes []storedLane) {
	q.visitLanes(func(lane storedLane) { lanes = append(lanes, lane) }, where, args...)
	q.sync()
	return lanes
}

// visitLanes does so by the next sync.
func (q *session) visitLanes(visit func(storedLane), where string, args ...any) {
	var lane storedLane
	var key []byte
	q.rows(`SELECT id, head_due, head_id, expires_ms, hidden, lane_key FROM sms_lane WHERE `+where, args...).
		later([]any{&lane.ID, &lane.Head.Due, &lane.Head.ID, &lane.Expires, &lane.hidden, &key}, func() {
			lane.LaneKey = sms.LaneKey{}
			q.fail(json.Unmarshal(key, &lane.LaneKey))
			visit(lane)
		})
}

func (q *session) lanesOf(rows []*Row) map[int64]storedLane {
	ids := distinct(rows, func(r *Row) int64 { return r.lane })
	lanes := map[int64]storedLane{}
	for _, lane := range q.lanes(`id IN (?)`, in(ids)) {
		lanes[lane.ID] = lane
	}
	return lanes
}

// placed gives each row the lane that its key names.
func (tx *Tx) placed(rows []*Row) []*Row {
	ids := map[sms.LaneKey]int64{}
	for _, row := range rows {
		if row.lane = ids[row.LaneKey]; row.lane == 0 {
			row.lane = laneID(row.LaneKey)
			ids[row.LaneKey] = row.lane
		}
	}
	return rows
}

// fillLanes tells lanes of the rows just put in them.
func (tx *Tx) fillLanes(rows []*Row) {
	if len(rows) == 0 {
		return
	}
	lanes := map[int64]*sms.Lane{}
	for _, row := range tx.withCampaigns(rows) { // first, since a query would bring ids back partway through
		lane, at := lanes[row.lane], row.Position()
		if at.ID == 0 && !tx.hidden {
			at.ID = unnamed
		}
		if lane == nil {
			lane = &sms.Lane{LaneKey: row.LaneKey, ID: row.lane, Head: at, Expires: sms.Never}
			lanes[row.lane] = lane
		}
		if at.Compare(lane.Head) < 0 {
			lane.Head = at
		}
		lane.Expires = min(lane.Expires, tx.Campaign(row.Campaign).Deadline(row.Expires, row.Start))
	}
	fill := bulk[*sms.Lane]{
		into: "INSERT INTO sms_lane",
		fields: []field[*sms.Lane]{
			number("id", func(l *sms.Lane) int64 { return l.ID }),
			text("campaign", func(l *sms.Lane) string { return l.Campaign }),
			number("import_id", func(l *sms.Lane) int64 { return l.Import }),
			flag("hidden", func(*sms.Lane) bool { return tx.hidden }),
			number("head_due", func(l *sms.Lane) sms.Instant { return l.Head.Due }),
			number("head_id", func(l *sms.Lane) int64 { return l.Head.ID }),
			number("expires_ms", func(l *sms.Lane) sms.Instant { return l.Expires }),
			number("turn", func(*sms.Lane) int64 { return tx.turn }),
			text("lane_key", func(l *sms.Lane) string { return encode(l.LaneKey) }),
		},
		onConflict: `ON DUPLICATE KEY UPDATE
			head_id = CASE WHEN (VALUES(head_due), VALUES(head_id)) < (head_due, head_id) THEN VALUES(head_id) ELSE head_id END,
			head_due = LEAST(head_due, VALUES(head_due)), expires_ms = LEAST(expires_ms, VALUES(expires_ms)), turn = VALUES(turn)`,
	}
	filled := slices.Collect(maps.Values(lanes))
	fill.write(tx.session, filled)
	if !tx.hidden {
		tx.nameHeads(filled)
		tx.markRunning(distinct(filled, func(l *sms.Lane) string { return l.Campaign })...)
	}
	tx.view.markStale()
}

// unnamed stands for the id of a new row, which has not come back yet but follows all others.
const unnamed int64 = math.MaxInt64

// nameHeads replaces unnamed heads with real ids, which order the lanes that fall due together.
func (tx *Tx) nameHeads(lanes []*sms.Lane) {
	var ids []int64
	for _, lane := range lanes {
		if lane.Head.ID == unnamed {
			ids = append(ids, lane.ID)
		}
	}
	tx.exec(`UPDATE sms_lane SET head_id = (SELECT COALESCE(MIN(sms.id), 0) FROM sms FORCE INDEX (sms_order)
		WHERE lane = sms_lane.id AND urgency = 0 AND due_ms = head_due) WHERE id IN (?) AND head_id = ?`, in(ids), unnamed)
}

// fromHead selects a lane's rows in order. Starting at the head spares InnoDB
// from stepping over the entries of deleted rows that it has not yet purged.
const fromHead = ` WHERE lane = ? AND urgency = 0
	AND due_ms >= ? AND (due_ms > ? OR (due_ms = ? AND id >= ?)) ORDER BY due_ms, id LIMIT ?`

func headArgs(lane *sms.Lane, limit int) []any {
	due := int64(lane.Head.Due)
	return []any{lane.ID, due, due, due, lane.Head.ID, limit}
}

func (tx *Tx) positions(lane *sms.Lane, limit int) []sms.Position {
	return collect(tx.rows(`SELECT due_ms, id FROM sms FORCE INDEX (sms_order)`+fromHead, headArgs(lane, limit)...),
		func(p *sms.Position) []any { return []any{&p.Due, &p.ID} })
}

func (tx *Tx) writeHeads() {
	for _, lane := range tx.advanced {
		tx.exec(`UPDATE sms_lane SET head_due = ?, head_id = ?, turn = ? WHERE id = ?`, lane.Head.Due, lane.Head.ID, tx.turn, lane.ID)
	}
	clear(tx.advanced)
}

// findHeads looks up the first row of each lane that may have lost it.
func (tx *Tx) findHeads() {
	if len(tx.thinned) == 0 {
		return // or the read below would sync
	}
	for _, stored := range tx.lanes(`id IN (?)`, in(slices.Collect(maps.Keys(tx.thinned)))) {
		lane, head := stored.Lane, sms.Position{Due: sms.Never}
		first := tx.positions(&lane, 1+tx.flights().ahead(&lane))
		if at := slices.IndexFunc(first, func(p sms.Position) bool { return !tx.flights().has(p.ID) }); at >= 0 {
			head = first[at]
		}
		lane.Head = head
		tx.advanced[lane.ID] = &lane
		tx.view.markStale()
	}
	clear(tx.thinned)
	tx.writeHeads()
}

// dropEmptyLanes forgets lanes that no message uses. A daemon that missed
// their emptying finds out on its next pull.
func (tx *Tx) dropEmptyLanes() {
	tx.exec(`DELETE FROM sms_lane WHERE id IN (?)`, in(column[int64](tx.rows(`SELECT id FROM sms_lane l
		WHERE head_due = ? AND turn < ? AND NOT `+laneHasRows, sms.Never, tx.turn-emptyLaneTurns))))
}

// laneHasRows is about the lane l. For EXISTS, MariaDB would read the whole index.
const laneHasRows = `((SELECT 1 FROM sms FORCE INDEX (sms_order) WHERE lane = l.id LIMIT 1) IS NOT NULL)`

// emptyLaneTurns gives every daemon time to read that a lane is empty.
const emptyLaneTurns = 1000
