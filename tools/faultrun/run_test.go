//go:build linux

package main

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"smsd/internal/simulator"
	"smsd/internal/sms"
	"smsd/internal/testenv"
)

func TestEveryFaultKeepsThePromises(t *testing.T) {
	t.Parallel()
	for database, kinds := range map[string]int{"sqlite": 13, "mysql": 16} {
		t.Run(database, func(t *testing.T) {
			binary := smsdBinary(t)
			if database == "mysql" {
				testenv.MySQLURL(t) // skips if there is no server to run
			}
			p := plan{seed: 1, database: database, messages: 6000, faults: 16, daemons: 3, rate: 500}
			r := must(p.run(t.Context(), binary, t.TempDir(), t.Logf))(t)
			t.Log("\n", r)
			if len(r.broken) > 0 {
				t.Error(strings.Join(r.broken.lines(), "\n"))
			}
			if len(r.struck) != kinds || r.barred == 0 {
				t.Errorf("%d kinds of fault and %d opt-outs, want %d and some", len(r.struck), r.barred, kinds)
			}
			for _, g := range r.gauges {
				if len(g.samples) == 0 {
					t.Errorf("no reading of %s", g.name)
				}
			}
		})
	}
}

func TestResendingIsCaughtAsDuplicates(t *testing.T) {
	binary := smsdBinary(t)
	p := plan{seed: 1, database: "sqlite", messages: 2000, faults: 3, daemons: 2, rate: 1000, resend: true, only: []string{"resets"}}
	r := must(p.run(t.Context(), binary, t.TempDir(), t.Logf))(t)
	if len(r.broken[sentTwice]) == 0 || len(r.broken[lost]) > 0 {
		t.Errorf("want duplicates and no loss, got\n%v", r)
	}
}

func TestRateIsACeilingAsDaemonsComeAndGo(t *testing.T) {
	binary := smsdBinary(t)
	rate := sms.Rate{Count: 100, Per: time.Second}
	r := must(measureRate(t.Context(), binary, filepath.Join(t.TempDir(), "trial"), "sqlite", rate, 700*time.Millisecond))(t)
	if r.peak.adjusted > ceiling(rate) || r.twice > 0 {
		t.Errorf("%d in one second at %v, and %d sent twice", r.peak.adjusted, rate, r.twice)
	}
}

func TestFileLimitStandsInForAFullDisk(t *testing.T) {
	binary := smsdBinary(t)
	disk := must(openStorage("sqlite", filepath.Join(t.TempDir(), "db"), 0))(t)
	s := openSite(t, binary, disk.url, simulator.Behaviour{Withhold: true})
	s.queue(0, 10)
	writers := []int{s.run(1)[0].PID()}
	ok(t, s.carrier.Wait(s.ctx, 10))

	ok(t, disk.setFull(true, writers))
	s.carrier.Set(simulator.Behaviour{})
	ok(t, sleep(s.ctx, time.Second))
	if counts := must(s.cli.Counts(s.ctx))(t); counts[sms.Sending] != 10 {
		t.Errorf("with no way to write, the states are %v", counts)
	}
	ok(t, disk.setFull(false, writers))
	s.finishAllSent(10)
}
