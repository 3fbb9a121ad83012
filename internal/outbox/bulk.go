package outbox

import (
	"math/bits"
	"strings"
)

// Limits on one INSERT. SQLite gets powers of two, so that few statements need preparing.
const (
	bulkBytes        = 1 << 20
	bulkRowsRemote   = 2000
	bulkRowsEmbedded = 64
)

// bulk writes many values of T to a table.
type bulk[T any] struct {
	into       string // up to the list of columns
	fields     []field[T]
	onConflict string
	after      func([]T) // if set, is called after each statement with its rows
}

// field is one column. Its value is an int64, a string or nil.
type field[T any] struct {
	name  string
	value func(T) any
	// isDefault lets a column be left out when no row needs it, as most are.
	isDefault func(T) bool
}

func number[T any, N ~int | ~int64](name string, get func(T) N) field[T] {
	return numberOr(name, 0, get)
}
func text[T any, S ~string](name string, get func(T) S) field[T] { return textOr(name, "", get) }

// numberOr and textOr are for a column whose default is its commonest value.
func numberOr[T any, N ~int | ~int64](name string, byDefault N, get func(T) N) field[T] {
	return field[T]{name, func(v T) any { return int64(get(v)) }, func(v T) bool { return get(v) == byDefault }}
}

func textOr[T any, S ~string](name string, byDefault S, get func(T) S) field[T] {
	return field[T]{name, func(v T) any { return string(get(v)) }, func(v T) bool { return get(v) == byDefault }}
}

func flag[T any](name string, get func(T) bool) field[T] {
	return number(name, func(v T) int {
		if get(v) {
			return 1
		}
		return 0
	})
}

// always is for a column that has no default.
func (f field[T]) always() field[T] {
	f.isDefault = func(T) bool { return false }
	return f
}

// orNull writes NULL in place of zero or empty.
func (f field[T]) orNull() field[T] {
	value := f.value
	f.value = func(v T) any {
		if f.isDefault(v) {
			return nil
		}
		return value(v)
	}
	return f
}

func (b *bulk[T]) write(q *session, rows []T) {
	if len(rows) == 0 {
		return
	}
	fields := b.neededFor(rows)
	head := b.into + " (" + strings.Join(mapSlice(fields, func(f field[T]) string { return f.name }), ", ") + ") VALUES "
	tuple := placeholders(len(fields))
	var args []any
	for len(rows) > 0 && q.err == nil {
		limit, embedded := min(len(rows), bulkRowsRemote), q.store.dialect.embedded()
		if embedded {
			limit = 1 << (bits.Len(uint(min(limit, bulkRowsEmbedded))) - 1)
		}
		n, size := 0, 0
		for args = args[:0]; n < limit && (embedded || size < bulkBytes); n++ {
			for _, f := range fields {
				value := f.value(rows[n])
				args, size = append(args, value), size+sizeOf(value)
			}
		}
		q.exec(head+strings.Repeat(tuple+",", n-1)+tuple+" "+b.onConflict, args...)
		if b.after != nil {
			b.after(rows[:n])
		}
		rows = rows[n:]
	}
}

func (b *bulk[T]) neededFor(rows []T) (needed []field[T]) {
	for _, f := range b.fields {
		for _, row := range rows {
			if !f.isDefault(row) {
				needed = append(needed, f)
				break
			}
		}
	}
	return needed
}

// replacing is the clause that overwrites the named columns of a row that exists.
func replacing(columns ...string) string {
	return "ON DUPLICATE KEY UPDATE " + strings.Join(mapSlice(columns, func(c string) string { return c + " = VALUES(" + c + ")" }), ", ")
}
