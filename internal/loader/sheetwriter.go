package loader

import (
	"bufio"
	"io"
	"strings"
)

// SheetWriter writes CSV for spreadsheets and programs alike: UTF-8 with a byte
// order mark, in which no cell is a formula. Open reads the original text back.
type SheetWriter struct {
	out       *bufio.Writer
	delimiter byte
	// keepFigures guards numbers and dates too, for a file that a spreadsheet will save again.
	keepFigures bool
}

// NewSheetWriter starts a file, which is complete after Flush.
func NewSheetWriter(w io.Writer) *SheetWriter {
	out := bufio.NewWriterSize(w, 64<<10)
	_, _ = out.WriteString("\uFEFF") // only buffered
	return &SheetWriter{out: out, delimiter: ','}
}

// Write adds a row.
func (w *SheetWriter) Write(cells []string) error {
	line := w.out.AvailableBuffer()
	for i, cell := range cells {
		if i > 0 {
			line = append(line, w.delimiter)
		}
		quoted := needsQuotes(cell)
		if quoted {
			line = append(line, '"')
			cell = strings.ReplaceAll(cell, `"`, `""`)
		}
		if w.needsGuard(cell) {
			line = append(line, '\'')
		}
		line = append(line, cell...)
		if quoted {
			line = append(line, '"')
		}
	}
	_, err := w.out.Write(append(line, '\r', '\n'))
	return err
}

// Flush writes what is buffered.
func (w *SheetWriter) Flush() error { return w.out.Flush() }

func (w *SheetWriter) needsGuard(cell string) bool {
	if w.keepFigures {
		return isFormula(cell) || isFigure(cell)
	}
	return isFormula(cell) && !isSignedNumber(cell) || isGuarded(cell)
}

// needsQuotes counts every usual delimiter, as a spreadsheet may split on any of them.
func needsQuotes(cell string) bool {
	for i := range len(cell) {
		switch cell[i] {
		case '"', ',', ';', '\t', '\r', '\n':
			return true
		}
	}
	return strings.HasPrefix(cell, " ")
}
