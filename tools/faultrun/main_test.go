//go:build linux

package main

import (
	"context"
	"database/sql"
	"flag"
	"log"
	"os"
	"strings"
	"sync"
	"testing"

	"smsd/internal/simulator"
	"smsd/internal/sms"
	"smsd/internal/testenv"
	"smsd/tools/internal/rig"
)

var built func() (string, error)

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "faultrun-test-")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	built = sync.OnceValues(func() (string, error) { return rig.Build(context.Background(), dir) })
	// These tests mostly wait, so more can run at once than there are processors.
	_ = flag.Set("test.parallel", "4") // the command line may still override it
	testenv.Main(m)
}

// smsdBinary also marks the test as one of the slow ones, which run in parallel.
func smsdBinary(t *testing.T) string {
	t.Helper()
	if testing.Short() {
		t.Skip("skipped: it runs processes for seconds")
	}
	t.Parallel()
	return must(built())(t)
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		ok(t, err)
		return value
	}
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// testSite is a site that fails its test on any error.
type testSite struct {
	*site
	t   *testing.T
	ctx context.Context
}

func openSite(t *testing.T, binary, url string, b simulator.Behaviour) *testSite {
	t.Helper()
	s := must(newSite(t.Context(), binary, t.TempDir(), url, simulator.Options{Behaviour: b}))(t)
	s.provider().Timeout = patience.String()
	t.Cleanup(func() {
		s.close()
		for _, d := range s.daemons {
			if t.Failed() {
				t.Logf("%s:\n%s", d.LogPath, d.LogTail())
			}
		}
	})
	return &testSite{s, t, t.Context()}
}

func onEachDatabase(t *testing.T, b simulator.Behaviour, test func(*testing.T, *testSite)) {
	t.Helper()
	binary := smsdBinary(t)
	testenv.EachDatabase(t, func(t *testing.T, url string) { test(t, openSite(t, binary, url, b)) })
}

func (s *testSite) run(daemons int, flags ...string) (started []*rig.Daemon) {
	s.t.Helper()
	for range daemons {
		started = append(started, must(s.join(s.ctx, nil, flags...))(s.t))
	}
	return started
}

func (s *testSite) queue(first, count int, flags ...string) {
	s.t.Helper()
	ok(s.t, s.importList(s.ctx, first, count, flags...))
}

// begin inserts messages in a transaction that it leaves open.
func (s *testSite) begin(first, count int) *sql.Tx {
	s.t.Helper()
	tx := must(s.db.BeginTx(s.ctx, nil))(s.t)
	ok(s.t, insert(s.ctx, tx, first, count))
	return tx
}

// await waits until an SQL condition is true.
func (s *testSite) await(condition string, args ...any) {
	s.t.Helper()
	ok(s.t, s.awaitNoRow(s.ctx, condition, `SELECT 1 FROM sms_meta WHERE NOT (`+condition+`)`, args...))
}

// finish lets the queue empty, stops the daemons, and checks the promises.
func (s *testSite) finish(e evidence) verdict {
	s.t.Helper()
	ok(s.t, s.awaitFinished(s.ctx))
	for _, d := range s.daemons {
		if d.Running() {
			ok(s.t, d.Stop(s.ctx))
		}
	}
	ok(s.t, s.gather(s.ctx, &e))
	v := e.check()
	if len(v.broken) > 0 {
		s.t.Error(strings.Join(v.broken.lines(), "\n"))
	}
	return v
}

// finishAllSent is finish for when each of that many people must have got one text, and smsd must know it.
func (s *testSite) finishAllSent(people int) {
	s.t.Helper()
	if v := s.finish(newEvidence(people)); v.states[sms.Sent] != people {
		s.t.Errorf("the states are %v, want %d sent", v.states, people)
	}
}
