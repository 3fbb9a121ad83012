package sms

import "time"

// Campaign is a named queue and its rules.
type Campaign struct {
	Name      string
	Priority  int // added to each message's own
	Paused    Pause
	Window    Window
	TTL       time.Duration // for messages with no expiry of their own; zero is none
	Budget    Money         // zero is no limit
	Essential bool          // passes the opt-out list
	Redact    bool          // texts are never shown, and are erased when they finish
	Created   Instant
	Cancelled Instant // when it was last cancelled
}

// Pause says who paused a campaign.
type Pause string

// The causes of a pause.
const (
	NotPaused        Pause = ""
	PausedByOperator Pause = "operator"
	PausedByBudget   Pause = "budget"
)

// Withdrew reports whether the lane was filled before the campaign's last cancel.
func (c *Campaign) Withdrew(lane LaneKey) bool { return lane.Epoch != int64(c.Cancelled) }

// Deadline is when a message expires, given its own expiry and when it first fell due.
func (c *Campaign) Deadline(expires, start Instant) Instant {
	switch {
	case expires != 0:
		return expires
	case c.TTL != 0:
		return start.Add(c.TTL)
	default:
		return Never
	}
}
