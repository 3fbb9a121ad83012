package simulator

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/pflag"
)

// Behaviour is how the carrier treats messages. The zero value accepts
// everything at once. A share runs from 0 to 1.
type Behaviour struct {
	Latency  time.Duration // before every answer
	Withhold bool          // answers wait until a later Behaviour turns this off

	Errors   float64 // share answered with Fail
	Timeouts float64 // share answered with Timeout
	Hangs    float64 // share answered with Hang
	Drops    float64 // share answered with Drop

	Outage        bool
	WrongPassword bool
	Throttle      bool          // throttle everything
	Rate          int           // throttle above this many segments a second; zero is no limit
	RetryAfter    time.Duration // named in throttled HTTP answers, rounded up to seconds

	Idempotent bool // a repeated Idempotency-Key gets its first id, and texts nobody

	Receipts        bool
	ReceiptDelay    time.Duration
	EarlyReceipts   bool    // a receipt goes out ahead of the answer to its message
	RepeatReceipts  int     // extra copies of each receipt
	DecimalReceipts bool    // SMPP receipts give in decimal the id that was issued in hex
	Undelivered     float64 // share of receipts that report failure
	Stops           float64 // share of people who reply STOP

	// Decide overrides all of the above for one message, unless it returns
	// Usual. It is called from many goroutines, before the arrival is recorded.
	Decide func(Message) Answer
}

// AddFlags binds flags to b, with its present values as their defaults. The
// command line and POST /behaviour share these names.
func (b *Behaviour) AddFlags(flags *pflag.FlagSet) {
	flags.DurationVar(&b.Latency, "latency", b.Latency, "wait this long before every answer")
	flags.BoolVar(&b.Withhold, "withhold", b.Withhold, "hold every answer back until this is turned off")
	flags.Float64Var(&b.Errors, "errors", b.Errors, "share of messages, from 0 to 1, that get a server error")
	flags.Float64Var(&b.Timeouts, "timeouts", b.Timeouts, "share that go out but get a 504")
	flags.Float64Var(&b.Hangs, "hangs", b.Hangs, "share that go out and are never answered")
	flags.Float64Var(&b.Drops, "drops", b.Drops, "share that go out and then lose their connection")
	flags.BoolVar(&b.Outage, "outage", b.Outage, "be unavailable")
	flags.BoolVar(&b.WrongPassword, "wrong-password", b.WrongPassword, "refuse everyone's credentials")
	flags.BoolVar(&b.Throttle, "throttle", b.Throttle, "throttle every message")
	flags.IntVar(&b.Rate, "rate", b.Rate, "throttle above this many segments a second")
	flags.DurationVar(&b.RetryAfter, "retry-after", b.RetryAfter, "the wait that a throttled answer asks for")
	flags.BoolVar(&b.Idempotent, "idempotent", b.Idempotent, "honour Idempotency-Key")
	flags.BoolVar(&b.Receipts, "receipts", b.Receipts, "send delivery receipts")
	flags.DurationVar(&b.ReceiptDelay, "receipt-delay", b.ReceiptDelay, "wait this long before a receipt")
	flags.BoolVar(&b.EarlyReceipts, "early-receipts", b.EarlyReceipts, "send each receipt ahead of its message's answer")
	flags.IntVar(&b.RepeatReceipts, "repeat-receipts", b.RepeatReceipts, "extra copies of each receipt")
	flags.BoolVar(&b.DecimalReceipts, "decimal-receipts", b.DecimalReceipts, "give ids in decimal in SMPP receipts")
	flags.Float64Var(&b.Undelivered, "undelivered", b.Undelivered, "share of receipts that report failure")
	flags.Float64Var(&b.Stops, "stops", b.Stops, "share of people who reply STOP")
}

// Validate reports a value that is out of range.
func (b *Behaviour) Validate() error {
	for name, share := range map[string]float64{
		"errors": b.Errors, "timeouts": b.Timeouts, "hangs": b.Hangs, "drops": b.Drops,
		"undelivered": b.Undelivered, "stops": b.Stops,
	} {
		if inRange := share >= 0 && share <= 1; !inRange {
			return fmt.Errorf("%s is a share from 0 to 1, such as 0.05, not %v", name, share)
		}
	}
	const roundingError = 1e-9
	if b.Errors+b.Timeouts+b.Hangs+b.Drops > 1+roundingError {
		return errors.New("errors, timeouts, hangs and drops add up to more than 1")
	}
	if min(b.Latency, b.RetryAfter, b.ReceiptDelay) < 0 || min(b.Rate, b.RepeatReceipts) < 0 {
		return errors.New("latency, rate, retry-after, receipt-delay and repeat-receipts cannot be negative")
	}
	return nil
}

// answer picks the fate of a message from a roll between 0 and 1.
func (b *Behaviour) answer(overRate bool, roll float64) Answer {
	switch {
	case b.Outage:
		return Unavailable
	case b.WrongPassword:
		return Unauthorized
	case b.Throttle || overRate:
		return Throttle
	case roll < b.Errors:
		return Fail
	case roll < b.Errors+b.Timeouts:
		return Timeout
	case roll < b.Errors+b.Timeouts+b.Hangs:
		return Hang
	case roll < b.Errors+b.Timeouts+b.Hangs+b.Drops:
		return Drop
	default:
		return Accept
	}
}
