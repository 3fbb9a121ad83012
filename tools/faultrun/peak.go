//go:build linux

package main

import (
	"context"
	"time"

	"smsd/internal/simulator"
	"smsd/internal/sms"
)

// ceiling is the most that may arrive in one second: the rate plus 2%, or plus one message.
func ceiling(rate sms.Rate) int { return int(max(rate.PerSecond()*1.02, rate.PerSecond()+1)) }

// stall is a time when this process, and so the carrier, was kept off the
// processor. Requests that came meanwhile are all stamped at its end.
type stall struct{ from, to time.Time }

func watchStalls(ctx context.Context) (stalls []stall) {
	const tick, noticeable = 2 * time.Millisecond, 8 * time.Millisecond
	for last := time.Now(); ctx.Err() == nil; {
		time.Sleep(tick)
		now := time.Now()
		if now.Sub(last) > noticeable {
			stalls = append(stalls, stall{last, now})
		}
		last = now
	}
	return stalls
}

// peak is the most messages to arrive in any one second.
type peak struct {
	stamped  int // by the carrier's clock
	adjusted int // less those that a stall of the carrier can have pushed into that second
	at       time.Time
}

func findPeak(arrivals []simulator.Arrival, rate sms.Rate, stalls []stall) (p peak) {
	const catchUp = 50 * time.Millisecond // for the carrier to read what a stall has held up
	end := 0
	for first := range arrivals {
		at := arrivals[first].At
		for end < len(arrivals) && arrivals[end].At.Sub(at) < time.Second {
			end++
		}
		for len(stalls) > 0 && at.Sub(stalls[0].to) > catchUp {
			stalls = stalls[1:]
		}
		var held time.Duration
		for i := 0; i < len(stalls) && stalls[i].from.Before(at); i++ {
			held += min(stalls[i].to.Sub(stalls[i].from), at.Sub(stalls[i].from))
		}
		p.stamped = max(p.stamped, end-first)
		if n := end - first - int(held/rate.Interval()); n > p.adjusted {
			p.adjusted, p.at = n, at
		}
	}
	return p
}
