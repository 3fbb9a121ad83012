package xlsx

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"

	"smsd/internal/loader/table"
)

// Uncalculated stands for a formula that was saved without its result.
const Uncalculated = "#UNCALCULATED!"

// Rows is a table.Reader for one sheet.
type Rows struct {
	book    *Workbook
	tags    *tags
	sawData bool
	line    int
	width   int // of the last record, to size the next
	hidden  int
	value   []byte
}

// Rows starts reading a sheet from the top.
func (w *Workbook) Rows(sheet Sheet) (*Rows, error) {
	part, err := w.open(sheet.part)
	if err != nil {
		return nil, err
	}
	return &Rows{book: w, tags: newTags(part)}, nil
}

// Hidden counts the hidden rows left out so far, other than blank ones.
func (r *Rows) Hidden() int { return r.hidden }

// Read returns the next row that is neither blank nor hidden. It returns
// io.EOF only once the sheet has proved whole and has passed its checksum.
func (r *Rows) Read() (table.Record, error) {
	for r.tags.next() {
		r.sawData = r.sawData || r.tags.starts("sheetData")
		if !r.tags.starts("row") {
			continue
		}
		hidden := r.startRow()
		record, err := r.readCells()
		switch {
		case err != nil:
			return table.Record{}, err
		case r.tags.err != nil, len(record.Cells) == 0:
		case hidden:
			r.hidden++
		default:
			r.width = len(record.Cells)
			return record, nil
		}
	}
	switch {
	case r.tags.err != nil:
		return table.Record{}, fmt.Errorf("line %d: %w", max(r.line, 1), damaged(r.tags.err))
	case !r.sawData:
		return table.Record{}, damaged(errCutShort)
	default:
		return table.Record{}, io.EOF
	}
}

func (r *Rows) startRow() (hidden bool) {
	r.line++
	for name, value := r.tags.nextAttr(); name != nil; name, value = r.tags.nextAttr() {
		switch string(name) {
		case "r":
			r.line = max(r.line, index(value))
		case "hidden":
			hidden = string(value) == "1" || string(value) == "true"
		}
	}
	return hidden
}

func (r *Rows) readCells() (table.Record, error) {
	record := table.Record{Line: r.line, Cells: make([]string, 0, r.width)}
	column, size := -1, 0
	for depth := r.tags.children(); r.tags.inside(depth); {
		if !r.tags.starts("c") {
			continue
		}
		c := r.readCell(column + 1)
		if r.tags.err != nil {
			break
		}
		column = c.column
		shown, exact, err := r.text(c)
		size += len(shown)
		switch {
		case err != nil:
			return record, fmt.Errorf("line %d: %w", r.line, err)
		case shown == "" && exact == "":
			continue
		case column < 0:
			return record, fmt.Errorf("line %d: %w", r.line, damaged(errors.New("a cell has no column")))
		case column >= table.MaxColumns:
			return record, table.TooWide(r.line)
		case size > table.MaxRowBytes:
			return record, table.TooLong(r.line)
		}
		record.Cells = put(record.Cells, column, shown)
		if exact != shown && exact != "" {
			record.Exact = put(record.Exact, column, exact)
		}
	}
	if record.Width() == 0 {
		record.Cells = nil
	}
	return record, nil
}

func put(cells []string, column int, text string) []string {
	if missing := column + 1 - len(cells); missing > 0 {
		cells = append(cells, make([]string, missing)...)
	}
	cells[column] = text
	return cells
}

// kind is how a cell's value is stored.
type kind int

const (
	number kind = iota
	shared
	literal
	boolean
	isoDate
)

func kindOf(name []byte) kind {
	switch string(name) {
	case "n", "":
		return number
	case "s":
		return shared
	case "b":
		return boolean
	case "d":
		return isoDate
	default:
		return literal
	}
}

type cell struct {
	column  int
	style   int
	kind    kind
	formula bool
	value   []byte // valid until the next cell
}

// readCell reads the cell just opened, which is in the given column unless it names another.
func (r *Rows) readCell(column int) cell {
	c := cell{column: column, value: r.value[:0]}
	for name, value := r.tags.nextAttr(); name != nil; name, value = r.tags.nextAttr() {
		switch string(name) {
		case "r":
			c.column = columnOf(value)
		case "s":
			c.style = index(value)
		case "t":
			c.kind = kindOf(value)
		}
	}
	for depth := r.tags.children(); r.tags.inside(depth); {
		switch {
		case r.tags.ends("v"):
			c.value = r.tags.appendText(c.value[:0])
		case r.tags.starts("is"):
			c.value = r.tags.appendRichText(c.value[:0])
		case r.tags.starts("f"):
			c.formula = true
		}
	}
	r.value = c.value
	return c
}

func (r *Rows) text(c cell) (shown, exact string, err error) {
	switch {
	case len(c.value) == 0 && c.formula && c.kind != literal:
		return Uncalculated, "", nil
	case len(c.value) == 0:
		return "", "", nil
	case c.kind == shared:
		stored, err := r.book.strings.get(index(c.value))
		return cellText(stored), "", err
	case c.kind == literal:
		return cellText(string(c.value)), "", nil
	case c.kind == boolean && index(c.value) == 0:
		return "FALSE", "", nil
	case c.kind == boolean:
		return "TRUE", "", nil
	case c.kind == isoDate:
		return r.book.formats.isoDate(cellText(string(c.value)), c.style)
	default:
		return r.book.formats.number(cellText(string(c.value)), c.style)
	}
}

// index reads a whole number, or returns -1.
func index(digits []byte) int {
	n, err := strconv.Atoi(string(bytes.TrimSpace(digits)))
	if err != nil {
		return -1
	}
	return n
}

// columnOf reads the letters of a reference such as AB12, counting from 0. It returns -1 if there are none.
func columnOf(reference []byte) int {
	column := 0
	for _, c := range reference {
		if c < 'A' || c > 'Z' || column > table.MaxColumns {
			break
		}
		column = column*26 + int(c-'A') + 1
	}
	return column - 1
}
