package outbox

import (
	"context"
	"database/sql"
)

// dialect is what differs between MySQL and SQLite. The SQL in this package is
// written for MySQL, and translate rewrites the few phrases that SQLite spells otherwise.
type dialect interface {
	String() string
	// name is the dialect's folder of migrations.
	name() string
	// embedded is true when statements run in this process: prepared ones are
	// then worth keeping, and small ones cost no round trip.
	embedded() bool
	// pipelines is true where a writing connection may be sent several statements at once.
	pipelines() bool
	pool(purpose) *sql.DB
	// check refuses a server that smsd cannot work with.
	check(context.Context, *sql.DB) error
	translate(query string) string
	// bindLists fits each list among args to its "IN (?)".
	bindLists(query string, args []any) (string, []any)
	// columnsQuery lists the names and types of a table's columns.
	columnsQuery() string
	// contended reports whether another writer was in the way, and nothing was committed.
	contended(error) bool
	// explain adds the likely fix to an error.
	explain(error) error
}

type purpose int

const (
	forReading purpose = iota
	forWriting
	forMigrating
)
