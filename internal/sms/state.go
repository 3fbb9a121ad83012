// Package sms is smsd's domain: messages, their states and outcomes, phone
// numbers, segments, templates and sending windows. It does no I/O.
package sms

import (
	"fmt"
	"slices"
)

// State is where a message stands. Every stored message is in exactly one.
type State string

// The states, in the order reports list them.
const (
	Queued      State = "queued"
	Sending     State = "sending"
	Sent        State = "sent"
	Delivered   State = "delivered"
	Undelivered State = "undelivered"
	Failed      State = "failed"
	Unknown     State = "unknown"
	Expired     State = "expired"
	Suppressed  State = "suppressed"
	Cancelled   State = "cancelled"
)

// States lists every state.
var States = []State{Queued, Sending, Sent, Delivered, Undelivered, Failed, Unknown, Expired, Suppressed, Cancelled}

// ParseState reads a state's name.
func ParseState(name string) (State, error) {
	if !slices.Contains(States, State(name)) {
		return "", fmt.Errorf("%q is not a state; use one of %v", name, States)
	}
	return State(name), nil
}

// Finished reports whether the message has left the queue.
func (s State) Finished() bool { return s != Queued && s != Sending }

// NeverSent reports whether the state promises that nothing went out.
func (s State) NeverSent() bool { return s == Expired || s == Suppressed || s == Cancelled }

// Retryable reports whether a person may queue the message again.
func (s State) Retryable() bool {
	return s == Failed || s == Unknown || s == Undelivered || s == Expired || s == Cancelled
}
