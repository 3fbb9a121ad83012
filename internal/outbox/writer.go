package outbox

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"smsd/internal/sms"
)

const (
	// SQLite has no queue of waiting processes. They poll, and one that has
	// written for a long stretch stands back for long enough to be noticed.
	pollInterval = 500 * time.Microsecond
	longStretch  = 150 * time.Millisecond
	standBack    = 2 * time.Millisecond

	patience = 30 * time.Second // for the turn, before a command gives up
)

// writer is this process's one writing connection.
type writer struct {
	db   *sql.DB
	free chan struct{} // goroutines get it in the order they asked

	kept                *session // on SQLite, with its prepared statements
	stretchBegan, ended time.Time
	memory
}

func newWriter(db *sql.DB) *writer {
	w := &writer{db: db, free: make(chan struct{}, 1), memory: memory{directory: directory{}}}
	w.free <- struct{}{}
	return w
}

func (w *writer) close() error {
	<-w.free
	defer func() { w.free <- struct{}{} }()
	if w.kept != nil {
		w.kept.release()
		w.kept = nil
	}
	return w.db.Close()
}

// write runs work in a transaction, again if another writer made it roll back.
// After any other error the commit may or may not have happened.
func (s *Store) write(ctx context.Context, work func(*Tx)) error {
	for began := time.Now(); ; time.Sleep(pollInterval) {
		err := s.writeOnce(ctx, work)
		if !s.dialect.contended(err) || time.Since(began) > patience {
			return s.explain(err)
		}
	}
}

// writeOnce runs work in a transaction. It does so a second time only if a guess
// at the turn was wrong, and then no query has been answered the first time.
// Cancelling ctx only ends the wait for the turn: a transaction cut short would
// leave its outcome in doubt.
func (s *Store) writeOnce(ctx context.Context, work func(*Tx)) error {
	w := s.writer
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case <-w.free:
		defer func() { w.free <- struct{}{} }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if s.dialect.pipelines() && w.likelyAlone() {
		if err := s.transact(ctx, s.guessTurn, work); !guessedWrong(err) {
			return err
		}
	}
	return s.transact(ctx, s.takeTurn, work)
}

func (s *Store) transact(ctx context.Context, begin func(context.Context) (*Tx, error), work func(*Tx)) error {
	tx, err := begin(ctx)
	if err != nil {
		return err
	}
	w, began := s.writer, time.Now()
	tx.Now = sms.InstantOf(s.Now())
	w.lend(tx)
	work(tx)
	tx.flush()
	tx.commit()
	if err = tx.err; err == nil {
		w.keep(tx)
		s.noteTurn(tx.turn)
	} else {
		w.forget()
	}
	s.endTurn(tx.session)
	if s.options.Observe != nil {
		s.options.Observe(time.Since(began))
	}
	return err
}

func (s *Store) takeTurn(ctx context.Context) (*Tx, error) {
	w := s.writer
	if s.dialect.embedded() && time.Since(w.ended) < standBack && time.Since(w.stretchBegan) > longStretch {
		time.Sleep(standBack)
	}
	if time.Since(w.ended) >= standBack {
		w.stretchBegan = time.Now()
	}
	for began := time.Now(); ; time.Sleep(pollInterval) {
		q, err := s.writingSession(ctx)
		if err == nil {
			q.begin(`START TRANSACTION`)
			q.exec(`UPDATE sms_meta SET turn = turn + 1`)
			tx := newTx(q)
			tx.turn = s.readMeta(q, "logged", &tx.loggedEver)
			if err = q.err; err == nil {
				return tx, nil
			}
			s.endTurn(q)
		}
		if !s.dialect.contended(err) || time.Since(began) > patience || ctx.Err() != nil {
			return nil, errors.Join(ctx.Err(), err)
		}
	}
}

func (s *Store) writingSession(ctx context.Context) (*session, error) {
	q := s.writer.kept
	if q == nil {
		conn, err := s.writer.db.Conn(ctx)
		if err != nil {
			return nil, err
		}
		q = &session{ctx: context.Background(), conn: conn, store: s}
	}
	if s.dialect.pipelines() {
		q.unsent = new(pipeline)
	} else if s.dialect.embedded() && q.statements == nil {
		q.statements = map[string]*sql.Stmt{}
		s.writer.kept = q
	}
	return q, nil
}

func (s *Store) endTurn(q *session) {
	w := s.writer
	w.ended = time.Now()
	if q.broken {
		q.rollback()
	}
	if w.kept != nil && (q.err == nil || s.dialect.contended(q.err)) {
		q.err, q.broken = nil, false
		return
	}
	if guessedWrong(q.err) {
		q.err = nil // the connection is sound
	}
	q.release()
	w.kept = nil
}
