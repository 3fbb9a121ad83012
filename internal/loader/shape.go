package loader

import (
	"slices"
	"strings"

	"smsd/internal/loader/delimited"
	"smsd/internal/loader/table"
)

// The reasons for rejecting a row whose cells may not be the ones that its writer meant.
const (
	reasonExtraCells = "more cells than columns"
	reasonCutText    = "text may be cut short"
	reasonMisquoted  = "unclear quotes"
)

// shape is how a file's rows are typed, against which a slip shows.
type shape struct {
	delimiter string // empty for a workbook, whose cells cannot slip
	rejects   bool   // the file is one that Rejects wrote
	width     int    // its columns
	length    int    // the cells of a row, with empty ones at the end
	spaced    bool   // a space after the delimiter is the file's habit
	phone     int
	sent      []int // the columns whose text is sent
}

func newShape(l *layout, delimiter string) shape {
	s := shape{delimiter: delimiter, rejects: slices.Contains(l.columns, reasonColumn), width: len(l.columns), phone: l.phone, sent: l.placeholders}
	if l.text != absent {
		s.sent = []int{l.text}
	}
	s.length, _ = usualLength(l.body)
	if l.header != nil {
		s.spaced = l.header.Spaced != 0
		// Rows longer than their header are a habit only if that adds nothing but empty cells to all.
		if len(l.body) < 2 || slices.ContainsFunc(l.body, func(r table.Record) bool { return len(r.Cells) == len(l.header.Cells) }) {
			s.length = 0
		}
		s.length = max(s.length, len(l.header.Cells))
	}
	return s
}

// check rejects a row that an unquoted delimiter or a stray quote may have split wrongly.
func (s *shape) check(record *table.Record) error {
	if record.Misquoted {
		return reject("content", reasonMisquoted, `a cell starts with a quote that closes before the cell ends; put quotes around all of it, and write each quote inside as ""`)
	}
	if len(record.Cells) > s.width && record.Width() > s.width && (s.delimiter != "" || s.rejects) {
		return reject("content", reasonExtraCells, "%s is beyond the last column; if it belongs to a text with a comma or other delimiter, put quotes around that text or join it in one cell; otherwise clear it or name its column",
			quote(record.Cells[record.Width()-1]))
	}
	if s.delimiter != "," && s.delimiter != ";" {
		return nil
	}
	for _, column := range s.sent {
		if next := record.Cell(column + 1); next != "" && (len(record.Cells) > s.length || s.readsAsProse(record, column)) {
			return reject("content", reasonCutText, "an unquoted %q may have cut the text short before %s; put quotes around the whole text", s.delimiter, quote(next))
		}
	}
	return nil
}

// readsAsProse reports whether a cell is followed by a comma and a space, where
// the number is not. A slip before the number displaces it, and is caught that way.
func (s *shape) readsAsProse(record *table.Record, column int) bool {
	return column > s.phone && record.Spaced.Has(column) && !record.Spaced.Has(s.phone) && !s.spaced
}

// checkSwallowed finds rows inside a quoted cell, where two stray quotes have made a pair.
func (s *shape) checkSwallowed(record *table.Record) error {
	line := record.Line
	for column, cell := range record.Cells {
		lines := strings.Split(cell, "\n")
		if len(lines) == 1 {
			continue
		}
		// The cell's first line would be the rest of its own row.
		if s.phone > column && s.isRow(strings.Repeat(s.delimiter, column)+lines[0]) || slices.ContainsFunc(lines[1:], s.isRow) {
			return delimited.UnclosedQuote(line)
		}
		line += len(lines) - 1
	}
	return nil
}

func (s *shape) isRow(line string) bool {
	cells := strings.Split(line, s.delimiter)
	if len(cells) < max(s.phone+1, min(s.width, 2)) || !looksLikeNumber(cells[s.phone]) {
		return false
	}
	// "555 0100, Monday to Friday" is a line of a text.
	return s.spaced || len(cells) == s.phone+1 || !strings.HasPrefix(cells[s.phone+1], " ")
}
