package simulator

import (
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"sync"
	"time"

	"smsd/internal/provider/smpp/pdu"
	"smsd/internal/sms"
)

const (
	smscName    = "smsd-simulator"
	smppTimeout = 30 * time.Second
)

var smppRefusals = map[Answer]pdu.Status{
	Refuse:       pdu.BadDestination,
	Fail:         pdu.SubmitFailed,
	Unavailable:  pdu.SystemError,
	Throttle:     pdu.Throttled,
	Unauthorized: pdu.BadPassword,
}

// smsc is the carrier's SMPP side. It takes any credentials, and treats all
// binds as one account.
type smsc struct {
	carrier *Carrier
	courier *courier

	mu        sync.Mutex
	receivers []*pdu.Link
	turn      int
}

// smppSession is one connection. Only its read loop changes it.
type smppSession struct {
	*smsc
	link    *pdu.Link
	boundAs pdu.Command // zero until bound
}

func newSMSC(carrier *Carrier) *smsc {
	s := &smsc{carrier: carrier}
	s.courier = newCourier(carrier, s.deliver)
	return s
}

func (s *smsc) serve(conn net.Conn) {
	session := smppSession{smsc: s, link: pdu.NewLink(conn, smppTimeout)}
	session.link.Run(session.handle)

	s.mu.Lock()
	defer s.mu.Unlock()
	s.receivers = slices.DeleteFunc(s.receivers, func(link *pdu.Link) bool { return link == session.link })
}

func (s *smppSession) handle(p pdu.PDU) {
	switch p.Command {
	case pdu.BindTransmitter, pdu.BindReceiver, pdu.BindTransceiver:
		s.bind(p)
	case pdu.SubmitSM:
		s.submit(p)
	default:
		if !p.Command.IsResponse() {
			s.link.Reject(p)
		}
	}
}

func (s *smppSession) bind(p pdu.PDU) {
	switch behaviour := s.carrier.Behaviour(); {
	case behaviour.Outage:
		s.link.Fail(net.ErrClosed)
	case behaviour.WrongPassword:
		s.link.Respond(p, pdu.BadPassword, nil)
	case s.boundAs != 0:
		s.link.Respond(p, pdu.AlreadyBound, nil)
	default:
		s.boundAs = p.Command
		s.carrier.count(func(stats *Stats) { stats.Binds++ })
		s.link.Respond(p, pdu.OK, pdu.AppendID(nil, smscName))
		if p.Command != pdu.BindTransmitter {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.receivers = append(s.receivers, s.link)
		}
	}
}

func (s *smppSession) submit(p pdu.PDU) {
	if s.boundAs != pdu.BindTransmitter && s.boundAs != pdu.BindTransceiver {
		s.link.Respond(p, pdu.WrongBindState, nil)
		return
	}
	m, wantsReceipt, err := readSubmit(p)
	if err != nil {
		s.link.Respond(p, pdu.BadCommandLength, nil)
		return
	}
	mode := s.carrier.mode.Load()
	v := s.carrier.admit(&m, &mode.Behaviour)
	if mode.Latency > 0 || mode.Withhold || mode.EarlyReceipts {
		s.answerLater(p, m, v, mode, wantsReceipt)
		return
	}
	s.answer(p, v)
	s.courier.followUp(&m, v, &mode.Behaviour, wantsReceipt)
}

// answerLater leaves the read loop free while an answer waits.
func (s *smppSession) answerLater(p pdu.PDU, m Message, v verdict, mode *mode, wantsReceipt bool) {
	s.carrier.goroutines.Go(func() {
		s.carrier.delay(mode)
		if !mode.EarlyReceipts {
			s.answer(p, v)
		}
		s.courier.followUp(&m, v, &mode.Behaviour, wantsReceipt)
		if mode.EarlyReceipts {
			s.answer(p, v)
		}
	})
}

func (s *smppSession) answer(p pdu.PDU, v verdict) {
	switch v.answer {
	case Accept:
		var buffer [24]byte
		s.link.Respond(p, pdu.OK, append(v.id.appendTo(buffer[:0]), 0))
	case Hang, Timeout:
	case Drop:
		s.link.Fail(net.ErrClosed)
	default:
		s.link.Respond(p, smppRefusals[v.answer], nil)
	}
}

func readSubmit(p pdu.PDU) (m Message, wantsReceipt bool, err error) {
	submit, parseErr := pdu.ParseMessage(p)
	part, octets, contentErr := submit.Content(false)
	m = Message{
		To: submit.Destination.String(), From: submit.Source.String(), Text: submit.Coding.Decode(octets), Segments: 1,
		Part: int(part.Index), Parts: int(part.Total), Reference: int(part.Reference),
	}
	if m.Parts == 0 {
		m.Segments = sms.Measure(m.Text).Segments
	}
	return m, submit.WantsReceipt, errors.Join(parseErr, contentErr)
}

// deliver offers a notice to the bound receivers in turn.
func (s *smsc) deliver(n notice) error {
	s.mu.Lock()
	if len(s.receivers) == 0 {
		s.mu.Unlock()
		return errors.New("no receiver is bound")
	}
	s.turn = (s.turn + 1) % len(s.receivers)
	link := s.receivers[s.turn]
	s.mu.Unlock()

	m := pdu.Message{Source: pdu.NewAddress(n.person), Destination: pdu.NewAddress(n.sender)}
	if n.kind == replyNotice {
		m.SetText(n.text, pdu.CodingOf(sms.Measure(n.text).Encoding), pdu.Part{}, false)
	} else {
		writeReceipt(&m, n, s.carrier.Behaviour().DecimalReceipts)
	}
	response, err := link.Call(s.carrier.running, pdu.DeliverSM, m.Append(nil), smppTimeout)
	switch {
	case err != nil || response.Status == pdu.OK:
		return err
	case response.Status == pdu.PermanentAppError:
		return errNoticeRefused
	default:
		return fmt.Errorf("SMPP status %#x", response.Status)
	}
}

func writeReceipt(m *pdu.Message, n notice, decimal bool) {
	m.Class, m.ReceiptedID, m.State = pdu.ClassReceipt, n.id.String(), pdu.Delivered
	if decimal {
		m.ReceiptedID = strconv.FormatUint(uint64(n.id), 10)
	}
	delivered, result := "001", "stat:DELIVRD err:000"
	if n.kind == undeliveredNotice {
		m.State, delivered, result = pdu.Undeliverable, "000", "stat:UNDELIV err:001"
	}
	date := n.due.UTC().Format("0601021504")
	m.Data = fmt.Appendf(nil, "id:%s sub:001 dlvrd:%s submit date:%s done date:%s %s text:",
		m.ReceiptedID, delivered, date, date, result)
}
