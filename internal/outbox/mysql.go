package outbox

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-sql-driver/mysql"
)

// Error numbers of MySQL and MariaDB.
const (
	errBadIndex       = 1034
	errDatabaseDenied = 1044
	errAccessDenied   = 1045
	errBadNull        = 1048
	errNoSuchDatabase = 1049
	errTableDenied    = 1142
	errLockTimeout    = 1205
	errDeadlock       = 1213
	errIndexCorrupt   = 1712
)

type mysqlDialect struct {
	config *mysql.Config
	hosts  []string
	galera atomic.Bool // some connection has led to such a node
}

func (d *mysqlDialect) String() string {
	return "mysql://" + d.config.User + "@" + strings.Join(d.hosts, ",") + "/" + d.config.DBName
}
func (*mysqlDialect) name() string   { return "mysql" }
func (*mysqlDialect) embedded() bool { return false }

// Galera can roll a transaction back between two statements that were sent
// together. It then runs the next on its own, or reports a COMMIT as done.
func (d *mysqlDialect) pipelines() bool { return !d.galera.Load() }

func (d *mysqlDialect) pool(use purpose) *sql.DB {
	config := d.config.Clone()
	config.Params = map[string]string{
		"time_zone":  "'+00:00'",
		"sql_mode":   "'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION'",
		"autocommit": "1",
	}
	isolation, idle := "READ COMMITTED", time.Minute // no gap locks to block an application's INSERT
	switch use {
	case forReading:
		isolation = "REPEATABLE READ"
		config.ReadTimeout = 2 * time.Minute
	case forWriting:
		// The server drops a writer that falls silent, so a frozen daemon cannot keep the turn.
		config.Params["wait_timeout"] = "10"
		config.Params["net_read_timeout"] = "10"
		config.Params["net_write_timeout"] = "10"
		config.Params["innodb_lock_wait_timeout"] = "15"
		config.ReadTimeout, idle = 30*time.Second, 7*time.Second
		config.MultiStatements = true // see pipeline
	case forMigrating:
	}
	db := sql.OpenDB(&hostList{config: config, hosts: d.hosts, isolation: isolation, galera: &d.galera})
	db.SetMaxOpenConns(maxReaders)
	db.SetMaxIdleConns(maxReaders)
	db.SetConnMaxIdleTime(idle)
	db.SetConnMaxLifetime(3 * time.Minute)
	return db
}

func (d *mysqlDialect) check(ctx context.Context, db *sql.DB) error {
	var version, binlog string
	err := db.QueryRowContext(ctx, `SELECT VERSION(), IF(@@log_bin, @@binlog_format, '')`).Scan(&version, &binlog)
	switch {
	case err != nil:
		return fmt.Errorf("cannot connect to %s: %w", d, d.explain(err))
	case binlog == "STATEMENT":
		return fmt.Errorf("%s has binlog_format = STATEMENT; set it to ROW or MIXED", d)
	default:
		return checkServerVersion(version)
	}
}

func checkServerVersion(version string) error {
	product, oldest := "MySQL", 800
	if strings.Contains(version, "MariaDB") {
		product, oldest, version = "MariaDB", 1006, strings.TrimPrefix(version, "5.5.5-")
	}
	var major, minor int
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err != nil || major*100+minor < oldest {
		return fmt.Errorf("the server is %s %s; smsd needs MySQL 8.0 or MariaDB 10.6, or later", product, version)
	}
	return nil
}

func (*mysqlDialect) translate(query string) string { return query }

func (*mysqlDialect) bindLists(query string, args []any) (bound string, flat []any) {
	for _, arg := range args {
		keys, ok := arg.(list)
		if !ok {
			flat = append(flat, arg)
			continue
		}
		var before string
		before, query, _ = strings.Cut(query, "IN (?)")
		bound, flat = bound+before+"IN "+placeholders(keys.len()), append(flat, keys.values()...)
	}
	return bound + query, flat
}

func (*mysqlDialect) columnsQuery() string {
	return `SELECT column_name, column_type FROM information_schema.columns
		WHERE table_schema = DATABASE() AND table_name = ? ORDER BY ordinal_position`
}

func mysqlCode(err error) uint16 {
	if e, ok := errors.AsType[*mysql.MySQLError](err); ok {
		return e.Number
	}
	return 0
}

func (*mysqlDialect) contended(err error) bool {
	code := mysqlCode(err)
	return code == errDeadlock || code == errLockTimeout
}

func (d *mysqlDialect) explain(err error) error {
	switch mysqlCode(err) {
	case errAccessDenied:
		return fmt.Errorf("%w; check the user and password in [database] url", err)
	case errNoSuchDatabase:
		return fmt.Errorf("%w; create it with CREATE DATABASE `%s`", err, d.config.DBName)
	case errDatabaseDenied, errTableDenied:
		return fmt.Errorf("%w; check the database's name and this user's grants", err)
	case errBadIndex, errIndexCorrupt:
		return fmt.Errorf("%w; a full disk can do this, and ALTER TABLE … FORCE rebuilds the table; see docs/reliability.md", err)
	}
	if _, ok := errors.AsType[net.Error](err); ok {
		return fmt.Errorf("%w; check that the server is running, and its address in [database] url", err)
	}
	return err
}

// IsDenied reports whether the database's account lacks a grant, which waiting will not mend.
func IsDenied(err error) bool { return mysqlCode(err) == errTableDenied }
