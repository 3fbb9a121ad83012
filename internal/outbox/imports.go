package outbox

import (
	"context"
	"encoding/binary"
	"errors"
	"time"

	"smsd/internal/sms"
)

// ImportLease is how long an import that has stopped keeps others waiting.
const ImportLease = 6 * time.Second

// Errors of an import.
var (
	ErrImportBusy      = errors.New("another import is running")
	errImportLapsed    = errors.New("the import stalled for too long and was abandoned; nothing was queued")
	errImportCancelled = errors.New("the campaign was cancelled during the import; nothing was queued")
)

// Import is a file being stored. Its rows are in hidden lanes until Commit.
type Import struct {
	store    *Store
	id       int64
	campaign string
	epoch    sms.Instant
	began    sms.Instant
	firstID  int64
}

// Imported is a checked row of a file.
type Imported struct {
	sms.Message
	Fingerprint int64
}

// BeginImport returns ErrImportBusy while another import holds its lease. Imports take turns so that each sees the other's rows as repeats.
func (s *Store) BeginImport(ctx context.Context, campaign string) (*Import, error) {
	i := &Import{store: s, campaign: campaign}
	err := s.write(ctx, func(tx *Tx) {
		tx.abandonLapsedImports()
		if tx.rows(`SELECT 1 FROM sms_import WHERE state = 'loading'`).into(new(int)) {
			tx.fail(callerError{ErrImportBusy})
		}
		i.id, i.began = tx.turn, tx.Now
		tx.rows(`SELECT cancelled_ms FROM sms_campaign WHERE name = ?`, campaign).into(&i.epoch)
		tx.exec(`INSERT INTO sms_import (id, state, began_ms, lease_ms) VALUES (?, 'loading', ?, ?)`, i.id, tx.Now, tx.Now.Add(ImportLease))
	})
	return i, err
}

func (tx *Tx) abandonLapsedImports() {
	tx.exec(`UPDATE sms_import SET state = 'abandoned' WHERE state = 'loading' AND lease_ms < ?`, tx.Now)
}

func (i *Import) renew(tx *Tx) {
	if tx.matched(`UPDATE sms_import SET lease_ms = ? WHERE id = ? AND state = 'loading'`, tx.Now.Add(ImportLease), i.id) == 0 {
		tx.fail(callerError{errImportLapsed})
	}
}

// Renew extends the lease. Add does so too.
func (i *Import) Renew(ctx context.Context) error { return i.store.write(ctx, i.renew) }

// Add stores rows, in one short transaction.
func (i *Import) Add(ctx context.Context, messages []Imported) error {
	rows := pointers(make([]Row, len(messages)))
	packed := make([]byte, 0, 8*len(messages))
	for n, row := range rows {
		row.admit(&messages[n].Message, i.began)
		row.Import, row.Epoch, row.fingerprint = i.id, int64(i.epoch), messages[n].Fingerprint
		packed = binary.LittleEndian.AppendUint64(packed, uint64(row.fingerprint))
	}
	err := i.store.write(ctx, func(tx *Tx) {
		i.renew(tx)
		tx.known = map[string]*sms.Campaign{i.campaign: {Name: i.campaign}} // so that a failed import creates none
		tx.hidden, tx.added, tx.wantIDs = true, rows, i.firstID == 0
		tx.exec(`INSERT INTO sms_fingerprint (import_id, turn, packed) VALUES (?, ?, ?)`, i.id, tx.turn, packed)
	})
	if i.firstID == 0 && len(rows) > 0 {
		i.firstID = rows[0].Key.ID
	}
	return err
}

// Commit applies change to the campaign and makes every row visible, in one step.
func (i *Import) Commit(ctx context.Context, change func(*sms.Campaign)) error {
	return i.store.write(ctx, func(tx *Tx) {
		i.renew(tx)
		campaign := tx.changeCampaign(i.campaign, change)
		if campaign.Cancelled != i.epoch {
			tx.fail(callerError{errImportCancelled})
		}
		tx.exec(`UPDATE sms_import SET state = 'ready', first_id = ?, last_id = ? WHERE id = ?`, i.firstID, tx.lastID(), i.id)
		tx.exec(`UPDATE sms_lane SET hidden = 0, turn = ?, expires_ms = LEAST(expires_ms, ?) WHERE import_id = ?`,
			tx.turn, campaign.Deadline(0, i.began), i.id)
		for _, lane := range i.lanes(tx.session) {
			tx.thinned[lane] = true // its rows were stored without learning their ids
		}
		tx.markRunning(i.campaign)
	})
}

func (i *Import) lanes(q *session) []int64 {
	return column[int64](q.rows(`SELECT id FROM sms_lane WHERE import_id = ?`, i.id))
}

// Abandon gives the import up, and reports whether it had been committed after all.
// ClearAbandoned removes its rows.
func (i *Import) Abandon(ctx context.Context) (committed bool, err error) {
	err = i.store.write(ctx, func(tx *Tx) {
		tx.exec(`UPDATE sms_import SET state = 'abandoned' WHERE id = ? AND state = 'loading'`, i.id)
		committed = tx.rows(`SELECT 1 FROM sms_import WHERE id = ? AND state = 'ready'`, i.id).into(new(int))
	})
	return committed, err
}

// ClearAbandoned removes what failed or killed imports have left.
func (s *Store) ClearAbandoned(ctx context.Context) error {
	var ids []int64
	err := s.read(ctx, func(q *session) {
		ids = column[int64](q.rows(`SELECT id FROM sms_import WHERE state = 'abandoned' OR (state = 'loading' AND lease_ms < ?)`, s.Now().UnixMilli()))
	})
	for _, id := range ids {
		for more := true; more && err == nil; {
			err = s.write(ctx, func(tx *Tx) { more = (&Import{id: id}).clearSome(tx) })
		}
	}
	return err
}

func (i *Import) clearSome(tx *Tx) (more bool) {
	tx.abandonLapsedImports()
	if !tx.rows(`SELECT 1 FROM sms_import WHERE id = ? AND state = 'abandoned'`, i.id).into(new(int)) {
		return false
	}
	lanes := tx.lanes(`import_id = ? LIMIT 1`, i.id)
	if len(lanes) == 0 {
		tx.forgetImports([]int64{i.id})
		return false
	}
	lane := lanes[0]
	rows := tx.positions(&lane.Lane, 5*step)
	if len(rows) == 0 {
		tx.exec(`DELETE FROM sms_lane WHERE id = ?`, lane.ID)
		return true
	}
	tx.deleteRows(mapSlice(rows, func(p sms.Position) int64 { return p.ID }))
	lane.Head = rows[len(rows)-1]
	tx.advanced[lane.ID] = &lane.Lane
	return true
}

func (tx *Tx) forgetImports(ids []int64) {
	tx.exec(`DELETE FROM sms_fingerprint WHERE import_id IN (?)`, in(ids))
	tx.exec(`DELETE FROM sms_import WHERE id IN (?)`, in(ids))
}

// stillCounts picks the imports that began after a given time or have messages left.
const stillCounts = `(began_ms > ? OR id IN (SELECT import_id FROM sms_lane l WHERE ` + laneHasRows + `))`

// Fingerprints counts the rows that make a new one a repeat: those of imports
// that are unfinished or began within window, less any cancelled, expired or failed.
func (s *Store) Fingerprints(ctx context.Context, window time.Duration, count func(fingerprint int64, change int)) error {
	return s.snapshot(ctx, func(q *session) {
		const uncounted = ` AND state IN ('cancelled', 'expired', 'failed')`
		type stored struct {
			id  int64
			ids span
		}
		anyUncounted := q.spanOf(uncounted)
		for _, i := range collect(q.rows(`SELECT id, first_id, last_id FROM sms_import WHERE state = 'ready' AND `+stillCounts,
			s.Now().Add(-window).UnixMilli()), func(i *stored) []any { return []any{&i.id, &i.ids.first, &i.ids.last} }) {
			var packed []byte
			q.rows(`SELECT packed FROM sms_fingerprint WHERE import_id = ?`, i.id).each([]any{&packed}, func() {
				for at := 0; at+8 <= len(packed); at += 8 {
					count(int64(binary.LittleEndian.Uint64(packed[at:])), 1)
				}
			})
			var fingerprint int64
			ids := i.ids.within(anyUncounted)
			q.rows(`SELECT fingerprint FROM sms_log FORCE INDEX (PRIMARY) WHERE id BETWEEN ? AND ? AND import_id = ?`+uncounted, ids.first, ids.last, i.id).
				each([]any{&fingerprint}, func() { count(fingerprint, -1) })
		}
	})
}
