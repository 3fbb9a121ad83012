package hooks

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rs/zerolog"
	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"smsd/internal/app"
	"smsd/internal/config"
	"smsd/internal/outbox"
	"smsd/internal/provider"
	"smsd/internal/sms"
	"smsd/internal/testenv"
)

const secret = "whsec_MDEyMzQ1Njc4OTAxMjM0NTY3ODkwMTIz"

func TestMain(m *testing.M) { testenv.Main(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// within waits for a channel, but not for ever.
func within[T any](t testing.TB, c <-chan T) T {
	t.Helper()
	select {
	case value := <-c:
		return value
	case <-time.After(30 * time.Second):
		t.Fatal("gave up waiting")
		panic("unreachable")
	}
}

// delivery is a request whose signature was good.
type delivery struct {
	id   string
	Type sms.EventType
	Data json.RawMessage
}

// rig is an outbox with one hook, and its receiver.
type rig struct {
	*app.App
	t          testing.TB
	deliveries chan delivery
	log        lines
	skipped    atomic.Int64 // how far the outbox's clock is ahead
}

// newRig has answer respond to each delivery. If it writes nothing, that is 200.
func newRig(t testing.TB, database string, answer func(http.ResponseWriter, *http.Request, delivery), moreSettings string) *rig {
	r := &rig{t: t, deliveries: make(chan delivery, 1<<16), log: make(lines, 100)}
	verifier := must(webhooks.NewWebhook(secret))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, err := io.ReadAll(request.Body)
		if err != nil {
			return
		}
		d := delivery{id: request.Header.Get("Webhook-Id")}
		if err := verifier.Verify(body, request.Header); err != nil {
			t.Errorf("%s: %v", body, err)
		} else if err := json.Unmarshal(body, &d); err != nil {
			t.Errorf("%s: %v", body, err)
		}
		r.deliveries <- d
		answer(w, request, d)
	}))
	t.Cleanup(server.Close)

	cfg := must(config.Parse("[[hook]]\nurl = '"+server.URL+"/hunter2'\nsecret = '"+secret+"'\n"+moreSettings, "config.toml", config.NeedAll))
	store := must(outbox.Open(t.Context(), database, outbox.Options{
		Clock: func() time.Time { return time.Now().Add(time.Duration(r.skipped.Load())) },
	}))
	t.Cleanup(func() { store.Close() })
	r.App = app.New(store, cfg)
	return r
}

func accept(http.ResponseWriter, *http.Request, delivery) {}

func refuse(w http.ResponseWriter, _ *http.Request, _ delivery) {
	w.WriteHeader(http.StatusServiceUnavailable)
}

func hang(_ http.ResponseWriter, request *http.Request, _ delivery) { <-request.Context().Done() }

// background runs a job until stop is called or the test ends.
func (r *rig) background(job func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(r.t.Context())
	var running sync.WaitGroup
	running.Go(func() { job(ctx) })
	stop = func() {
		cancel()
		running.Wait()
	}
	r.t.Cleanup(stop)
	return stop
}

func (r *rig) run(ctx context.Context) { Run(ctx, r.Store, r.Config.Hooks[0], zerolog.New(r.log)) }

// runStopped is a daemon that is told to stop as it starts.
func (r *rig) runStopped() {
	ctx, cancel := context.WithCancel(r.t.Context())
	cancel()
	r.run(ctx)
}

// cause stores n events.
func (r *rig) cause(n int) {
	var inbound provider.Inbound
	for i := range n {
		inbound.Replies = append(inbound.Replies, sms.Reply{From: "+12025550123", Text: "Reply " + strconv.Itoa(i)})
	}
	if err := r.Receive(r.t.Context(), "main", inbound); err != nil {
		r.t.Fatal(err)
	}
}

// due counts the events that are due after skipping some time, and leaves them so.
func (r *rig) due(skip time.Duration) int {
	r.skipped.Add(int64(skip))
	return len(must(r.Store.TakeEvents(r.t.Context(), r.Config.Hooks[0].Name, 10000, 0)))
}

// lines is a log that a test can wait on.
type lines chan string

func (l lines) Write(line []byte) (int, error) {
	l <- string(line)
	return len(line), nil
}
