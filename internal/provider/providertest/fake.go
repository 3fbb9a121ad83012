// Package providertest is the conformance suite that every HTTP gateway passes,
// and the loopback fake that it runs against.
package providertest

import (
	"cmp"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"smsd/internal/provider"
	"smsd/internal/sms"
)

// The values that the suite sends with.
const (
	To           = sms.Phone("+8613900000000")
	From         = "Acme"
	TemplateCode = "T100"
	CallbackURL  = "https://smsd.invalid/callbacks/main/callback-token"
)

// Key is the key of the suite's messages.
var Key = sms.Key{ID: 42, Nonce: 987654321}

// Text fills the one approved template, whose placeholder is called note.
func Text(note string) string { return "Note: " + note + "." }

// Env is what the suite opens a gateway with.
func Env(t testing.TB) provider.Env {
	t.Helper()
	text, err := sms.ParseTemplate(Text("{{note}}"))
	if err != nil {
		t.Fatal(err)
	}
	return provider.Env{
		Timeout: 10 * time.Second, Concurrency: 8, CallbackURL: CallbackURL,
		Templates: map[string]provider.Template{"note": {Code: TemplateCode, Text: text}},
	}
}

// Request is a message that every gateway can send.
func Request(note string) provider.Request {
	return provider.Request{Key: Key, To: To, From: From, Text: Text(note), Template: "note"}
}

// Open validates and opens settings, until the test ends.
func Open(t testing.TB, settings provider.Settings, env provider.Env) provider.Provider {
	t.Helper()
	if err := settings.Validate(); err != nil {
		t.Fatal(err)
	}
	p, err := settings.Open(env)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := p.Close(); err != nil {
			t.Error(err)
		}
	})
	return p
}

// Answer is a fake's reply to every request.
type Answer struct {
	Status int // 200 unless set
	Header map[string]string
	Body   string
}

func (a Answer) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	for name, value := range a.Header {
		w.Header().Set(name, value)
	}
	w.WriteHeader(cmp.Or(a.Status, http.StatusOK))
	_, _ = io.WriteString(w, a.Body) // the client may hang up on a huge one
}

// Call is a request that a fake received.
type Call struct {
	*http.Request
	Body string
}

// Fake is a server on loopback that remembers its requests.
type Fake struct {
	*httptest.Server
	mu    sync.Mutex
	calls []Call
}

// Serve starts a fake, until the test ends.
func Serve(t testing.TB, answer http.Handler) *Fake {
	f := &Fake{}
	f.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			t.Error(err)
		}
		f.mu.Lock()
		f.calls = append(f.calls, Call{r, string(body)})
		f.mu.Unlock()
		answer.ServeHTTP(w, r)
	}))
	t.Cleanup(f.Close)
	return f
}

// Calls returns the requests so far.
func (f *Fake) Calls() []Call {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.calls
}

// Only returns the request, and fails the test unless there was exactly one.
func (f *Fake) Only(t testing.TB) Call {
	t.Helper()
	calls := f.Calls()
	if len(calls) != 1 {
		t.Fatalf("the gateway got %d requests, want 1", len(calls))
	}
	return calls[0]
}

// Post is a callback as smsd's server sees it behind a proxy.
func Post(query string) *http.Request {
	return httptest.NewRequest(http.MethodPost, strings.TrimSuffix("http://127.0.0.1/callbacks/main/callback-token?"+query, "?"), nil)
}

// Receives checks what a provider makes of a callback.
func Receives(t testing.TB, p provider.Provider, r *http.Request, body string, want provider.Inbound) {
	t.Helper()
	got, err := p.(provider.Receiver).ParseCallback(r, []byte(body))
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("callback %s %s\n got %+v, %v\nwant %+v", r.URL.RawQuery, body, got, err, want)
	}
}

// Refuses returns the error for a callback, which must yield nothing.
func Refuses(t testing.TB, p provider.Provider, r *http.Request, body string) error {
	t.Helper()
	got, err := p.(provider.Receiver).ParseCallback(r, []byte(body))
	if err == nil || len(got.Receipts)+len(got.Replies) > 0 {
		t.Errorf("callback %.80q gave %+v, %v; want only an error", body, got, err)
	}
	return err
}

// Receipts is an Inbound of receipts alone.
func Receipts(receipts ...sms.Receipt) provider.Inbound { return provider.Inbound{Receipts: receipts} }

// Replies is an Inbound of replies alone.
func Replies(replies ...sms.Reply) provider.Inbound { return provider.Inbound{Replies: replies} }
