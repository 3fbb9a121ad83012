package xlsx

import (
	"fmt"
	"os"
)

// scratch is a private temporary file that does not outlive the process.
type scratch struct {
	*os.File
	unlinked bool
}

func newScratch() (*scratch, error) {
	file, err := os.CreateTemp("", "smsd-workbook-")
	if err != nil {
		return nil, fmt.Errorf("temporary file for the workbook: %w", err)
	}
	// Unlinked now, it is gone even after a kill. Windows allows that only once it is closed.
	return &scratch{File: file, unlinked: os.Remove(file.Name()) == nil}, nil
}

// Close accepts a nil scratch, as most workbooks need none.
func (s *scratch) Close() error {
	if s == nil {
		return nil
	}
	if err := s.File.Close(); err != nil || s.unlinked {
		return err
	}
	return os.Remove(s.Name())
}
