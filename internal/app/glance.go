package app

import (
	"errors"
	"io"
	"time"

	"smsd/internal/loader"
)

// Glance previews the first rows of a file, quickly enough to follow someone's typing.
// It reads no database, so it knows nothing of repeats and opt-outs.
func (a *App) Glance(r io.Reader, options ImportOptions) (*ImportResult, error) {
	const rows = 100
	if options.File.Now.IsZero() {
		options.File.Now = time.Now()
	}
	file, err := loader.Open(r, options.File)
	if err != nil {
		return nil, invalid("%v", err)
	}
	defer file.Close()
	s := a.newSieve(file, options)
	for ; s.result.Rows < rows; s.result.Rows++ {
		row, err := file.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, invalid("%v", err)
		}
		if imported, err := s.check(&row); err != nil {
			s.result.reject(row.Line, err)
		} else {
			s.preview.add(&imported.Message)
		}
	}
	s.preview.finish()
	return s.result, nil
}
