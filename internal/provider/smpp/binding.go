package smpp

import (
	"context"
	"sync/atomic"
	"time"

	"smsd/internal/provider/smpp/pdu"
	"smsd/internal/sms"
)

const maxRebindDelay = time.Minute

// binding keeps one kind of session up.
type binding struct {
	endpoint    *endpoint
	command     pdu.Command
	keepAlive   time.Duration
	rebindDelay time.Duration

	state  atomic.Pointer[bindState]
	wanted chan struct{} // someone is waiting for a session
}

// bindState is the result of the latest attempt to bind.
type bindState struct {
	session  *session
	failure  *bindError
	replaced chan struct{}
}

func newBinding(e *endpoint, command pdu.Command, s *Settings) *binding {
	b := &binding{
		endpoint: e, command: command, keepAlive: s.KeepAlive, rebindDelay: s.RebindDelay,
		wanted: make(chan struct{}, 1),
	}
	b.state.Store(&bindState{replaced: make(chan struct{})})
	return b
}

func (b *binding) publish(s *session, failure *bindError) {
	close(b.state.Swap(&bindState{session: s, failure: failure, replaced: make(chan struct{})}).replaced)
}

// acquire returns the session, or waits for the result of the next attempt to bind.
func (b *binding) acquire(ctx context.Context, deadline time.Time) (*session, *bindError) {
	for state := b.state.Load(); ; {
		if state.session != nil && state.session.usable() {
			return state.session, nil
		}
		nudge(b.wanted)
		select {
		case <-state.replaced:
			if state = b.state.Load(); state.failure == nil {
				continue
			}
		case <-time.After(time.Until(deadline)):
		case <-ctx.Done():
		}
		if state.failure != nil {
			return nil, state.failure
		}
		return nil, &bindError{class: sms.Transient, reason: "the SMSC is not answering"}
	}
}

// run binds, and binds again, until ctx ends. Attempts are at least rebindDelay
// apart. After failures they back off further, unless a sender is waiting.
func (b *binding) run(ctx context.Context) {
	backoff := b.rebindDelay
	for ctx.Err() == nil {
		started := time.Now()
		s, failure := b.endpoint.bind(ctx, b.command)
		select {
		case <-b.wanted: // this attempt is their answer
		default:
		}
		b.publish(s, failure)
		if failure == nil {
			b.watch(ctx, s)
			s.unbind()
			backoff = b.rebindDelay
		}
		pause(ctx, started.Add(b.rebindDelay), nil)
		if failure != nil {
			pause(ctx, started.Add(backoff), b.wanted)
			backoff = min(2*backoff, maxRebindDelay)
		}
	}
}

// watch returns when the session is dead or ctx has ended.
func (b *binding) watch(ctx context.Context, s *session) {
	ticker := time.NewTicker(b.keepAlive)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
		case <-s.probe:
		case <-s.Done():
			return
		case <-ctx.Done():
			return
		}
		switch _, err := s.Call(ctx, pdu.EnquireLink, nil, b.endpoint.timeout); {
		case ctx.Err() != nil:
			return
		case err != nil:
			s.Drain() // submits in flight keep their full time to be answered
		case s.doubted.Swap(false):
			b.publish(s, nil)
		}
	}
}

func pause(ctx context.Context, until time.Time, interrupt <-chan struct{}) {
	select {
	case <-time.After(time.Until(until)):
	case <-interrupt:
	case <-ctx.Done():
	}
}
