// Package provider is the contract between the dispatcher and a gateway. Each
// gateway's package sends, classifies the answer and parses callbacks. None of
// them retries, paces or stores anything.
package provider

import (
	"context"
	"errors"
	"net/http"
	"time"

	"smsd/internal/sms"
)

// Provider sends messages through one account at one gateway.
type Provider interface {
	// Send makes one attempt, within Env.Timeout. It is called from many goroutines.
	Send(ctx context.Context, req Request) sms.Outcome
	// Close releases connections, once every Send has returned.
	Close() error
}

// Request is one message on its way to a provider.
type Request struct {
	Key      sms.Key
	To       sms.Phone
	From     string // empty when neither the row nor the settings name a sender
	Text     string
	Template string        // name of the approved template that Text matches, if any
	Validity time.Duration // time left before the message expires; zero if it never does
	// Accepted holds the ids of the leading parts that an earlier attempt got
	// through. They are not sent again, and they lead Outcome.IDs.
	Accepted []string
}

// Settings are the keys that one type of gateway adds to a [[provider]] block.
type Settings interface {
	// Validate reports a missing or bad key, as a *SettingError.
	Validate() error
	// Open builds the provider. It does not wait for the network.
	Open(env Env) (Provider, error)
}

// SettingError names the key at fault, so that its line can be reported.
type SettingError struct {
	Key     string
	Problem string
}

func (e *SettingError) Error() string { return e.Key + " " + e.Problem }

// Env is what every gateway is given beside its own settings.
type Env struct {
	Timeout     time.Duration
	Concurrency int
	Idempotent  bool
	// CallbackURL is the public address of this provider's callbacks, token
	// included, or empty when nothing listens.
	CallbackURL string
	// Templates holds the approved templates that have a code at this provider, by name.
	Templates map[string]Template
	// Store keeps receipts and replies that arrive on the provider's own
	// connection. They are acknowledged only if it returns nil. When it is nil,
	// the provider takes none.
	Store func(context.Context, Inbound) error
}

// Template is an approved text and its code at one provider.
type Template struct {
	Code string
	Text *sms.Template
}

// Inbound is what a provider tells us unasked.
type Inbound struct {
	Receipts []sms.Receipt
	Replies  []sms.Reply
}

// Biller is implemented by the Settings of a gateway that counts segments its own way.
type Biller interface {
	Segments(to sms.Phone, from, text string) int
}

// TemplateOnly is implemented by the Settings of a gateway that sends nothing
// but approved templates.
type TemplateOnly interface {
	TemplateOnly()
}

// Checker is a Provider that can test its connection or credentials without sending.
type Checker interface {
	// Check says in a few words what it was able to confirm.
	Check(ctx context.Context) (string, error)
}

// Receiver is a Provider that reports by HTTP callback.
type Receiver interface {
	// Signed reports whether ParseCallback proves who sent a callback. If not,
	// the token in the path is the only proof.
	Signed() bool
	// ParseCallback reads a callback whose body has been read already. It
	// returns ErrForged for a bad signature.
	ParseCallback(r *http.Request, body []byte) (Inbound, error)
	// Acknowledge writes the answer that the gateway expects once a callback is stored.
	Acknowledge(w http.ResponseWriter)
}

// ErrForged means that a callback's signature is missing or wrong.
var ErrForged = errors.New("the callback's signature is not valid")

// ErrTryLater means that a callback could not be checked just now. The answer
// must be a 5xx, so that the gateway repeats it.
var ErrTryLater = errors.New("the callback cannot be checked just now")

// Required returns the error for an empty key, or nil if it has a value.
func Required(key, value string) error {
	if value == "" {
		return &SettingError{Key: key, Problem: "is required"}
	}
	return nil
}
