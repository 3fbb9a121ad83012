package outbox

import (
	"context"
	"slices"

	"smsd/internal/sms"
)

// Filter picks messages. An empty field matches all.
type Filter struct {
	Campaign string
	State    sms.State
	Error    string // a part of the error, in any case
	IDs      []int64
}

// clause gives conditions for sms or sms_log, to follow a WHERE.
func (f Filter) clause(campaignColumn string) (sql string, args []any) {
	if f.Campaign != "" {
		sql, args = sql+` AND `+campaignColumn+` = ?`, append(args, f.Campaign)
	}
	if f.State != "" {
		sql, args = sql+` AND state = ?`, append(args, f.State)
	}
	if f.Error != "" {
		sql, args = sql+` AND INSTR(LOWER(error), LOWER(?)) > 0`, append(args, f.Error)
	}
	if len(f.IDs) > 0 {
		sql, args = sql+` AND id IN (?)`, append(args, in(f.IDs))
	}
	return sql, args
}

// span bounds the ids of the finished messages that match.
func (f Filter) span(q *session) span {
	if f.Campaign == "" && f.State == "" {
		return allIDs
	}
	where, args := Filter{Campaign: f.Campaign, State: f.State}.clause("campaign")
	return q.spanOf(where, args...)
}

// Each visits every message that matches, as of one moment: the finished ones
// by id, then the waiting ones. It stops at visit's first error.
func (s *Store) Each(ctx context.Context, f Filter, visit func(*Row) error) error {
	return s.snapshot(ctx, func(q *session) {
		show := q.presenter()
		page := func(rows []*Row) {
			for _, row := range rows {
				if q.err == nil {
					if err := visit(show(row)); err != nil {
						q.fail(callerError{err})
					}
				}
			}
		}
		if f.State == "" || f.State.Finished() {
			q.pageLog(f, page)
		}
		if f.State == "" || !f.State.Finished() {
			q.pageQueue(f, page)
		}
	})
}

// pageLog reads in pages so that a slow reader never leaves the server waiting to write.
func (q *session) pageLog(f Filter, visit func([]*Row)) {
	where, args := f.clause("campaign")
	if len(f.IDs) > 0 {
		visit(q.logged(`sms_log l WHERE TRUE`+where, args...))
		return
	}
	ids := f.span(q)
	for after := (sms.Key{ID: ids.first, Nonce: -1}); ; {
		rows := q.logged(`sms_log l FORCE INDEX (PRIMARY) WHERE id BETWEEN ? AND ? AND (id > ? OR nonce > ?)`+where+` ORDER BY id, nonce LIMIT ?`,
			slices.Concat([]any{after.ID, ids.last, after.ID, after.Nonce}, args, []any{step})...)
		if len(rows) == 0 {
			return
		}
		after = rows[len(rows)-1].Key
		visit(rows)
	}
}

// loggedIDs lists, in order, the finished messages that match a filter and a further condition.
func (q *session) loggedIDs(f Filter, condition string) []int64 {
	where, args := f.clause("campaign")
	ids := f.span(q)
	return slices.Compact(column[int64](q.rows(`SELECT id FROM sms_log FORCE INDEX (PRIMARY) WHERE id BETWEEN ? AND ?`+where+condition+` ORDER BY id`,
		append([]any{ids.first, ids.last}, args...)...)))
}

func (q *session) pageQueue(f Filter, visit func([]*Row)) {
	state := f.State
	f.State = "" // sms has no such column
	if state == sms.Sending && len(f.IDs) == 0 {
		if f.IDs = q.flights().ids(); len(f.IDs) == 0 {
			return
		}
	}
	for ids := range slices.Chunk(q.waitingIDs(f), step) {
		rows := q.waiting(`sms FORCE INDEX (PRIMARY) WHERE id IN (?) ORDER BY id`, in(ids))
		visit(slices.DeleteFunc(rows, func(row *Row) bool { return state != "" && row.State != state }))
	}
}

func (q *session) waitingIDs(f Filter) []int64 {
	from := `sms FORCE INDEX (PRIMARY) WHERE TRUE`
	where, args := f.clause(uncheckedCampaign)
	if f.Campaign != "" && len(f.IDs) == 0 {
		lanes := append(column[int64](q.rows(`SELECT id FROM sms_lane WHERE campaign = ?`, f.Campaign)), 0)
		from, args = `sms FORCE INDEX (sms_order) WHERE lane IN (?)`, append([]any{in(lanes)}, args...)
	}
	ids := column[int64](q.rows(`SELECT id FROM `+from+where, args...))
	slices.Sort(ids)
	return ids
}

// presenter makes rows fit to show: texts of redacted campaigns are left out.
func (q *session) presenter() func(*Row) *Row {
	redacted := column[string](q.rows(`SELECT name FROM sms_campaign WHERE redact = 1`))
	return func(row *Row) *Row {
		if !row.State.Finished() && row.lane == 0 {
			draft, _ := row.insertedDraft() // a bad time is reported when the row is checked
			row.admit(new(asWritten(draft)), row.Created)
		}
		if slices.Contains(redacted, row.Campaign) {
			row.Content, row.Error = "", row.Reason
		}
		return row
	}
}

// ByPhone returns a person's messages, finished and waiting, oldest first.
func (s *Store) ByPhone(ctx context.Context, phone sms.Phone) (rows []*Row, err error) {
	err = s.snapshot(ctx, func(q *session) {
		waiting := column[int64](q.rows(`SELECT id FROM sms WHERE phone = ?`, phone))
		rows = mapSlice(slices.Concat(
			q.logged(byPhone, encode([]sms.Phone{phone})),
			q.waiting(`sms WHERE id IN (?)`, in(waiting)),
		), q.presenter())
	})
	slices.SortFunc(rows, func(a, b *Row) int {
		return sms.Position{Due: a.Created, ID: a.Key.ID}.Compare(sms.Position{Due: b.Created, ID: b.Key.ID})
	})
	return rows, err
}

func (tx *Tx) unlog(keys []sms.Key) { tx.onLogged(keys, `DELETE FROM sms_log`) }

// onLogged runs a statement on rows of the history. Nonces are random, so the
// lists need not be paired, and "+ 0" keeps the database from seeking every pair.
func (tx *Tx) onLogged(keys []sms.Key, statement string, args ...any) {
	ids, nonces := mapSlice(keys, func(k sms.Key) int64 { return k.ID }), mapSlice(keys, func(k sms.Key) int64 { return k.Nonce })
	tx.exec(statement+` WHERE id IN (?) AND nonce + 0 IN (?)`, append(args, in(ids), in(nonces))...)
}
