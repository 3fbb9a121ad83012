package outbox

import (
	"sync"
	"time"
)

// clock follows a database server's clock between queries, so that a host's
// own time of day never matters.
type clock struct {
	fixed  func() time.Time // the clock itself, where it is in this process
	origin time.Time

	mu       sync.Mutex
	atOrigin time.Time // the server's time at origin
}

func (c *clock) now() time.Time {
	if c.fixed != nil {
		return c.fixed().Round(0)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.atOrigin.Add(time.Since(c.origin))
}

// set takes a reading that the server made some time since asked. It moves the
// estimate only as far as it must, so that one slow query does not disturb it.
func (c *clock) set(reading, asked time.Time) {
	earliest, latest := reading.Add(-time.Since(c.origin)), reading.Add(-asked.Sub(c.origin))
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.atOrigin.Before(earliest) {
		c.atOrigin = earliest
	} else if c.atOrigin.After(latest) {
		c.atOrigin = latest
	}
}
