package smpp

import (
	"context"
	"strings"
	"sync"
	"time"

	"smsd/internal/provider"
	"smsd/internal/provider/smpp/pdu"
	"smsd/internal/sms"
)

const (
	inboxSize    = 8192
	inboxWorkers = 4
	maxBatch     = 512
)

// noMessageID is the body of a deliver_sm_resp.
var noMessageID = pdu.AppendID(nil, "")

// ticket is what it takes to answer one request from the SMSC.
type ticket struct {
	link    *pdu.Link
	request pdu.PDU // without its body
}

func (t ticket) answer(status pdu.Status) { t.link.Respond(t.request, status, noMessageID) }

// delivery is a receipt or a reply, and the requests that brought it.
type delivery struct {
	receipt *sms.Receipt
	reply   *sms.Reply
	tickets []ticket
}

func (d *delivery) answer(status pdu.Status) {
	for _, t := range d.tickets {
		t.answer(status)
	}
}

// inbox stores what the SMSC delivers, and only then acknowledges it. Whatever
// it cannot store gets a temporary error, so that the SMSC offers it again.
type inbox struct {
	settings    Settings
	store       func(context.Context, provider.Inbound) error
	timeout     time.Duration
	longReplies *assembler
	workers     sync.WaitGroup

	mu     sync.Mutex
	queue  chan *delivery
	closed bool
}

func newInbox(settings Settings, env provider.Env) *inbox {
	in := &inbox{settings: settings, store: env.Store, timeout: env.Timeout, closed: env.Store == nil}
	in.longReplies = newAssembler(in.keep)
	if env.Store != nil {
		in.queue = make(chan *delivery, inboxSize)
		for range inboxWorkers {
			in.workers.Go(in.work)
		}
	}
	return in
}

// receive runs in the read loop, so it never waits.
func (in *inbox) receive(link *pdu.Link, p pdu.PDU) {
	t := ticket{link, pdu.PDU{Command: p.Command, Sequence: p.Sequence}}
	m, err := pdu.ParseMessage(p)
	switch kind := m.Class & pdu.ClassMask; {
	case err != nil:
		t.answer(pdu.PermanentAppError)
	case kind == pdu.ClassReceipt || kind == pdu.ClassInterim || m.ReceiptedID != "" && m.State != 0:
		in.receiveReceipt(t, &m)
	case kind == 0:
		in.receiveReply(t, &m)
	default:
		t.answer(pdu.OK) // a handset's acknowledgement, which we never ask for
	}
}

func (in *inbox) receiveReceipt(t ticket, m *pdu.Message) {
	// A receipt's text is ASCII, though SMSCs may label it with its message's coding.
	text := string(m.Data)
	if strings.HasPrefix(text, "\x00") {
		text = m.Coding.Decode(m.Data)
	}
	if receipt, ok := readReceipt(m, text, in.settings.IDBase); ok {
		in.keep(&delivery{receipt: &receipt, tickets: []ticket{t}})
	} else {
		t.answer(pdu.OK) // it names no message, and would name none next time
	}
}

func (in *inbox) receiveReply(t ticket, m *pdu.Message) {
	part, octets, err := m.Content(in.settings.Packed)
	if err != nil {
		t.answer(pdu.PermanentAppError)
		return
	}
	reply := sms.Reply{From: in.settings.personAt(m.Source), To: storable(m.Destination.String())}
	if part != (pdu.Part{}) {
		in.longReplies.add(reply, m.Coding, part, octets, t)
		return
	}
	reply.Text = m.Coding.Decode(octets)
	in.keep(&delivery{reply: &reply, tickets: []ticket{t}})
}

func (in *inbox) keep(d *delivery) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.closed || len(in.queue) == cap(in.queue) {
		d.answer(pdu.TemporaryAppError)
		return
	}
	in.queue <- d
}

func (in *inbox) work() {
	for first := range in.queue {
		batch := in.gather(first)
		status := pdu.OK
		if in.storeAll(batch) != nil {
			status = pdu.TemporaryAppError
		}
		for _, d := range batch {
			d.answer(status)
		}
	}
}

// gather adds to first whatever else is waiting.
func (in *inbox) gather(first *delivery) []*delivery {
	batch := []*delivery{first}
	for len(batch) < maxBatch {
		select {
		case d, open := <-in.queue:
			if !open {
				return batch
			}
			batch = append(batch, d)
		default:
			return batch
		}
	}
	return batch
}

func (in *inbox) storeAll(batch []*delivery) error {
	var inbound provider.Inbound
	for _, d := range batch {
		if d.receipt != nil {
			inbound.Receipts = append(inbound.Receipts, *d.receipt)
		} else {
			inbound.Replies = append(inbound.Replies, *d.reply)
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), in.timeout)
	defer cancel()
	return in.store(ctx, inbound)
}

func (in *inbox) close() {
	in.longReplies.flush()
	in.mu.Lock()
	if !in.closed {
		in.closed = true
		close(in.queue)
	}
	in.mu.Unlock()
	in.workers.Wait()
}
