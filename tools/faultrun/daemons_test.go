//go:build linux

package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"smsd/internal/simulator"
	"smsd/internal/sms"
	"smsd/internal/testenv"
	"smsd/tools/internal/rig"
)

func TestEightDaemonsWithALiveImportAndLapsingLeases(t *testing.T) {
	const daemons, workers, batch, rounds = 8, 16, 500, 2
	onEachDatabase(t, simulator.Behaviour{}, func(t *testing.T, s *testSite) {
		s.config.Dispatch.Lease, s.provider().Concurrency = "3s", workers
		fleet := s.run(daemons)
		for round := range rounds {
			// Every worker is made to hold a row, so that each frozen daemon has some to lose.
			s.carrier.Set(simulator.Behaviour{Withhold: true})
			first := 2 * round * batch
			s.queue(first, batch)
			ok(t, s.awaitReceived(s.ctx, first+daemons*workers))
			frozen := fleet[2*round : 2*round+3]
			signal := func(signal syscall.Signal) {
				for _, d := range frozen {
					d.Signal(signal)
				}
			}
			ok(t, s.holdingTurn(s.ctx, func() (err error) {
				// A signal takes a moment, in which a daemon could take the turn and freeze with it.
				signal(syscall.SIGSTOP)
				for _, d := range frozen {
					for err == nil && !stopped(d.PID()) {
						err = sleep(s.ctx, time.Millisecond)
					}
				}
				return err
			}))

			s.carrier.Set(simulator.Behaviour{Latency: latency})
			var importing errgroup.Group
			importing.Go(func() error {
				return retry(s.ctx, "an import", func() error { return s.importList(s.ctx, first+batch, batch) })
			})
			s.await(`(SELECT COUNT(*) FROM sms_log WHERE state = 'unknown') >= ?`, len(frozen)*workers)
			signal(syscall.SIGCONT)
			ok(t, importing.Wait())
			s.await(`NOT EXISTS (SELECT 1 FROM sms) AND NOT EXISTS (SELECT 1 FROM sms_log WHERE state = 'unknown')`)
		}
		for _, d := range fleet {
			if !d.Running() {
				t.Errorf("a daemon exited: %v", d.Wait(s.ctx))
			}
		}
		s.finishAllSent(2 * rounds * batch)
	})
}

// stopped reports whether every thread of a process has stopped.
func stopped(pid int) bool {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/status", pid))
	return !slices.ContainsFunc(threads, func(path string) bool {
		status, _ := os.ReadFile(path)
		return !bytes.Contains(status, []byte("State:\tT"))
	})
}

func TestLowIDCommittedLateIsSent(t *testing.T) {
	s := openSite(t, smsdBinary(t), testenv.MySQLURL(t), simulator.Behaviour{})
	s.run(2)
	slow := s.begin(0, 1)
	ok(t, s.begin(1, 200).Commit())
	s.queue(201, 200)
	s.await(`(SELECT COUNT(*) FROM sms_log) = 400`)

	ok(t, slow.Commit())
	s.finishAllSent(401)
	s.await(`(SELECT content FROM sms_log ORDER BY id LIMIT 1) = ?`, rig.Text(0))
}

// answerOnce gives the first message that answer, and accepts the rest.
func answerOnce(answer simulator.Answer, retryAfter time.Duration) simulator.Behaviour {
	var given atomic.Bool
	return simulator.Behaviour{RetryAfter: retryAfter, Decide: func(simulator.Message) simulator.Answer {
		if given.Swap(true) {
			return simulator.Accept
		}
		return answer
	}}
}

func TestTroubleThatOneDaemonMeetsPausesAll(t *testing.T) {
	t.Parallel()
	const pause = 2 * time.Second
	for _, answer := range []simulator.Answer{simulator.Throttle, simulator.Unauthorized} {
		t.Run(answer.String(), func(t *testing.T) {
			onEachDatabase(t, simulator.Behaviour{}, func(t *testing.T, s *testSite) {
				s.carrier.Set(answerOnce(answer, pause))
				s.provider().Cooldown = pause.String()
				s.run(1, "--campaign", "first")
				s.run(2, "--campaign", "second")
				s.queue(0, 1, "--campaign", "first")
				s.await(`EXISTS (SELECT 1 FROM sms_hold) OR EXISTS (SELECT 1 FROM sms_log)`)
				s.queue(1, 20, "--campaign", "second")

				s.finishAllSent(21)
				arrivals := s.carrier.Arrivals()
				if gap := arrivals[1].At.Sub(arrivals[0].At); gap < pause {
					t.Errorf("%q arrived %v into a pause of %v", arrivals[1].Text, gap, pause)
				}
			})
		})
	}
}

func TestBudgetAndCapHoldAcrossDaemons(t *testing.T) {
	onEachDatabase(t, simulator.Behaviour{Latency: latency}, func(t *testing.T, s *testSite) {
		const affordable, capped = 100, 2
		s.config.Messages.Cap = "2/day"
		s.provider().Price, s.provider().Concurrency = 1, 4
		s.cli = must(s.smsd("cli"))(t)
		s.run(4)
		s.queue(1, 300, "--campaign", "dear", "--budget", "100")
		tx := must(s.db.BeginTx(s.ctx, nil))(t)
		for range 40 {
			ok(t, insert(s.ctx, tx, 0, 1))
		}
		ok(t, tx.Commit())

		s.await(`EXISTS (SELECT 1 FROM sms_campaign WHERE paused <> '') AND NOT EXISTS (SELECT 1 FROM sms_claim)
			AND (SELECT COUNT(*) FROM sms_log) >= ?`, affordable+capped)
		for _, d := range s.daemons {
			ok(t, d.Stop(s.ctx))
		}
		if stats := s.carrier.Stats(); stats.Received != affordable+capped || stats.Duplicates != capped-1 {
			t.Errorf("%d texts, %d of them to the capped person; want %d and %d", stats.Received, stats.Duplicates+1, affordable+capped, capped)
		}
	})
}

func TestImportSendSharesTheRateWithADaemonOnSQLite(t *testing.T) {
	s := openSite(t, smsdBinary(t), testenv.SQLiteURL(t), simulator.Behaviour{Latency: latency})
	e := newEvidence(800)
	e.rate = sms.Rate{Count: 200, Per: time.Second}
	s.provider().Rate = e.rate.String()
	s.queue(0, 500, "--campaign", "backlog")
	list := must(s.writeList(500, 300))(t)

	watching, stopWatching := context.WithCancel(s.ctx)
	defer stopWatching()
	var watcher sync.WaitGroup
	watcher.Go(func() { e.stalls = watchStalls(watching) })
	s.run(1, "--campaign", "backlog")
	ok(t, must(s.start(nil, "import", list, "--send"))(t).Wait(s.ctx))
	ok(t, s.awaitEmpty(s.ctx))
	stopWatching()
	watcher.Wait()

	if v := s.finish(e); v.states[sms.Sent] != e.people {
		t.Errorf("the states are %v", v.states)
	}
}
