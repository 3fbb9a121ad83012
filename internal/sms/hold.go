package sms

// Hold keeps messages away from a provider, for every daemon.
type Hold struct {
	HoldKey
	Reason  string
	Since   Instant
	Seen    Instant // when the provider last gave this answer
	Until   Instant // the end of a throttle; for other causes, the next probe
	Strikes int     // receipts in a row, for HeldByReceipts
}

// HoldKey says what is held, and why.
type HoldKey struct {
	Provider string
	Scope    Scope
	Subject  string // the sender, template or country
	Cause    HoldCause
}

// HoldCause decides what lifts a hold.
type HoldCause string

// The causes of a hold.
const (
	HeldByThrottle HoldCause = "throttle" // ends by itself
	HeldByAccount  HoldCause = "account"  // ends when a probe is accepted
	HeldByRefusals HoldCause = "refusals" // likewise
	HeldByReceipts HoldCause = "receipts" // ends when a probe is delivered
)

// ReceiptStrikes is how many receipts in a row must blame a sender to hold it.
const ReceiptStrikes = 5

// InForce reports whether the hold keeps anything back.
func (h Hold) InForce(now Instant) bool {
	switch h.Cause {
	case HeldByThrottle:
		return now < h.Until
	case HeldByReceipts:
		return h.Strikes >= ReceiptStrikes
	default:
		return true
	}
}

// Covers reports whether the hold applies to a lane's messages at a provider.
func (h HoldKey) Covers(provider string, lane *LaneKey) bool {
	return h.Provider == provider && h.Subject == lane.Subject(h.Scope)
}

// Subject is the part of the key that a hold of the given scope names.
func (k *LaneKey) Subject(scope Scope) string {
	switch scope {
	case ScopeSender:
		return k.Sender
	case ScopeTemplate:
		return k.Template
	case ScopeCountry:
		return string(k.Country)
	default:
		return ""
	}
}
