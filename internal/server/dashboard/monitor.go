package dashboard

import (
	"context"
	"slices"
	"sync"
	"time"

	"smsd/internal/app"
	"smsd/internal/sms"
)

const (
	statusLife  = time.Second
	chartMemory = 10 * time.Minute
)

// monitor shares one report among all viewers, and remembers recent ones for the charts.
type monitor struct {
	mu      sync.Mutex
	of      *app.App
	taken   time.Time
	status  *app.Status
	samples []sample
}

type sample struct {
	at           sms.Instant
	rate, queued float64
}

// read returns values that the caller must not change.
func (m *monitor) read(ctx context.Context, a *app.App) (*app.Status, []sample, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.of == a && time.Since(m.taken) < statusLife {
		return m.status, m.samples, nil
	}
	status, err := a.Status(ctx, "")
	if err != nil {
		return nil, nil, err
	}
	m.of, m.taken, m.status = a, time.Now(), status
	m.samples = append(m.samples, sample{status.Time, status.Rate, float64(status.Counts.Unfinished())})
	m.samples = m.samples[slices.IndexFunc(m.samples, func(s sample) bool { return status.Time.Sub(s.at) <= chartMemory }):]
	return status, m.samples, nil
}

// forget makes the next page show what an action has just changed.
func (m *monitor) forget() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.of = nil
}
