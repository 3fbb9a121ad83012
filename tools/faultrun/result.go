//go:build linux

package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"smsd/internal/sms"
)

// result is the report of a fault run.
type result struct {
	plan
	verdict
	took   time.Duration
	struck map[string]int
	gauges gauges
}

func (r *result) String() string {
	var page strings.Builder
	line := func(label, format string, args ...any) {
		fmt.Fprintf(&page, "%-14s %s\n", label, fmt.Sprintf(format, args...))
	}
	line("run", "%d messages on %s, %d daemons, %d faults, seed %d: %v", r.messages, r.database, r.daemons, r.faults, r.seed, r.took.Round(time.Second))
	line("faults", "%s", tally(r.struck))
	line("states", "%s", tally(r.states))
	line("lost", "%d", len(r.broken[lost]))
	line("sent twice", "%d", len(r.broken[sentTwice]))
	line("unknown", "%d, of which %d never left; %d got no clear answer and %d were in flight at a kill, freeze or reset",
		r.states[sms.Unknown], r.unsent, r.unanswered, r.inFlight)
	line("fullest second", "%d at a rate of %d; %d before allowing for the carrier's own stalls", r.peak.adjusted, r.rate, r.peak.stamped)
	line("burnt", "%d", len(r.broken[burnt]))
	line("after STOP", "%d, of %d opt-outs", len(r.broken[sentAfterStop]), r.barred)
	line("receipts", "for %d messages", r.receipts)
	for _, g := range r.gauges {
		line(g.name, "%v", g)
	}
	return page.String()
}

func tally[K ~string](counts map[K]int) string {
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%s: %d", key, counts[key]))
	}
	return strings.Join(parts, ", ")
}
