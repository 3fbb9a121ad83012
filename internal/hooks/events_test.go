package hooks

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"smsd/internal/dispatch"
	"smsd/internal/outbox"
	"smsd/internal/provider"
	"smsd/internal/simulator"
	"smsd/internal/sms"
	"smsd/internal/testenv"
)

// sendingRig adds a carrier and a dispatcher. The carrier's answer is named by each message's text.
type sendingRig struct {
	*rig
	carrier *simulator.Carrier
	gateway provider.Provider
}

func newSendingRig(t *testing.T, database string, answer func(http.ResponseWriter, *http.Request, delivery)) *sendingRig {
	carrier := must(simulator.Start(simulator.Options{Behaviour: simulator.Behaviour{Decide: func(m simulator.Message) simulator.Answer {
		return map[string]simulator.Answer{"refuse": simulator.Refuse, "time out": simulator.Timeout}[m.Text]
	}}}))
	t.Cleanup(carrier.Close)
	r := newRig(t, database, answer, fmt.Sprintf("[[provider]]\nname = 'main'\ntype = 'http'\nurl = %q\nrate = 'unlimited'\ncooldown = '100ms'\n", carrier.URL()))
	settings := r.Config.Providers[0]
	gateway := must(settings.Settings.Open(r.Config.Env(settings)))
	t.Cleanup(func() { gateway.Close() })
	return &sendingRig{r, carrier, gateway}
}

func (r *sendingRig) dispatch(ctx context.Context, mode dispatch.Mode) {
	providers := map[string]provider.Provider{"main": r.gateway}
	if err := dispatch.New(r.Store, r.Config, providers, dispatch.Options{Mode: mode}).Run(ctx); err != nil {
		r.t.Error(err)
	}
}

func (r *sendingRig) queue(texts ...string) {
	var request outbox.Request
	for _, text := range texts {
		request.Messages = append(request.Messages, must(r.Check(sms.Draft{Phone: "+12025550123", Content: text, Ref: text, Campaign: "sale"})))
	}
	must(r.Queue(r.t.Context(), request))
}

func TestEveryEventArrivesSigned(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, database string) {
		t.Parallel()
		r := newSendingRig(t, database, accept)
		r.background(r.run)
		r.background(func(ctx context.Context) { r.dispatch(ctx, dispatch.Forever) })
		arrived := map[sms.EventType]string{}
		expect := func(kind sms.EventType, part string) {
			t.Helper()
			for arrived[kind] == "" {
				d := within(t, r.deliveries)
				arrived[d.Type] = string(d.Data)
			}
			if !strings.Contains(arrived[kind], part) {
				t.Errorf("%s has %s, want %s in it", kind, arrived[kind], part)
			}
		}

		usual := r.carrier.Behaviour()
		r.carrier.Set(simulator.Behaviour{WrongPassword: true})
		r.queue("arrive", "go astray", "refuse", "time out")
		expect(sms.ProviderDown, `"provider":"main"`)
		r.carrier.Set(usual)
		expect(sms.ProviderBack, `"provider":"main"`)
		expect(sms.MessageFailed, `"ref":"refuse"`)
		expect(sms.MessageUnknown, `"ref":"time out"`)
		expect(sms.CampaignFinished, `"sent":2`)

		inbound := provider.Inbound{Replies: []sms.Reply{{From: "+12025550123", Text: "STOP"}}}
		for _, a := range r.carrier.Arrivals() {
			if a.Answer == simulator.Accept {
				state := map[string]sms.State{"arrive": sms.Delivered, "go astray": sms.Undelivered}[a.Text]
				inbound.Receipts = append(inbound.Receipts, sms.Receipt{ProviderID: a.ProviderID, State: state})
			}
		}
		if err := r.Receive(t.Context(), "main", inbound); err != nil {
			t.Fatal(err)
		}
		expect(sms.MessageDelivered, `"ref":"arrive"`)
		expect(sms.MessageUndelivered, `"ref":"go astray"`)
		expect(sms.ReplyReceived, `"text":"STOP"`)
		expect(sms.OptOutAdded, `"phone":"+12025550123"`)
		if len(arrived) != len(sms.EventTypes) {
			t.Errorf("only %v arrived", slices.Sorted(maps.Keys(arrived)))
		}
	})
}

func TestADeadReceiverDoesNotHoldUpSending(t *testing.T) {
	t.Parallel()
	r := newSendingRig(t, testenv.SQLiteURL(t), hang)
	r.cause(200)
	r.background(r.run)
	within(t, r.deliveries)

	r.queue(slices.Repeat([]string{"arrive", "arrive", "refuse"}, 50)...)
	r.dispatch(t.Context(), dispatch.Drain)
	if counts := must(r.Finished(t.Context(), nil)); counts[sms.Sent] != 100 || counts[sms.Failed] != 50 {
		t.Errorf("finished %v", counts)
	}
	if len(r.log) != 0 {
		t.Errorf("sending should have ended with the first requests still hanging, but: %s", <-r.log)
	}
}
