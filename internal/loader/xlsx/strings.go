package xlsx

import (
	"bufio"
	"errors"
	"fmt"
	"io"
)

const (
	maxStrings      = 16 << 20
	stringsInMemory = 8 << 20 // bytes; the rest go to disk
	stringsWindow   = 8 << 10
)

// sharedStrings is the table that text cells point into. A million distinct
// texts would not fit the memory of an import, so only the first are kept there.
type sharedStrings struct {
	ends   []uint32 // where each string ends, counting through memory and then disk
	memory []byte
	disk   *scratch

	// Sheets ask for strings mostly in order, so one read serves many cells.
	window     []byte
	windowFrom int
}

func (s *sharedStrings) load(part io.Reader) error {
	var (
		tags  = newTags(part)
		spill *bufio.Writer
		text  []byte
		size  int
	)
	for tags.next() {
		if !tags.starts("si") {
			continue
		}
		if len(s.ends) == maxStrings {
			return fmt.Errorf("the workbook has more than the limit of %d different texts: save the sheet as CSV", maxStrings)
		}
		text = tags.appendRichText(text[:0])
		size += len(text)
		s.ends = append(s.ends, uint32(size)) //nolint:gosec // MaxUnzippedBytes keeps it in range
		if size <= stringsInMemory {
			s.memory = append(s.memory, text...)
			continue
		}
		if spill == nil {
			var err error
			if s.disk, err = newScratch(); err != nil {
				return err
			}
			spill = bufio.NewWriterSize(s.disk, 64<<10)
		}
		if _, err := spill.Write(text); err != nil {
			return err
		}
	}
	if tags.err != nil {
		return damaged(tags.err)
	}
	if spill != nil {
		return spill.Flush()
	}
	return nil
}

func (s *sharedStrings) get(index int) (string, error) {
	if index < 0 || index >= len(s.ends) {
		return "", damaged(errors.New("a cell's text is missing"))
	}
	from, to := 0, int(s.ends[index])
	if index > 0 {
		from = int(s.ends[index-1])
	}
	if to <= len(s.memory) {
		return string(s.memory[from:to]), nil
	}
	if from < s.windowFrom || to > s.windowFrom+len(s.window) {
		size := min(max(to-from, stringsWindow), int(s.ends[len(s.ends)-1])-from)
		s.window, s.windowFrom = append(s.window[:0], make([]byte, size)...), from
		if _, err := s.disk.ReadAt(s.window, int64(from-len(s.memory))); err != nil {
			return "", fmt.Errorf("temporary file for the workbook: %v", err) //nolint:errorlint // an io.EOF here must not end the sheet
		}
	}
	return string(s.window[from-s.windowFrom : to-s.windowFrom]), nil
}
