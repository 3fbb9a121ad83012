package loader

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"smsd/internal/loader/xlsx"
)

func openWorkbook(whole *io.SectionReader, stream io.Reader, o Options) (*source, error) {
	var book *xlsx.Workbook
	var err error
	if whole != nil {
		book, err = xlsx.Open(whole, whole.Size())
	} else {
		book, err = xlsx.OpenStream(stream)
	}
	if err != nil {
		return nil, err
	}
	s, err := chooseSheet(book, o)
	if err != nil {
		_ = book.Close() // the first error is the one to tell
	}
	return s, err
}

// chooseSheet takes the sheet asked for, or else the first visible one with phone numbers.
func chooseSheet(book *xlsx.Workbook, o Options) (*source, error) {
	if o.Sheet != "" {
		return namedSheet(book, o.Sheet)
	}
	var best *source
	var lists []string
	bestRank := -1
	for _, sheet := range book.Sheets {
		if sheet.Hidden {
			continue
		}
		s, err := openSheet(book, sheet)
		if err != nil {
			return nil, err
		}
		f, rank := fitOf(s.sample, o), min(len(s.sample), 1)
		if f.numbers > 0 {
			lists, rank = append(lists, sheet.Name), 3
		} else if f.names > 0 {
			rank = 2
		}
		if rank > bestRank {
			best, bestRank = s, rank
		}
	}
	if best == nil {
		return nil, errors.New("every sheet is hidden: choose one with --sheet")
	}
	if len(lists) > 1 {
		best.rivalSheets = lists
	}
	if len(book.Sheets) > 1 {
		best.notes = append(best.notes, fmt.Sprintf("reading sheet %s, one of %d; --sheet chooses another", quote(best.sheetName), len(book.Sheets)))
	}
	return best, nil
}

func namedSheet(book *xlsx.Workbook, name string) (*source, error) {
	names := sheetNames(book)
	at := slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(strings.TrimSpace(n), strings.TrimSpace(name)) })
	if position, err := strconv.Atoi(name); at < 0 && err == nil && position <= len(names) {
		at = position - 1
	}
	if at < 0 {
		return nil, fmt.Errorf("--sheet: there is no sheet %s; the sheets are %s", quote(name), quoteAll(names))
	}
	return openSheet(book, book.Sheets[at])
}

func openSheet(book *xlsx.Workbook, sheet xlsx.Sheet) (*source, error) {
	s := &source{book: book, sheetName: sheet.Name}
	var err error
	if s.sheet, err = book.Rows(sheet); err == nil {
		s.rest = s.sheet
		s.sample, err = readSample(s.rest)
	}
	if err != nil {
		return nil, fmt.Errorf("sheet %s: %w", quote(sheet.Name), err)
	}
	return s, nil
}

func sheetNames(book *xlsx.Workbook) []string {
	var names []string
	for _, sheet := range book.Sheets {
		names = append(names, sheet.Name)
	}
	return names
}
