package dispatch_test

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"smsd/internal/sms"
	"smsd/internal/testenv"
)

// throughProxy runs a test on MySQL, with a way to act on the network in between.
func throughProxy(t *testing.T, settings string, test func(t *testing.T, w *world, network func(func(*testenv.Proxy)))) {
	if testing.Short() {
		t.Skip("needs a database server")
	}
	t.Parallel()
	address := must(url.Parse(testenv.MySQLURL(t)))(t)
	proxy := testenv.NewProxy(address.Host)
	defer proxy.Close()
	address.Host = proxy.Addr()

	// The proxy lives outside the bubble, and so must the channels that it makes.
	actions, done := make(chan func(*testenv.Proxy)), make(chan struct{})
	defer close(actions)
	go func() {
		for act := range actions {
			act(proxy)
			done <- struct{}{}
		}
	}()
	inBubble(t, address.String(), settings, func(t *testing.T, w *world) {
		test(t, w, func(act func(*testenv.Proxy)) {
			actions <- act
			<-done
		})
	})
}

func TestOutcomesAreKeptWhileTheDatabaseIsAway(t *testing.T) {
	throughProxy(t, retries("lease = '2s'")+gateway("main", "unlimited", "concurrency = 5"), func(t *testing.T, w *world, network func(func(*testenv.Proxy))) {
		w.queue(20, plain)
		w.answer(after(200*ms, always(ok)))
		w.start()
		w.start()
		time.Sleep(100 * ms)
		network((*testenv.Proxy).Cut)
		time.Sleep(5 * second)
		equal(t, "requests", len(w.calls()), 10)
		network((*testenv.Proxy).Restore)
		time.Sleep(2 * second)
		w.expectSentOnce(20)
	})
}

func TestFailedCommitLosesAndRepeatsNothing(t *testing.T) {
	for name, cut := range map[string]func(*testenv.Proxy) <-chan struct{}{
		"it was made":     (*testenv.Proxy).CutAfterCommit,
		"it was not made": (*testenv.Proxy).CutBeforeCommit,
	} {
		t.Run(name, func(t *testing.T) {
			settings := retries("backoff = '100ms'") + gateway("main", "unlimited", "concurrency = 3", "breaker_ratio = 1", "price = 1")
			throughProxy(t, settings, func(t *testing.T, w *world, network func(func(*testenv.Proxy))) {
				w.queue(30, plain)
				w.answer(after(100*ms, when(func(c call) bool { return c.n%4 == 0 }, serverError)))
				w.start()
				for range 4 {
					time.Sleep(250 * ms)
					network(func(p *testenv.Proxy) { cut(p) })
				}
				time.Sleep(4 * second)
				w.expectSentOnce(30)
				equal(t, "cost", w.status().Cost, 30_000_000)
			})
		})
	}
}

func TestStoppingWithoutADatabaseSaysWhatIsUnrecorded(t *testing.T) {
	throughProxy(t, retries("lease = '1s'")+atOnce, func(t *testing.T, w *world, network func(func(*testenv.Proxy))) {
		w.queue(3, plain)
		w.answer(after(200*ms, always(ok)))
		d := w.start()
		time.Sleep(100 * ms)
		network((*testenv.Proxy).Cut)
		d.cancel()
		if err := d.wait(); err == nil || !strings.Contains(err.Error(), "3 outcomes could not be recorded") {
			t.Errorf("the daemon returned %v", err)
		}
		network((*testenv.Proxy).Restore)
		w.drain()
		w.expect(counts{sms.Unknown: 3})
		equal(t, "requests", len(w.calls()), 3)
	})
}
