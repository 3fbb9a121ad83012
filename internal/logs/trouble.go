package logs

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/rs/zerolog"
)

const summaryEvery = 30 * time.Second

// Trouble logs a job's failures without flooding: the first at once, then a
// count now and then, then the recovery. It is safe for concurrent use.
type Trouble struct {
	log zerolog.Logger
	job string

	mu       sync.Mutex
	failures int
	logged   time.Time
	open     bool // a failure has been logged, and no recovery since
}

// NewTrouble takes the job in words that follow "cannot", such as "record outcomes".
func NewTrouble(log zerolog.Logger, job string) *Trouble { return &Trouble{log: log, job: job} }

// Report takes each result of the job, nil included.
func (t *Trouble) Report(err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case errors.Is(err, context.Canceled):
	case err != nil:
		if t.failures++; time.Since(t.logged) >= summaryEvery {
			t.log.Error().Err(err).Int("failures", t.failures).Msg("cannot " + t.job)
			t.logged, t.open = time.Now(), true
		}
	case t.open:
		t.log.Info().Int("failures", t.failures).Msg("can " + t.job + " again")
		t.failures, t.open = 0, false
	}
}
