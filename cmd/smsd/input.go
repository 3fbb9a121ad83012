package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"smsd/internal/loader"
)

func openFile(path string) (*os.File, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("there is no file %s; check its name and folder", path)
	case err == nil && info.IsDir():
		return nil, fmt.Errorf("%s is a folder; name a file in it", path)
	default:
		return os.Open(filepath.Clean(path))
	}
}

// openInput opens a list, and names it in options.
func openInput(path string, options *loader.Options) (*os.File, error) {
	if options.Name = path; path == "-" {
		options.Name = "stdin"
		return os.Stdin, nil
	}
	return openFile(path)
}

func isPipe(file io.Seeker) bool {
	_, err := file.Seek(0, io.SeekCurrent)
	return err != nil
}

// interruptible lets Ctrl-C end a read from a pipe that has gone quiet.
func interruptible(ctx context.Context, file io.ReadSeeker) io.Reader {
	if !isPipe(file) {
		return file
	}
	r, w := io.Pipe()
	context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })
	go func() {
		_, err := io.Copy(w, file)
		w.CloseWithError(err)
	}()
	return r
}
