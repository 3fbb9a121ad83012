package outbox

import (
	"fmt"
	"strings"
	"time"

	"smsd/internal/sms"
)

// AdoptedCampaign holds the rows of an adopted table, paused.
const AdoptedCampaign = "adopted"

const oldTable = "sms_before_smsd"

// adopt rebuilds the table rather than altering it, which settles engine,
// charset, types and indexes at once. The old one is dropped only when all its
// data is in the new one, and an adoption that is cut short can be run again.
func (q *session) adopt(found schema) (rows int64, keptAs string) {
	if found.foreignSMS {
		old := q.columns("sms")
		for _, name := range []string{"id", "phone", "content"} {
			if !hasColumn(old, name) {
				q.fail(fmt.Errorf("table sms has no column %s; smsd can adopt only a table with id, phone and content", name))
			}
		}
		q.exec(`ALTER TABLE sms RENAME TO ` + oldTable)
	}
	q.migrate()
	extra, clashes := q.carryOverColumns()

	if !q.store.dialect.embedded() {
		q.exec(`START TRANSACTION`) // DDL has ended the last one
	}
	q.exec(`UPDATE sms_meta SET adopted = 1, turn = turn + 1`)
	q.exec(`INSERT INTO sms_campaign (name, paused, created_ms, turn) VALUES (?, ?, ?, (SELECT turn FROM sms_meta)) `+replacing("paused", "turn"),
		AdoptedCampaign, sms.PausedByOperator, time.Now().UnixMilli())
	rows = q.matched(`INSERT INTO sms (id, phone, content, campaign`+extra+`)
		SELECT id, COALESCE(phone, ''), COALESCE(content, ''), ?`+extra+` FROM `+oldTable, AdoptedCampaign)
	if clashes {
		return rows, oldTable
	}
	q.exec(`DROP TABLE ` + oldTable)
	return rows, ""
}

// carryOverColumns adds the old table's other columns, so that programs which
// fill them keep working. A column named like one of smsd's cannot be carried.
func (q *session) carryOverColumns() (extra string, clashes bool) {
	present := q.columns("sms")
	own := present
	for i, c := range present {
		if c.name == "claim" { // the last of smsd's; any after it are from an earlier try
			own = present[:i+1]
		}
	}
	for _, c := range q.columns(oldTable) {
		quoted := "`" + strings.ReplaceAll(c.name, "`", "``") + "`"
		switch name := strings.ToLower(c.name); {
		case name == "id" || name == "phone" || name == "content":
		case hasColumn(own, name):
			clashes = true
		default:
			if !hasColumn(present, name) {
				q.exec(`ALTER TABLE sms ADD COLUMN ` + quoted + ` ` + c.kind + ` NULL`)
			}
			extra += ", " + quoted
		}
	}
	return extra, clashes
}
