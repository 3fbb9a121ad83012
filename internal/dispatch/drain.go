package dispatch

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"smsd/internal/schedule"
	"smsd/internal/sms"
)

// StuckError means that all a drain has left cannot go until a person acts.
type StuckError struct{ Cause string }

func (e *StuckError) Error() string { return "messages are left waiting: " + e.Cause }

// drained reports whether nothing is due, in flight or awaiting a retry.
func (d *Dispatcher) drained(ctx context.Context) bool {
	if d.anyPending() {
		return false
	}
	unchecked, sending, err := d.store.Unsettled(ctx, &d.view)
	d.trouble.Report(err)
	for campaign := range sending {
		unchecked = unchecked || d.scheduler.Serves(campaign)
	}
	if err != nil || unchecked || d.anyPending() {
		return false
	}
	for _, lane := range d.view.Lanes {
		if _, cause := d.prospects(lane); cause != "" {
			d.stuck = &StuckError{cause}
		}
	}
	return true
}

func (d *Dispatcher) anyPending() bool {
	for _, lane := range d.view.Lanes {
		if pending, _ := d.prospects(lane); pending {
			return true
		}
	}
	return false
}

// prospects says whether a drain must wait for a lane and, if not, whether that is because it is stuck.
func (d *Dispatcher) prospects(lane *sms.Lane) (pending bool, stuck string) {
	now := sms.InstantOf(d.store.Now())
	rule, _ := d.scheduler.Rule(&d.view.Board, lane, now)
	routing, hold := d.scheduler.Routing(&d.view.Board, lane, now)
	_, rechecked := d.rechecked.Load(lane.ID)
	delay := schedule.Delay(lane)
	switch {
	case !d.scheduler.Serves(lane.Campaign):
		return false, ""
	case rule == schedule.Cancelling || lane.Expires <= now:
		return true, ""
	case rule == schedule.NeedsRegion:
		return !rechecked, "some numbers have no country code; set region under [messages]"
	case rule != "", lane.Head.Due > now && delay == schedule.Scheduled:
		return false, ""
	case lane.Head.Due > now.Add(inFlightRecheck) && delay == schedule.Capped:
		return false, ""
	case routing == schedule.NeedsTemplate:
		return !rechecked, "some texts match no [[template]] that their provider has a code for"
	case routing == schedule.NoRoute:
		return false, fmt.Sprintf("no provider carries campaign %q to %s; see countries and campaigns under [[provider]]", lane.Campaign, lane.Country)
	// A hold from before this run gets a probe: the fault may have been mended.
	case routing == schedule.ProviderHeld && (hold.Seen >= d.lease.report.Started || hold.Cause == sms.HeldByReceipts):
		return false, fmt.Sprintf("provider %s is held: %s", hold.Provider, hold.Reason)
	case lane.Stage == sms.LastAttempt && d.keepsFailing(lane, now):
		return false, "their last attempt keeps failing: " + lane.Reason
	default:
		return true, ""
	}
}

// keepsFailing reports whether the provider that a lane would try next has failed in this run.
func (d *Dispatcher) keepsFailing(lane *sms.Lane, now sms.Instant) bool {
	name := cmp.Or(lane.Pinned, lane.Avoid)
	if next := d.scheduler.Next(&d.view.Board, lane, now); next != nil {
		name = next.Name
	}
	return slices.ContainsFunc(d.gates, func(g *gate) bool { return g.Name == name && g.failure != "" })
}
