package dispatch_test

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"smsd/internal/app"
	"smsd/internal/config"
	"smsd/internal/dispatch"
	"smsd/internal/outbox"
	"smsd/internal/provider"
	"smsd/internal/schedule"
	"smsd/internal/sms"
	"smsd/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// world is an outbox, a carrier and any number of daemons, all on a fake clock.
type world struct {
	*app.App // the operator's, on a connection of its own
	*carrier
	t          *testing.T
	url        string
	phones     int
	turns      atomic.Int64                   // write transactions of all daemons
	commitTime func(turn int64) time.Duration // nil is none
}

// onBoth runs a test on each database, or under -short on SQLite alone.
func onBoth(t *testing.T, settings string, test func(*testing.T, *world)) {
	t.Helper()
	t.Parallel()
	if testing.Short() {
		inBubble(t, testenv.SQLiteURL(t), settings, test)
		return
	}
	testenv.EachDatabase(t, func(t *testing.T, url string) { inBubble(t, url, settings, test) })
}

// onSQLite is for decisions made in memory, whose SQL other tests run on both,
// and for stretches of minutes, each of which costs a thousand polls.
func onSQLite(t *testing.T, settings string, test func(*testing.T, *world)) {
	t.Helper()
	if testing.Short() {
		t.Skip("not in the quick subset")
	}
	t.Parallel()
	inBubble(t, testenv.SQLiteURL(t), settings, test)
}

func inBubble(t *testing.T, url, settings string, test func(*testing.T, *world)) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{t: t, url: url, carrier: &carrier{}}
		w.App = &app.App{Store: w.open(nil)}
		w.configure(settings)
		test(t, w)
	})
}

func (w *world) open(observe func(time.Duration)) *outbox.Store {
	store := must(outbox.Open(w.t.Context(), w.url, outbox.Options{Clock: time.Now, Observe: observe}))(w.t)
	// Where the fake clock runs slower than the real one, MySQL may have hung up first.
	w.t.Cleanup(func() { store.Close() })
	return store
}

// configure changes the settings of the operator, and of daemons started later.
func (w *world) configure(settings string) {
	w.t.Helper()
	w.App = app.New(w.Store, must(config.Parse(settings, "config.toml", config.NeedProviders))(w.t))
}

func table(name string, keys ...string) string {
	return name + "\n" + strings.Join(keys, "\n") + "\n"
}

func retries(keys ...string) string { return table("[dispatch]", keys...) }

// gateway is a [[provider]] block. Nothing connects to its url: the carrier stands in.
func gateway(name, rate string, keys ...string) string {
	return table(fmt.Sprintf("[[provider]]\nname = %q\nrate = %q\ntype = 'http'\nurl = 'http://127.0.0.1:1/'", name, rate), keys...)
}

var (
	atOnce   = gateway("main", "unlimited")
	oneByOne = gateway("main", "unlimited", "concurrency = 1")
)

// daemon is a running dispatcher, with a store of its own as in another process.
type daemon struct {
	t      *testing.T
	cancel context.CancelFunc
	done   chan struct{}
	err    error
}

func (w *world) start() *daemon { return w.startWith(dispatch.Options{}) }

func (w *world) startWith(options dispatch.Options) *daemon {
	providers := map[string]provider.Provider{}
	for _, p := range w.Config.Providers {
		providers[p.Name] = line{w.carrier, p.Name}
	}
	ctx, cancel := context.WithCancel(w.t.Context())
	d := &daemon{t: w.t, cancel: cancel, done: make(chan struct{})}
	dispatcher := dispatch.New(w.open(w.countTurns(cancel)), w.Config, providers, options)
	go func() {
		defer close(d.done)
		d.err = dispatcher.Run(ctx)
	}()
	w.t.Cleanup(func() { <-d.done })
	return d
}

// countTurns also stops a daemon that spins, since the fake clock would stand still for ever.
func (w *world) countTurns(stop func()) func(time.Duration) {
	var mu sync.Mutex
	var last time.Time
	var together int
	return func(time.Duration) {
		if turn := w.turns.Add(1); w.commitTime != nil {
			time.Sleep(w.commitTime(turn))
		}
		mu.Lock()
		defer mu.Unlock()
		if now := time.Now(); !now.Equal(last) {
			last, together = now, 0
		}
		if together++; together == 500 {
			w.t.Error("the loop spins")
			stop()
		}
	}
}

func (d *daemon) stop() {
	d.t.Helper()
	d.cancel()
	check(d.t, d.wait())
}

func (d *daemon) wait() error {
	d.t.Helper()
	select {
	case <-d.done:
	case <-time.After(5 * time.Minute):
		d.t.Fatal("the daemon does not return")
	}
	return d.err
}

func (w *world) tryDrain() error {
	w.t.Helper()
	return w.startWith(dispatch.Options{Mode: dispatch.Drain}).wait()
}

func (w *world) drain() {
	w.t.Helper()
	check(w.t, w.tryDrain())
}

// queue adds n messages like the draft. Unless it says otherwise each has a phone of its own.
func (w *world) queue(n int, like sms.Draft) []int64 {
	w.t.Helper()
	messages := make([]sms.Message, n)
	for i := range messages {
		draft := like
		if w.phones++; draft.Phone == "" {
			draft.Phone = fmt.Sprintf("+1202555%04d", w.phones)
		}
		if draft.Content == "" {
			draft.Content = "hello"
		}
		messages[i] = must(w.Check(draft))(w.t)
	}
	return must(w.Queue(w.t.Context(), outbox.Request{Messages: messages}))(w.t)
}

func (w *world) queueOne(like sms.Draft) int64 { return w.queue(1, like)[0] }

var plain sms.Draft

func saying(text string) sms.Draft { return sms.Draft{Content: text} }

// in is a message of a campaign, whose text is the campaign's name.
func in(campaign string) sms.Draft { return sms.Draft{Campaign: campaign, Content: campaign} }

const (
	someone = "+12025559999"
	british = "+447400123456"
	chinese = "+8613800138000"
)

var threeParts = strings.Repeat("x", 400)

func (w *world) insert(phone, content string) {
	w.t.Helper()
	must(testenv.Connect(w.t, w.url).ExecContext(w.t.Context(), `INSERT INTO sms (phone, content) VALUES (?, ?)`, phone, content))(w.t)
}

func (w *world) change(campaign string, change app.Change) {
	w.t.Helper()
	must(w.ChangeCampaign(w.t.Context(), campaign, change))(w.t)
}

func (w *world) status() *app.Status {
	w.t.Helper()
	return must(w.Status(w.t.Context(), ""))(w.t)
}

func (w *world) message(id int64) app.Message {
	w.t.Helper()
	return must(w.Message(w.t.Context(), id))(w.t)
}

type counts = map[sms.State]int64

// expect checks both the report and the messages themselves.
func (w *world) expect(want counts) {
	w.t.Helper()
	synctest.Wait()
	reported, stored := counts(w.status().Counts), counts{}
	maps.DeleteFunc(reported, func(_ sms.State, n int64) bool { return n == 0 })
	check(w.t, w.EachMessage(w.t.Context(), outbox.Filter{}, func(m app.Message) error {
		stored[m.State]++
		return nil
	}))
	if !maps.Equal(reported, want) || !maps.Equal(stored, want) {
		w.t.Fatalf("reported %v, stored %v, want %v", reported, stored, want)
	}
}

// expectSentOnce checks that all n messages are sent, and that the carrier accepted each one once.
func (w *world) expectSentOnce(n int) {
	w.t.Helper()
	w.expect(counts{sms.Sent: int64(n)})
	accepted := w.calls().answered(sms.Accepted)
	equal(w.t, "accepted requests", len(accepted), n)
	equal(w.t, "accepted messages", len(accepted.perMessage()), n)
}

func (w *world) expectMessage(id int64, state sms.State, attempts int) {
	w.t.Helper()
	if m := w.message(id); m.State != state || m.Attempts != attempts {
		w.t.Errorf("message %d is %s after %d attempts, want %s after %d", id, m.State, m.Attempts, state, attempts)
	}
}

type waits = map[schedule.Wait]int64

func (w *world) expectWaiting(want waits) {
	w.t.Helper()
	synctest.Wait()
	got := waits{}
	for _, waiting := range w.status().Waiting {
		got[waiting.Reason] = waiting.Messages
	}
	if !maps.Equal(got, want) {
		w.t.Errorf("waiting: got %v, want %v", got, want)
	}
}

// expectProvider checks the first provider.
func (w *world) expectProvider(state app.ProviderState, reason string) {
	w.t.Helper()
	synctest.Wait()
	if p := w.status().Providers[0]; p.State != state || !strings.Contains(p.Reason, reason) {
		w.t.Errorf("provider %s is %s (%s), want %s (%s)", p.Name, p.State, p.Reason, state, reason)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func between[T ~int | ~int64](t *testing.T, what string, got, least, most T) {
	t.Helper()
	if got < least || got > most {
		t.Errorf("%s: got %v, want %v to %v", what, got, least, most)
	}
}
