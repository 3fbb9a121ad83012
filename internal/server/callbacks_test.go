package server_test

import (
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"smsd/internal/daemon/daemontest"
	"smsd/internal/provider"
	"smsd/internal/simulator"
	"smsd/internal/sms"
)

const callback = "POST " + daemontest.Callbacks

func receipt(id, status string) string { return fmt.Sprintf(`{"id": %q, "status": %q}`, id, status) }

func reply(text string) string { return fmt.Sprintf(`{"from": %q, "text": %q}`, alice, text) }

func TestAReceiptMayOvertakeItsSend(t *testing.T) {
	onEachDatabase(t, daemontest.Settings, func(t *testing.T, d *daemontest.Daemon) {
		d.Carrier.Set(simulator.Behaviour{Withhold: true})
		id := d.Queue(alice, "Hello")
		d.Await("the send", func() bool { return d.Carrier.Stats().Arrivals == 1 })
		d.Expect(200, callback, receipt(d.Carrier.Arrivals()[0].ProviderID, "delivered"))
		d.AwaitState(id, sms.Sending)
		d.Carrier.Set(simulator.Behaviour{})
		d.AwaitState(id, sms.Delivered)
		equal(t, d.Status("counts.[sent,delivered]"), "[0,1]")
	})
}

func TestRepeatedAndLateReceiptsCountOnce(t *testing.T) {
	onEachDatabase(t, daemontest.Settings, func(t *testing.T, d *daemontest.Daemon) {
		theirs := d.AwaitState(d.Queue(alice, "Hello"), sms.Sent).Get("provider_id")
		d.Expect(200, "GET "+daemontest.Callbacks+"?status=delivered&id="+theirs, "")
		for _, status := range []string{"sent", "delivered", "undelivered"} {
			d.Expect(200, callback, receipt(theirs, status))
			equal(t, d.Status("counts.[sent,delivered,undelivered]"), "[0,1,0]")
		}
		d.Expect(200, callback, `[]`)
	})
}

func TestALongMessageNeedsAReceiptForEachPart(t *testing.T) {
	// The SMSC's own receipts are off. A reload to HTTP under the same name lets the test send them one by one.
	smpp := daemontest.With(`type = "http"`, "type = \"smpp\"\nsystem_id = \"a\"\npassword = \"b\"", `url = "CARRIER"`, `address = "SMSC"`)
	onEachDatabase(t, smpp, func(t *testing.T, d *daemontest.Daemon) {
		long := strings.Repeat("long ", 70)
		id := d.Queue(alice, long)
		d.AwaitState(id, sms.Sent)
		parts := d.Carrier.Arrivals()
		daemontest.Equal(t, len(parts), 3)

		d.Carrier.Set(simulator.Behaviour{Receipts: true, EarlyReceipts: true, RepeatReceipts: 1})
		d.AwaitState(d.Queue("+12025550102", long), sms.Delivered)

		d.Reload(daemontest.Settings)
		for _, part := range []int{2, 0, 0, 1} {
			equal(t, d.Status("counts.[sent,delivered]"), "[1,1]")
			d.Expect(200, callback, receipt(parts[part].ProviderID, "delivered"))
		}
		equal(t, d.Status("counts.[sent,delivered]"), "[0,2]")
	})
}

func TestOurKeySettlesAnUnknown(t *testing.T) {
	onEachDatabase(t, daemontest.Settings, func(t *testing.T, d *daemontest.Daemon) {
		d.Carrier.Set(simulator.Behaviour{Timeouts: 1})
		id := d.Queue(alice, "Hello")
		d.AwaitState(id, sms.Unknown)
		d.Expect(200, callback, fmt.Sprintf(`{"id": "theirs", "ref": %q, "status": "delivered"}`, d.Carrier.Arrivals()[0].ID))
		equal(t, d.AwaitState(id, sms.Delivered).Get("provider_id"), "theirs")
		equal(t, d.Status("counts.[unknown,delivered]"), "[0,1]")
		daemontest.Equal(t, d.Carrier.Stats().Arrivals, 1)
	})
}

func TestReceiptsThatBlameASenderHoldIt(t *testing.T) {
	onEachDatabase(t, daemontest.Settings+"[provider.reply]\nbad_sender = [\"30034\"]", func(t *testing.T, d *daemontest.Daemon) {
		const fromAcme = `{"phone": "` + alice + `", "content": "Hello", "sender": "Acme"}`
		for range sms.ReceiptStrikes {
			equal(t, d.Status("providers.0.partial_holds"), "[]")
			theirs := d.AwaitState(d.Expect(202, post, fromAcme).Get("id"), sms.Sent).Get("provider_id")
			d.Expect(200, callback, fmt.Sprintf(`{"id": %q, "status": "undelivered", "error": "30034"}`, theirs))
		}
		contains(t, d.Status("providers.0.partial_holds.0"), "sender Acme is held")
		held := d.Expect(202, post, fromAcme).Get("id")
		d.AwaitState(d.Queue(alice, "From another sender"), sms.Sent)
		d.AwaitState(held, sms.Queued)
		equal(t, d.Status("waiting.0.reason"), "provider_held")
	})
}

func TestStopAndStart(t *testing.T) {
	onEachDatabase(t, daemontest.Settings, func(t *testing.T, d *daemontest.Daemon) {
		d.Expect(200, "PATCH /v1/campaigns/default", `{"paused": true}`)
		queuedBefore := d.Queue("(202) 555-0101", "Queued before the STOP")
		d.Expect(200, callback, reply(" stop "))
		d.Expect(200, "POST /v1/campaigns/default/resume", "")
		d.AwaitState(queuedBefore, sms.Suppressed)
		daemontest.Equal(t, d.Carrier.Stats().Arrivals, 0)

		for _, c := range []struct {
			text string
			next sms.State
		}{{"START", sms.Sent}, {"don't stop sending these", sms.Sent}, {"Stop.", sms.Suppressed}, {"start", sms.Sent}, {"退订", sms.Suppressed}} {
			d.Expect(200, callback, reply(c.text))
			d.AwaitState(d.Queue(alice, "After "+c.text), c.next)
		}
		equal(t, d.Expect(200, "GET /v1/replies", "").Get("items.#"), "6")
	})
}

func TestForgedCallbacksChangeNothing(t *testing.T) {
	onEachDatabase(t, daemontest.With("[server]", "[server]\npublic_url = \"https://sms.example\"")+`
[[provider]]
name = "tokenless"
type = "http"
url = "CARRIER"
rate = "1/s"
[[provider]]
name = "signed"
type = "twilio"
url = "CARRIER"
account_sid = "AC00000000000000000000000000000000"
auth_token = "twilio-secret"
sender = "+12025550199"
rate = "1/s"`, func(t *testing.T, d *daemontest.Daemon) {
		for path, status := range map[string]int{
			"main": 403, "main/wrong-secret": 403, "main/" + daemontest.Token: 403, "tokenless": 403, "tokenless/" + daemontest.CallbackToken: 403,
			"main/": 404, "other/" + daemontest.CallbackToken: 404, "main/" + daemontest.CallbackToken + "/more": 404,
		} {
			d.Expect(status, "POST /callbacks/"+path, reply("STOP"))
		}
		d.Expect(405, "PUT "+daemontest.Callbacks, reply("STOP"))
		d.Expect(400, callback, `{"from": "`+alice+`"}`)

		form := url.Values{"Body": {"STOP"}, "From": {alice}, "MessageSid": {"SM1"}}.Encode()
		signedWith := func(key string) []string {
			mac := hmac.New(sha1.New, []byte(key))
			mac.Write([]byte("https://sms.example/callbacks/signedBodySTOPFrom" + alice + "MessageSidSM1"))
			return []string{"X-Twilio-Signature", base64.StdEncoding.EncodeToString(mac.Sum(nil))}
		}
		d.Expect(403, "POST /callbacks/signed", form)
		d.Expect(403, "POST /callbacks/signed", form, signedWith("another")...)
		equal(t, d.Expect(200, "GET /v1/replies", "").Get("items"), "[]")
		equal(t, d.Expect(200, "GET /v1/optouts", "").Get("items"), "[]")

		equal(t, d.Expect(200, "POST /callbacks/signed", form, signedWith("twilio-secret")...).Body, "<Response/>")
		equal(t, d.Expect(200, "GET /v1/optouts", "").Get("items.0.phone"), alice)
		if log := d.Log(); strings.Contains(log, "-secret") || strings.Contains(log, alice) || strings.Count(log, "cannot accept callbacks") != 3 {
			t.Errorf("want one complaint for each provider, and no token or number:\n%s", log)
		}
	})
}

// unsure stands for a gateway whose signing certificate cannot be fetched.
type unsure struct {
	provider.Provider
	provider.Receiver
}

func (unsure) ParseCallback(*http.Request, []byte) (provider.Inbound, error) {
	return provider.Inbound{}, fmt.Errorf("no certificate: %w", provider.ErrTryLater)
}

func TestACallbackThatCannotBeCheckedIsAskedForAgain(t *testing.T) {
	response, err := http.Get(serveAlone(t, map[string]provider.Provider{"main": unsure{}}) + daemontest.Callbacks)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	daemontest.Equal(t, response.StatusCode, http.StatusServiceUnavailable)
}
