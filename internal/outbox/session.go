package outbox

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"strings"
	"time"
)

const (
	maxReaders    = 8
	maxStatements = 400
	slowQuery     = time.Second
)

// session runs SQL on one connection. Like a bufio.Writer it keeps its first
// error and does nothing after it, so a transaction reads as its statements
// and is checked once.
type session struct {
	ctx        context.Context
	conn       *sql.Conn
	store      *Store
	statements map[string]*sql.Stmt // nil unless prepared statements are kept
	unsent     *pipeline            // nil unless statements share round trips
	inFlight   *flights             // nil until it is needed
	err        error
	broken     bool // the connection must not be used again
}

func (q *session) fail(err error) {
	if q.err == nil {
		q.err = err
	}
}

// exec runs a statement, at the latest when the session next needs an answer.
func (q *session) exec(query string, args ...any) {
	if q.unsent == nil {
		q.matched(query, args...)
		return
	}
	q.eachChunk(query, args, func(query string, args []any) error {
		if q.unsent.add(query, args); q.unsent.size < pipelineBytes {
			return nil
		}
		return q.send()
	})
}

// matched runs a statement now, and returns the number of rows that it matched.
func (q *session) matched(query string, args ...any) (rows int64) {
	q.eachChunk(query, args, func(query string, args []any) error {
		result, err := q.run(q.unsent.lead(query, args))
		if err != nil {
			return err
		}
		n, err := result.RowsAffected() // of the last statement
		rows += n
		return err
	})
	return rows
}

func (q *session) send() error {
	_, err := q.run(q.unsent.take())
	return err
}

func (q *session) run(query string, args []any) (sql.Result, error) {
	if q.statements == nil {
		return q.conn.ExecContext(q.ctx, query, args...)
	}
	statement, err := q.prepare(query)
	if err != nil {
		return nil, err
	}
	return statement.ExecContext(q.ctx, args...)
}

func (q *session) open(query string, args []any) (*sql.Rows, error) {
	if q.statements == nil {
		return q.conn.QueryContext(q.ctx, query, args...)
	}
	statement, err := q.prepare(query)
	if err != nil {
		return nil, err
	}
	return statement.QueryContext(q.ctx, args...)
}

func (q *session) prepare(query string) (*sql.Stmt, error) {
	if statement, ok := q.statements[query]; ok {
		return statement, nil
	}
	if len(q.statements) >= maxStatements {
		q.closeStatements()
	}
	statement, err := q.conn.PrepareContext(q.ctx, query)
	if err == nil {
		q.statements[query] = statement
	}
	return statement, err
}

func (q *session) closeStatements() {
	for _, statement := range q.statements {
		_ = statement.Close() // it can only repeat an earlier error
	}
	clear(q.statements)
}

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
	s.session.eachChunk(s.query, s.args, func(query string, args []any) error {
		rows, err := s.session.open(s.session.unsent.lead(query, args))
		if err != nil {
			return err
		}
		defer rows.Close()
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

// eachChunk runs a statement once or, if it has lists, once for each chunk of them.
func (q *session) eachChunk(query string, args []any, run func(string, []any) error) {
	if q.err != nil {
		return
	}
	began, d := time.Now(), q.store.dialect
	query = d.translate(query)
	if n, hasLists := listLength(args); !hasLists {
		q.err = run(query, args)
	} else {
		for from := 0; from < n && q.err == nil; from += listLimit {
			q.err = run(d.bindLists(query, sliceLists(args, from, min(from+listLimit, n))))
		}
	}
	if took := time.Since(began); took > slowQuery {
		text := strings.Join(strings.Fields(query), " ")
		q.store.options.Log.Warn().Int64("event.duration", took.Nanoseconds()).Str("db.statement", clip(text, 200)).Msg("slow query")
	}
}

func (q *session) begin(statement string) {
	q.inFlight = nil
	q.broken = true // until the transaction is known to be over
	q.exec(statement)
}

func (q *session) commit() {
	if q.matched(`COMMIT`); q.err == nil {
		q.broken = false
	}
}

func (q *session) rollback() {
	_, err := q.conn.ExecContext(context.WithoutCancel(q.ctx), `ROLLBACK`)
	q.broken = err != nil
}

// release returns the connection to its pool, or drops it if it is suspect.
func (q *session) release() {
	q.closeStatements()
	if q.broken || q.err != nil {
		_ = q.conn.Raw(func(any) error { return driver.ErrBadConn })
	}
	_ = q.conn.Close()
}

func placeholders(n int) string { return "(" + strings.Repeat("?,", n-1) + "?)" }

// clip makes outside text fit a column of n characters.
func clip(text string, n int) string {
	text = strings.ToValidUTF8(text, "?")
	for i := range text {
		if n == 0 {
			return text[:i]
		}
		n--
	}
	return text
}
