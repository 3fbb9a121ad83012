// Package table is what every file format is read into: numbered rows of text.
package table

import (
	"fmt"
	"strings"
	"unicode"
)

// The limits of every format.
const (
	MaxRowBytes = 1 << 20
	MaxColumns  = 1000 // empty cells further right are ignored
)

// Reader yields a table's records, skipping blank ones, and then io.EOF.
type Reader interface {
	Read() (Record, error)
}

// Record is one row. It belongs to the caller.
type Record struct {
	Line  int      // where it starts: a line of text or a sheet's row number
	Cells []string // as a person sees them, trimmed

	// Exact holds a workbook's numbers and dates in full, whatever their format
	// hides. It is empty for other cells and may be shorter than Cells.
	Exact []string

	// The rest is what delimited text shows of how it was typed.
	Multiline bool
	Misquoted bool      // a cell's quotes can be read in more than one way
	Spaced    ColumnSet // unquoted cells whose delimiter is followed by a space, as in prose
}

// Cell returns the text in a column, which is empty if the row does not have it.
func (r *Record) Cell(column int) string {
	if column < 0 || column >= len(r.Cells) {
		return ""
	}
	return r.Cells[column]
}

// Width counts the cells up to the last one that is filled.
func (r *Record) Width() int {
	n := len(r.Cells)
	for n > 0 && r.Cells[n-1] == "" {
		n--
	}
	return n
}

// ColumnSet is a set of columns among the first 64.
type ColumnSet uint64

// Add puts a column in the set.
func (s *ColumnSet) Add(column int) { *s |= 1 << column }

// Has reports whether a column is in the set.
func (s ColumnSet) Has(column int) bool { return s&(1<<column) != 0 }

// Trim drops the padding around a cell: spaces, and the NULs of fixed-width exports.
func Trim(cell string) string {
	return strings.TrimFunc(cell, func(r rune) bool { return r == 0 || unicode.IsSpace(r) })
}

// TooLong is the error for a row past MaxRowBytes.
func TooLong(line int) error {
	return fmt.Errorf("line %d is longer than the limit of %d MiB", line, MaxRowBytes>>20)
}

// TooWide is the error for a row past MaxColumns.
func TooWide(line int) error {
	return fmt.Errorf("line %d has more than the limit of %d columns", line, MaxColumns)
}
