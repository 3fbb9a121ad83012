// Package migrations embeds the numbered SQL that builds smsd's tables, a folder per database.
//
// MySQL cannot roll back DDL, and two processes may migrate at once, so every
// statement must be safe to repeat. The last one in a file records its number
// in sms_meta. Statements end with a semicolon at the end of a line.
package migrations

import "embed"

// Files holds mysql/NNN_name.sql and sqlite/NNN_name.sql.
//
//go:embed mysql sqlite
var Files embed.FS
