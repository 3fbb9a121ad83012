package sms

import "cmp"

// LaneKey is everything about a message that a sending rule depends on.
// Messages with the same key share a lane, so a rule is decided once for all
// of them. Its JSON form is stored, and names the lane.
type LaneKey struct {
	Campaign string `json:"campaign"`
	Priority int    `json:"priority,omitempty"`
	Country  Region `json:"country,omitempty"`
	NoRegion bool   `json:"no_region,omitempty"` // the number has no country code, and no region is set
	Zones    Zones  `json:"zones,omitempty"`
	Template string `json:"template,omitempty"`
	Sender   string `json:"sender,omitempty"`
	Import   int64  `json:"import,omitempty"`
	Epoch    int64  `json:"epoch,omitempty"`  // the campaign's Cancelled when the message was queued
	Pinned   string `json:"pinned,omitempty"` // the only provider that may send it
	Avoid    string `json:"avoid,omitempty"`  // the provider that last failed it
	Stage    Stage  `json:"stage,omitempty"`
	Reason   string `json:"reason,omitempty"` // why the last attempt did not go
}

// Stage says why a message is in the queue again.
type Stage string

// The stages.
const (
	Untried     Stage = ""
	Retrying    Stage = "retry"
	LastAttempt Stage = "last" // it failed its last attempt, but so did everything else
	Capped      Stage = "capped"
)

// Position orders the messages of a lane: by due time, then by id.
type Position struct {
	Due Instant
	ID  int64
}

// Compare is negative when p comes first.
func (p Position) Compare(q Position) int {
	return cmp.Or(cmp.Compare(p.Due, q.Due), cmp.Compare(p.ID, q.ID))
}

// Lane is the queue of messages that share a key.
type Lane struct {
	LaneKey
	ID      int64
	Head    Position // of the next message; Due is Never when there is none
	Expires Instant  // no message in the lane expires before this
}

// Board is all that decides which message goes next.
type Board struct {
	Lanes     map[int64]*Lane // those with queued messages
	Campaigns map[string]*Campaign
	Holds     []Hold
}
