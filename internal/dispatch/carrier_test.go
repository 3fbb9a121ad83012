package dispatch_test

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"smsd/internal/provider"
	"smsd/internal/sms"
)

const (
	ms      = time.Millisecond
	second  = time.Second
	latency = 10 * ms
)

var (
	ok          = sms.Outcome{Class: sms.Accepted}
	badNumber   = sms.Outcome{Class: sms.Permanent, Reason: "invalid number"}
	unsubscribe = sms.Outcome{Class: sms.OptedOut, Reason: "unsubscribed"}
	serverError = sms.Outcome{Class: sms.Transient, Reason: "HTTP 500"}
	tooFast     = sms.Outcome{Class: sms.Throttled, Reason: "HTTP 429"}
	badPassword = sms.Outcome{Class: sms.Account, Reason: "HTTP 401"}
	noAnswer    = sms.Outcome{Class: sms.InDoubt, Reason: "no answer"}
)

func retryAfter(wait time.Duration) sms.Outcome {
	outcome := tooFast
	outcome.RetryAfter = wait
	return outcome
}

func scoped(outcome sms.Outcome, scope sms.Scope) sms.Outcome {
	outcome.Scope = scope
	return outcome
}

// call is one request, as the carrier saw it.
type call struct {
	provider.Request
	via   string
	at    time.Time
	n     int       // how many requests came before it
	try   int       // how many of those were for the same message
	class sms.Class // empty until it is answered
}

// script answers a request. It may sleep first.
type script func(call) sms.Outcome

func always(outcome sms.Outcome) script { return func(call) sms.Outcome { return outcome } }

// when gives the outcome to the requests that match, and accepts the rest.
func when(matches func(call) bool, outcome sms.Outcome) script {
	return func(c call) sms.Outcome {
		if matches(c) {
			return outcome
		}
		return ok
	}
}

// inTurn gives one outcome to each request, and then accepts.
func inTurn(outcomes ...sms.Outcome) script {
	return func(c call) sms.Outcome {
		if c.n < len(outcomes) {
			return outcomes[c.n]
		}
		return ok
	}
}

func after(delay time.Duration, then script) script {
	return func(c call) sms.Outcome {
		time.Sleep(delay)
		return then(c)
	}
}

func via(name string) func(call) bool  { return func(c call) bool { return c.via == name } }
func says(text string) func(call) bool { return func(c call) bool { return c.Text == text } }
func firstTry(c call) bool             { return c.try == 0 }

// carrier stands behind every provider. It accepts everything until it is given a script.
type carrier struct {
	mu             sync.Mutex
	script         script
	log            calls
	inFlight, peak int
}

func (c *carrier) answer(s script) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.script = s
}

func (c *carrier) calls() calls {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.log)
}

func (c *carrier) mostInFlight() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.peak
}

func (c *carrier) arrive(name string, request provider.Request) (call, script) {
	c.mu.Lock()
	defer c.mu.Unlock()
	arrived := call{Request: request, via: name, at: time.Now(), n: len(c.log)}
	for i := range c.log {
		if c.log[i].Key.ID == request.Key.ID {
			arrived.try++
		}
	}
	c.log = append(c.log, arrived)
	c.inFlight++
	c.peak = max(c.peak, c.inFlight)
	return arrived, c.script
}

// line is one provider's way to the carrier.
type line struct {
	*carrier
	name string
}

func (l line) Send(_ context.Context, request provider.Request) sms.Outcome {
	arrived, script := l.arrive(l.name, request)
	time.Sleep(latency)
	outcome := ok
	if script != nil {
		outcome = script(arrived)
	}
	if outcome.Class == sms.Accepted && outcome.IDs == nil {
		outcome.IDs = []string{fmt.Sprint("p", arrived.n)}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.log[arrived.n].class = outcome.Class
	l.inFlight--
	return outcome
}

func (line) Close() error { return nil }

// calls are in order of arrival.
type calls []call

func (cs calls) where(matches func(call) bool) calls {
	return slices.DeleteFunc(slices.Clone(cs), func(c call) bool { return !matches(c) })
}

func (cs calls) answered(class sms.Class) calls {
	return cs.where(func(c call) bool { return c.class == class })
}

func (cs calls) since(t time.Time) calls {
	return cs.where(func(c call) bool { return !c.at.Before(t) })
}

func (cs calls) perMessage() map[int64]int {
	n := map[int64]int{}
	for _, c := range cs {
		n[c.Key.ID]++
	}
	return n
}

func (cs calls) texts() string {
	var texts []string
	for _, c := range cs {
		texts = append(texts, c.Text)
	}
	return fmt.Sprint(texts)
}

func (cs calls) gaps() (gaps []time.Duration) {
	for i := 1; i < len(cs); i++ {
		gaps = append(gaps, cs[i].at.Sub(cs[i-1].at))
	}
	return gaps
}

func (cs calls) span() time.Duration { return cs[len(cs)-1].at.Sub(cs[0].at) }
