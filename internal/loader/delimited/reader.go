// Package delimited reads CSV and its relatives as people save and type them.
//
// encoding/csv will not do: it knows no CR line ends, and the setting that
// allows a stray quote also lets an unclosed one swallow the rows after it.
package delimited

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"smsd/internal/loader/table"
)

// Reader is a table.Reader for delimited text.
type Reader struct {
	lines     *bufio.Scanner
	delimiter string
	encoding  string
	sepLine   bool
	line      int // the last one read
	width     int // of the last record, to size the next
}

func (t *Text) newReader(r io.Reader, delimiter string) *Reader {
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, headBytes), table.MaxRowBytes+len("\r\n"))
	lines.Split(splitLines)
	return &Reader{lines: lines, delimiter: delimiter, encoding: t.encoding, sepLine: t.Declared != ""}
}

// Read returns the next record that is not blank.
func (r *Reader) Read() (table.Record, error) {
	for {
		line, err := r.nextLine()
		if err != nil {
			return table.Record{}, err
		}
		if line == "" || r.line == 1 && r.sepLine {
			continue
		}
		record := table.Record{Line: r.line, Cells: make([]string, 0, r.width)}
		if err := r.split(line, &record); err != nil {
			return table.Record{}, err
		}
		r.width = len(record.Cells)
		if record.Width() > 0 {
			return record, nil
		}
	}
}

// split fills a record with the cells of a line, and of those its quotes run on to.
func (r *Reader) split(line string, record *table.Record) error {
	size := len(line)
	for more := true; more; {
		var cell string
		if opened, ok := strings.CutPrefix(strings.TrimLeft(line, " "), `"`); ok && !r.startsWithQuotation(opened, record) {
			var err error
			if cell, line, err = r.quoted(opened, &size); err != nil {
				return err
			}
			line, more = strings.CutPrefix(line, r.delimiter)
		} else {
			cell, line, more = strings.Cut(line, r.delimiter)
			if r.continuesProse(line) {
				record.Spaced.Add(len(record.Cells))
			}
		}
		cell = table.Trim(cell)
		if len(record.Cells) < table.MaxColumns {
			record.Cells = append(record.Cells, cell)
		} else if cell != "" {
			return table.TooWide(record.Line)
		}
	}
	record.Multiline = r.line > record.Line
	return nil
}

// continuesProse reports whether what follows a delimiter could be the rest of
// a sentence. A cell with spaces on both sides is merely padded.
func (r *Reader) continuesProse(rest string) bool {
	if !strings.HasPrefix(rest, " ") {
		return false
	}
	next, _, _ := strings.Cut(rest, r.delimiter)
	return !strings.HasSuffix(next, " ")
}

// startsWithQuotation tells a cell typed as `"Sale" ends today` from a quoted
// cell, given what follows the first quote. It marks the record if both readings are likely.
func (r *Reader) startsWithQuotation(opened string, record *table.Record) bool {
	end := closingQuote(opened)
	if end < 0 {
		return false
	}
	if _, ok := r.endOfCell(opened[end+1:]); ok {
		return false
	}
	cell, _, _ := strings.Cut(opened, r.delimiter)
	if len(cell) < end || strings.HasSuffix(table.Trim(cell), `"`) {
		record.Misquoted = true
	}
	return true
}

// quoted reads a cell from after its opening quote, and adds the lines it takes to size.
func (r *Reader) quoted(line string, size *int) (cell, rest string, err error) {
	start := r.line
	var earlier strings.Builder
	end := closingQuote(line)
	for ; end < 0; end = closingQuote(line) {
		earlier.WriteString(line)
		earlier.WriteByte('\n')
		line, err = r.nextLine()
		if errors.Is(err, io.EOF) {
			return "", "", UnclosedQuote(start)
		} else if err != nil {
			return "", "", err
		}
		if *size += len(line) + 1; *size > table.MaxRowBytes {
			return "", "", fmt.Errorf("%w (a row's limit is %d MiB)", UnclosedQuote(start), table.MaxRowBytes>>20)
		}
	}
	rest, ok := r.endOfCell(line[end+1:])
	if !ok {
		return "", "", UnclosedQuote(start)
	}
	return strings.ReplaceAll(earlier.String()+line[:end], `""`, `"`), rest, nil
}

// endOfCell skips the spaces after a closing quote and reports whether the cell ends there.
func (r *Reader) endOfCell(afterQuote string) (rest string, ok bool) {
	rest = strings.TrimLeft(afterQuote, " ")
	return rest, strings.HasPrefix(rest, r.delimiter) || table.Trim(rest) == ""
}

// closingQuote finds the first quote that is not doubled, or returns -1.
func closingQuote(s string) int {
	for at := 0; ; at += 2 {
		i := strings.IndexByte(s[at:], '"')
		if i < 0 {
			return -1
		}
		if at += i; !strings.HasPrefix(s[at+1:], `"`) {
			return at
		}
	}
}

// UnclosedQuote is the error for a quote that opens on a line and runs into later rows.
func UnclosedQuote(line int) error {
	return fmt.Errorf(`line %d: a quote (") is not closed and would swallow the rows after it: close it or remove it, and write a quote inside a quoted text as ""`, line)
}

func (r *Reader) nextLine() (string, error) {
	r.line++
	if !r.lines.Scan() {
		switch err := r.lines.Err(); {
		case err == nil:
			return "", io.EOF
		case errors.Is(err, bufio.ErrTooLong):
			return "", table.TooLong(r.line)
		default:
			return "", fmt.Errorf("line %d: %w", r.line, err)
		}
	}
	line := r.lines.Text()
	switch {
	case len(line) > table.MaxRowBytes:
		return "", table.TooLong(r.line)
	case !utf8.ValidString(line):
		return "", fmt.Errorf(`line %d is not UTF-8: save the file as "CSV UTF-8", or name its encoding with --encoding (such as windows-1252 or gb18030)`, r.line)
	case r.encoding != "" && strings.Contains(line, string(utf8.RuneError)):
		return "", fmt.Errorf("line %d is not valid %s: name the file's real encoding with --encoding", r.line, r.encoding)
	case r.line == 1 && strings.Contains(strings.TrimRight(line, "\x00"), "\x00"):
		return "", errors.New(`line 1 holds NUL bytes, so it is not UTF-8 text: save the file as "CSV UTF-8", or name its encoding with --encoding (such as utf-16le)`)
	}
	return line, nil
}

// splitLines is a bufio.SplitFunc for lines that end in LF, CRLF or CR.
func splitLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := lineEnd(data)
	switch {
	case end < 0 && atEOF && len(data) > 0:
		return len(data), data, nil
	case end < 0, data[end] == '\r' && end+1 == len(data) && !atEOF:
		return 0, nil, nil
	case bytes.HasPrefix(data[end:], []byte("\r\n")):
		return end + 2, data[:end], nil
	default:
		return end + 1, data[:end], nil
	}
}

// lineEnd finds the first CR or LF. It looks a stretch at a time, so that a
// file without one of the two is not searched to the end for every line.
func lineEnd(data []byte) int {
	const stretch = 256
	for at := 0; at < len(data); at += stretch {
		part := data[at:min(at+stretch, len(data))]
		lf := bytes.IndexByte(part, '\n')
		if lf >= 0 {
			part = part[:lf]
		}
		if cr := bytes.IndexByte(part, '\r'); cr >= 0 {
			return at + cr
		}
		if lf >= 0 {
			return at + lf
		}
	}
	return -1
}
