package smpp

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"smsd/internal/provider/smpp/pdu"
	"smsd/internal/sms"
)

const (
	unbindTimeout = time.Second
	// maxOverdue bounds the memory spent on answers that may never come.
	maxOverdue = 10_000
)

// bindError is why there is no session. Nothing was submitted.
type bindError struct {
	class  sms.Class
	reason string
	cause  error
}

func (e *bindError) Error() string {
	if e.cause == nil {
		return e.reason
	}
	return e.reason + ": " + e.cause.Error()
}

func (e *bindError) outcome() sms.Outcome {
	outcome := sms.Outcome{Class: e.class, Reason: e.reason}
	if e.cause != nil {
		outcome.Detail = e.cause.Error()
	}
	return outcome
}

// endpoint is an account at an SMSC.
type endpoint struct {
	address string
	tls     *tls.Config // nil for none
	login   pdu.Bind
	timeout time.Duration
	inbox   *inbox
}

// session is one bound connection.
type session struct {
	*pdu.Link
	inbox  *inbox
	reader sync.WaitGroup

	// A submit that times out puts the connection in doubt. No more are risked
	// on it until it has answered an enquire_link.
	doubted atomic.Bool
	probe   chan struct{}

	mu      sync.Mutex
	overdue map[uint32]sms.Key // submits that timed out, by sequence number
}

func (e *endpoint) bind(ctx context.Context, command pdu.Command) (*session, *bindError) {
	conn, err := e.dial(ctx)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return nil, &bindError{sms.Account, "the SMSC's certificate is not trusted", err}
	} else if err != nil {
		return nil, &bindError{sms.Transient, "cannot connect", err}
	}
	s := &session{
		Link:    pdu.NewLink(conn, e.timeout),
		inbox:   e.inbox,
		probe:   make(chan struct{}, 1),
		overdue: map[uint32]sms.Key{},
	}
	s.reader.Go(func() { s.Run(s.handle) })

	response, err := s.Call(ctx, command, e.login.Append(nil), e.timeout)
	if err == nil && response.Status == pdu.OK && response.Command == command.Response() {
		return s, nil
	}
	s.hangUp()
	if err != nil {
		return nil, &bindError{sms.Transient, "no answer to the bind", err}
	}
	return nil, bindRefusal(response.Status)
}

func (e *endpoint) dial(ctx context.Context) (net.Conn, error) {
	dialer := &net.Dialer{Timeout: e.timeout}
	if e.tls == nil {
		return dialer.DialContext(ctx, "tcp", e.address)
	}
	return (&tls.Dialer{NetDialer: dialer, Config: e.tls}).DialContext(ctx, "tcp", e.address)
}

func (s *session) usable() bool { return !s.doubted.Load() && s.Open() }

func (s *session) doubt() {
	s.doubted.Store(true)
	nudge(s.probe)
}

// expectLate lets an answer that comes after its timeout settle the message.
func (s *session) expectLate(sequence uint32, key sms.Key) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.overdue) == maxOverdue {
		clear(s.overdue)
	}
	s.overdue[sequence] = key
}

func (s *session) handle(p pdu.PDU) {
	switch {
	case p.Command == pdu.DeliverSM || p.Command == pdu.DataSM:
		s.inbox.receive(s.Link, p)
	case p.Command == pdu.SubmitSM.Response():
		s.settleLate(p)
	case !p.Command.IsResponse() && p.Command != pdu.AlertNotification:
		s.Reject(p)
	}
}

func (s *session) settleLate(response pdu.PDU) {
	s.mu.Lock()
	key, expected := s.overdue[response.Sequence]
	delete(s.overdue, response.Sequence)
	s.mu.Unlock()
	if expected && response.Status == pdu.OK {
		s.inbox.keep(&delivery{receipt: &sms.Receipt{ProviderID: acceptedID(response, key, 0), Key: key, State: sms.Sent}})
	}
}

func (s *session) unbind() {
	_, _ = s.Call(context.Background(), pdu.Unbind, nil, unbindTimeout) // a courtesy: we leave either way
	s.hangUp()
}

func (s *session) hangUp() {
	s.Fail(net.ErrClosed)
	s.reader.Wait()
}

// nudge leaves one signal in a channel that holds one.
func nudge(signal chan<- struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}
