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

// exec runs a statement, at the latest with the next query or the commit.
func (q *session) exec(query string, args ...any) { q.submit(query, args, nil) }

// submit hands a statement to the pipeline if there is one, and otherwise runs it. A query has a reader.
func (q *session) submit(query string, args []any, read reader) {
	q.eachChunk(query, args, func(query string, args []any) {
		switch {
		case q.unsent != nil:
			if q.unsent.add(query, args, read); q.unsent.size >= pipelineBytes {
				q.send()
			}
		case read != nil:
			q.query(query, args, read)
		default:
			q.execute(query, args)
		}
	})
}

// sync has every query so far answered.
func (q *session) sync() {
	if q.unsent != nil && len(q.unsent.readers) > 0 {
		q.send()
	}
}

// send runs all that is in the pipeline.
func (q *session) send() {
	if q.unsent == nil || q.unsent.size == 0 || q.err != nil {
		return
	}
	if script, args, readers := q.unsent.take(); len(readers) > 0 {
		q.query(script, args, readers...)
	} else {
		q.execute(script, args)
	}
}

// matched runs a statement now, and returns the number of rows that it matched.
func (q *session) matched(query string, args ...any) (rows int64) {
	q.eachChunk(query, args, func(query string, args []any) {
		q.send()
		rows += q.execute(query, args)
	})
	return rows
}

func (q *session) execute(query string, args []any) (matched int64) {
	if q.err != nil {
		return 0
	}
	defer q.watch(query, time.Now())
	result, err := q.run(query, args)
	if err == nil {
		matched, err = result.RowsAffected()
	}
	q.fail(err)
	return matched
}

// reader takes the rows of one result.
type reader func(*sql.Rows) error

func (q *session) query(query string, args []any, readers ...reader) {
	defer q.watch(query, time.Now())
	rows, err := q.open(query, args)
	if err != nil {
		q.fail(err)
		return
	}
	defer rows.Close()
	for _, read := range readers {
		q.fail(read(rows))
		rows.NextResultSet() // after the last, this hears from the statements behind it
	}
	q.fail(rows.Err())
}

func (q *session) watch(query string, began time.Time) {
	if took := time.Since(began); took > slowQuery {
		text := strings.Join(strings.Fields(query), " ")
		q.store.options.Log.Warn().Int64("event.duration", took.Nanoseconds()).Str("db.statement", clip(text, 200)).Msg("slow query")
	}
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

// eachChunk runs a statement once or, if it has lists, once for each chunk of them.
func (q *session) eachChunk(query string, args []any, run func(string, []any)) {
	d := q.store.dialect
	n, hasLists := listLength(args)
	if !hasLists && q.err == nil {
		run(d.translate(query), args)
	}
	for from := 0; from < n && q.err == nil; from += listLimit {
		run(d.bindLists(d.translate(query), sliceLists(args, from, min(from+listLimit, n))))
	}
}

func (q *session) begin(statement string) {
	q.inFlight = nil
	q.broken = true // until the transaction is known to be over
	q.exec(statement)
}

func (q *session) commit() {
	q.exec(`COMMIT`)
	if q.send(); q.err == nil {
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
