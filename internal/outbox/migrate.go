package outbox

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"smsd/migrations"
)

// schema is what a database holds before smsd touches it.
type schema struct {
	version    int  // zero if it is not set up
	foreignSMS bool // a table sms that is not smsd's
	adopting   bool // an adoption was cut short
}

type tableColumn struct{ name, kind string }

func (q *session) columns(table string) []tableColumn {
	return collect(q.rows(q.store.dialect.columnsQuery(), table), func(c *tableColumn) []any { return []any{&c.name, &c.kind} })
}

func hasColumn(columns []tableColumn, name string) bool {
	return slices.ContainsFunc(columns, func(c tableColumn) bool { return strings.EqualFold(c.name, name) })
}

func (q *session) inspectSchema() (found schema) {
	adopted := false
	if hasColumn(q.columns("sms_meta"), "turn") {
		q.rows(`SELECT version, adopted FROM sms_meta`).into(&found.version, &adopted)
	}
	if found.version > len(q.store.migrations()) {
		q.fail(fmt.Errorf("its schema is version %d, but this smsd knows only up to %d; upgrade smsd", found.version, len(q.store.migrations())))
	}
	found.adopting = !adopted && len(q.columns(oldTable)) > 0
	if found.version > 0 {
		return found
	}
	queue := q.columns("sms")
	found.foreignSMS = len(queue) > 0 && !hasColumn(queue, "lane")
	if log := q.columns("sms_log"); len(log) > 0 && !hasColumn(log, "shelf") {
		q.fail(errors.New("it has a table sms_log that is not smsd's; rename that table, or give smsd a database of its own"))
	}
	return found
}

func (s *Store) migrations() []string {
	files, _ := fs.Glob(migrations.Files, s.dialect.name()+"/*.sql") // the pattern is valid
	return files
}

func (s *Store) requireCurrentSchema(ctx context.Context) error {
	var found schema
	if err := s.read(ctx, func(q *session) { found = q.inspectSchema() }); err != nil {
		return err
	}
	switch {
	case found.foreignSMS || found.adopting:
		return s.explain(errForeignTable)
	case found.version == len(s.migrations()):
	case found.version == 0 && s.options.MustExist:
		return ErrEmpty
	case found.version > 0 && !s.dialect.embedded():
		return s.explain(fmt.Errorf("its schema is version %d; run smsd migrate to upgrade it", found.version))
	default:
		if err := s.alter(ctx, (*session).migrate); err != nil {
			return err
		}
	}
	_, err := s.Peek(ctx) // sets the clock
	return err
}

var errForeignTable = errors.New("it already has a table sms that is not smsd's; " +
	"stop the old sender, then run smsd migrate --adopt to upgrade the table and keep its rows")

// Migration is what Migrate did.
type Migration struct {
	From    int    `json:"from"`
	To      int    `json:"to"`
	Adopted int64  `json:"adopted"`           // rows taken over from an older sms table
	KeptAs  string `json:"kept_as,omitempty"` // that table, if some of its columns could not be carried over
}

// Migrate brings a database's schema up to date. With adopt, it takes over a
// table sms(id, phone, content) that another sender used.
func Migrate(ctx context.Context, url string, adopt bool) (done Migration, err error) {
	s, err := connect(ctx, url, Options{})
	if err != nil {
		return done, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	err = s.alter(ctx, func(q *session) {
		found := q.inspectSchema()
		done = Migration{From: found.version, To: len(s.migrations())}
		switch {
		case !found.foreignSMS && !found.adopting:
			q.migrate()
		case adopt:
			done.Adopted, done.KeptAs = q.adopt(found)
		default:
			q.fail(errForeignTable)
		}
	})
	return done, err
}

// alter changes the schema: in one transaction on SQLite, and by steps that are safe to repeat on MySQL.
func (s *Store) alter(ctx context.Context, change func(*session)) error {
	db := s.dialect.pool(forMigrating)
	defer db.Close()
	for began := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		conn, err := db.Conn(ctx)
		if err == nil {
			q := &session{ctx: ctx, conn: conn, store: s}
			q.begin(`START TRANSACTION`)
			change(q)
			q.commit()
			q.release()
			err = q.err
		}
		if !s.dialect.contended(err) || time.Since(began) > patience {
			return s.explain(err)
		}
	}
}

func (q *session) migrate() {
	version := q.inspectSchema().version
	if q.err != nil {
		return
	}
	for _, file := range q.store.migrations()[version:] {
		script, err := migrations.Files.ReadFile(file)
		q.fail(err)
		for statement := range strings.SplitSeq(strings.ReplaceAll(string(script), "\r", ""), ";\n") {
			if strings.TrimSpace(statement) != "" {
				q.exec(statement)
			}
		}
	}
}
