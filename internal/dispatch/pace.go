package dispatch

import (
	"runtime"
	"time"

	"golang.org/x/time/rate"

	"smsd/internal/outbox"
	"smsd/internal/sms"
)

// Each row is pulled for a slot of time, booked in the provider's shared row,
// so the rate holds across daemons. A row that misses its slot forfeits it.
const (
	bookAhead  = 50 * time.Millisecond
	bookAgain  = 35 * time.Millisecond // when less than this is booked
	leastGrace = 10 * time.Millisecond // of lateness: 1% of a second
	mostGrace  = 250 * time.Millisecond
)

// slots is a provider's free time, as one turn sees it.
type slots struct {
	booking  outbox.Booking
	interval time.Duration // for a segment; zero is unlimited
	earliest time.Time     // that a send could start
}

func (g *gate) slots(booking outbox.Booking, now time.Time, lead time.Duration) *slots {
	return &slots{booking, time.Duration(float64(g.Rate.Interval()) / g.share()), now.Add(lead)}
}

// booked is how far ahead the provider's time is taken.
func (s *slots) booked() time.Duration {
	if s.interval == 0 {
		return 0
	}
	free := time.Unix(0, s.booking.Slot).Add(time.Duration(s.booking.Segments) * s.interval)
	return max(0, free.Sub(s.earliest))
}

func (s *slots) untilNeeded() time.Duration { return s.booked() - bookAgain }

// room is how many of n single segments can be booked now.
func (s *slots) room(n int) int {
	switch {
	case s.interval == 0:
		return n
	case s.booked() > bookAhead:
		return 0
	default:
		return min(n, int((bookAhead-s.booked())/s.interval)+1)
	}
}

func (s *slots) book(segments int) time.Time {
	slot := s.earliest.Add(s.booked())
	if s.interval != 0 {
		s.booking.Slot, s.booking.Segments = slot.UnixNano(), segments
	}
	return slot
}

// lag remembers how long commits take. On a slow disk the first slot must be
// booked that much later, or every one would be missed.
type lag struct{ last, previous time.Duration }

func (l *lag) add(took time.Duration) { l.last, l.previous = took, l.last }

// lead ignores a single slow commit.
func (l *lag) lead() time.Duration { return max(0, min(l.last, l.previous)-leastGrace/2) }

func newLimiter(r sms.Rate) *rate.Limiter {
	if r.Unlimited() {
		return nil
	}
	// Timers are too coarse for one send at a time at thousands a second.
	return rate.NewLimiter(rate.Limit(r.PerSecond()), max(1, int(leastGrace/r.Interval())))
}

// startsInARow is how many workers start before other goroutines get a look in.
// Go polls the network only when nothing can run, so a turn's worth at once
// would keep the next turn from hearing the database until all had sent.
const startsInARow = 16

// pace starts each of a provider's sends at its slot.
func (d *Dispatcher) pace(g *gate) {
	for pulled := range g.paced {
		for i, s := range pulled {
			if g.awaitSlot(s) {
				d.workers.start(s)
			} else {
				d.answers <- s
			}
			if i%startsInARow == startsInARow-1 {
				runtime.Gosched()
			}
		}
	}
}

// awaitSlot reports whether a send can still start in time. The limiter keeps sends apart when one starts late.
func (g *gate) awaitSlot(s *send) bool {
	if g.limiter == nil {
		return true
	}
	time.Sleep(time.Until(s.slot))
	s.startBy = s.slot.Add(min(max(g.Rate.Interval(), leastGrace), mostGrace))
	now := time.Now()
	first := g.limiter.ReserveN(now, 1)
	if now.Add(first.DelayFrom(now)).After(s.startBy) {
		first.CancelAt(now)
		return false
	}
	for range s.segments - 1 {
		g.limiter.ReserveN(now, 1)
	}
	time.Sleep(first.DelayFrom(now))
	return true
}
