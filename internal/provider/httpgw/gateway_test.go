package httpgw_test

import (
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"smsd/internal/config"
	"smsd/internal/provider"
	pt "smsd/internal/provider/providertest"
	"smsd/internal/sms"
)

const secret = `api/key+"&123`

func parse(url, keys string) (*config.Config, error) {
	text := fmt.Sprintf("[[provider]]\ntype = \"http\"\nrate = \"unlimited\"\nurl = %q\n%s", url, keys)
	return config.Parse(text, "config.toml", config.NeedAll)
}

func settings(t testing.TB, url, keys string) provider.Settings {
	t.Helper()
	c, err := parse(url, keys)
	if err != nil {
		t.Fatal(err)
	}
	return c.Providers[0].Settings
}

// send returns what a gateway with these keys gets, and the outcome.
func send(t *testing.T, keys string, env provider.Env, req provider.Request, answer pt.Answer) (pt.Call, sms.Outcome) {
	t.Helper()
	fake := pt.Serve(t, answer)
	outcome := pt.Open(t, settings(t, fake.URL+"/send?v=2", keys), env).Send(t.Context(), req)
	return fake.Only(t), outcome
}

func TestConformance(t *testing.T) {
	fromValues := func(encoded string) (pt.Message, error) {
		v, err := url.ParseQuery(encoded)
		return pt.Message{Key: v.Get("id"), To: sms.Phone(v.Get("to")), From: v.Get("from"), Text: v.Get("text")}, err
	}
	for _, form := range []struct {
		keys, method, contentType string
		read                      func(pt.Call) (pt.Message, error)
	}{
		{"", "POST", "application/json", func(call pt.Call) (pt.Message, error) {
			var v map[string]string
			err := json.Unmarshal([]byte(call.Body), &v)
			return pt.Message{Key: v["id"], To: sms.Phone(v["to"]), From: v["from"], Text: v["text"]}, err
		}},
		{`format = "form"`, "POST", "application/x-www-form-urlencoded", func(call pt.Call) (pt.Message, error) { return fromValues(call.Body) }},
		{`method = "GET"`, "GET", "", func(call pt.Call) (pt.Message, error) { return fromValues(call.URL.RawQuery) }},
	} {
		t.Run(form.method+" "+form.contentType, func(t *testing.T) {
			t.Parallel()
			pt.Run(t, pt.Gateway{
				Settings: func(url string) provider.Settings {
					return settings(t, url+"/send?key=query-secret", form.keys+"\nheaders = { Authorization = 'Bearer "+secret+"' }")
				},
				Secrets: []string{secret, url.QueryEscape(secret), `api\/key+\"&123`, "query-secret"},
				Read: func(call pt.Call) (pt.Message, error) {
					if call.Method != form.method || call.Header.Get("Content-Type") != form.contentType ||
						call.Header.Get("Authorization") != "Bearer "+secret || call.URL.Query().Get("key") != "query-secret" {
						return pt.Message{}, fmt.Errorf("%s %s %v", call.Method, call.URL, call.Header)
					}
					return form.read(call)
				},
				Accept:        pt.Answer{Status: 202, Body: `{"id":"id-1"}`},
				AcceptsAny2xx: true,
				Refusals: []pt.Refusal{
					{Answer: pt.Answer{Status: 400}, Class: sms.Permanent, Reason: "HTTP 400"},
					{Answer: pt.Answer{Status: 422}, Class: sms.Permanent, Reason: "HTTP 422"},
					{Answer: pt.Answer{Status: 429}, Class: sms.Throttled, Reason: "HTTP 429"},
					{Answer: pt.Answer{Status: 301}, Class: sms.Account, Reason: "HTTP 301"},
					{Answer: pt.Answer{Status: 599}, Class: sms.Transient, Reason: "HTTP 599"},
				},
				Acknowledgement: pt.Answer{Status: 200},
			})
		})
	}
}

func TestBodies(t *testing.T) {
	const nested = `body = '''{"m": [{"to": "{{to_digits}}", "text": "Acme: {{ text }}"}], "u": "{{unicode}}", "n": 1.50, "tags": [],
		"options": {"ttl": "{{validity_minutes}}"}, "hook": "{{callback_url}}?r={{id}}"}'''`
	plain := provider.Request{Key: sms.Key{ID: 1, Nonce: 10}, To: "+14155550100", Text: "Hi"}
	expiring := plain
	expiring.Text, expiring.Validity = "你好", 20*time.Second
	for _, c := range []struct {
		keys, callback string
		req            provider.Request
		want           string
	}{
		{"", "", plain, `{"id":"1-a","to":"+14155550100","from":"","text":"Hi"}`},
		{`fields = { n = "{{to}}", m = "{{text}}", key = "k" }`, "", plain, `{"key":"k","m":"Hi","n":"+14155550100"}`},
		{nested, "", plain, `{"m":[{"to":"14155550100","text":"Acme: Hi"}],"u":false,"n":1.50,"tags":[]}`},
		{nested, "/cb", expiring, `{"m":[{"to":"14155550100","text":"Acme: 你好"}],"u":true,"n":1.50,"tags":[],"options":{"ttl":1},"hook":"/cb?r=1-a"}`},
	} {
		if call, _ := send(t, c.keys, provider.Env{CallbackURL: c.callback}, c.req, pt.Answer{}); call.Body != c.want {
			t.Errorf("got  %s\nwant %s", call.Body, c.want)
		}
	}
}

func TestHeaders(t *testing.T) {
	req := pt.Request("hello")
	req.From = "Acme\r\nX-Injected: yes"
	for idempotent, key := range map[bool]string{true: pt.Key.String(), false: ""} {
		keys := "username = 'me'\npassword = 'pw'\nheaders = { X-From = '{{from}}' }"
		call, _ := send(t, keys, provider.Env{Idempotent: idempotent}, req, pt.Answer{})
		user, password, _ := call.BasicAuth()
		if call.Header.Get("Idempotency-Key") != key || user != "me" || password != "pw" ||
			!strings.HasPrefix(call.Header.Get("X-From"), "Acme") || call.Header.Get("X-Injected") != "" {
			t.Errorf("headers = %v", call.Header)
		}
	}
}

func TestReplies(t *testing.T) {
	const (
		byStatus  = "reply = { status = 'ok', success = ['true'], code = 'error.code', permanent = ['E1*'], account = ['HTTP 422', '7'] }"
		byAbsence = "reply = { status = 'error', success = [''], opted_out = ['Blocked*'] }"
		byCode    = "reply = { code = 'code', throttled = ['9'] }"
		byPattern = `reply = { pattern = '^(?<word>OK|ERR) (?<n>\d+)', status = 'word', success = ['OK'], id = 'n', code = 'n', bad_sender = ['4'] }`
	)
	for _, c := range []struct {
		keys   string
		status int
		body   string
		class  sms.Class
		want   string // the id or the reason
	}{
		{"", 200, "\uFEFF" + `{"id": 12345678901234567890}`, sms.Accepted, "12345678901234567890"},
		{byStatus, 200, `{"ok":true,"id":"a"}`, sms.Accepted, "a"},
		{byStatus, 200, `{"ok":false,"error":{"code":"E12"}}`, sms.Permanent, "E12"},
		{byStatus, 200, `{"error":{"code":7}}`, sms.Account, "7"},
		{byStatus, 200, `{"ok":false,"error":{"code":"E2"}}`, sms.Transient, "error E2"},
		{byStatus, 200, `{"ok":false}`, sms.Transient, "error false"},
		{byStatus, 200, `{}`, sms.InDoubt, "unreadable reply"},
		{byStatus, 422, `{}`, sms.Account, "HTTP 422"},
		{byStatus, 400, `{"error":{"code":"E2"}}`, sms.Permanent, "HTTP 400 E2"},
		{byStatus, 500, `{"error":{"code":"E12"}}`, sms.Permanent, "E12"},
		{byAbsence, 200, `{"id":"a"}`, sms.Accepted, "a"},
		{byAbsence, 200, `<html>`, sms.InDoubt, "unreadable reply"},
		{byAbsence, 200, `{"error":"Blocked by +8613900000000"}`, sms.OptedOut, "Blocked"},
		{byAbsence, 200, `{"error":"8613900000000"}`, sms.Transient, "error in the reply"},
		{byCode, 200, `{"code":0,"id":"a"}`, sms.Accepted, "a"},
		{byCode, 200, `{"code":9}`, sms.Throttled, "9"},
		{byPattern, 200, "\nOK 4\n", sms.Accepted, "4"},
		{byPattern, 200, "ERR 4", sms.Account, "4"},
		{byPattern, 200, "Welcome", sms.InDoubt, "unreadable reply"},
	} {
		_, got := send(t, c.keys, provider.Env{}, pt.Request("hello"), pt.Answer{Status: c.status, Body: c.body})
		if got.Class != c.class || (got.Reason != c.want && !slices.Equal(got.IDs, []string{c.want})) {
			t.Errorf("%d %s gave %+v, want %s %q", c.status, c.body, got, c.class, c.want)
		}
	}
}

func TestBadSettings(t *testing.T) {
	const good = "http://127.0.0.1:1/"
	for _, c := range [][3]string{
		{"", "", "url is required"},
		{"me:hunter2@gateway/send", "", "url must be a URL"},
		{good + "?key=hunter2#x", "", "url must have %20"},
		{good + "?to={{to}}", "", "url takes no placeholders"},
		{good, "method = 'DELETE'", ":5: method must be"},
		{good, "format = 'xml'", "format must be"},
		{good, "fields = { to = 'phone', text = 'message' }", "fields must use {{text}}"},
		{good, "fields = { to = '{{phone}}' }", "unknown placeholder {{phone}}"},
		{good, `body = '{"text": {{text}}}'`, "body must be valid JSON"},
		{good, "body = '{}'\nmethod = 'GET'", "body is JSON"},
		{good, `headers = { Key = "hunter2\n" }`, "headers has a character"},
		{good, "headers = { Text = '{{text}}' }", "headers cannot carry"},
		{good, "[provider.reply]\nstatus = 's'", ":6: reply.status needs"},
		{good, "reply = { success = ['0'] }", "reply.success needs"},
		{good, "reply = { pattern = '(' }", "not a regular expression"},
		{good, "reply = { pattern = 'OK', code = 'n' }", "has no group"},
		{good, "reply = { permanent = ['1'], account = ['1'] }", "listed twice"},
	} {
		if _, err := parse(c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gave %v", c, err)
		}
	}
}

func TestCallbacks(t *testing.T) {
	p := pt.Open(t, settings(t, pt.Serve(t, pt.Answer{}).URL, "reply = { opted_out = ['dnd'] }"), provider.Env{})
	key := pt.Key.String()
	delivered := sms.Receipt{ProviderID: "a", State: sms.Delivered}
	stop := sms.Reply{From: "+14155550100", Text: "STOP"}
	for body, want := range map[string]provider.Inbound{
		`{"id":"a","status":"delivered"}`:                                            pt.Receipts(delivered),
		`id=a&status=DELIVERED`:                                                      pt.Receipts(delivered),
		`{"id":"a","status":"queued","from":"Acme","text":"x"}`:                      pt.Receipts(sms.Receipt{ProviderID: "a", State: sms.Sent}),
		`{"id":"a","status":"undelivered"}`:                                          pt.Receipts(sms.Receipt{ProviderID: "a", State: sms.Undelivered, Reason: "not delivered"}),
		`{"id":"a","status":"failed","error":"dnd"}`:                                 pt.Receipts(sms.Receipt{ProviderID: "a", State: sms.Undelivered, Reason: "dnd", Fault: sms.OptedOut}),
		`{"id":"a","ref":"` + key + `","status":"delivered"}`:                        pt.Receipts(sms.Receipt{ProviderID: "a", Key: pt.Key, State: sms.Delivered}),
		`{"id":"` + key + `","status":"delivered"}`:                                  pt.Receipts(sms.Receipt{ProviderID: key, Key: pt.Key, State: sms.Delivered}),
		`{"id":"007-AB","status":"delivered"}`:                                       pt.Receipts(sms.Receipt{ProviderID: "007-AB", State: sms.Delivered}),
		`{"from":"+14155550100","text":"STOP"}`:                                      pt.Replies(stop),
		`{"from":14155550100,"text":"STOP","status":"received"}`:                     pt.Replies(stop),
		`from=+14155550100&text=STOP`:                                                pt.Replies(stop),
		`[{"id":"a","status":"delivered"}, 7, {"from":"14155550100","text":"STOP"}]`: {Receipts: []sms.Receipt{delivered}, Replies: []sms.Reply{stop}},
	} {
		pt.Receives(t, p, pt.Post(""), body, want)
	}
	for _, body := range []string{`{"status":"delivered"}`, `{"id":"a"}`, `{"from":"nobody","text":"STOP"}`} {
		_ = pt.Refuses(t, p, pt.Post(""), body)
	}
}
