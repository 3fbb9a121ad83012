package loader

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/width"

	"smsd/internal/loader/table"
	"smsd/internal/loader/xlsx"
	"smsd/internal/sms"
)

// sheetErrors are what a spreadsheet shows in place of a value.
var sheetErrors = []string{"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!", xlsx.Uncalculated}

// drafter turns records into rows.
type drafter struct {
	*layout
	shape    shape
	template *sms.Template
	smart    bool
	values   []string
	sendAts  momentReader
	expiries momentReader
}

func newDrafter(l *layout, s *source, o Options) *drafter {
	if o.Now.IsZero() {
		o.Now = time.Now()
	}
	d := &drafter{
		layout: l, shape: newShape(l, s.delimiter), smart: o.Smart, values: make([]string, len(l.placeholders)),
		sendAts: momentReader{column: sendAtColumn, now: o.Now}, expiries: momentReader{column: expiresAtColumn, now: o.Now},
	}
	if !o.PhonesOnly {
		d.template = o.Text
	}
	return d
}

func (d *drafter) row(record *table.Record) Row {
	shapeErr := d.shape.check(record)
	if d.shape.delimiter != "" || d.shape.rejects {
		for i, cell := range record.Cells {
			record.Cells[i] = unguard(cell)
		}
	}
	for len(record.Cells) < len(d.columns) {
		record.Cells = append(record.Cells, "")
	}
	content, contentErr := d.content(record)
	// The text has these as the sheet shows them. The message and a rejects file need them in full.
	if record.Exact != nil {
		for _, column := range [...]int{d.phone, d.sendAt, d.expiresAt, d.priority} {
			if column != absent {
				record.Cells[column] = exactCell(record, column)
			}
		}
	}
	sendAt, sendAtErr := d.sendAts.read(record.Cell(d.sendAt))
	expiry, expiryErr := d.expiries.read(record.Cell(d.expiresAt))
	priority, priorityErr := parsePriority(record.Cell(d.priority))
	return Row{
		Line: record.Line, Cells: record.Cells, Delay: sendAt.Span,
		Draft: sms.Draft{
			Phone: record.Cell(d.phone), Content: content, Priority: priority, SendAt: sendAt.Time, ExpiresAt: expiry.Time,
			Sender: record.Cell(d.sender), Ref: record.Cell(d.ref), Timezone: record.Cell(d.timezone),
		},
		Err: cmp.Or(shapeErr, contentErr, sendAtErr, expiryErr, priorityErr),
	}
}

func (d *drafter) content(record *table.Record) (text string, err error) {
	for _, column := range d.shape.sent {
		if cell := record.Cells[column]; strings.HasPrefix(cell, "#") && slices.Contains(sheetErrors, cell) {
			return "", reject("content", "spreadsheet error", "%s holds %s and not a value; mend or recalculate its formula, and save the file", quote(d.columns[column]), cell)
		}
	}
	text = record.Cell(d.text)
	if d.template != nil {
		for i, column := range d.placeholders {
			d.values[i] = record.Cells[column]
		}
		if text, err = d.template.Fill(d.values); err != nil {
			return "", err
		}
	}
	if d.smart {
		text = sms.Smarten(text)
	}
	return text, nil
}

// momentReader reads a column of times, where most rows repeat the one before.
type momentReader struct {
	column string
	now    time.Time

	text   string
	moment sms.Moment
	err    error
}

func (m *momentReader) read(text string) (sms.Moment, error) {
	if text == "" {
		return sms.Moment{}, nil
	}
	if text != m.text {
		m.text = text
		if m.moment, m.err = sms.ParseMoment(text, m.now); m.err != nil {
			m.err = reject(m.column, "unclear "+m.column, "%v", m.err)
		}
	}
	return m.moment, m.err
}

func parsePriority(text string) (int, error) {
	if text == "" {
		return 0, nil
	}
	// Spreadsheets and data frames write whole numbers as 1.0. But 1.000 may be a thousand.
	value, err := strconv.ParseFloat(width.Narrow.String(text), 64)
	if err != nil || value != math.Trunc(value) || math.Abs(value) > math.MaxInt32 || strings.HasSuffix(text, ".000") {
		return 0, reject(priorityColumn, "unclear priority", "%s is not a whole number; write 0 for usual and more for urgent, or rename the column if it means something else", quote(text))
	}
	return int(value), nil
}
