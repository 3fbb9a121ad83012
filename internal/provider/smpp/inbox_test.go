package smpp

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"smsd/internal/provider"
	"smsd/internal/provider/smpp/pdu"
	"smsd/internal/simulator"
	"smsd/internal/sms"
)

func TestReceiptsMatchTheirParts(t *testing.T) {
	for name, test := range map[string]struct {
		behaviour simulator.Behaviour
		bind      BindMode
		base      IDBase
		want      sms.State
	}{
		"plain":       {simulator.Behaviour{}, Transceiver, SameBase, sms.Delivered},
		"early":       {simulator.Behaviour{EarlyReceipts: true}, Transceiver, SameBase, sms.Delivered},
		"separate":    {simulator.Behaviour{}, Separate, SameBase, sms.Delivered},
		"decimal":     {simulator.Behaviour{DecimalReceipts: true}, Transceiver, HexThenDecimal, sms.Delivered},
		"undelivered": {simulator.Behaviour{Undelivered: 1}, Transceiver, SameBase, sms.Undelivered},
	} {
		t.Run(name, func(t *testing.T) {
			test.behaviour.Receipts = true
			_, s := startCarrier(t, test.behaviour)
			s.Bind, s.IDBase = test.bind, test.base
			ids := send(t, s.open(t), request(strings.Repeat("x", 200)), sms.Accepted).IDs
			states := map[string]sms.State{}
			for range 2 {
				receipt := next(t, s.receipts)
				states[receipt.ProviderID] = receipt.State
			}
			if states[ids[0]] != test.want || states[ids[1]] != test.want {
				t.Errorf("ids %v, receipts %v", ids, states)
			}
		})
	}
}

func TestRepliesArriveWhileIdle(t *testing.T) {
	carrier, s := startCarrier(t, simulator.Behaviour{})
	must(t, carrier.Reply(person, "退订"))
	s.open(t)
	if got := next(t, s.replies); got != (sms.Reply{From: person, Text: "退订"}) {
		t.Errorf("got %+v", got)
	}
}

func TestNothingIsAcknowledgedUntilItIsStored(t *testing.T) {
	smsc, s := newPuppet(t)
	results := make(chan error)
	s.Store = func(context.Context, provider.Inbound) error { return <-results }
	c := s.open(t)
	smsc.bind()
	stop := pdu.Message{Source: pdu.NewAddress(person), Data: []byte("STOP")}

	smsc.deliver(stop)
	smsc.ping()
	results <- errors.New("the database is away")
	smsc.expectAck(pdu.TemporaryAppError)

	smsc.deliver(stop)
	smsc.ping()
	closed := make(chan error)
	go func() { closed <- c.Close() }()
	results <- nil
	smsc.expectAck(pdu.OK)
	smsc.answer(smsc.expect(pdu.Unbind), pdu.OK, "")
	must(t, next(t, closed))
}

func TestBadRequestsLeaveTheSessionUp(t *testing.T) {
	smsc, s := newPuppet(t)
	s.open(t)
	smsc.bind()
	smsc.write(pdu.PDU{Command: pdu.DeliverSM, Body: []byte("cut")})
	smsc.expectAck(pdu.PermanentAppError)
	smsc.write(pdu.PDU{Command: 0x777})
	smsc.expect(pdu.GenericNack)
	smsc.write(pdu.PDU{Command: pdu.AlertNotification})
	smsc.ping()
	smsc.conn.Close()
}

func TestALongReplyIsJoined(t *testing.T) {
	smsc, s := newPuppet(t)
	s.open(t)
	smsc.bind()
	// Out of order, with a repeat, and with the emoji cut in two.
	for _, data := range []string{"\x02\xde\x00\x00!", "\x02\xde\x00\x00!", "\x01\x59\x7d\xd8\x3d"} {
		smsc.ping()
		smsc.deliver(pdu.Message{
			Source: pdu.NewAddress(person), Class: pdu.HasHeader, Coding: pdu.UCS2, Data: []byte("\x05\x00\x03\x09\x02" + data),
		})
	}
	for range 3 {
		smsc.expectAck(pdu.OK)
	}
	if got := next(t, s.replies); got.Text != "好😀!" || len(s.replies) > 0 {
		t.Errorf("got %+v and %d more", got, len(s.replies))
	}
	smsc.conn.Close()
}

func TestALonePartIsKeptButIsNoKeyword(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		kept := make(chan *delivery, 1)
		start := time.Now()
		newAssembler(func(d *delivery) { kept <- d }).
			add(sms.Reply{From: person}, pdu.GSM7, pdu.Part{Total: 2, Index: 2}, []byte("stop"), ticket{})
		if got := <-kept; got.reply.Text != "[2/2] stop" || len(got.tickets) != 1 || time.Since(start) != partsWait {
			t.Errorf("got %+v after %v", got.reply, time.Since(start))
		}
	})
}

func TestReadReceipt(t *testing.T) {
	for _, test := range []struct {
		options pdu.Message
		text    string
		base    IDBase
		want    sms.Receipt
	}{
		{text: "id:00A1 sub:001 dlvrd:001 submit date:2601011200 done date:2601011201 stat:DELIVRD err:000 text:hi",
			want: sms.Receipt{ProviderID: "a1", State: sms.Delivered}},
		{text: "ID: 7 Stat:UNDELIV Err:034 Text:id:8 stat:DELIVRD",
			want: sms.Receipt{ProviderID: "7", State: sms.Undelivered, Reason: "UNDELIV error 034"}},
		{text: "id:7 stat:EXPIRED err:447700900123", want: sms.Receipt{ProviderID: "7", State: sms.Undelivered, Reason: "EXPIRED"}},
		{text: "id:7 text: stat:DELIVRD", want: sms.Receipt{ProviderID: "7", State: sms.Sent}},
		{text: "id:7 stat:ACCEPTD", want: sms.Receipt{ProviderID: "7", State: sms.Sent}},
		{text: "id:7 stat:UNKNOWN", want: sms.Receipt{ProviderID: "7", State: sms.Sent}},
		{text: "id: sub:001 stat:DELIVRD", want: sms.Receipt{State: sms.Delivered}},
		{pdu.Message{ReceiptedID: "FF", State: pdu.Rejected}, "id:255 stat:DELIVRD", SameBase,
			sms.Receipt{ProviderID: "ff", State: sms.Undelivered, Reason: "REJECTD"}},
		{pdu.Message{ReceiptedID: "10"}, "id:0000000016 stat:DELIVRD", HexThenDecimal,
			sms.Receipt{ProviderID: "10", State: sms.Delivered}},
		{text: "id:1FFFFFFFFFFFFFFFF stat:DELIVRD", base: DecimalThenHex,
			want: sms.Receipt{ProviderID: "36893488147419103231", State: sms.Delivered}},
	} {
		if got, ok := readReceipt(&test.options, test.text, test.base); got != test.want || ok != (got.ProviderID != "") {
			t.Errorf("%q: got %+v, %v; want %+v", test.text, got, ok, test.want)
		}
	}
}

func FuzzReadReceipt(f *testing.F) {
	f.Add("id:00A1 stat:UNDELIV err:034 text:hi", "a1", byte(0))
	f.Fuzz(func(t *testing.T, text, id string, state byte) {
		for _, base := range []IDBase{SameBase, HexThenDecimal, DecimalThenHex} {
			got, _ := readReceipt(&pdu.Message{ReceiptedID: id, State: pdu.State(state)}, text, base)
			if !utf8.ValidString(got.ProviderID) || len(got.ProviderID) > 3*maxIDLength || len(got.Reason) > 30 {
				t.Errorf("%+v is not fit to store", got)
			}
		}
	})
}

func TestWhoAReplyIsFrom(t *testing.T) {
	for _, test := range []struct {
		ton                 byte
		number, countryCode string
		want                sms.Phone
	}{
		{pdu.TONInternational, "447700900123", "1", person},
		{pdu.TONUnknown, "447700900123", "", person},
		{pdu.TONUnknown, "447700900123", "44", person},
		{pdu.TONUnknown, "00447700900123", "33", person},
		{pdu.TONUnknown, "07700900123", "+44", person},
		{pdu.TONNational, "7700900123", "44", person},
		{pdu.TONUnknown, "6465550123", "1", "+16465550123"},
		{pdu.TONNational, "6465550123", "", "6465550123"}, // not New Zealand
		{pdu.TONAlphanumeric, "Bank", "44", "Bank"},
	} {
		settings := Settings{CountryCode: test.countryCode}
		if got := settings.personAt(pdu.Address{TON: test.ton, Value: test.number}); got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}
