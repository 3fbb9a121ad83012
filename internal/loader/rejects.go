package loader

import (
	"errors"
	"io"
	"slices"
	"strconv"

	"smsd/internal/sms"
)

// The columns that a rejects file adds.
const (
	lineColumn   = "smsd_line"
	reasonColumn = "smsd_error"
)

// holdCell stands beyond the last column of a row that would otherwise pass
// once it is written out tidily, with its text still cut short.
const holdCell = "check this row's cells, then clear this one"

// Rejects writes rejected rows so that they can be mended in a spreadsheet and
// imported with the same flags: the file's own columns, the line and the reason.
type Rejects struct {
	sheet *SheetWriter
	width int // of the file's own columns
	known int // with those of an earlier rejects file, which are replaced
	cells []string
}

// NewRejects starts a file, which is complete after Flush.
func NewRejects(w io.Writer, f *File) *Rejects {
	names := f.Columns()
	r := &Rejects{sheet: NewSheetWriter(w), width: len(names), known: len(names)}
	r.sheet.keepFigures = true
	if f.source.delimiter == ";" { // its owner's spreadsheet expects that
		r.sheet.delimiter = ';'
	}
	if at := len(names) - 2; at > 0 && slices.Equal(names[at:], []string{lineColumn, reasonColumn}) {
		r.width = at
	}
	// What was found by its content needs a name, as the content here is bad.
	if l := f.layout; l.header == nil {
		names[l.phone] = "phone"
		if l.text != absent {
			names[l.text] = "content"
		}
	} else if l.phoneByContent {
		names[l.phone] += " (phone)"
	}
	_ = r.sheet.Write(append(names[:r.width], lineColumn, reasonColumn)) // an error returns at the next Write or Flush
	return r
}

// Write adds a row and why it was rejected.
func (r *Rejects) Write(row Row, reason error) error {
	r.cells = append(r.cells[:0], row.Cells[:r.width]...)
	r.cells = append(r.cells, strconv.Itoa(row.Line), reason.Error())
	if rejection, ok := errors.AsType[*sms.Rejection](row.Err); ok {
		switch rejection.Reason {
		case reasonExtraCells:
			r.cells = append(r.cells, row.Cells[r.known:]...)
		case reasonCutText, reasonMisquoted:
			r.cells = append(append(r.cells, row.Cells[r.known:]...), holdCell)
		}
	}
	return r.sheet.Write(r.cells)
}

// Flush writes what is buffered.
func (r *Rejects) Flush() error { return r.sheet.Flush() }
