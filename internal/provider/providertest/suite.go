package providertest

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"smsd/internal/provider"
	"smsd/internal/sms"
)

// Gateway describes a gateway and the service behind it.
type Gateway struct {
	// Settings returns settings that reach url and nothing else.
	Settings func(url string) provider.Settings
	Secrets  []string
	// Read checks a send's credentials, signature and fields as the service does.
	Read func(Call) (Message, error)
	// Accept takes a message under the id "id-1".
	Accept   Answer
	Refusals []Refusal
	// AcceptsAny2xx is set where the status alone means success.
	AcceptsAny2xx bool
	// Validity is what a send says of 90 seconds left, if the service takes that.
	Validity string
	// IsCheck confirms that a request only tests the credentials, and CheckOK
	// answers it. Both are empty if Check makes no request.
	IsCheck func(Call) error
	CheckOK Answer
	// Acknowledgement is the answer to a stored callback.
	Acknowledgement Answer
}

// Message is what a service read from a request.
type Message struct {
	Key      string
	To       sms.Phone
	From     string
	Text     string
	Validity string
}

// Refusal is one of a service's errors and what it must be sorted as.
type Refusal struct {
	Answer Answer
	Class  sms.Class
	Scope  sms.Scope
	Reason string
}

// shortTimeout is for the cases that must run out of time.
const shortTimeout = 250 * time.Millisecond

// Run checks a gateway against the contract.
func Run(t *testing.T, g Gateway) {
	for name, test := range map[string]func(*testing.T){
		"texts arrive unchanged":        g.texts,
		"validity":                      g.validity,
		"refusals":                      g.refusals,
		"bare statuses":                 g.statuses,
		"nothing listens":               g.nothingListens,
		"timeout before the write":      g.timeoutBeforeWrite,
		"no whole reply":                g.noReply,
		"unreadable 2xx":                g.unreadable,
		"connection closed while idle":  g.closedWhileIdle,
		"secrets stay out of outcomes":  g.secrets,
		"many at once":                  g.concurrent,
		"check sends nothing":           g.check,
		"garbled callbacks are refused": g.callbacks,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t)
		})
	}
}

func (g Gateway) open(t *testing.T, url string) provider.Provider {
	return Open(t, g.Settings(url), Env(t))
}

// send checks the class, and that the outcome is fit to store and log.
func (g Gateway) send(t *testing.T, p provider.Provider, req provider.Request, want sms.Class) sms.Outcome {
	t.Helper()
	got := p.Send(context.Background(), req)
	if got.Class != want || (got.Reason == "") != (want == sms.Accepted) {
		t.Errorf("got %+v, want %s", got, want)
	}
	if len(got.Detail) > 400 || strings.Contains(got.Reason, To.Digits()) {
		t.Errorf("the detail is too long, or the reason has the number: %+v", got)
	}
	g.noSecrets(t, got.Reason+" "+got.Detail)
	return got
}

// sendOnce sends to a new fake, which must get exactly one request.
func (g Gateway) sendOnce(t *testing.T, answer http.Handler, want sms.Class) sms.Outcome {
	t.Helper()
	fake := Serve(t, answer)
	got := g.send(t, g.open(t, fake.URL), Request("hello"), want)
	fake.Only(t)
	return got
}

func (g Gateway) noSecrets(t *testing.T, text string) {
	t.Helper()
	for _, secret := range append([]string{"callback-token"}, g.Secrets...) {
		if strings.Contains(text, secret) {
			t.Errorf("%q has the secret %q", text, secret)
		}
	}
}

func (g Gateway) read(t *testing.T, call Call) Message {
	t.Helper()
	message, err := g.Read(call)
	if err != nil {
		t.Errorf("the service would refuse the request: %v", err)
	}
	return message
}

func (g Gateway) texts(t *testing.T) {
	for _, note := range []string{
		"hello", `a&b=c "d" \e <f> 100% +1 #2 ~*'`, "one\r\nX-Injected: two\n\nthree\t", "您的订单 🎉 é\u2028",
		"{{to}} ${HOME} %d %41", strings.Repeat("long ", 300),
	} {
		fake := Serve(t, g.Accept)
		got := g.send(t, g.open(t, fake.URL), Request(note), sms.Accepted)
		if !slices.Equal(got.IDs, []string{"id-1"}) {
			t.Errorf("ids = %q", got.IDs)
		}
		want := Message{Key: Key.String(), To: To, From: From, Text: Text(note)}
		if message := g.read(t, fake.Only(t)); message != want {
			t.Errorf("the service read %+v, want %+v", message, want)
		}
	}
}

func (g Gateway) validity(t *testing.T) {
	fake, req := Serve(t, g.Accept), Request("hello")
	req.Validity = 90 * time.Second
	g.send(t, g.open(t, fake.URL), req, sms.Accepted)
	if got := g.read(t, fake.Only(t)).Validity; got != g.Validity {
		t.Errorf("validity = %q, want %q", got, g.Validity)
	}
}

func (g Gateway) refusals(t *testing.T) {
	untested := []sms.Class{sms.Permanent, sms.Transient, sms.Throttled, sms.Account}
	for _, want := range g.Refusals {
		got := g.sendOnce(t, want.Answer, want.Class)
		if got.Scope != want.Scope || got.Reason != want.Reason || len(got.IDs) > 0 {
			t.Errorf("%s\n got %+v\nwant scope %q and reason %q", want.Answer.Body, got, want.Scope, want.Reason)
		}
		untested = slices.DeleteFunc(untested, func(class sms.Class) bool { return class == want.Class })
	}
	if len(untested) > 0 {
		t.Errorf("no refusal of class %v is listed", untested)
	}
}

// statuses are what a load balancer in front of the service may answer.
func (g Gateway) statuses(t *testing.T) {
	for status, want := range map[int]sms.Class{
		302: sms.Account, 307: sms.Account, 401: sms.Account, 402: sms.Account, 403: sms.Account, 404: sms.Account,
		405: sms.Account, 408: sms.Transient, 429: sms.Throttled,
		500: sms.Transient, 502: sms.Transient, 503: sms.Transient, 504: sms.InDoubt,
	} {
		header := map[string]string{"Location": "/elsewhere", "Retry-After": "3"}
		got := g.sendOnce(t, Answer{Status: status, Header: header, Body: "<html>Sorry</html>"}, want)
		if got.Reason != "HTTP "+strconv.Itoa(status) || (got.RetryAfter == 3*time.Second) != (want == sms.Throttled) {
			t.Errorf("status %d gave %+v", status, got)
		}
	}
	g.sendOnce(t, Answer{Status: http.StatusServiceUnavailable, Body: strings.Repeat("x", 4<<20)}, sms.Transient)
}

func (g Gateway) nothingListens(t *testing.T) {
	fake := Serve(t, g.Accept)
	p := g.open(t, fake.URL)
	g.send(t, p, Request("hello"), sms.Accepted)
	fake.Close()
	g.send(t, p, Request("hello"), sms.Transient)
}

func (g Gateway) timeoutBeforeWrite(t *testing.T) {
	// The kernel completes the connection, and nothing answers the TLS handshake.
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	env := Env(t)
	env.Timeout = shortTimeout
	g.send(t, Open(t, g.Settings("https://"+listener.Addr().String()), env), Request("hello"), sms.Transient)
}

// noReply uses a connection that has worked, which is when stock clients resend.
func (g Gateway) noReply(t *testing.T) {
	for name, fail := range map[string]func(net.Conn){
		"hang":        func(c net.Conn) { _, _ = io.Copy(io.Discard, c) },
		"drop":        func(net.Conn) {},
		"not HTTP":    func(c net.Conn) { fmt.Fprint(c, "220 ready\r\n\r\n") },
		"half a head": func(c net.Conn) { fmt.Fprint(c, "HTTP/1.1 200 OK\r\nContent-") },
		"huge head":   func(c net.Conn) { fmt.Fprintf(c, "HTTP/1.1 200 OK\r\nX: %0*d\r\n\r\n", 100_000, 0) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var first sync.Once
			fake := Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				answer := hijack(t, fail)
				first.Do(func() { answer = g.Accept })
				answer.ServeHTTP(w, r)
			}))
			env := Env(t)
			env.Idempotent = true
			if name == "hang" {
				env.Timeout = 4 * shortTimeout
			}
			p := Open(t, g.Settings(fake.URL), env)
			g.send(t, p, Request("hello"), sms.Accepted)
			g.send(t, p, Request("hello"), sms.InDoubt)
			if n := len(fake.Calls()); n != 2 {
				t.Errorf("two sends made %d requests", n)
			}
		})
	}
}

func hijack(t *testing.T, use func(net.Conn)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		conn, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			t.Error(err)
			return
		}
		defer conn.Close()
		use(conn)
	})
}

func (g Gateway) unreadable(t *testing.T) {
	want := sms.InDoubt
	if g.AcceptsAny2xx {
		want = sms.Accepted
	}
	for _, answer := range []http.Handler{
		Answer{Status: http.StatusNoContent},
		Answer{Body: "{}"},
		Answer{Body: "<html>Welcome</html>"},
		Answer{Body: "\x00\xff\x1b[2J"},
		Answer{Body: g.Accept.Body[:len(g.Accept.Body)-1]},
		Answer{Body: strings.Repeat("[", 4<<20)},
		hijack(t, func(c net.Conn) { fmt.Fprint(c, "HTTP/1.1 200 OK\r\nContent-Length: 999\r\n\r\n{") }),
	} {
		if got := g.sendOnce(t, answer, want); len(got.IDs) > 0 {
			t.Errorf("an unreadable reply gave the ids %q", got.IDs)
		}
	}
}

func (g Gateway) closedWhileIdle(t *testing.T) {
	fake := Serve(t, g.Accept)
	p := g.open(t, fake.URL)
	const sends = 20
	for range sends {
		g.send(t, p, Request("hello"), sms.Accepted)
		fake.CloseClientConnections()
	}
	if n := len(fake.Calls()); n != sends {
		t.Errorf("%d sends made %d requests", sends, n)
	}
}

func (g Gateway) secrets(t *testing.T) {
	for _, secret := range append([]string{CallbackURL}, g.Secrets...) {
		answer := Answer{Status: http.StatusUnauthorized, Body: "not valid: " + secret}
		if got := g.sendOnce(t, answer, sms.Account); !strings.Contains(got.Detail, "not valid: ") {
			t.Errorf("the service's words are lost: %+v", got)
		}
	}
}

func (g Gateway) concurrent(t *testing.T) {
	const workers, each = 8, 25
	fake := Serve(t, g.Accept)
	p := g.open(t, fake.URL)
	var group sync.WaitGroup
	for worker := range workers {
		group.Go(func() {
			for i := range each {
				g.send(t, p, Request(fmt.Sprint(worker, "/", i)), sms.Accepted)
			}
		})
	}
	group.Wait()
	texts := map[string]bool{}
	for _, call := range fake.Calls() {
		texts[g.read(t, call).Text] = true
	}
	if len(texts) != workers*each || len(fake.Calls()) != workers*each {
		t.Errorf("%d sends made %d requests with %d texts", workers*each, len(fake.Calls()), len(texts))
	}
}

func (g Gateway) check(t *testing.T) {
	check := func(fake *Fake) (string, error) { return g.open(t, fake.URL).(provider.Checker).Check(t.Context()) }
	fake := Serve(t, g.CheckOK)
	if confirmed, err := check(fake); err != nil || confirmed == "" {
		t.Errorf("Check = %q, %v", confirmed, err)
	}
	if g.IsCheck == nil {
		if len(fake.Calls()) > 0 {
			t.Error("Check made a request")
		}
		fake.Close()
	} else {
		if err := g.IsCheck(fake.Only(t)); err != nil {
			t.Error(err)
		}
		fake = Serve(t, Answer{Status: http.StatusUnauthorized, Body: strings.Join(g.Secrets, " ")})
	}
	_, err := check(fake)
	if err == nil {
		t.Fatal("Check passed a gateway that cannot send")
	}
	g.noSecrets(t, err.Error())
}

func (g Gateway) callbacks(t *testing.T) {
	p := g.open(t, Serve(t, g.Accept).URL)
	for _, body := range []string{"", "{}", "[{}]", "null", `{"id":`, "%zz", "\x00\xff", strings.Repeat("[", 1<<20)} {
		_ = Refuses(t, p, Post(""), body)
	}
	got := httptest.NewRecorder()
	p.(provider.Receiver).Acknowledge(got)
	if want := g.Acknowledgement; got.Code != want.Status || got.Body.String() != want.Body {
		t.Errorf("acknowledged with %d %q, want %+v", got.Code, got.Body, want)
	}
}
