package smpp

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"smsd/internal/provider/smpp/pdu"
	"smsd/internal/simulator"
	"smsd/internal/sms"
)

func TestTextsArriveUnchanged(t *testing.T) {
	for _, mode := range []LongMessages{UDH, Payload} {
		for _, text := range []string{
			"a & \"b\"\r\n@£$_€", "您的订单已发货 😀", strings.Repeat("€", 153), strings.Repeat("👨‍👩‍👧 好", 20),
		} {
			carrier, s := startCarrier(t, simulator.Behaviour{})
			s.LongMessages = mode
			outcome := send(t, s.open(t), request(text), sms.Accepted)

			var texts, ids []string
			for _, arrival := range carrier.Arrivals() {
				texts, ids = append(texts, arrival.Text), append(ids, arrival.ProviderID)
				if arrival.To != person || arrival.From != "Acme" {
					t.Errorf("arrived as %+v", arrival)
				}
			}
			segments := sms.Measure(text).Segments
			submits := map[LongMessages]int{UDH: segments, Payload: 1}[mode]
			if strings.Join(texts, "") != text || len(texts) != submits || !slices.Equal(outcome.IDs, ids) ||
				carrier.Stats().Segments != segments {
				t.Errorf("%s: %q arrived as %q with ids %v; we have %v", mode, text, texts, ids, outcome.IDs)
			}
		}
	}
}

func TestEachAnswerHasItsClass(t *testing.T) {
	for answer, want := range map[simulator.Answer]sms.Class{
		simulator.Refuse: sms.Permanent, simulator.Fail: sms.Transient, simulator.Unavailable: sms.Transient,
		simulator.Throttle: sms.Throttled, simulator.Unauthorized: sms.Account,
		simulator.Hang: sms.InDoubt, simulator.Drop: sms.InDoubt,
	} {
		t.Run(answer.String(), func(t *testing.T) {
			t.Parallel()
			carrier, s := startCarrier(t, simulator.Behaviour{Decide: func(simulator.Message) simulator.Answer { return answer }})
			if answer == simulator.Hang {
				s.Timeout = brief
			}
			c := s.open(t)
			if outcome := send(t, c, request("first"), want); outcome.Reason == "" || len(outcome.IDs) > 0 {
				t.Errorf("got %+v", outcome)
			}
			carrier.Set(simulator.Behaviour{})
			send(t, c, request("second"), sms.Accepted)
			if got := carrier.Stats().Arrivals; got != 2 {
				t.Errorf("%d submits for two sends", got)
			}
		})
	}
}

func TestARetryNeverRepeatsAPart(t *testing.T) {
	carrier, s := startCarrier(t, simulator.Behaviour{Decide: func(m simulator.Message) simulator.Answer {
		return map[int]simulator.Answer{2: simulator.Throttle}[m.Part]
	}})
	req := request(strings.Repeat("x", 400))
	req.Accepted = send(t, s.open(t), req, sms.Throttled).IDs

	// Another process, with other settings, takes the message up.
	carrier.Set(simulator.Behaviour{})
	s.LongMessages = Payload
	outcome := send(t, s.open(t), req, sms.Accepted)

	var parts, ids []string
	for _, arrival := range carrier.Arrivals() {
		if arrival.Received {
			parts = append(parts, fmt.Sprintf("%d/%d of %d", arrival.Part, arrival.Parts, arrival.Reference))
			ids = append(ids, arrival.ProviderID)
		}
	}
	if !slices.Equal(parts, []string{"1/3 of 44", "2/3 of 44", "3/3 of 44"}) || !slices.Equal(outcome.IDs, ids) {
		t.Errorf("the person got %q with ids %v; we have %v", parts, ids, outcome.IDs)
	}
}

func TestTheWindowHolds(t *testing.T) {
	smsc, s := newPuppet(t)
	s.Concurrency = 3
	c := s.open(t)
	smsc.bind()
	var outcomes []<-chan sms.Outcome
	var submits []pdu.PDU
	for i := range 4 {
		outcomes = append(outcomes, sendLater(t, c, request("hi")))
		if i < s.Concurrency {
			submits = append(submits, smsc.expect(pdu.SubmitSM))
		}
	}
	smsc.ping()

	smsc.answer(submits[2], pdu.OK, "2")
	smsc.answer(smsc.expect(pdu.SubmitSM), pdu.OK, "3")
	smsc.answer(submits[1], pdu.OK, "1")
	smsc.answer(submits[0], pdu.OK, "0")
	for i, outcome := range outcomes {
		if got := next(t, outcome); !slices.Equal(got.IDs, []string{fmt.Sprint(i)}) {
			t.Errorf("send %d got %+v", i, got)
		}
	}
	smsc.conn.Close()
}

func TestOddAnswers(t *testing.T) {
	const answer = pdu.SubmitSM | pdu.GenericNack
	smsc, s := newPuppet(t)
	s.Statuses = map[string]sms.Class{"0x401": sms.OptedOut, "0x45": sms.Account}
	c := s.open(t)
	smsc.bind()
	for _, test := range []struct {
		response pdu.PDU
		want     sms.Outcome
	}{
		{pdu.PDU{Command: answer, Body: []byte("00AB")}, sms.Outcome{Class: sms.Accepted, IDs: []string{"ab"}}},
		{pdu.PDU{Command: answer, Body: []byte("\xff\x01\x00")}, sms.Outcome{Class: sms.Accepted, IDs: []string{"ff01"}}},
		{pdu.PDU{Command: answer}, sms.Outcome{Class: sms.Accepted, IDs: []string{"smsd-300-2r-1"}}},
		{pdu.PDU{Command: answer, Status: 0x0A}, sms.Outcome{Class: sms.Account, Scope: sms.ScopeSender, Reason: "SMPP 0x0A invalid sender"}},
		{pdu.PDU{Command: answer, Status: 0x401}, sms.Outcome{Class: sms.OptedOut, Reason: "SMPP 0x401"}},
		{pdu.PDU{Command: answer, Status: 0x402}, sms.Outcome{Class: sms.Transient, Reason: "SMPP 0x402"}},
		{pdu.PDU{Command: answer, Status: 0x45}, sms.Outcome{Class: sms.Account, Reason: "SMPP 0x45 submit failed"}},
		{pdu.PDU{Command: pdu.GenericNack, Status: 0x58}, sms.Outcome{Class: sms.Throttled, Reason: "SMPP 0x58 throttled"}},
		{pdu.PDU{Command: pdu.GenericNack}, sms.Outcome{Class: sms.InDoubt, Reason: "unreadable answer"}},
		{pdu.PDU{Command: pdu.EnquireLink.Response()}, sms.Outcome{Class: sms.InDoubt, Reason: "unreadable answer"}},
		{pdu.PDU{Command: answer, Body: make([]byte, 70_000)}, sms.Outcome{
			Class: sms.InDoubt, Reason: "connection lost before the answer", Detail: pdu.ErrMalformed.Error(),
		}},
	} {
		outcome := sendLater(t, c, request("hi"))
		test.response.Sequence = smsc.expect(pdu.SubmitSM).Sequence
		_, _ = smsc.conn.Write(test.response.Append(nil)) // the last is cut short by the client
		if got := next(t, outcome); fmt.Sprint(got) != fmt.Sprint(test.want) {
			t.Errorf("got %+v, want %+v", got, test.want)
		}
	}
}

func TestWhatCannotBeEncodedIsNotSent(t *testing.T) {
	carrier, s := startCarrier(t, simulator.Behaviour{})
	c := s.open(t)
	send(t, c, request(strings.Repeat("x", 153*255+1)), sms.Permanent)
	for _, sender := range []string{"Ac\x00me", "商店", strings.Repeat("A", 21)} {
		req := request("hi")
		req.From = sender
		if outcome := send(t, c, req, sms.Account); outcome.Scope != sms.ScopeSender {
			t.Errorf("%q holds more than its own messages: %+v", sender, outcome)
		}
	}
	if got := carrier.Stats().Arrivals; got != 0 {
		t.Errorf("%d arrived", got)
	}
}

func TestRelativeTime(t *testing.T) {
	for left, want := range map[time.Duration]string{
		0:                                     "",
		time.Millisecond:                      "000000000001000R",
		26*time.Hour + 3*time.Minute + 4500e6: "000001020304000R",
		1000 * time.Hour:                      "000002000000000R",
	} {
		if got := relativeTime(left); got != want {
			t.Errorf("%v is %q, want %q", left, got, want)
		}
	}
}

// However connections break, each outcome must be true to what the person got.
func TestOutcomesAreTrueAmidFaults(t *testing.T) {
	carrier, s := startCarrier(t, simulator.Behaviour{Errors: 0.05, Drops: 0.01})
	s.Concurrency, s.RebindDelay = 32, time.Millisecond
	c := s.open(t)
	outcomes := make([]sms.Outcome, 3200)
	var senders sync.WaitGroup
	for first := range s.Concurrency {
		senders.Go(func() {
			for i := first; i < len(outcomes); i += s.Concurrency {
				outcomes[i] = c.Send(t.Context(), request(fmt.Sprint(i)))
			}
		})
	}
	senders.Wait()
	carrier.Close()

	received := map[string]string{}
	for _, arrival := range carrier.Arrivals() {
		if arrival.Received {
			received[arrival.Text] = arrival.ProviderID
		}
	}
	classes := map[sms.Class]int{}
	for i, outcome := range outcomes {
		classes[outcome.Class]++
		if id := received[fmt.Sprint(i)]; outcome.Class != sms.InDoubt && strings.Join(outcome.IDs, "") != id {
			t.Errorf("message %d is %+v, but the carrier has id %q", i, outcome, id)
		}
	}
	if duplicates := carrier.Stats().Duplicates; duplicates > 0 || len(classes) != 3 {
		t.Errorf("%d duplicates; outcomes %v", duplicates, classes)
	}
}

func BenchmarkSend(b *testing.B) {
	_, s := startCarrier(b, simulator.Behaviour{})
	s.Concurrency = 256
	c := s.open(b)
	req := request("Your order A17 has shipped and should arrive on Thursday.")
	var sent atomic.Int64
	var senders sync.WaitGroup
	b.ReportAllocs()
	b.ResetTimer()
	for range s.Concurrency {
		senders.Go(func() {
			for sent.Add(1) <= int64(b.N) {
				if outcome := c.Send(b.Context(), req); outcome.Class != sms.Accepted {
					b.Error(outcome)
					return
				}
			}
		})
	}
	senders.Wait()
}
