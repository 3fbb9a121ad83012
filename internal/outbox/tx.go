package outbox

import (
	"slices"

	"smsd/internal/sms"
)

// Tx is a write transaction. Changes to messages are gathered, and written in
// a few large statements by flush.
type Tx struct {
	*session
	// Now is the database's time when the transaction began.
	Now sms.Instant

	turn       int64
	loggedEver int64
	view       *View // nil outside Store.Turn

	added, requeued, finished []*Row
	wantIDs                   bool // of added rows
	hidden                    bool // added rows belong to an import that is not ready
	counted                   map[totalKey]*Total
	events                    []event
	known                     map[string]*sms.Campaign
	advanced                  map[int64]*sms.Lane // heads moved by a pull
	thinned                   map[int64]bool      // lanes that lost rows in any other way
}

func newTx(q *session) *Tx {
	return &Tx{
		session:  q,
		counted:  map[totalKey]*Total{},
		advanced: map[int64]*sms.Lane{},
		thinned:  map[int64]bool{},
	}
}

// Requeue puts a row back in the queue, in the lane that its key now names.
// Any Cost it carries was spent on a send that may have gone out.
func (tx *Tx) Requeue(row *Row) {
	if row.Cost != 0 {
		tx.total(totalKey{row.Campaign, sms.Unknown, row.Reason}).Cost += row.Cost
	}
	row.State = sms.Queued
	tx.requeued = append(tx.requeued, row)
}

// Finish moves a row to the history.
func (tx *Tx) Finish(row *Row, state sms.State) {
	if row.Doubt && state.NeverSent() {
		row.Explain("may have gone out, then "+string(state), "")
		state = sms.Unknown
	}
	if tx.Campaign(row.Campaign).Redact {
		row.Content, row.Error = "", row.Reason
	}
	row.State, row.Finished, row.ProviderID = state, tx.Now, clip(row.ProviderID, idLength)
	tx.finished = append(tx.finished, row)
	tx.tally(row, 1)
	tx.announceState(row)
}

func (tx *Tx) flush() {
	tx.writeFinished()
	tx.writeClaims()
	tx.writeHeads()
	tx.requeued = tx.stillThere(tx.requeued)
	replaceRows.write(tx.session, tx.placed(tx.requeued))
	tx.writeAdded()
	tx.fillLanes(slices.Concat(tx.requeued, tx.added))
	tx.findHeads()
	tx.writeTotals()
	tx.writeEvents()
	tx.added, tx.requeued, tx.finished = nil, nil, nil
}

func (tx *Tx) writeAdded() {
	insert := insertRows
	if tx.wantIDs {
		for _, row := range tx.added {
			row.Key.ID = 0 // a transaction that was rolled back may have given it one
		}
		insert.after = tx.readIDs
	}
	insert.write(tx.session, tx.placed(tx.added))
}

// readIDs gives the rows just inserted their ids, by the next sync. Servers differ in how they number a many-row INSERT.
func (tx *Tx) readIDs(rows []*Row) {
	byNonce := make(map[int64]*Row, len(rows))
	for _, row := range rows {
		byNonce[row.Key.Nonce] = row
	}
	var key sms.Key
	tx.rows(`SELECT id, nonce FROM sms FORCE INDEX (PRIMARY) WHERE id >= LAST_INSERT_ID()`).later(keyFields(&key), func() {
		if row := byNonce[key.Nonce]; row != nil {
			row.Key = key
		}
	})
}

func (tx *Tx) lastID() (id int64) {
	tx.rows(`SELECT COALESCE(MAX(id), 0) FROM sms`).into(&id)
	return id
}

func (tx *Tx) writeFinished() {
	if len(tx.finished) == 0 {
		return
	}
	ids := make([]int64, 0, len(tx.finished))
	var parts []entry
	for _, row := range tx.finished {
		if !row.moved {
			ids = append(ids, row.Key.ID)
		}
		if row.State == sms.Sent {
			for _, providerID := range row.Parts.IDs() {
				parts = append(parts, entry{providerID, row.Key})
			}
		}
	}
	logRows(tx.openShelf()).write(tx.session, tx.finished)
	tx.shelve(parts)
	tx.deleteRows(ids)
	tx.loggedEver += int64(len(tx.finished))
	tx.exec(`UPDATE sms_meta SET logged = ?`, tx.loggedEver)
}

// byIDs takes a JSON list of ids, and touches no other row of sms. With "WHERE
// id IN", MySQL may scan a small table, and wait for an application's uncommitted INSERT.
const byIDs = `(SELECT value FROM JSON_TABLE(?, '$[*]' COLUMNS (value BIGINT PATH '$')) list) ids
	STRAIGHT_JOIN sms FORCE INDEX (PRIMARY) ON sms.id = ids.value`

const deleteByIDs = `DELETE sms FROM ` + byIDs

func (tx *Tx) deleteRows(ids []int64) {
	if len(ids) > 0 {
		tx.exec(deleteByIDs, encode(ids))
	}
}
