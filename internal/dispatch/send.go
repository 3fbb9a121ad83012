package dispatch

import (
	"cmp"
	"context"
	"time"

	"smsd/internal/outbox"
	"smsd/internal/provider"
	"smsd/internal/sms"
)

// send is one row in one worker's hands. Its Class stays empty if the request is never started.
type send struct {
	sms.Outcome
	row      *outbox.Row
	gate     *gate
	segments int       // as this provider counts them
	prepaid  sms.Money // by an earlier send under the same idempotency key
	deadline sms.Instant
	closes   sms.Instant // its campaign's window

	probe        bool
	testsBreaker bool
	oneTooMany   bool // of the same refusal

	halts    int64 // the gate's count when the row was pulled
	pulled   time.Time
	slot     time.Time
	startBy  time.Time // zero when the rate is unlimited
	started  time.Time
	took     time.Duration
	answered sms.Instant
	recorded sms.State // empty if the row was no longer ours
}

const defaultPause = time.Second

func (s *send) pause() time.Duration { return cmp.Or(s.RetryAfter, defaultPause) }

func (d *Dispatcher) send(pulled [][]*send) {
	if len(pulled) > 0 {
		d.commitLag.add(time.Since(pulled[0][0].pulled))
	}
	for _, batch := range pulled {
		batch[0].gate.paced <- batch
	}
}

// work makes one request, unless it has become too late or the provider has said to stop.
func (d *Dispatcher) work(s *send) {
	g := s.gate
	if d.mayStart(s) {
		if done, err := g.breaker.Allow(); err == nil {
			s.started = time.Now()
			s.Outcome = g.gateway.Send(context.Background(), d.request(s))
			s.took, s.answered = time.Since(s.started), sms.InstantOf(d.store.Now())
			done(g.judge(s.Class))
		}
	}
	halt := (s.Class == sms.Throttled || s.Class == sms.Account) && s.Scope == sms.ScopeProvider
	d.answers <- s
	if halt {
		g.halts.Add(1) // after the answer, so that a turn which sees the count has the answer too
	}
}

func (d *Dispatcher) mayStart(s *send) bool {
	now := time.Now()
	return s.halts == s.gate.halts.Load() &&
		now.Sub(s.pulled) < d.lease.length/2 &&
		(s.startBy.IsZero() || !now.After(s.startBy)) &&
		sms.InstantOf(d.store.Now()) < min(s.deadline, s.closes)
}

func (d *Dispatcher) request(s *send) provider.Request {
	row := s.row
	request := provider.Request{
		Key: row.Key, To: row.Phone, From: d.config.SenderAt(&s.gate.Provider, row.Sender), Text: row.Content,
		Template: row.Template, Accepted: row.Parts.IDs(),
	}
	if s.deadline != sms.Never {
		request.Validity = max(s.deadline.Sub(sms.InstantOf(d.store.Now())), time.Second)
	}
	return request
}
