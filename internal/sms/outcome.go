package sms

import "time"

// Class sorts a provider's answer by what smsd must do about it.
type Class string

// The classes of answer.
const (
	Accepted  Class = "accepted"
	Permanent Class = "permanent" // this message will never go
	OptedOut  Class = "opted_out" // the recipient refuses messages
	Transient Class = "transient" // the request never left, or the provider said it failed
	Throttled Class = "throttled" // too fast, or a quota is spent
	Account   Class = "account"   // credentials, balance, sender or template
	InDoubt   Class = "unknown"   // it may have gone out
)

// Scope says how far a Throttled or Account answer reaches.
type Scope string

// The scopes. ScopeRecipient goes with Throttled alone.
const (
	ScopeProvider  Scope = ""
	ScopeRecipient Scope = "recipient"
	ScopeSender    Scope = "sender"
	ScopeTemplate  Scope = "template"
	ScopeCountry   Scope = "country"
)

// Outcome is a provider's answer to one send.
type Outcome struct {
	Class Class
	Scope Scope
	// IDs are the provider's ids for what it has accepted so far: one, or one
	// for each part. With any class but Accepted they mean that the message has
	// partly gone out.
	IDs []string
	// Reason is short and the same for every answer of its kind, such as
	// "HTTP 503" or "21211 invalid number". Reports group by it and logs print it.
	Reason string
	// Detail is the provider's own words, without secrets. It may quote the
	// number or the text, so it is stored with the message and never logged.
	Detail string
	// RetryAfter is the wait a Throttled answer asks for, if it names one.
	RetryAfter time.Duration
}

// Receipt is a provider's later word on a message or one part of it.
type Receipt struct {
	ProviderID string
	Key        Key    // our own reference, where the provider echoes it
	State      State  // Delivered, Undelivered, or Sent while it is under way
	Reason     string // why it was not delivered, as in Outcome
	// Fault is OptedOut, or Account for a fault of the sender, when the reason means that.
	Fault Class
}

// Reply is a text from a person.
type Reply struct {
	ProviderID string // tells a repeated callback from a new reply; may be empty
	From       Phone
	To         string
	Text       string
}
