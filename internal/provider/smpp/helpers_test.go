package smpp

import (
	"context"
	"net"
	"testing"
	"time"

	"go.uber.org/goleak"

	"smsd/internal/provider"
	"smsd/internal/provider/smpp/pdu"
	"smsd/internal/simulator"
	"smsd/internal/sms"
)

const (
	password = "s3cret"
	person   = "+447700900123"
	patience = 20 * time.Second       // for what should come at once
	brief    = 600 * time.Millisecond // for what never comes
)

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m)
}

// setup is a provider that a test may adjust before opening.
type setup struct {
	*Settings
	provider.Env
	receipts chan sms.Receipt
	replies  chan sms.Reply
}

func newSetup(address string) *setup {
	s := &setup{
		Settings: NewSettings().(*Settings),
		Env:      provider.Env{Timeout: patience, Concurrency: 10},
		receipts: make(chan sms.Receipt, 1000),
		replies:  make(chan sms.Reply, 1000),
	}
	s.Address, s.SystemID, s.Password, s.RebindDelay = address, "acme", password, 10*time.Millisecond
	s.Store = func(_ context.Context, in provider.Inbound) error {
		for _, receipt := range in.Receipts {
			s.receipts <- receipt
		}
		for _, reply := range in.Replies {
			s.replies <- reply
		}
		return nil
	}
	return s
}

func (s *setup) open(t testing.TB) *client {
	t.Helper()
	opened, err := s.Open(s.Env)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = opened.Close() })
	return opened.(*client)
}

func startCarrier(t testing.TB, behaviour simulator.Behaviour) (*simulator.Carrier, *setup) {
	t.Helper()
	carrier, err := simulator.Start(simulator.Options{SMPP: "127.0.0.1:0", Behaviour: behaviour})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(carrier.Close)
	return carrier, newSetup(carrier.SMPPAddress())
}

func request(text string) provider.Request {
	return provider.Request{Key: sms.Key{ID: 300, Nonce: 99}, To: person, From: "Acme", Text: text}
}

func send(t *testing.T, c *client, req provider.Request, want sms.Class) sms.Outcome {
	t.Helper()
	return expectClass(t, c.Send(t.Context(), req), want)
}

func sendLater(t *testing.T, c *client, req provider.Request) <-chan sms.Outcome {
	outcome := make(chan sms.Outcome, 1)
	go func() { outcome <- c.Send(t.Context(), req) }()
	return outcome
}

func expectClass(t *testing.T, outcome sms.Outcome, want sms.Class) sms.Outcome {
	t.Helper()
	if outcome.Class != want {
		t.Fatalf("got %+v, want %s", outcome, want)
	}
	return outcome
}

func next[T any](t *testing.T, values <-chan T) T {
	t.Helper()
	select {
	case value := <-values:
		return value
	case <-time.After(patience):
		t.Fatalf("no %T came", *new(T))
		panic("unreachable")
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// puppet is an SMSC whose every PDU the test reads and writes itself.
type puppet struct {
	t        *testing.T
	listener net.Listener
	conn     net.Conn
	reader   pdu.Reader
}

func newPuppet(t *testing.T) (*puppet, *setup) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	return &puppet{t: t, listener: listener}, newSetup(listener.Addr().String())
}

// accept takes the next connection and returns its bind, unanswered.
func (p *puppet) accept() pdu.PDU {
	p.t.Helper()
	conn, err := p.listener.Accept()
	must(p.t, err)
	p.t.Cleanup(func() { conn.Close() })
	must(p.t, conn.SetDeadline(time.Now().Add(patience)))
	p.conn, p.reader = conn, pdu.NewReader(conn)
	return p.expect(pdu.BindTransceiver)
}

func (p *puppet) bind() {
	p.t.Helper()
	p.answer(p.accept(), pdu.OK, "puppet")
}

func (p *puppet) expect(command pdu.Command) pdu.PDU {
	p.t.Helper()
	got, err := p.reader.Read()
	if err != nil || got.Command != command {
		p.t.Fatalf("got %+v, %v; want command %#x", got, err, command)
	}
	return got
}

func (p *puppet) write(out pdu.PDU) {
	p.t.Helper()
	_, err := p.conn.Write(out.Append(nil))
	must(p.t, err)
}

func (p *puppet) answer(request pdu.PDU, status pdu.Status, id string) {
	p.t.Helper()
	p.write(pdu.PDU{Command: request.Command.Response(), Status: status, Sequence: request.Sequence, Body: pdu.AppendID(nil, id)})
}

// ping shows that the client has read all before it, and had nothing else to say.
func (p *puppet) ping() {
	p.t.Helper()
	p.write(pdu.PDU{Command: pdu.EnquireLink, Sequence: 77})
	p.expect(pdu.EnquireLink.Response())
}

func (p *puppet) deliver(m pdu.Message) {
	p.t.Helper()
	p.write(pdu.PDU{Command: pdu.DeliverSM, Sequence: 1, Body: m.Append(nil)})
}

func (p *puppet) expectAck(want pdu.Status) {
	p.t.Helper()
	if got := p.expect(pdu.DeliverSM.Response()).Status; got != want {
		p.t.Fatalf("acknowledged with %#x, want %#x", got, want)
	}
}
