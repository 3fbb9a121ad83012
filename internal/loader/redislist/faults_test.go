package redislist

import (
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"smsd/internal/testenv"
)

func drain(t *testing.T, m *mover) {
	for must(m.move(t.Context())) {
		continue
	}
}

// The two daemons disagree about one item, as they may while settings change.
func TestAStalledDaemonWakesAfterRecovery(t *testing.T) {
	for _, stalledHasRegion := range []bool{true, false} {
		for _, stallsAfterCommit := range []bool{true, false} {
			t.Run(fmt.Sprintf("region=%t,committed=%t", stalledHasRegion, stallsAfterCommit), func(t *testing.T) {
				ctx, s, database := t.Context(), startRedis(t), testenv.SQLiteURL(t)
				strict, lenient := newApp(t, database), newAppIn(t, database, "US")
				stalled, other := newMover(t, strict, s), newMover(t, lenient, s)
				if stalledHasRegion {
					stalled, other = other, stalled
				}
				s.push(item("one"), `{"phone":"2025550199","content":"local"}`, item("two"))

				b := must(stalled.list.take(ctx, batchItems))
				if stallsAfterCommit {
					must(stalled.queue(ctx, b))
				}
				drain(t, other)
				s.push(item("later"))
				must(other.list.take(ctx, batchItems))
				if must(stalled.list.close(ctx, b, must(stalled.queue(ctx, b)))) {
					t.Error("the stalled daemon closed a batch that was no longer its own")
				}
				drain(t, stalled)

				want, wantDead := []string{"one", "local", "two", "later"}, 0
				if stalledHasRegion && !stallsAfterCommit { // the one without a region had the last word
					want, wantDead = []string{"one", "two", "later"}, 1
				}
				wantStored(t, strict, want...)
				if n := s.length(deadKey); n != wantDead {
					t.Errorf("%d dead letters, want %d", n, wantDead)
				}
			})
		}
	}
}

func TestALiveDaemonKeepsItsBatch(t *testing.T) {
	s, a := startRedis(t), newApp(t, testenv.SQLiteURL(t))
	owner, other := newMover(t, a, s), newMover(t, a, s)
	owner.list.patience, other.list.patience = time.Hour, time.Hour
	s.push(item("mine"))
	must(owner.list.take(t.Context(), batchItems)) // and the reply is lost
	if _, err := other.move(t.Context()); !errors.Is(err, errWait) {
		t.Errorf("the other daemon got %v, want it to wait", err)
	}
	drain(t, owner)
	wantStored(t, a, "mine")
}

func TestABlockedDaemonRecoversADeadOnesBatch(t *testing.T) {
	s, a := startRedis(t), newApp(t, testenv.SQLiteURL(t))
	run(t, a, s.addr, io.Discard)
	s.awaitBlocked()
	must(s.RPush(t.Context(), batchKey, fmt.Sprint(time.Now().UnixMilli(), " dead 1"), item("orphan")).Result())
	s.awaitEmpty()
	wantStored(t, a, "orphan")
}

func TestABatchOlderThanTheOutboxRemembersIsNotQueued(t *testing.T) {
	s, a := startRedis(t), newApp(t, testenv.SQLiteURL(t))
	must(s.RPush(t.Context(), batchKey, fmt.Sprint(time.Now().Add(-keepFor).UnixMilli(), " dead 1"), item("old")).Result())
	drain(t, newMover(t, a, s))
	wantStored(t, a)
	if letters := s.deadLetters(); len(letters) != 1 || letters[0].Reason != errStale.Error() {
		t.Errorf("dead letters: %v", letters)
	}
}

func TestAFailedCommitQueuesOnce(t *testing.T) {
	for name, cut := range map[string]func(*testenv.Proxy) <-chan struct{}{
		"that was lost": (*testenv.Proxy).CutBeforeCommit, "that was made": (*testenv.Proxy).CutAfterCommit,
	} {
		t.Run(name, func(t *testing.T) {
			database := must(url.Parse(testenv.MySQLURL(t)))
			proxy := testenv.NewProxy(database.Host)
			t.Cleanup(proxy.Close)
			database.Host = proxy.Addr()
			s, a, log := startRedis(t), newApp(t, database.String()), make(lines, 10)
			cut(proxy)
			texts, items := numbered(50)
			s.push(items...)
			run(t, a, s.addr, log)
			if line := log.next(t); !strings.Contains(line, "cannot take messages") {
				t.Fatalf("logged %s", line)
			}
			s.awaitEmpty()
			wantStored(t, a, texts...)
		})
	}
}

func TestNothingIsLostOrDoubledByCrashes(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, database string) {
		t.Parallel()
		s, a := startRedis(t), newApp(t, database)
		network := testenv.NewProxy(s.addr)
		t.Cleanup(network.Close)
		var daemons []*testenv.Process
		startDaemons := func() {
			for _, d := range daemons {
				d.Kill()
			}
			daemons = nil
			for range 2 {
				cmd := exec.Command(must(os.Executable()))
				cmd.Env = append(os.Environ(), "TEST_DAEMON_DATABASE="+database, "TEST_DAEMON_REDIS="+network.Addr())
				cmd.Stderr = os.Stderr
				d := must(testenv.StartProcess(cmd))
				t.Cleanup(d.Kill)
				daemons = append(daemons, d)
			}
		}
		faults := []func(){
			startDaemons,
			func() { s.process.Kill(); s.start() },
			func() { network.Cut(); network.Restore() },
		}

		rounds, each := 9, 2500
		if testing.Short() {
			rounds, each = 3, 1100
		}
		texts, items := numbered(rounds * each)
		startDaemons()
		for round := range rounds {
			s.push("bad")
			s.push(items[round*each:][:each]...)
			eventually(t, "the daemons are at work", func() bool { return s.length(listName) < each })
			time.Sleep(time.Duration(round) * 3 * time.Millisecond) // so that each fault meets another step
			faults[round%len(faults)]()
		}
		s.awaitEmpty()
		wantStored(t, a, texts...)
		if n := s.length(deadKey); n != rounds {
			t.Errorf("%d dead letters, want %d", n, rounds)
		}
	})
}
