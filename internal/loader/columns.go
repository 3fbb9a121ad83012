package loader

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"smsd/internal/loader/table"
)

// absent is the position of a column that the file does not have.
const absent = -1

var errNoColumn = errors.New("there is no column")

func (g *grid) where(matches func(column int) bool) []int {
	var found []int
	for column := range g.columns {
		if matches(column) {
			found = append(found, column)
		}
	}
	return found
}

func (g *grid) namesOf(columns []int) string {
	var names []string
	for _, column := range columns {
		names = append(names, g.columns[column])
	}
	return quoteAll(names)
}

// firstLine is where the table starts.
func (g *grid) firstLine() int {
	if g.header != nil {
		return g.header.Line
	}
	return g.body[0].Line
}

// named finds a column by its exact name, by that in any case or spacing, or as "column 3".
func (g *grid) named(name string) (int, error) {
	folded := fold(name)
	found := g.where(func(c int) bool { return g.columns[c] == name })
	if len(found) == 0 {
		found = g.where(func(c int) bool { return g.folded[c] == folded })
	}
	if len(found) == 0 {
		found = g.where(func(c int) bool { return folded == "column"+strconv.Itoa(c+1) })
	}
	switch len(found) {
	case 0:
		return absent, fmt.Errorf("%w %s; the columns, from line %d, are %s", errNoColumn, quote(name), g.firstLine(), quoteAll(g.columns))
	case 1:
		return found[0], nil
	default:
		return absent, fmt.Errorf("line %d: columns %d and %d are both named %s: rename one", g.firstLine(), found[0]+1, found[1]+1, quote(name))
	}
}

// chosen finds the column that a flag gives by name or position.
func (g *grid) chosen(flag, value string) (int, error) {
	column, err := g.named(value)
	if err == nil {
		return column, nil
	}
	if position, _ := strconv.Atoi(value); position >= 1 && position <= len(g.columns) {
		return position - 1, nil
	}
	return absent, fmt.Errorf("%s: %w", flag, err)
}

func (g *grid) holdsNumbers(column int) bool {
	numbers, filled := countNumbers(g.body, column)
	return numbers > 0 && numbers*2 >= filled
}

// phoneColumn finds the recipients. Placeholders are the columns that the text uses.
func (g *grid) phoneColumn(flag string, placeholders []int) (int, error) {
	if flag != "" {
		return g.chosen("--phone-column", flag)
	}
	found := g.where(func(c int) bool {
		return phoneNames.MatchString(g.folded[c]) || phoneHints.MatchString(g.folded[c]) && g.holdsNumbers(c)
	})
	if len(found) == 0 {
		found = g.where(g.unnamedPhones)
	}
	if len(found) == 0 {
		found = g.where(func(c int) bool { return phoneHints.MatchString(g.folded[c]) })
	}
	// In "Call us on {{shop phone}}", that column is not the recipient's.
	if others := slices.DeleteFunc(slices.Clone(found), func(c int) bool { return slices.Contains(placeholders, c) }); len(others) == 1 && phoneNames.MatchString(g.folded[others[0]]) {
		found = others
	}
	switch len(found) {
	case 0:
		return absent, fmt.Errorf("line %d: no column of phone numbers among %s: name it phone, or choose it with --phone-column", g.firstLine(), quoteAll(g.columns))
	case 1:
		return found[0], nil
	default:
		return absent, fmt.Errorf("line %d: more than one column could be the phone number (%s): choose with --phone-column", g.firstLine(), g.namesOf(found))
	}
}

// unnamedPhones goes by content. Under an unknown name, bare digits could as well be account numbers.
func (g *grid) unnamedPhones(column int) bool {
	if g.header == nil && len(g.columns) == 1 {
		return true
	}
	if !g.holdsNumbers(column) || g.folded[column] == senderColumn || g.folded[column] == "from" || strings.Contains(g.folded[column], "fax") {
		return false
	}
	return g.header == nil || len(g.columns) == 1 ||
		slices.ContainsFunc(g.body, func(r table.Record) bool { return strings.HasPrefix(unguard(r.Cell(column)), "+") })
}

const textAdvice = "choose one with --text-column, or give the text with --text"

// textColumn finds the messages. It never goes by content, which could as well be names or notes.
func (g *grid) textColumn(flag string, phone int) (int, error) {
	if flag != "" {
		column, err := g.chosen("--text-column", flag)
		if err == nil && column == phone {
			return absent, fmt.Errorf("--text-column: %s holds the phone numbers", quote(g.columns[column]))
		}
		return column, err
	}
	if g.header == nil {
		return g.unnamedText(phone)
	}
	found := g.where(func(c int) bool { return c != phone && textNames.MatchString(g.folded[c]) })
	if len(found) == 0 {
		found = g.where(func(c int) bool { return c != phone && textHints.MatchString(g.folded[c]) && !g.holdsNumbers(c) })
	}
	switch len(found) {
	case 0:
		return absent, fmt.Errorf("line %d: no column of texts among %s: name one content, %s", g.firstLine(), quoteAll(g.columns), textAdvice)
	case 1:
		return found[0], nil
	default:
		return absent, fmt.Errorf("line %d: more than one column could be the text (%s): choose with --text-column", g.firstLine(), g.namesOf(found))
	}
}

// unnamedText accepts the one headerless layout that is plain: a number, then its text.
func (g *grid) unnamedText(phone int) (int, error) {
	switch {
	case len(g.columns) == 1:
		return absent, errors.New("the file has numbers but no texts: give the text with --text")
	case phone != absent && len(g.columns) == phone+2 && g.isEmptyBefore(phone):
		return phone + 1, nil
	}
	widest := slices.IndexFunc(g.body, func(r table.Record) bool { return r.Width() == len(g.columns) })
	return absent, fmt.Errorf("line %d has %d columns, and no header says which is the text: put quotes around a text that has a comma, or add a header, or %s",
		g.body[widest].Line, len(g.columns), textAdvice)
}

func (g *grid) isEmptyBefore(column int) bool {
	return !slices.ContainsFunc(g.body, func(r table.Record) bool {
		return strings.Join(r.Cells[:min(column, len(r.Cells))], "") != ""
	})
}
