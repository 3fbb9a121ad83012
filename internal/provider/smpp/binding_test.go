package smpp

import (
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"smsd/internal/provider/smpp/pdu"
	"smsd/internal/simulator"
	"smsd/internal/sms"
)

func TestARefusedBindHoldsTheAccountUntilItIsTaken(t *testing.T) {
	carrier, s := startCarrier(t, simulator.Behaviour{WrongPassword: true})
	c := s.open(t)
	outcome := send(t, c, request("hi"), sms.Account)
	_, err := c.Check(t.Context())
	for _, words := range []string{fmt.Sprint(outcome), fmt.Sprint(err)} {
		if !strings.Contains(words, "invalid password") || strings.Contains(words, password) {
			t.Errorf("the fault reads %q", words)
		}
	}
	carrier.Set(simulator.Behaviour{})
	if c.Send(t.Context(), request("hi")).Class != sms.Accepted { // a bind may have been under way
		send(t, c, request("hi"), sms.Accepted)
	}
}

func TestNoSMSCIsTransient(t *testing.T) {
	t.Run("nothing listens", func(t *testing.T) {
		smsc, s := newPuppet(t)
		smsc.listener.Close()
		if outcome := send(t, s.open(t), request("hi"), sms.Transient); outcome.Reason != "cannot connect" {
			t.Errorf("got %+v", outcome)
		}
	})
	t.Run("the bind is not answered", func(t *testing.T) {
		_, s := newPuppet(t)
		s.Timeout = brief
		send(t, s.open(t), request("hi"), sms.Transient)
	})
	t.Run("outage", func(t *testing.T) {
		_, s := startCarrier(t, simulator.Behaviour{Outage: true})
		send(t, s.open(t), request("hi"), sms.Transient)
	})
}

func TestRebindingBacksOff(t *testing.T) {
	smsc, s := newPuppet(t)
	start := time.Now()
	s.open(t)
	for range 6 {
		smsc.answer(smsc.accept(), pdu.BadPassword, "")
	}
	if took, least := time.Since(start), (1+2+4+8+16)*s.RebindDelay; took < least {
		t.Errorf("six binds in %v, want at least %v", took, least)
	}
}

func TestCheckNamesTheBinds(t *testing.T) {
	for _, test := range []struct {
		mode    BindMode
		noStore bool
		want    string
	}{
		{Transceiver, false, "bound as transceiver"},
		{Separate, false, "bound as transmitter and receiver"},
		{Transmitter, false, "bound as transmitter"},
		{Transceiver, true, "bound as transmitter"},
	} {
		carrier, s := startCarrier(t, simulator.Behaviour{})
		if s.Bind = test.mode; test.noStore {
			s.Store = nil
		}
		if got, err := s.open(t).Check(t.Context()); got != test.want || err != nil || carrier.Stats().Arrivals > 0 {
			t.Errorf("%+v: %q, %v", test, got, err)
		}
	}
}

func TestASilentConnectionIsReplaced(t *testing.T) {
	t.Parallel()
	smsc, s := newPuppet(t)
	s.KeepAlive, s.Timeout = 10*time.Millisecond, brief
	s.open(t)
	smsc.bind()
	smsc.answer(smsc.expect(pdu.EnquireLink), pdu.OK, "")
	smsc.expect(pdu.EnquireLink)
	smsc.accept()
}

func TestNoSubmitFollowsATimeoutUntilTheSMSCSpeaks(t *testing.T) {
	t.Parallel()
	smsc, s := newPuppet(t)
	s.Timeout = 2 * brief
	c := s.open(t)
	smsc.bind()
	send(t, c, request("first"), sms.InDoubt)
	send(t, c, request("second"), sms.Transient)

	first := smsc.expect(pdu.SubmitSM)
	smsc.answer(smsc.expect(pdu.EnquireLink), pdu.OK, "")
	third := sendLater(t, c, request("third"))
	smsc.answer(smsc.expect(pdu.SubmitSM), pdu.OK, "3")
	expectClass(t, next(t, third), sms.Accepted)

	smsc.answer(first, pdu.OK, "1")
	if got := next(t, s.receipts); got != (sms.Receipt{ProviderID: "1", Key: request("").Key, State: sms.Sent}) {
		t.Errorf("the late answer gave %+v", got)
	}
	smsc.conn.Close()
}

func TestASessionThatEndsLetsSubmitsFinish(t *testing.T) {
	for name, end := range map[string]func(*testing.T, *puppet, *client){
		"unbind": func(_ *testing.T, smsc *puppet, _ *client) {
			smsc.write(pdu.PDU{Command: pdu.Unbind, Sequence: 5})
			smsc.expect(pdu.Unbind.Response())
		},
		"wrong bind state": func(t *testing.T, smsc *puppet, c *client) {
			refused := sendLater(t, c, request("refused"))
			smsc.answer(smsc.expect(pdu.SubmitSM), pdu.WrongBindState, "")
			expectClass(t, next(t, refused), sms.Transient)
		},
	} {
		t.Run(name, func(t *testing.T) {
			smsc, s := newPuppet(t)
			c := s.open(t)
			smsc.bind()
			before := sendLater(t, c, request("before"))
			inFlight := smsc.expect(pdu.SubmitSM)
			end(t, smsc, c)
			after := sendLater(t, c, request("after"))
			smsc.answer(inFlight, pdu.OK, "1")
			expectClass(t, next(t, before), sms.Accepted)

			smsc.bind()
			smsc.answer(smsc.expect(pdu.SubmitSM), pdu.OK, "2")
			expectClass(t, next(t, after), sms.Accepted)
			smsc.conn.Close()
		})
	}
}

func TestTLS(t *testing.T) {
	donor := httptest.NewTLSServer(nil) // has a certificate for 127.0.0.1
	donor.Close()
	listen := func() (*puppet, *setup) {
		smsc, s := newPuppet(t)
		smsc.listener = tls.NewListener(smsc.listener, &tls.Config{Certificates: donor.TLS.Certificates})
		s.TLS, s.RebindDelay = true, time.Hour
		return smsc, s
	}

	smsc, s := listen()
	s.TLSCA = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw}))
	outcome := sendLater(t, s.open(t), request("hi"))
	smsc.bind()
	smsc.answer(smsc.expect(pdu.SubmitSM), pdu.OK, "1")
	expectClass(t, next(t, outcome), sms.Accepted)

	smsc, s = listen()
	s.RebindDelay = 10 * time.Millisecond
	go func() {
		for conn, err := smsc.listener.Accept(); err == nil; conn, err = smsc.listener.Accept() {
			if conn.(*tls.Conn).Handshake() == nil {
				t.Error("the client trusted an unknown certificate")
			}
			conn.Close()
		}
	}()
	send(t, s.open(t), request("hi"), sms.Account)
}
