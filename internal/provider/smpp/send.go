package smpp

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"time"

	"smsd/internal/provider"
	"smsd/internal/provider/smpp/pdu"
	"smsd/internal/sms"
)

const (
	maxParts         = math.MaxUint8
	maxAddressLength = 20
	// maxValidity is short enough for SMSCs that refuse a long one outright.
	maxValidity = 48 * time.Hour
)

// attempt is one call of Send.
type attempt struct {
	*client
	key      sms.Key
	deadline time.Time
	// Nothing is submitted after lastStart: with little time left for its
	// answer, it would end in doubt where it could simply have been tried again.
	lastStart time.Time
}

// Send submits the parts one after another, so that those accepted are always the leading ones.
func (c *client) Send(ctx context.Context, req provider.Request) sms.Outcome {
	now := time.Now()
	a := attempt{client: c, key: req.Key, deadline: now.Add(c.timeout), lastStart: now.Add(c.timeout / 2)}
	ids := slices.Clone(req.Accepted)
	outcome := a.send(ctx, &req, &ids)
	outcome.IDs = ids
	return outcome
}

func (a *attempt) send(ctx context.Context, req *provider.Request, ids *[]string) sms.Outcome {
	if len(req.From) > maxAddressLength || !isPrintableASCII(req.From) {
		return sms.Outcome{Class: sms.Account, Scope: sms.ScopeSender, Reason: "an SMPP sender is up to 20 ASCII characters"}
	}
	encoding, texts := sms.Split(req.Text)
	if len(texts) > maxParts {
		return sms.Outcome{Class: sms.Permanent, Reason: "more than 255 parts"}
	}
	message := a.settings.envelope(req)
	// A text that began in parts must end in parts.
	if len(texts) > 1 && a.settings.LongMessages == Payload && len(req.Accepted) == 0 {
		message.InPayload, texts = true, []string{req.Text}
	}
	if !a.enterWindow(ctx) {
		return sms.Outcome{Class: sms.Transient, Reason: "the window stayed full"}
	}
	defer func() { <-a.window }()

	var buffer [256]byte
	for index := len(*ids); index < len(texts); index++ {
		var part pdu.Part
		if len(texts) > 1 {
			// Texts that were queued close together never share a reference, and a retry keeps its own.
			part = pdu.Part{Reference: uint16(req.Key.ID), Total: byte(len(texts)), Index: byte(index + 1)}
		}
		message.SetText(texts[index], pdu.CodingOf(encoding), part, a.settings.Packed)
		response, outcome := a.submit(ctx, message.Append(buffer[:0]), len(texts) == 1)
		if outcome.Class != sms.Accepted {
			return outcome
		}
		*ids = append(*ids, acceptedID(response, req.Key, index))
	}
	return sms.Outcome{Class: sms.Accepted}
}

func (a *attempt) enterWindow(ctx context.Context) bool {
	select {
	case a.window <- struct{}{}:
		return true // the usual case, which needs no timer
	default:
	}
	select {
	case a.window <- struct{}{}:
		return true
	case <-time.After(time.Until(a.lastStart)):
	case <-ctx.Done():
	}
	return false
}

// submit writes one submit_sm at most once. whole says that it is the entire message.
func (a *attempt) submit(ctx context.Context, body []byte, whole bool) (pdu.PDU, sms.Outcome) {
	for ctx.Err() == nil && time.Until(a.lastStart) > 0 {
		s, failure := a.bindings[0].acquire(ctx, a.lastStart)
		if failure != nil {
			return pdu.PDU{}, failure.outcome()
		}
		response, err := s.Call(ctx, pdu.SubmitSM, body, time.Until(a.deadline))
		switch {
		case err == nil:
			return response, a.judge(s, response)
		case errors.Is(err, pdu.ErrNotSent):
			continue
		case errors.Is(err, os.ErrDeadlineExceeded):
			if whole {
				s.expectLate(response.Sequence, a.key)
			}
			s.doubt()
			return response, sms.Outcome{Class: sms.InDoubt, Reason: "no answer in time"}
		default:
			return response, sms.Outcome{Class: sms.InDoubt, Reason: "connection lost before the answer", Detail: err.Error()}
		}
	}
	return pdu.PDU{}, sms.Outcome{Class: sms.Transient, Reason: "no time left to submit"}
}

func (c *client) judge(s *session, response pdu.PDU) sms.Outcome {
	answersSubmit := response.Command == pdu.SubmitSM.Response()
	switch {
	case answersSubmit && response.Status == pdu.OK:
		return sms.Outcome{Class: sms.Accepted}
	case !answersSubmit && (response.Command != pdu.GenericNack || response.Status == pdu.OK):
		return sms.Outcome{Class: sms.InDoubt, Reason: "unreadable answer"}
	case response.Status == pdu.WrongBindState:
		s.Drain() // the SMSC has forgotten us, so bind again
	}
	return submitRefusal(response.Status, c.statuses)
}

// acceptedID makes up an id if the SMSC gave none, since ids also count the parts that are done.
func acceptedID(response pdu.PDU, key sms.Key, index int) string {
	if id := plainID(pdu.ParseID(response.Body)); id != "" {
		return id
	}
	return fmt.Sprintf("smsd-%s-%d", key, index+1)
}

// envelope is everything in a submit_sm but its text.
func (s *Settings) envelope(req *provider.Request) pdu.Message {
	source := pdu.NewAddress(req.From)
	if s.SourceTON != nil {
		source.TON = *s.SourceTON
	}
	if s.SourceNPI != nil {
		source.NPI = *s.SourceNPI
	}
	return pdu.Message{
		ServiceType:  s.ServiceType,
		Source:       source,
		Destination:  pdu.Address{TON: s.DestinationTON, NPI: s.DestinationNPI, Value: req.To.Digits()},
		Validity:     relativeTime(req.Validity),
		WantsReceipt: s.Receipts && s.Bind != Transmitter,
	}
}

// relativeTime writes a validity that does not depend on the SMSC's clock.
func relativeTime(left time.Duration) string {
	if left == 0 {
		return ""
	}
	seconds := int(min(max(left, time.Second), maxValidity).Seconds())
	return fmt.Sprintf("0000%02d%02d%02d%02d000R", seconds/86400, seconds/3600%24, seconds/60%60, seconds%60)
}
