package loader

import (
	"errors"
	"fmt"
	"slices"
)

// layout says which column gives each part of a message, if any does.
type layout struct {
	grid
	phone, text    int
	phoneByContent bool  // the header gave no hint of it
	placeholders   []int // in the order of the template's names

	sendAt, expiresAt, timezone, sender, ref, priority int

	notes []string
}

var errEmpty = errors.New("the file is empty")

func settleLayout(s *source, o Options) (*layout, error) {
	if s.rivalSheets != nil {
		return nil, fmt.Errorf("more than one sheet has phone numbers (%s): choose with --sheet", quoteAll(s.rivalSheets))
	}
	if len(s.sample) == 0 {
		return nil, errEmpty
	}
	l := &layout{grid: newGrid(s.sample, o), text: absent}
	err := l.findPlaceholders(o)
	if err != nil {
		return nil, err
	}
	if l.phone, err = l.phoneColumn(o.PhoneColumn, l.placeholders); err != nil {
		return nil, err
	}
	l.phoneByContent = o.PhoneColumn == "" && !slices.Contains(l.placeholders, l.phone) &&
		!phoneNames.MatchString(l.folded[l.phone]) && !phoneHints.MatchString(l.folded[l.phone])
	if o.Text == nil && !o.PhonesOnly {
		if l.text, err = l.textColumn(o.TextColumn, l.phone); err != nil {
			return nil, err
		}
	}
	if err := l.checkTitles(l.phone); err != nil {
		return nil, err
	}
	if err := l.findOptional(o); err != nil {
		return nil, err
	}
	l.noteAssumptions(o)
	return l, nil
}

func (l *layout) findPlaceholders(o Options) error {
	if o.Text == nil || o.PhonesOnly {
		return nil
	}
	for _, name := range o.Text.Names() {
		column, err := l.named(name)
		if err != nil {
			return fmt.Errorf("placeholder %s: %w", quote("{{"+name+"}}"), err)
		}
		l.placeholders = append(l.placeholders, column)
	}
	return nil
}

func (l *layout) findOptional(o Options) error {
	for _, optional := range []struct {
		name   string
		column *int
	}{
		{sendAtColumn, &l.sendAt}, {expiresAtColumn, &l.expiresAt}, {timezoneColumn, &l.timezone},
		{senderColumn, &l.sender}, {refColumn, &l.ref}, {priorityColumn, &l.priority},
	} {
		column, err := l.named(optional.name)
		switch {
		case o.PhonesOnly, errors.Is(err, errNoColumn):
			column = absent
		case err != nil:
			return err
		case column == l.phone, column == l.text:
			column = absent
		}
		*optional.column = column
	}
	return nil
}

func (l *layout) noteAssumptions(o Options) {
	note := func(format string, args ...any) { l.notes = append(l.notes, fmt.Sprintf(format, args...)) }
	switch n := len(l.titles); {
	case n == 1:
		note("skipped line %d, above the table", l.titles[0].Line)
	case n > 1:
		note("skipped lines %d to %d, above the table", l.titles[0].Line, l.titles[n-1].Line)
	}
	switch {
	case l.header == nil && l.text != absent:
		note("no header: the numbers are %s and the texts are %s", l.columns[l.phone], l.columns[l.text])
	case l.header == nil && len(l.columns) > 1:
		note("no header: the numbers are %s", l.columns[l.phone])
	case l.header != nil && o.PhoneColumn == "" && !phoneNames.MatchString(l.folded[l.phone]):
		note("took line %d as the header, and %s as the phone numbers", l.header.Line, quote(l.columns[l.phone]))
	}
	if o.Text != nil {
		unused := l.where(func(c int) bool { return textNames.MatchString(l.folded[c]) && !slices.Contains(l.placeholders, c) })
		if len(unused) > 0 {
			note("column %s is not sent, as a text was given", l.namesOf(unused))
		}
	}
	// A column named "Priority" or "Sender" may have been meant for something else.
	if used := l.where(func(c int) bool {
		return slices.Contains([]int{l.sendAt, l.expiresAt, l.timezone, l.sender, l.priority}, c)
	}); len(used) > 0 {
		note("each row's own %s applies to its message", l.namesOf(used))
	}
}
