// Package loader turns the files that people have into drafts of messages.
//
// A fault in one row rejects that row. Anything that could make other rows
// wrong, or that has two readings, stops the file with the line and the fix.
package loader

import (
	"errors"
	"io"
	"slices"
	"time"

	"smsd/internal/sms"
)

// Options say how to read a file. The zero value detects what it can.
type Options struct {
	Name        string // the file's name, for messages and as a hint of its type
	Encoding    string
	Delimiter   string // a character, or comma, semicolon, tab or pipe
	Sheet       string // a name, or a position from 1
	PhoneColumn string // a name, or a position from 1
	TextColumn  string
	Text        *sms.Template // takes the place of a text column
	Smart       bool
	PhonesOnly  bool      // read the numbers and nothing else
	Now         time.Time // what times are relative to, and in the zone of; zero is the present
}

// Row is one row of a file. It stays valid after later rows are read.
type Row struct {
	Line  int
	Cells []string // at least one for each column
	Draft sms.Draft
	Delay time.Duration // set when send_at was written as a span
	Err   error         // a *sms.Rejection of this row alone
}

// File is a stream of rows.
type File struct {
	name    string
	source  *source
	layout  *layout
	drafter *drafter
	err     error // what ended the rows
}

// Open reads enough of r to find its columns. It never closes r. A workbook is
// read in place if r is an io.ReaderAt that can seek, or else through a temporary file.
func Open(r io.Reader, o Options) (*File, error) {
	if o.Text != nil && o.TextColumn != "" {
		return nil, errors.New("give a text or --text-column, not both")
	}
	source, err := openSource(r, o)
	if err != nil {
		return nil, inFile(o.Name, err)
	}
	layout, err := settleLayout(source, o)
	if err != nil {
		_ = source.close() // the first error is the one to tell
		return nil, inFile(o.Name, err)
	}
	source.sample = layout.body
	return &File{name: o.Name, source: source, layout: layout, drafter: newDrafter(layout, source, o)}, nil
}

// Next returns the next row, and io.EOF after the last. Any other error means
// that the whole file is broken or ambiguous, the rows already returned included.
func (f *File) Next() (Row, error) {
	if f.err != nil {
		return Row{}, f.err
	}
	record, err := f.source.next()
	if err == nil && record.Multiline {
		err = f.drafter.shape.checkSwallowed(&record)
	}
	if err != nil {
		if f.err = err; !errors.Is(err, io.EOF) {
			f.err = inFile(f.name, err)
		}
		return Row{}, f.err
	}
	return f.drafter.row(&record), nil
}

// Columns names the columns. One without a name is "column 3" or the like.
func (f *File) Columns() []string { return slices.Clone(f.layout.columns) }

// Hidden counts a workbook's hidden rows, which are left out. It is complete after the last row.
func (f *File) Hidden() int {
	if f.source.sheet == nil {
		return 0
	}
	return f.source.sheet.Hidden()
}

// Notes says what was assumed or skipped, a sentence each.
func (f *File) Notes() []string { return slices.Concat(f.source.notes, f.layout.notes) }

// Close removes any temporary files.
func (f *File) Close() error { return f.source.close() }
