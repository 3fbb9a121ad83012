package vonage

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"smsd/internal/provider"
	pt "smsd/internal/provider/providertest"
	"smsd/internal/sms"
)

const secret = "vonage-api-secret"

func settings(url string) *Settings {
	s := NewSettings()
	s.URL, s.APIKey, s.APISecret = url, "key1", secret
	return s
}

func authorised(call pt.Call, route string) error {
	user, password, _ := call.BasicAuth()
	if user != "key1" || password != secret || call.Method+" "+call.URL.Path != route {
		return fmt.Errorf("%s %s as %s:%s", call.Method, call.URL, user, password)
	}
	return nil
}

func read(call pt.Call) (pt.Message, error) {
	form, err := url.ParseQuery(call.Body)
	unicode := sms.Measure(form.Get("text")).Encoding == sms.UCS2
	if !regexp.MustCompile(`^\d{7,15}$`).MatchString(form.Get("to")) ||
		unicode != (form.Get("type") == "unicode") || form.Get("callback") != pt.CallbackURL {
		err = fmt.Errorf("bad fields %v", form)
	}
	return pt.Message{
		Key: form.Get("client-ref"), To: sms.Phone("+" + form.Get("to")), From: form.Get("from"),
		Text: form.Get("text"), Validity: form.Get("ttl"),
	}, cmp.Or(err, authorised(call, "POST /sms/json"))
}

// parts answers with one status for each part.
func parts(statuses ...string) pt.Answer {
	for i, status := range statuses {
		statuses[i] = fmt.Sprintf(`{"status":%q,"error-text":"refused"}`, status)
		if status == "0" {
			statuses[i] = fmt.Sprintf(`{"status":"0","message-id":"id-%d"}`, i+1)
		}
	}
	return pt.Answer{Body: fmt.Sprintf(`{"message-count":"%d","messages":[%s]}`, len(statuses), strings.Join(statuses, ","))}
}

func TestConformance(t *testing.T) {
	pt.Run(t, pt.Gateway{
		Settings: func(url string) provider.Settings { return settings(url) },
		Secrets:  []string{secret},
		Read:     read,
		Accept:   parts("0"),
		Validity: "90000",
		Refusals: []pt.Refusal{
			{Answer: parts("3"), Class: sms.Permanent, Reason: "3 invalid field"},
			{Answer: parts("1", "1"), Class: sms.Throttled, Reason: "1 throttled"},
			{Answer: parts("5"), Class: sms.Transient, Reason: "5 internal error"},
			{Answer: parts("9"), Class: sms.Account, Reason: "9 no credit"},
			{Answer: parts("15"), Class: sms.Account, Scope: sms.ScopeSender, Reason: "15 invalid sender"},
			{Answer: parts("77"), Class: sms.Transient, Reason: "error 77"},
			{Answer: parts(), Class: sms.InDoubt, Reason: "unreadable reply"},
			{Answer: parts("1", ""), Class: sms.InDoubt, Reason: "unreadable reply"},
		},
		IsCheck:         func(call pt.Call) error { return authorised(call, "GET /account/get-balance") },
		CheckOK:         pt.Answer{Body: `{"value":10.28,"autoReload":false}`},
		Acknowledgement: pt.Answer{Status: 204},
	})
}

func TestEveryPartHasAnID(t *testing.T) {
	got := pt.Open(t, settings(pt.Serve(t, parts("0", "0")).URL), pt.Env(t)).Send(t.Context(), pt.Request("long"))
	if got.Class != sms.Accepted || !slices.Equal(got.IDs, []string{"id-1", "id-2"}) {
		t.Errorf("got %+v", got)
	}
}

func TestPartlyAcceptedIsNeverSentAgain(t *testing.T) {
	fake := pt.Serve(t, parts("1", "0", ""))
	p, req := pt.Open(t, settings(fake.URL), pt.Env(t)), pt.Request("long")
	for range 2 {
		got := p.Send(t.Context(), req)
		if got.Class != sms.Permanent || !slices.Equal(got.IDs, []string{"id-2"}) {
			t.Errorf("got %+v", got)
		}
		req.Accepted = got.IDs
	}
	fake.Only(t)
}

func TestLongCallbackURLIsLeftOut(t *testing.T) {
	fake, env := pt.Serve(t, parts("0")), pt.Env(t)
	env.CallbackURL += strings.Repeat("x", maxCallbackURL)
	pt.Open(t, settings(fake.URL), env).Send(t.Context(), pt.Request("hello"))
	if body := fake.Only(t).Body; strings.Contains(body, "callback=") {
		t.Errorf("body = %s", body)
	}
}

func TestReceipts(t *testing.T) {
	p := pt.Open(t, settings(pt.Serve(t, parts("0")).URL), pt.Env(t))
	for fields, want := range map[string]sms.Receipt{
		"status=buffered":             {State: sms.Sent},
		"status=unknown":              {State: sms.Sent},
		"status=delivered&err-code=0": {State: sms.Delivered},
		"status=expired&err-code=0":   {State: sms.Undelivered, Reason: "expired"},
		"status=failed&err-code=9":    {State: sms.Undelivered, Reason: "9 recipient opted out", Fault: sms.OptedOut},
		"status=rejected&err-code=51": {State: sms.Undelivered, Reason: "51 header not registered", Fault: sms.Account},
	} {
		want.ProviderID, want.Key = "0A1", pt.Key
		fields += "&messageId=0A1&msisdn=14155550100&client-ref=" + pt.Key.String()
		pt.Receives(t, p, pt.Post(fields), "", pt.Receipts(want))
		pt.Receives(t, p, pt.Post(""), fields, pt.Receipts(want))
	}
	pt.Receives(t, p, pt.Post(""), `{"messageId":"0A1","status":"delivered"}`, pt.Receipts(sms.Receipt{ProviderID: "0A1", State: sms.Delivered}))
}

// The vectors are from the tests of Vonage's PHP SDK.
func TestSignedReply(t *testing.T) {
	const fields = "message-timestamp=2013-11-21+15:27:30&messageId=020000001B0FE827&msisdn=14843472194" +
		"&text=Test+again&timestamp=1385047698&to=13239877404&type=text"
	for method, signature := range map[string]string{
		"md5hash": "d2e7b1dc968737c5998ad624e02f90b7",
		"sha256":  "DDB8397C2B90AAC7F3882D306475C9A5058C92322EEF43C92B298B6E0FC0D330",
	} {
		s := settings(pt.Serve(t, parts("0")).URL)
		s.SignatureSecret, s.SignatureMethod = "my_secret_key_for_testing", method
		p, genuine := pt.Open(t, s, pt.Env(t)), fields+"&sig="+signature
		pt.Receives(t, p, pt.Post(genuine), "",
			pt.Replies(sms.Reply{ProviderID: "020000001B0FE827", From: "+14843472194", To: "13239877404", Text: "Test again"}))
		for _, forged := range []string{fields, strings.Replace(genuine, "Test+again", "STOP", 1), genuine + "&status=failed"} {
			if err := pt.Refuses(t, p, pt.Post(""), forged); !errors.Is(err, provider.ErrForged) {
				t.Errorf("%s: %v", forged, err)
			}
		}
	}
}
