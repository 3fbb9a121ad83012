package loader

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"smsd/internal/loader/table"
	"smsd/internal/loader/xlsx"
)

// sampleRows is how many rows are looked at to find the header and the columns.
const sampleRows = 200

// source is a file's records, the first of which have been read ahead.
type source struct {
	sample []table.Record
	rest   table.Reader
	notes  []string

	delimiter string // of delimited text

	book        *xlsx.Workbook
	sheet       *xlsx.Rows
	sheetName   string
	rivalSheets []string // every sheet that could be the list, if there are several
}

const saveAs = "open it in your spreadsheet program and save it as .xlsx or CSV UTF-8"

var otherSpreadsheets = []string{".xls", ".xlsb", ".ods", ".fods", ".numbers"}

// signatures are how files that cannot be imported start.
var signatures = []struct{ start, advice string }{
	{"\xD0\xCF\x11\xE0", "this is an old Excel file (.xls) or has a password: " + saveAs + ", without a password"},
	{"%PDF-", "this is a PDF: export the list as .xlsx or CSV UTF-8"},
	{"\x1F\x8B", "this is a gzip archive: unpack it first"},
	{`{\rtf`, "this is rich text (.rtf): save it as plain text"},
}

// openSource goes by a file's content, as names are often wrong.
func openSource(r io.Reader, o Options) (*source, error) {
	whole := sectionOf(r)
	buffered := bufio.NewReader(r)
	start, err := buffered.Peek(8)
	extension := strings.ToLower(filepath.Ext(o.Name))
	switch {
	case bytes.HasPrefix(start, []byte("PK\x03\x04")):
		s, err := openWorkbook(whole, buffered, o)
		if errors.Is(err, xlsx.ErrOtherFormat) {
			return nil, errors.New("this is not an .xlsx workbook: if it is .ods, .numbers or .xlsb, " + saveAs + "; if it is a zip archive, unpack it")
		}
		return s, err
	case slices.Contains(otherSpreadsheets, extension):
		return nil, fmt.Errorf("%s files cannot be read: %s", extension, saveAs)
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	}
	for _, signature := range signatures {
		if bytes.HasPrefix(start, []byte(signature.start)) {
			return nil, errors.New(signature.advice)
		}
	}
	return openText(buffered, o)
}

// sectionOf gives random access to what is left of r, or nil for a stream.
func sectionOf(r io.Reader) *io.SectionReader {
	file, ok := r.(interface {
		io.ReaderAt
		io.Seeker
	})
	if !ok {
		return nil
	}
	from, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil
	}
	to, err := file.Seek(0, io.SeekEnd)
	if _, back := file.Seek(from, io.SeekStart); err != nil || back != nil {
		return nil
	}
	return io.NewSectionReader(file, from, to-from)
}

// readSample returns the records that it could read, even with an error.
func readSample(r table.Reader) ([]table.Record, error) {
	const mostBytes = 4 * table.MaxRowBytes
	var sample []table.Record
	for size := 0; len(sample) < sampleRows && size < mostBytes; {
		record, err := r.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return sample, err
		}
		sample = append(sample, record)
		for _, cell := range record.Cells {
			size += len(cell)
		}
	}
	return sample, nil
}

func (s *source) next() (table.Record, error) {
	if len(s.sample) == 0 {
		return s.rest.Read()
	}
	record := s.sample[0]
	s.sample = s.sample[1:]
	return record, nil
}

func (s *source) close() error {
	book := s.book
	if s.book = nil; book == nil {
		return nil
	}
	return book.Close()
}
