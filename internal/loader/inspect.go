package loader

import (
	"io"
	"strconv"
)

const outlineRows = 5

// Outline is the start of a file, from which a person can choose its sheet and columns.
type Outline struct {
	Sheets  []string // empty unless it is a workbook
	Sheet   string   // the one outlined
	Columns []string // distinct, and each fit for Options
	Rows    [][]string
	// The columns that Open would take, or empty where it would ask.
	PhoneColumn, TextColumn string
}

// Inspect outlines a file. Unlike Open, it accepts one whose sheet or columns are in doubt.
func Inspect(r io.Reader, o Options) (Outline, error) {
	s, err := openSource(r, o)
	if err != nil {
		return Outline{}, inFile(o.Name, err)
	}
	defer s.close()
	outline := Outline{Sheet: s.sheetName}
	if s.book != nil {
		outline.Sheets = sheetNames(s.book)
	}
	if len(s.sample) == 0 {
		if len(outline.Sheets) > 1 {
			return outline, nil
		}
		return Outline{}, inFile(o.Name, errEmpty)
	}
	g := newGrid(s.sample, o)
	for column, name := range g.columns {
		if found, _ := g.named(name); found != column { // two have this name
			name = "column " + strconv.Itoa(column+1)
		}
		outline.Columns = append(outline.Columns, name)
	}
	for _, record := range g.body[:min(len(g.body), outlineRows)] {
		cells := make([]string, len(g.columns))
		for column := range cells {
			cells[column] = unguard(record.Cell(column))
		}
		outline.Rows = append(outline.Rows, cells)
	}
	phone, err := g.phoneColumn(o.PhoneColumn, nil)
	if err == nil {
		outline.PhoneColumn = outline.Columns[phone]
	}
	if text, err := g.textColumn(o.TextColumn, phone); err == nil {
		outline.TextColumn = outline.Columns[text]
	}
	return outline, nil
}
