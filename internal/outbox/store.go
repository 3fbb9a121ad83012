// Package outbox holds every table and all SQL.
//
// Each transaction that writes begins by advancing the one row of sms_meta, so
// writers take turns on MySQL as they do on SQLite. That is what makes claims,
// rates, caps and budgets exact across daemons. Speed comes from doing much in
// each turn. Applications that insert into sms never touch that row.
package outbox

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"smsd/internal/sms"
)

// Options adjust a Store. The zero value works.
type Options struct {
	// Log gets a line for each slow query.
	Log zerolog.Logger
	// Observe, if set, is told how long each write transaction took.
	Observe func(time.Duration)
	// Clock replaces the database's clock, for tests.
	Clock func() time.Time
	// MustExist makes Open return ErrEmpty rather than set up a new database.
	MustExist bool
}

// ErrEmpty means that the database has no smsd tables yet.
var ErrEmpty = errors.New("the database is not set up yet")

// Store is an open outbox. It is safe for concurrent use.
type Store struct {
	dialect dialect
	options Options
	readers *sql.DB
	writer  *writer
	clock   clock
	hooks   atomic.Pointer[map[sms.EventType][]string]

	noneParkedAt atomic.Int64 // a turn at which sms_receipt was empty

	requests batcher[*request]
	inbound  batcher[*arrival]

	mu      sync.Mutex
	turn    int64 // the latest that this process has seen
	changed chan struct{}
}

// Open connects to "sqlite:PATH" or "mysql://…" and sets up an empty database.
func Open(ctx context.Context, url string, options Options) (*Store, error) {
	s, err := connect(ctx, url, options)
	if err != nil {
		return nil, err
	}
	if err := s.requireCurrentSchema(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func connect(ctx context.Context, url string, options Options) (*Store, error) {
	var d dialect
	var err error
	switch {
	case strings.HasPrefix(url, "sqlite:"):
		d, err = newSQLite(strings.TrimPrefix(url, "sqlite:"), options.MustExist)
	case strings.HasPrefix(url, "mysql://"):
		d, err = newMySQL(url)
	default:
		err = errors.New(`the database url must start with "sqlite:" or "mysql://"`)
	}
	if err != nil {
		return nil, err
	}
	s := &Store{dialect: d, options: options, readers: d.pool(forReading), changed: make(chan struct{})}
	s.writer = newWriter(d.pool(forWriting))
	s.clock = clock{fixed: options.Clock, origin: time.Now()}
	if s.clock.fixed == nil && d.embedded() {
		s.clock.fixed = time.Now
	}
	s.requests.commit = s.commitRequests
	s.inbound.commit = s.commitArrivals
	if err := d.check(ctx, s.readers); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close releases the connections.
func (s *Store) Close() error {
	return errors.Join(s.readers.Close(), s.writer.close())
}

// String names the database, without its password.
func (s *Store) String() string { return s.dialect.String() }

// Now is the database's clock, which all daemons share.
func (s *Store) Now() time.Time { return s.clock.now() }

// Changed returns a channel that is closed when this process next learns of a write.
func (s *Store) Changed() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.changed
}

func (s *Store) noteTurn(turn int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if turn != s.turn {
		s.turn = turn
		close(s.changed)
		s.changed = make(chan struct{})
	}
}

func (s *Store) latestTurn() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.turn
}

// Peek learns of other processes' writes, and reports whether any rows from a
// plain INSERT await their check. It is cheap enough to call many times a second.
func (s *Store) Peek(ctx context.Context) (unchecked bool, err error) {
	var turn int64
	err = s.read(ctx, func(q *session) {
		turn = s.readMeta(q, anyUnchecked, &unchecked)
	})
	if err == nil {
		s.noteTurn(turn)
	}
	return unchecked, err
}

// readMeta returns the turn and one more value, and sets the clock on the way.
func (s *Store) readMeta(q *session, expression string, value any) (turn int64) {
	var micros int64
	asked := time.Now()
	found := q.rows(`SELECT turn, CAST(UNIX_TIMESTAMP(NOW(6)) * 1000000 AS SIGNED), `+expression+` FROM sms_meta`).
		into(&turn, &micros, value)
	if !found {
		q.fail(errors.New("table sms_meta has lost its row; run smsd migrate"))
		return 0
	}
	s.clock.set(time.UnixMicro(micros), asked)
	return turn
}

// read runs queries that need no common snapshot.
func (s *Store) read(ctx context.Context, queries func(*session)) error {
	conn, err := s.readers.Conn(ctx)
	if err != nil {
		return s.explain(err)
	}
	q := &session{ctx: ctx, conn: conn, store: s}
	queries(q)
	q.release()
	return s.explain(q.err)
}

// snapshot runs queries that all see the same moment.
func (s *Store) snapshot(ctx context.Context, queries func(*session)) error {
	return s.read(ctx, func(q *session) {
		q.begin(`START TRANSACTION READ ONLY`)
		queries(q)
		q.rollback()
	})
}

func (s *Store) explain(err error) error {
	var own callerError
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	if errors.As(err, &own) {
		return own.error
	}
	return fmt.Errorf("%s: %w", s.dialect, s.dialect.explain(err))
}

// callerError is an error that ends a transaction but is not the database's.
type callerError struct{ error }
