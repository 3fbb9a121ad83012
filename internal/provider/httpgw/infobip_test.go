package httpgw_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"smsd/internal/config"
	"smsd/internal/provider"
	pt "smsd/internal/provider/providertest"
	"smsd/internal/sms"
)

// example returns the first block in a language under a heading of the manual.
func example(t *testing.T, heading, language string) string {
	t.Helper()
	manual, err := os.ReadFile("../../../docs/providers.md")
	block := regexp.MustCompile("(?s)### " + heading + "\n.*?```" + language + "\n(.*?)```").FindSubmatch(manual)
	if block == nil {
		t.Fatalf("the manual has no %s under %s (%v)", language, heading, err)
	}
	return string(block[1])
}

// documented reads a provider from the manual, with these names and values for its ${NAME}s.
func documented(t *testing.T, heading string, namesAndValues ...string) provider.Settings {
	t.Helper()
	token := "${" + strings.ToUpper(heading) + "_CALLBACK_TOKEN}"
	text := strings.NewReplacer(append(namesAndValues, token, "0123456789abcdef0123456789")...).Replace(example(t, heading, "toml"))
	c, err := config.Parse(text, "config.toml", config.NeedAll)
	if err != nil {
		t.Fatal(err)
	}
	return c.Providers[0].Settings
}

func infobip(t *testing.T, url string) provider.Settings {
	return documented(t, "Infobip", "${INFOBIP_BASE_URL}", url, "${INFOBIP_API_KEY}", "infobip-key")
}

func infobipStatus(group string, id int) pt.Answer {
	return pt.Answer{Body: fmt.Sprintf(`{"bulkId":"b","messages":[{"messageId":"id-1","status":{"groupName":%q,"id":%d}}]}`, group, id)}
}

func TestInfobip(t *testing.T) {
	pt.Run(t, pt.Gateway{
		Settings: func(url string) provider.Settings { return infobip(t, url) },
		Secrets:  []string{"infobip-key"},
		Read: func(call pt.Call) (pt.Message, error) {
			m := gjson.Get(call.Body, "messages.0")
			if !gjson.Valid(call.Body) || call.URL.Path != "/sms/3/messages" ||
				call.Header.Get("Authorization") != "App infobip-key" || m.Get("webhooks.delivery.url").Str != pt.CallbackURL {
				return pt.Message{}, fmt.Errorf("%s %v %s", call.URL, call.Header, call.Body)
			}
			return pt.Message{
				Key: m.Get("webhooks.callbackData").Str, To: sms.Phone("+" + m.Get("destinations.0.to").Str),
				From: m.Get("sender").Str, Text: m.Get("content.text").Str, Validity: m.Get("options").Raw,
			}, nil
		},
		Accept:   infobipStatus("PENDING", 26),
		Validity: `{"validityPeriod":{"amount":1}}`,
		Refusals: []pt.Refusal{
			{Answer: infobipStatus("REJECTED", 52), Class: sms.Permanent, Reason: "52"},
			{Answer: infobipStatus("REJECTED", 10), Class: sms.OptedOut, Reason: "10"},
			{Answer: infobipStatus("REJECTED", 20), Class: sms.Throttled, Scope: sms.ScopeRecipient, Reason: "20"},
			{Answer: infobipStatus("REJECTED", 21), Class: sms.Transient, Reason: "error 21"},
			{Answer: infobipStatus("REJECTED", 23), Class: sms.InDoubt, Reason: "23"},
			{Answer: infobipStatus("REJECTED", 12), Class: sms.Account, Reason: "12"},
			{Answer: infobipStatus("REJECTED", 13), Class: sms.Account, Scope: sms.ScopeSender, Reason: "13"},
			{Answer: pt.Answer{Status: 400, Body: `{"errorCode":"E400"}`}, Class: sms.Permanent, Reason: "HTTP 400"},
		},
		Acknowledgement: pt.Answer{Status: 200},
	})
}

func TestInfobipCallbacks(t *testing.T) {
	p := pt.Open(t, infobip(t, pt.Serve(t, pt.Answer{}).URL), pt.Env(t))
	pt.Receives(t, p, pt.Post(""), `{"results":[
		{"messageId":"1","to":"14155550100","status":{"groupName":"DELIVERED","id":5},"callbackData":"`+pt.Key.String()+`"},
		{"messageId":"2","status":{"groupName":"PENDING","id":3}},
		{"messageId":"3","status":{"groupName":"REJECTED","id":10}}]}`,
		pt.Receipts(
			sms.Receipt{ProviderID: "1", Key: pt.Key, State: sms.Delivered},
			sms.Receipt{ProviderID: "2", State: sms.Sent},
			sms.Receipt{ProviderID: "3", State: sms.Undelivered, Reason: "10", Fault: sms.OptedOut}))
	pt.Receives(t, p, pt.Post(""), `{"results":[{"messageId":"4","from":"14155550100","to":"3855","text":"STOP","cleanText":""}]}`,
		pt.Replies(sms.Reply{ProviderID: "4", From: "+14155550100", To: "3855", Text: "STOP"}))
}
