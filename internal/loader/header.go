package loader

import (
	"fmt"
	"slices"
	"strings"

	"smsd/internal/loader/table"
)

// grid is a sample divided into titles, a header and rows.
type grid struct {
	titles  []table.Record
	header  *table.Record // nil if the file has none
	body    []table.Record
	columns []string
	folded  []string // the header's names, as fold spells them
}

func newGrid(sample []table.Record, o Options) grid {
	var g grid
	at, _ := namedHeader(sample, o)
	hasHeader := at >= 0
	if !hasHeader {
		at, hasHeader = startOfNumbers(sample)
	}
	g.titles, g.body = sample[:at], sample[at:]
	width := 0
	if hasHeader {
		g.header, g.body = &sample[at], sample[at+1:]
		width = g.header.Width()
	} else {
		for i := range g.body {
			width = max(width, g.body[i].Width())
		}
	}
	g.columns, g.folded = make([]string, width), make([]string, width)
	for i := range width {
		g.columns[i] = fmt.Sprintf("column %d", i+1)
		if hasHeader && g.header.Cells[i] != "" {
			g.columns[i] = unguard(g.header.Cells[i])
			g.folded[i] = fold(g.columns[i])
		}
	}
	return g
}

// namedHeader finds the row that best names the columns, and its weight. It returns -1 if none names a phone column.
func namedHeader(sample []table.Record, o Options) (at, weight int) {
	wanted := []string{fold(o.TextColumn), fold(reasonColumn)}
	if o.Text != nil {
		for _, name := range o.Text.Names() {
			wanted = append(wanted, fold(name))
		}
	}
	at = -1
	belowNumbers := false
	for i := range sample {
		if holdsNumber(&sample[i]) {
			belowNumbers = true
			continue
		}
		w, phone := weighHeader(&sample[i], fold(o.PhoneColumn), wanted)
		if w == 0 || w < weight || w == weight && sample[i].Width() <= sample[at].Width() {
			continue
		}
		// Among rows, a word such as "Mobile" is data unless it heads numbers.
		if belowNumbers {
			if numbers, _ := countNumbers(sample[i+1:], phone); numbers == 0 {
				continue
			}
		}
		at, weight = i, w
	}
	return at, weight
}

// weighHeader is 0 for a row that names no phone column, and grows with the names that it has.
func weighHeader(record *table.Record, phoneColumn string, wanted []string) (weight, phone int) {
	const longestName = 48
	phoneWeight := 0
	for i, cell := range record.Cells {
		if cell == "" {
			continue
		}
		switch name := fold(cell); {
		case name == phoneColumn:
			phoneWeight, phone = 6, i
		case phoneWeight < 4 && len(name) <= longestName && phoneNames.MatchString(name):
			phoneWeight, phone = 4, i
		case slices.Contains(wanted, name), len(name) <= longestName && textNames.MatchString(name):
			weight += 2
		case phoneWeight == 0 && record.Width() > 1 && len(name) <= longestName && phoneHints.MatchString(name):
			phoneWeight, phone = 1, i
		}
	}
	if phoneWeight == 0 {
		return 0, 0
	}
	return weight + phoneWeight, phone
}

// startOfNumbers finds where the table starts when no name is known: at the
// first numbers, or at the row above if that has the form of a header.
func startOfNumbers(sample []table.Record) (at int, isHeader bool) {
	at = slices.IndexFunc(sample, func(r table.Record) bool { return holdsNumber(&r) })
	if at < 0 {
		return 0, len(sample) > 0 && !slices.ContainsFunc(sample[0].Cells, mostlyDigits)
	}
	column, width := slices.IndexFunc(sample[at].Cells, looksLikeNumber), sample[at].Width()
	for at > 0 && (mostlyDigits(sample[at-1].Cell(column)) || sample[at-1].Cell(column) == "" && sample[at-1].Width() == width) {
		at--
	}
	// Only the first of the rows of a table's width can be its header: the others are bad rows.
	top := at
	for top > 0 && width > 1 && sample[top-1].Width() == width && sample[top-1].Line == sample[top].Line-1 {
		top--
	}
	if top == at && at > 0 && sample[at-1].Width() >= min(width, 2) && sample[at-1].Cell(column) != "" {
		top--
	}
	return top, top < at
}

// checkTitles refuses to skip what could be a recipient.
func (g *grid) checkTitles(phone int) error {
	for i := range g.titles {
		title := &g.titles[i]
		labelled := strings.HasSuffix(title.Cell(phone-1), ":")
		if g.header != nil && looksLikeNumber(title.Cell(phone)) && !labelled {
			return fmt.Errorf("line %d has a number, but is above the column names on line %d: move it below them, or delete it", title.Line, g.header.Line)
		}
	}
	return nil
}
