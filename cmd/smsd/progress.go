package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"

	"smsd/internal/app"
)

const (
	redrawEvery = 100 * time.Millisecond
	eraseLine   = "\r\x1b[K"
)

// newBar draws on a terminal only. A total of -1 gives a spinner.
func newBar(total int64) *progressbar.ProgressBar {
	return progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetVisibility(isTerminal(os.Stderr)),
		progressbar.OptionThrottle(redrawEvery), progressbar.OptionClearOnFinish(), progressbar.OptionSetWidth(30))
}

// fileProgress follows the position in a text file. A pipe or a workbook has none, and gets a spinner.
func fileProgress(file io.Seeker) (update func(rows int), done func()) {
	var bar *progressbar.ProgressBar
	size := int64(-1)
	update = func(rows int) {
		at, _ := file.Seek(0, io.SeekCurrent) // zero for a pipe
		if bar == nil {
			if f, ok := file.(*os.File); ok && at > 0 {
				if info, err := f.Stat(); err == nil && at < info.Size() {
					size = info.Size()
				}
			}
			bar = newBar(size)
		}
		bar.Describe(app.Count(rows, "row"))
		_ = bar.Set64(at) // a bar that cannot be drawn is no reason to stop
	}
	return update, func() {
		if bar != nil {
			_ = bar.Finish()
			_ = bar.Clear()
		}
	}
}

// sendProgress draws a drain's progress until stop is called.
func sendProgress(ctx context.Context, a *app.App, campaign string) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		if !isTerminal(os.Stderr) {
			return
		}
		const steps = 1000
		bar := newBar(steps + 1) // never full, or it would stop drawing
		defer fmt.Fprint(os.Stderr, eraseLine)
		for pause := time.Duration(0); sleep(ctx, pause); {
			began := time.Now()
			if status, err := a.Status(ctx, campaign); err == nil {
				total := status.Counts.Total()
				done := total - status.Counts.Unfinished()
				bar.Describe(fmt.Sprintf("%s: %s of %s", activity(status), number(done), number(total)))
				_ = bar.Set64(steps * done / max(total, 1))
			}
			pause = max(redrawEvery, 10*time.Since(began))
		}
	}()
	return func() { cancel(); <-stopped }
}

func activity(status *app.Status) string {
	for _, p := range status.Providers {
		if p.State != app.ProviderOK {
			return p.Name + " is " + string(p.State)
		}
	}
	return "Sending"
}

// sleep reports whether ctx is still live afterwards.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
