package hooks

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"smsd/internal/testenv"
)

func TestDaemonsShareABacklog(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, database string) {
		const events = 500
		r := newRig(t, database, accept, "")
		r.cause(events)
		stopOne, stopOther := r.background(r.run), r.background(r.run)
		seen := map[string]bool{}
		for range events {
			seen[within(t, r.deliveries).id] = true
		}
		stopOne()
		stopOther()
		if left := r.due(time.Hour); len(seen) != events || len(r.deliveries) != 0 || left != 0 {
			t.Errorf("%d of %d arrived, %d more than once, and %d are still stored", len(seen), events, len(r.deliveries), left)
		}
	})
}

func TestAFailureIsRetriedUnderTheSameID(t *testing.T) {
	var calls atomic.Int32
	r := newRig(t, testenv.SQLiteURL(t), func(w http.ResponseWriter, request *http.Request, d delivery) {
		if calls.Add(1) == 1 {
			refuse(w, request, d)
		}
	}, "")
	r.cause(1)
	r.background(r.run)
	if first, second := within(t, r.deliveries), within(t, r.deliveries); first.id != second.id {
		t.Errorf("the id changed from %s to %s", first.id, second.id)
	}
	for _, want := range []string{"HTTP 503", "can deliver events again"} {
		if line := within(t, r.log); !strings.Contains(line, want) {
			t.Errorf("logged %s, want %q", line, want)
		}
	}
}

func TestDelaysGrowUntilItGivesUp(t *testing.T) {
	r := newRig(t, testenv.SQLiteURL(t), refuse, "")
	r.cause(1)
	for _, tooShortToHalve := range []time.Duration{time.Second, 5 * time.Second} {
		r.runStopped()
		r.due(tooShortToHalve)
	}
	for _, delay := range []time.Duration{30 * time.Second, 2 * time.Minute, 10 * time.Minute, 30 * time.Minute, time.Hour, time.Hour} {
		r.runStopped()
		if early, onTime := r.due(delay/2), r.due(delay/2); early != 0 || onTime != 1 {
			t.Fatalf("%d due halfway through %s and %d at its end, want 0 and 1", early, delay, onTime)
		}
	}
	r.due(giveUpAfter)
	r.log = make(lines, 10)
	r.runStopped()
	if _, line := within(t, r.log), within(t, r.log); r.due(time.Hour) != 0 || !strings.Contains(line, "gave up") {
		t.Errorf("an old event should be dropped, with a line in the log: %s", line)
	}
}

func TestRedirectsAreNotFollowed(t *testing.T) {
	r := newRig(t, testenv.SQLiteURL(t), func(w http.ResponseWriter, request *http.Request, _ delivery) {
		http.Redirect(w, request, "/elsewhere", http.StatusTemporaryRedirect)
	}, "")
	r.cause(1)
	r.runStopped()
	if line := within(t, r.log); len(r.deliveries) != 1 || r.due(time.Minute) != 1 || !strings.Contains(line, "redirects are not followed") {
		t.Errorf("%d requests, and logged %s", len(r.deliveries), line)
	}
}

func TestTheURLStaysOutOfTheLog(t *testing.T) {
	r := newRig(t, testenv.SQLiteURL(t), func(http.ResponseWriter, *http.Request, delivery) { panic(http.ErrAbortHandler) }, "")
	r.cause(1)
	r.runStopped()
	if line := within(t, r.log); !strings.Contains(line, "cannot deliver events") || strings.Contains(line, "hunter2") {
		t.Errorf("logged %s", line)
	}
}

func TestADeadReceiverIsOnlyProbed(t *testing.T) {
	r := newRig(t, testenv.SQLiteURL(t), refuse, "")
	r.cause(100)
	r.runStopped()
	if tried, kept := len(r.deliveries), r.due(time.Minute); tried != narrowestWindow || kept != 100 {
		t.Errorf("tried %d and kept %d, want %d and all", tried, kept, narrowestWindow)
	}
}

func TestOneSlowEventDoesNotHoldUpTheRest(t *testing.T) {
	t.Parallel()
	r := newRig(t, testenv.SQLiteURL(t), func(w http.ResponseWriter, request *http.Request, d delivery) {
		if strings.Contains(string(d.Data), `"Reply 0"`) {
			hang(w, request, d)
		}
	}, "")
	r.cause(200)
	stop := r.background(r.run)
	for range 200 {
		within(t, r.deliveries)
	}
	stop()
	if len(r.log) != 0 {
		t.Errorf("the slow one should still have been in flight, but: %s", <-r.log)
	}
	if n := r.due(0); n != 1 {
		t.Errorf("%d events are due, want the one that the stop cut short", n)
	}
}

func TestStoppingDeliversWhatIsDue(t *testing.T) {
	r := newRig(t, testenv.SQLiteURL(t), accept, "")
	r.cause(20)
	r.runStopped()
	if got, left := len(r.deliveries), r.due(time.Hour); got != 20 || left != 0 {
		t.Errorf("%d arrived and %d are left, want 20 and 0", got, left)
	}
}

func BenchmarkRun(b *testing.B) {
	r := newRig(b, testenv.SQLiteURL(b), accept, "")
	r.cause(b.N)
	b.ResetTimer()
	r.background(r.run)
	for range b.N {
		<-r.deliveries
	}
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "events/s")
}
