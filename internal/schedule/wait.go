package schedule

import (
	"slices"

	"smsd/internal/sms"
)

// Wait is why a lane's messages are not going. It is empty when they are.
type Wait string

// The reasons to wait.
const (
	Cancelling    Wait = "cancelling"
	Paused        Wait = "paused"
	OverBudget    Wait = "budget"
	NeedsRegion   Wait = "no_region"
	OutsideHours  Wait = "outside_hours"
	Scheduled     Wait = "scheduled"
	Capped        Wait = "capped"
	BackingOff    Wait = "retry"
	LastAttempt   Wait = "last_attempt"
	NeedsTemplate Wait = "no_template"
	NoRoute       Wait = "no_route"
	Throttled     Wait = "throttled"
	ProviderDown  Wait = "provider_down"
	ProviderHeld  Wait = "provider_held"
)

// Rule says whether a campaign's rules keep a lane back, and until when.
func (s *Scheduler) Rule(board *sms.Board, lane *sms.Lane, now sms.Instant) (Wait, sms.Instant) {
	switch campaign := board.Campaigns[lane.Campaign]; {
	case campaign.Withdrew(lane.LaneKey):
		return Cancelling, sms.Never
	case campaign.Paused == sms.PausedByBudget:
		return OverBudget, sms.Never
	case campaign.Paused != sms.NotPaused:
		return Paused, sms.Never
	case lane.NoRegion:
		return NeedsRegion, sms.Never
	case !campaign.Window.IsZero():
		if h := s.hoursAt(campaign.Window, lane.Zones, now); !h.open {
			return OutsideHours, h.until
		}
	}
	return "", 0
}

// Closes is when the hours of a lane that may go now next end.
func (s *Scheduler) Closes(board *sms.Board, lane *sms.Lane, now sms.Instant) sms.Instant {
	return s.hoursAt(board.Campaigns[lane.Campaign].Window, lane.Zones, now).until
}

// Delay is why a lane holds messages that are not yet due.
func Delay(lane *sms.Lane) Wait {
	switch lane.Stage {
	case sms.Retrying:
		return BackingOff
	case sms.LastAttempt:
		return LastAttempt
	case sms.Capped:
		return Capped
	default:
		return Scheduled
	}
}

// Routing says why no provider takes a lane's messages. With ProviderHeld it gives the hold.
func (s *Scheduler) Routing(board *sms.Board, lane *sms.Lane, now sms.Instant) (wait Wait, cause sms.Hold) {
	hope := []Wait{NoRoute, NeedsTemplate, ProviderHeld, ProviderDown, Throttled, ""} // least first
	wait = NoRoute
	for _, route := range s.Routes {
		if w, hold := route.wait(lane, board.Holds, now); slices.Index(hope, w) > slices.Index(hope, wait) {
			wait, cause = w, hold
		}
	}
	return wait, cause
}

func (r *Route) wait(lane *sms.Lane, holds []sms.Hold, now sms.Instant) (wait Wait, cause sms.Hold) {
	switch {
	case !r.serves(lane):
		return NoRoute, cause
	case !r.carries(lane):
		return NeedsTemplate, cause
	case r.Breaker != Open:
		wait = ProviderDown
	}
	for _, hold := range holds {
		if hold.Covers(r.Name, &lane.LaneKey) && hold.InForce(now) {
			if hold.Cause != sms.HeldByThrottle {
				return ProviderHeld, hold
			}
			wait, cause = Throttled, hold
		}
	}
	return wait, cause
}

type hoursKey struct {
	window sms.Window
	zones  sms.Zones
}

type hours struct {
	open        bool
	from, until sms.Instant
}

func (s *Scheduler) hoursAt(window sms.Window, zones sms.Zones, now sms.Instant) hours {
	key := hoursKey{window, zones}
	h, known := s.hours[key]
	if !known || now < h.from || now >= h.until {
		open, until := window.At(now.Time(), zones)
		if h = (hours{open, now, sms.InstantOf(until)}); until.IsZero() {
			h.until = sms.Never
		}
		s.hours[key] = h
	}
	return h
}
