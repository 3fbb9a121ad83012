package outbox

import "database/sql"

// selection is a query that has not run yet.
type selection struct {
	session *session
	query   string
	args    []any
}

func (q *session) rows(query string, args ...any) selection { return selection{q, query, args} }

// into scans a single row, and reports whether there was one.
func (s selection) into(fields ...any) (found bool) {
	s.each(fields, func() { found = true })
	return found
}

// each scans every row into the same fields and calls visit, which must not use the session.
func (s selection) each(fields []any, visit func()) {
	s.later(fields, visit)
	s.session.sync()
}

// later is each, put off until the session next syncs.
func (s selection) later(fields []any, visit func()) {
	s.session.submit(s.query, s.args, func(rows *sql.Rows) error {
		for rows.Next() {
			if err := rows.Scan(fields...); err != nil {
				return err
			}
			visit()
		}
		return rows.Err()
	})
}

// column collects a query's only column.
func column[T any](s selection) (values []T) {
	var value T
	s.each([]any{&value}, func() { values = append(values, value) })
	return values
}

// collect scans each row into the fields of a T.
func collect[T any](s selection, fields func(*T) []any) (values []T) {
	var value T
	s.each(fields(&value), func() { values = append(values, value) })
	return values
}
