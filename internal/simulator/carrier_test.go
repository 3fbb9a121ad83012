package simulator

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/valyala/fasthttp"
)

const person = "+447700900123"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t testing.TB, options Options) *Carrier {
	t.Helper()
	c, err := Start(options)
	must(t, err)
	t.Cleanup(c.Close)
	return c
}

func waitUntil(t *testing.T, c *Carrier, reached func(Stats) bool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	must(t, c.WaitUntil(ctx, reached))
}

type reply struct {
	status int
	header http.Header
	body   string
	err    error
}

// The standard client would repeat a request on a kept connection that is dropped.
var client = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

func call(ctx context.Context, method, address, body string) reply {
	request, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(body))
	if err != nil {
		return reply{err: err}
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Idempotency-Key", "key")
	response, err := client.Do(request)
	if err != nil {
		return reply{err: err}
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return reply{response.StatusCode, response.Header, string(text), err}
}

func send(ctx context.Context, c *Carrier) reply {
	return call(ctx, http.MethodPost, c.URL(), `{"id": "7-x", "to": "`+person+`", "from": "Acme", "text": "hi"}`)
}

func TestEveryFormOfRequestIsRecorded(t *testing.T) {
	c := start(t, Options{})
	want := Message{ID: "7-x", IdempotencyKey: "key", To: person, From: "Acme", Text: strings.Repeat("好 & \"😀\"\n", 9), Segments: 2}
	form := url.Values{"id": {want.ID}, "to": {want.To}, "from": {want.From}, "text": {want.Text}}.Encode()
	asJSON, err := json.Marshal(map[string]string{"id": want.ID, "to": want.To, "from": want.From, "text": want.Text})
	must(t, err)
	before := time.Now()
	for i, got := range []reply{
		call(t.Context(), http.MethodPost, c.URL(), string(asJSON)),
		call(t.Context(), http.MethodPost, c.URL(), form),
		call(t.Context(), http.MethodGet, c.URL()+"?"+form, ""),
	} {
		arrival := c.Arrivals()[i]
		if arrival.Message != want || !arrival.Received || arrival.At.Before(before) || arrival.At.After(time.Now()) ||
			got.body != `{"id":"`+arrival.ProviderID+`"}` {
			t.Errorf("request %d arrived as %+v and got %+v", i, arrival, got)
		}
	}
	if stats := c.Stats(); stats.Arrivals != 3 || stats.Segments != 6 || stats.Duplicates != 2 {
		t.Errorf("stats %+v", stats)
	}
	for _, body := range []string{`{"to": "1", "text": "cut`, `{"to": "1"}`, ""} {
		if got := call(t.Context(), http.MethodPost, c.URL(), body); got.status != http.StatusBadRequest {
			t.Errorf("%q got %+v", body, got)
		}
	}
}

func TestBehaviours(t *testing.T) {
	for _, test := range []struct {
		behaviour Behaviour
		answer    Answer
		status    int
		received  bool
	}{
		{Behaviour{}, Accept, 200, true},
		{Behaviour{Errors: 1}, Fail, 500, false},
		{Behaviour{Outage: true}, Unavailable, 503, false},
		{Behaviour{WrongPassword: true}, Unauthorized, 401, false},
		{Behaviour{Throttle: true, RetryAfter: 2500 * time.Millisecond}, Throttle, 429, false},
		{Behaviour{Timeouts: 1}, Timeout, 504, true},
		{Behaviour{Drops: 1}, Drop, 0, true},
		{Behaviour{Decide: func(Message) Answer { return Refuse }}, Refuse, 400, false},
	} {
		c := start(t, Options{Behaviour: test.behaviour})
		got := send(t.Context(), c)
		if arrival := c.Arrivals()[0]; got.status != test.status || arrival.Answer != test.answer || arrival.Received != test.received {
			t.Errorf("%v: got %+v, recorded %+v", test.answer, got, arrival)
		}
		if test.answer == Throttle && got.header.Get("Retry-After") != "3" {
			t.Errorf("headers %v", got.header)
		}
	}
}

func TestAnswersThatWait(t *testing.T) {
	c := start(t, Options{})
	sendUnanswered := func(b Behaviour) <-chan reply {
		c.Set(b)
		replies, before := make(chan reply, 1), c.Stats().Arrivals
		go func() { replies <- send(t.Context(), c) }()
		must(t, c.Wait(t.Context(), before+1))
		select {
		case got := <-replies:
			t.Fatalf("%+v answered at once: %+v", b, got)
		case <-time.After(20 * time.Millisecond):
		}
		return replies
	}

	withheld := sendUnanswered(Behaviour{Withhold: true})
	hung := sendUnanswered(Behaviour{Hangs: 1})
	if got := <-withheld; got.status != http.StatusOK {
		t.Errorf("once released: %+v", got)
	}
	c.Disconnect()
	if got := <-hung; got.err == nil {
		t.Errorf("a hung request got %+v", got)
	}
	sendUnanswered(Behaviour{Latency: time.Hour})
	c.Close() // must not wait out the latency
}

func TestIdempotencyKeys(t *testing.T) {
	c := start(t, Options{Behaviour: Behaviour{Idempotent: true, Drops: 1}})
	send(t.Context(), c)
	c.Set(Behaviour{Idempotent: true})
	got := send(t.Context(), c)
	if stats := c.Stats(); !strings.Contains(got.body, c.Arrivals()[0].ProviderID) || stats.Received != 1 || stats.Duplicates != 0 {
		t.Errorf("got %+v, stats %+v", got, stats)
	}
}

func TestCallbacks(t *testing.T) {
	bodies := make(chan callbackBody, 10)
	var down atomic.Bool
	sender := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body callbackBody
		if down.Swap(false) || json.NewDecoder(r.Body).Decode(&body) != nil {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		bodies <- body
	}))
	defer sender.Close()
	c := start(t, Options{CallbackURL: sender.URL, Behaviour: Behaviour{Receipts: true, EarlyReceipts: true, ReceiptDelay: time.Hour}})

	send(t.Context(), c)
	if len(bodies) != 1 || <-bodies != (callbackBody{ID: c.Arrivals()[0].ProviderID, Status: "delivered", Ref: "7-x"}) {
		t.Fatal("the answer came without the receipt ahead of it")
	}

	down.Store(true)
	c.Set(Behaviour{Receipts: true, RepeatReceipts: 1, Undelivered: 1, Stops: 1})
	send(t.Context(), c)
	waitUntil(t, c, func(s Stats) bool { return s.Receipts == 3 && s.Replies == 1 })
	got := map[callbackBody]int{}
	for range 3 {
		got[<-bodies]++
	}
	if got[callbackBody{ID: c.Arrivals()[1].ProviderID, Status: "undelivered", Ref: "7-x"}] != 2 ||
		got[callbackBody{From: person, To: "Acme", Text: "STOP"}] != 1 {
		t.Errorf("callbacks %v", got)
	}

	call(t.Context(), http.MethodPost, "http://"+c.httpAddress+"/reply", "from=123&text=START")
	if body := <-bodies; body != (callbackBody{From: "123", Text: "START"}) {
		t.Errorf("the reply is %+v", body)
	}
}

func TestControlOverHTTP(t *testing.T) {
	c := start(t, Options{Behaviour: Behaviour{Rate: 5}})
	base := "http://" + c.httpAddress
	for _, form := range []string{"outage=true&errors=5", "outage=true&nonsense=1", "latency=-1s", `{"outage": true}`} {
		if got := call(t.Context(), http.MethodPost, base+"/behaviour", form); got.status != http.StatusBadRequest || c.Behaviour().Outage {
			t.Errorf("%s: %+v", form, got)
		}
	}
	got := call(t.Context(), http.MethodPost, base+"/behaviour", "outage=true")
	if b := c.Behaviour(); !b.Outage || b.Rate != 5 || !strings.Contains(got.body, `"outage":"true"`) {
		t.Errorf("behaviour %+v, shown as %s", b, got.body)
	}
	send(t.Context(), c)
	var stats Stats
	must(t, json.Unmarshal([]byte(call(t.Context(), http.MethodGet, base+"/stats", "").body), &stats))
	if stats.Arrivals != 1 || stats.Answers[Unavailable] != 1 {
		t.Errorf("stats %+v", stats)
	}
}

func TestWaitGivesUpWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := start(t, Options{}).Wait(ctx, 1); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// BenchmarkSend is the carrier's own work for one request, without the socket.
func BenchmarkSend(b *testing.B) {
	c := start(b, Options{})
	var ctx fasthttp.RequestCtx
	ctx.Request.SetRequestURI(sendPath)
	ctx.Request.SetBodyString(`{"id":"1234-1y2p0ij32e8e7","to":"+447700900123","from":"Acme","text":"Your order A17 has shipped."}`)
	b.ReportAllocs()
	for b.Loop() {
		c.route(&ctx)
	}
}
