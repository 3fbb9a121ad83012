// Package daemontest runs a real daemon against the fake carrier, for tests.
package daemontest

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"github.com/tidwall/gjson"

	"smsd/internal/config"
	"smsd/internal/daemon"
	"smsd/internal/dispatch"
	"smsd/internal/simulator"
	"smsd/internal/sms"
)

// The secrets in Settings.
const (
	Token         = "operator-secret"
	QueueToken    = "queue-secret"
	CallbackToken = "callback-secret"
)

// Settings is a config file. Start fills in DATABASE, CARRIER and SMSC. Its last table is the provider's.
const Settings = `
[database]
url = "DATABASE"
[messages]
region = "US"
[server]
listen = "127.0.0.1:0"
token = "` + Token + `"
queue_tokens = ["` + QueueToken + `"]
[[provider]]
name = "main"
rate = "unlimited"
type = "http"
url = "CARRIER"
callback_token = "` + CallbackToken + `"
`

// Callbacks is the path of the provider's callbacks in Settings.
const Callbacks = "/callbacks/main/" + CallbackToken

// With is Settings with each old text replaced by the new one that follows it.
func With(oldNew ...string) string { return strings.NewReplacer(oldNew...).Replace(Settings) }

// Daemon runs until its test ends.
type Daemon struct {
	URL     string
	Carrier *simulator.Carrier
	// Stop ends the daemon as SIGTERM does, and returns what Run did.
	Stop func() error

	t        testing.TB
	path     string
	database string
	reload   chan struct{}
	log      journal
}

// Start returns once the daemon listens.
func Start(t testing.TB, database, settings string) *Daemon {
	t.Helper()
	carrier, err := simulator.Start(simulator.Options{SMPP: "127.0.0.1:0"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(carrier.Close)
	d := &Daemon{Carrier: carrier, t: t, path: filepath.Join(t.TempDir(), "config.toml"), database: database, reload: make(chan struct{})}
	d.write(settings)
	listening, ended := make(chan string, 1), make(chan error, 1)
	options := daemon.Options{
		Config: d.Config(), Reload: d.reload, Listening: func(addr string) { listening <- addr },
		Dispatch: dispatch.Options{Log: zerolog.New(&d.log).Level(zerolog.InfoLevel)},
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(t.Context()))
	go func() { ended <- daemon.Run(ctx, options) }()
	d.Stop = sync.OnceValue(func() error {
		cancel()
		return <-ended
	})
	select {
	case addr := <-listening:
		d.URL = "http://" + addr
	case err := <-ended:
		t.Fatal(err)
	}
	carrier.SetCallbackURL(d.URL + Callbacks)
	t.Cleanup(func() {
		carrier.Set(simulator.Behaviour{})
		if err := d.Stop(); err != nil {
			t.Error(err)
		}
	})
	return d
}

func (d *Daemon) write(settings string) {
	filled := strings.NewReplacer("DATABASE", d.database, "CARRIER", d.Carrier.URL(), "SMSC", d.Carrier.SMPPAddress()).Replace(settings)
	if err := os.WriteFile(d.path, []byte(filled), 0o600); err != nil {
		d.t.Fatal(err)
	}
}

// Config reads the daemon's file.
func (d *Daemon) Config() *config.Config {
	d.t.Helper()
	cfg, err := config.Load(d.path, config.NeedAll)
	if err != nil {
		d.t.Fatal(err)
	}
	return cfg
}

// Reload rewrites the file, and returns once the daemon has taken or refused it.
func (d *Daemon) Reload(settings string) {
	d.t.Helper()
	verdicts := func() int {
		return strings.Count(d.Log(), "reloaded the settings") + strings.Count(d.Log(), "the old settings stay")
	}
	before := verdicts()
	d.write(settings)
	d.reload <- struct{}{}
	d.Await("the reload", func() bool { return verdicts() > before })
}

// Answer is a response, read whole.
type Answer struct {
	Status int // zero if there was no response
	Header http.Header
	Body   string
}

// Get reads the body at a GJSON path.
func (a Answer) Get(path string) string { return gjson.Get(a.Body, path).String() }

// Do makes a request such as "GET /v1/status" with the operator's token.
// Headers are names and values in turn, and may replace that.
func (d *Daemon) Do(route, body string, headers ...string) Answer {
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(d.t.Context(), method, d.URL+path, strings.NewReader(body))
	if err != nil {
		return Answer{Body: err.Error()}
	}
	request.Header.Set("Authorization", "Bearer "+Token)
	request.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return Answer{Body: err.Error()}
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return Answer{Body: err.Error()}
	}
	return Answer{response.StatusCode, response.Header, string(text)}
}

// Expect is Do, and fails the test on any other status.
func (d *Daemon) Expect(status int, route, body string, headers ...string) Answer {
	d.t.Helper()
	answer := d.Do(route, body, headers...)
	if answer.Status != status {
		d.t.Fatalf("%s %.200s: got %d %s, want %d", route, body, answer.Status, answer.Body, status)
	}
	return answer
}

// Queue posts one message, and returns its id.
func (d *Daemon) Queue(phone, text string) string {
	d.t.Helper()
	return d.Expect(http.StatusAccepted, "POST /v1/messages", fmt.Sprintf(`{"phone": %q, "content": %q}`, phone, text)).Get("id")
}

// AwaitState returns a message once it is in the state.
func (d *Daemon) AwaitState(id string, state sms.State) (message Answer) {
	d.t.Helper()
	d.Await(fmt.Sprintf("message %s to be %s", id, state), func() bool {
		message = d.Do("GET /v1/messages/"+id, "")
		return message.Get("state") == string(state)
	})
	return message
}

// Status reads the status report at a GJSON path.
func (d *Daemon) Status(path string) string {
	d.t.Helper()
	return d.Expect(http.StatusOK, "GET /v1/status", "").Get(path)
}

// Await polls, since all that it can see is what a client sees.
func (d *Daemon) Await(what string, happened func() bool) {
	d.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !happened(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			d.t.Fatalf("gave up waiting for %s\nstatus: %s\nlog: %.4000s", what, d.Do("GET /v1/status", "").Body, d.Log())
		}
	}
}

// Log is all that the daemon has logged.
func (d *Daemon) Log() string {
	d.log.mu.Lock()
	defer d.log.mu.Unlock()
	return d.log.lines.String()
}

type journal struct {
	mu    sync.Mutex
	lines bytes.Buffer
}

func (j *journal) Write(line []byte) (int, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.lines.Write(line)
}

// Equal fails the test, and lets it go on, if got is not want.
func Equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

// Contains fails the test, and lets it go on, if text lacks part.
func Contains(t testing.TB, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("%q is missing from %.3000s", part, text)
	}
}
