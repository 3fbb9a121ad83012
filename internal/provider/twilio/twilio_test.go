package twilio

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"testing"
	"time"

	"smsd/internal/provider"
	pt "smsd/internal/provider/providertest"
	"smsd/internal/sms"
)

const token = "twilio-auth-token"

var accept = pt.Answer{Status: 201, Body: `{"sid":"id-1","status":"queued","error_code":null}`}

func settings(url string) *Settings {
	return &Settings{URL: url, AccountSID: "AC123", AuthToken: token}
}

func authorised(call pt.Call, method string) error {
	user, password, _ := call.BasicAuth()
	if user != "AC123" || password != token || call.Method != method || call.URL.Path != "/2010-04-01/Accounts/AC123/Messages.json" {
		return fmt.Errorf("%s %s as %s:%s", call.Method, call.URL, user, password)
	}
	return nil
}

func read(call pt.Call) (pt.Message, error) {
	form, err := url.ParseQuery(call.Body)
	if err != nil || call.Header.Get("Content-Type") != "application/x-www-form-urlencoded" {
		return pt.Message{}, errors.New("not a form")
	}
	callback, err := url.Parse(form.Get("StatusCallback"))
	if err != nil || callback.Fragment != "rc=5&rp=all" {
		return pt.Message{}, errors.New("callbacks would not be repeated")
	}
	return pt.Message{
		Key: callback.Query().Get("ref"), To: sms.Phone(form.Get("To")), From: form.Get("From"),
		Text: form.Get("Body"), Validity: form.Get("ValidityPeriod"),
	}, authorised(call, http.MethodPost)
}

func refuse(status, code int) pt.Answer {
	return pt.Answer{Status: status, Body: fmt.Sprintf(`{"code":%d,"message":"about %s","status":%d}`, code, pt.To, status)}
}

func TestConformance(t *testing.T) {
	pt.Run(t, pt.Gateway{
		Settings: func(url string) provider.Settings { return settings(url) },
		Secrets:  []string{token, "QUMxMjM6dHdpbGlvLWF1dGgtdG9rZW4="},
		Read:     read,
		Accept:   accept,
		Validity: "90",
		Refusals: []pt.Refusal{
			{Answer: refuse(400, 21211), Class: sms.Permanent, Reason: "21211 invalid number"},
			{Answer: refuse(400, 21610), Class: sms.OptedOut, Reason: "21610 recipient opted out"},
			{Answer: refuse(429, 20429), Class: sms.Throttled, Reason: "20429 too many requests"},
			{Answer: refuse(400, 14107), Class: sms.Throttled, Scope: sms.ScopeRecipient, Reason: "14107 too many messages to this number"},
			{Answer: refuse(500, 20500), Class: sms.Transient, Reason: "20500 internal error"},
			{Answer: refuse(504, 20500), Class: sms.InDoubt, Reason: "HTTP 504 20500"},
			{Answer: refuse(401, 20003), Class: sms.Account, Reason: "20003 wrong credentials"},
			{Answer: refuse(400, 21606), Class: sms.Account, Scope: sms.ScopeSender, Reason: "21606 sender cannot send SMS"},
			{Answer: refuse(400, 29999), Class: sms.Transient, Reason: "HTTP 400 29999"},
			{
				Answer: pt.Answer{Status: 201, Body: `{"sid":"SM1","status":"failed","error_code":30006}`},
				Class:  sms.Permanent, Reason: "30006 landline",
			},
		},
		IsCheck:         func(call pt.Call) error { return authorised(call, http.MethodGet) },
		CheckOK:         pt.Answer{Body: `{"messages":[]}`},
		Acknowledgement: pt.Answer{Status: 200, Body: "<Response/>"},
	})
}

func TestAPIKeyAndMessagingService(t *testing.T) {
	fake := pt.Serve(t, accept)
	s := &Settings{URL: fake.URL, AccountSID: "AC123", APIKey: "SK1", APISecret: "key-secret", MessagingServiceSID: "MG1"}
	p := pt.Open(t, s, provider.Env{})
	p.Send(t.Context(), provider.Request{To: pt.To, Text: "Hi", Validity: 48 * time.Hour})
	call := fake.Only(t)
	if want := "To=%2B8613900000000&MessagingServiceSid=MG1&Body=Hi&ValidityPeriod=36000"; call.Body != want {
		t.Errorf("body = %s, want %s", call.Body, want)
	}
	if user, password, _ := call.BasicAuth(); user != "SK1" || password != "key-secret" {
		t.Errorf("sent as %s:%s", user, password)
	}
	if p.(provider.Receiver).Signed() {
		t.Error("claims to check signatures without the auth token")
	}
}

func TestNoSenderHoldsWithoutARequest(t *testing.T) {
	fake := pt.Serve(t, accept)
	got := pt.Open(t, settings(fake.URL), provider.Env{}).Send(t.Context(), provider.Request{To: pt.To, Text: "Hi"})
	if got.Class != sms.Account || got.Scope != sms.ScopeSender || len(fake.Calls()) > 0 {
		t.Errorf("got %+v after %d requests", got, len(fake.Calls()))
	}
}

// The vector is from the tests of Twilio's Go SDK.
func TestSignatureVector(t *testing.T) {
	fields := url.Values{
		"CallSid": {"CA1234567890ABCDE"}, "Caller": {"+14158675309"}, "Digits": {"1234"}, "From": {"+14158675309"},
		"Reason": {"Participant"}, "ReasonConferenceEnded": {"test"}, "To": {"+18005551212"},
	}
	if got := sign("12345", "https://mycompany.com/myapp.php?foo=1&bar=2", fields); got != "vOEb5UThFn24KEfnOFLQY2AE5FY=" {
		t.Errorf("signature = %s", got)
	}
}

func signed(key, base, query, body string) *http.Request {
	r := pt.Post(query)
	if query != "" {
		base += "?" + query
	}
	fields, _ := url.ParseQuery(body)
	r.Header.Set("X-Twilio-Signature", sign(key, base, fields))
	return r
}

func TestCallbacks(t *testing.T) {
	server := pt.Serve(t, accept).URL
	p := pt.Open(t, settings(server), pt.Env(t))
	ref := "ref=" + pt.Key.String()
	for fields, want := range map[string]sms.Receipt{
		"MessageStatus=sent":                        {State: sms.Sent},
		"MessageStatus=delivered":                   {State: sms.Delivered},
		"MessageStatus=canceled":                    {State: sms.Undelivered, Reason: "canceled"},
		"MessageStatus=undelivered&ErrorCode=30003": {State: sms.Undelivered, Reason: "30003 unreachable"},
		"MessageStatus=failed&ErrorCode=21610":      {State: sms.Undelivered, Reason: "21610 recipient opted out", Fault: sms.OptedOut},
		"MessageStatus=undelivered&ErrorCode=30034": {State: sms.Undelivered, Reason: "30034 number not registered for 10DLC", Fault: sms.Account},
	} {
		want.ProviderID, want.Key = "SM1", pt.Key
		body := "MessageSid=SM1&" + fields
		pt.Receives(t, p, signed(token, pt.CallbackURL, ref, body), body, pt.Receipts(want))
	}

	stop := "MessageSid=SM2&SmsStatus=received&From=%2B14155550100&To=%2B15005550006&Body=Stop"
	reply := pt.Replies(sms.Reply{ProviderID: "SM2", From: "+14155550100", To: "+15005550006", Text: "Stop"})
	pt.Receives(t, p, signed(token, pt.CallbackURL, "", stop), stop, reply)
	pt.Receives(t, p, signed(token, "https://smsd.invalid:443/callbacks/main/callback-token", "", stop), stop, reply)
	pt.Receives(t, pt.Open(t, settings(server), provider.Env{}), signed(token, pt.Post("").URL.String(), "", stop), stop, reply)

	for name, r := range map[string]*http.Request{
		"no signature":  pt.Post(""),
		"another token": signed("other", pt.CallbackURL, "", stop),
		"another body":  signed(token, pt.CallbackURL, "", stop+"x"),
		"another URL":   signed(token, "https://other.invalid/", "", stop),
	} {
		if err := pt.Refuses(t, p, r, stop); !errors.Is(err, provider.ErrForged) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
