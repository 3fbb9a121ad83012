package outbox

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

type sqliteDialect struct {
	path       string
	translated sync.Map
}

func newSQLite(path string, mustExist bool) (*sqliteDialect, error) {
	_, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		if mustExist {
			return nil, ErrEmpty
		}
		// SQLite would make it readable by all. Its side files copy this mode.
		var file *os.File
		if file, err = os.OpenFile(filepath.Clean(path), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600); err == nil {
			err = file.Close()
		}
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("cannot open the database: %w; check the path in [database] url", err)
	}
	return &sqliteDialect{path: path}, nil
}

func (d *sqliteDialect) String() string { return "sqlite:" + d.path }
func (*sqliteDialect) name() string     { return "sqlite" }
func (*sqliteDialect) embedded() bool   { return true }
func (*sqliteDialect) pipelines() bool  { return false }

func (d *sqliteDialect) pool(use purpose) *sql.DB {
	pragmas := []string{"busy_timeout(10000)", "temp_store(memory)"}
	if use != forReading {
		pragmas = []string{
			"busy_timeout(0)", // its waits are long enough to starve a writer; see takeTurn
			"journal_mode(wal)",
			"synchronous(full)", // a commit lost to a power cut is a second SMS
			"secure_delete(fast)",
			"temp_store(memory)",
			"cache_size(-5000)", // the driver's allocator takes twice this
			"wal_autocheckpoint(8000)",
			"journal_size_limit(41943040)",
		}
	}
	file := url.URL{Path: filepath.ToSlash(d.path)}
	db := sql.OpenDB(sqliteConnector("file:" + file.EscapedPath() + "?" + url.Values{"_pragma": pragmas}.Encode()))
	db.SetMaxOpenConns(maxReaders)
	db.SetMaxIdleConns(maxReaders)
	db.SetConnMaxIdleTime(time.Minute)
	return db
}

type sqliteConnector string

func (c sqliteConnector) Connect(context.Context) (driver.Conn, error) {
	return c.Driver().Open(string(c))
}
func (sqliteConnector) Driver() driver.Driver { return &sqlite.Driver{} }

func (d *sqliteDialect) check(ctx context.Context, db *sql.DB) error {
	if _, err := db.ExecContext(ctx, `SELECT 1 FROM sqlite_schema LIMIT 1`); err != nil {
		return fmt.Errorf("cannot open %s: %w; check the path in [database] url", d, err)
	}
	return nil
}

var (
	sqlitePhrases = strings.NewReplacer(
		"START TRANSACTION READ ONLY", "BEGIN",
		"START TRANSACTION", "BEGIN IMMEDIATE",
		deleteByIDs, "DELETE FROM sms WHERE id IN (SELECT value FROM json_each(?))",
		byIDs, "(SELECT value FROM json_each(?)) ids CROSS JOIN sms ON sms.id = ids.value",
		texts, "json_each(?) texts",
		byPlaces, "(SELECT value ->> 's' AS shelf, value ->> 'p' AS phone FROM json_each(?)) places",
		"INSERT INTO", "INSERT OR FAIL INTO", // we roll back whole transactions, so no statement needs a journal
		"INSERT IGNORE", "INSERT OR IGNORE",
		"ON DUPLICATE KEY UPDATE", "ON CONFLICT DO UPDATE SET",
		"FORCE INDEX (PRIMARY)", "NOT INDEXED",
		"STRAIGHT_JOIN", "CROSS JOIN",
		"FOR UPDATE", "",
		"LIMIT ?", "LIMIT CAST(? AS INTEGER)", // a bare one has the statement compiled again on every run
		"LAST_INSERT_ID()", "last_insert_rowid() - changes() + 1", // the first of a statement's
		"LEAST(", "MIN(",
		"GREATEST(", "MAX(",
		"IN (?)", "IN (SELECT value FROM json_each(?))",
		"UNIX_TIMESTAMP(NOW(6))", "0",
		"UNIX_TIMESTAMP(created_at)", "0",
	)
	forcedIndex   = regexp.MustCompile(`FORCE INDEX \((\w+)\)`)
	insertedValue = regexp.MustCompile(`VALUES\((\w+)\)`)
)

func (d *sqliteDialect) translate(query string) string {
	if known, ok := d.translated.Load(query); ok {
		return known.(string)
	}
	text := sqlitePhrases.Replace(query)
	text = forcedIndex.ReplaceAllString(text, "INDEXED BY $1")
	text = insertedValue.ReplaceAllString(text, "excluded.$1")
	d.translated.Store(query, text)
	return text
}

func (*sqliteDialect) bindLists(query string, args []any) (string, []any) {
	return query, mapSlice(args, func(arg any) any {
		if keys, ok := arg.(list); ok {
			return keys.json()
		}
		return arg
	})
}

func (*sqliteDialect) columnsQuery() string { return `SELECT name, type FROM pragma_table_info(?)` }

func sqliteCode(err error) int {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code() & 0xff
	}
	return sqlite3.SQLITE_OK
}

func (*sqliteDialect) contended(err error) bool { return sqliteCode(err) == sqlite3.SQLITE_BUSY }

func (*sqliteDialect) explain(err error) error {
	switch sqliteCode(err) {
	case sqlite3.SQLITE_BUSY:
		return fmt.Errorf("%w; another program has a transaction open", err)
	case sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN:
		return fmt.Errorf("%w; this user must be able to write to the file and its folder", err)
	default:
		return err
	}
}
