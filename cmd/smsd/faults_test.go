package main

import (
	"net/url"
	"testing"
	"time"

	"smsd/internal/simulator"
	"smsd/internal/sms"
	"smsd/internal/testenv"
)

func TestKilledDaemonsTextNobodyTwice(t *testing.T) {
	long(t)
	onEachDatabase(t, func(s *site) {
		const rows, kills, concurrency = 1000, 5, 8
		s.set("dispatch", table{"lease": "3s"})
		s.set("provider", table{"concurrency": concurrency})
		s.carrier.Set(simulator.Behaviour{Latency: 10 * time.Millisecond})
		s.queue(rows)
		for kill := 1; kill <= kills; kill++ {
			daemon := s.start("run")
			s.awaitArrivals(kill * 150)
			daemon.Kill()
		}
		s.start("run", "--drain").wait() // 0 or 3, by who recovered the last lease

		got, stats := s.counts(), s.carrier.Stats()
		equal(s, "sent and unknown", got[sms.Sent]+got[sms.Unknown], rows)
		equal(s, "duplicates", stats.Duplicates, 0)
		if got[sms.Unknown] == 0 || got[sms.Unknown] > kills*concurrency || int64(stats.Received) < got[sms.Sent] {
			s.Errorf("counts are %v, and %d reached a phone", got, stats.Received)
		}
	})
}

func TestNoAnswerIsUnknownUntilRetried(t *testing.T) {
	onEachDatabase(t, func(s *site) {
		s.set("provider", table{"timeout": "2s"})
		s.carrier.Set(simulator.Behaviour{Hangs: 1})
		s.queue(1)
		s.smsd(exitIncomplete, "run", "--drain").says("1 unknown", "smsd retry --state unknown")
		s.carrier.Set(simulator.Behaviour{})
		s.smsd(0, "run", "--drain")
		equal(s, "requests", s.carrier.Stats().Arrivals, 1)

		s.smsd(0, "retry", "--state", "unknown", "--json").gives(`{"queued":1}`)
		s.smsd(0, "run", "--drain")
		equal(s, "requests", s.carrier.Stats().Arrivals, 2)
		equal(s, "state", s.message("1").State, sms.Sent)
	})
}

func TestNoAnswerIsResentUnderItsKeyWhenIdempotent(t *testing.T) {
	long(t)
	onEachDatabase(t, func(s *site) {
		s.set("provider", table{"timeout": "2s", "idempotent": true})
		s.carrier.Set(simulator.Behaviour{Hangs: 1, Idempotent: true})
		s.queue(1)
		run := s.start("run", "--drain")
		s.awaitArrivals(1)
		s.carrier.Set(simulator.Behaviour{Idempotent: true})
		run.exits(0)
		s.hasCounts(counts{sms.Sent: 1})
		s.textedOnce(1)
		if seen := s.carrier.Arrivals(); len(seen) < 2 || seen[0].IdempotencyKey == "" || seen[0].IdempotencyKey != seen[1].IdempotencyKey {
			s.Errorf("the requests were %+v", seen)
		}
	})
}

// breakableDatabase returns a way to keep smsd from the database: by cutting
// the network to MySQL, or by holding SQLite's lock.
func (s *site) breakableDatabase() (cut, restore func()) {
	if !s.isMySQL() {
		db := s.connect()
		db.SetMaxOpenConns(1)
		return func() { s.exec(db, "BEGIN EXCLUSIVE") }, func() { s.exec(db, "ROLLBACK") }
	}
	address, err := url.Parse(s.url)
	s.must(err)
	proxy := testenv.NewProxy(address.Host)
	s.Cleanup(proxy.Close)
	address.Host = proxy.Addr()
	s.set("database", table{"url": address.String()})
	return proxy.Cut, proxy.Restore
}

func TestOutcomeOutlivesADatabaseOutage(t *testing.T) {
	long(t)
	onEachDatabase(t, func(s *site) {
		s.queue(1)
		cut, restore := s.breakableDatabase()
		s.carrier.Set(simulator.Behaviour{Withhold: true})
		daemon := s.start("run")
		s.awaitArrivals(1)
		cut()
		s.carrier.Set(simulator.Behaviour{})
		time.Sleep(5 * time.Second)
		restore()

		s.awaitCounts(counts{sms.Sent: 1})
		s.smsd(0, "send", phone(1), "Still there?")
		s.awaitCounts(counts{sms.Sent: 2})
		daemon.stop()
		s.textedOnce(2)
	})
}

func TestAnswerSlowerThanTheLeaseIsSentOnce(t *testing.T) {
	long(t)
	onEachDatabase(t, func(s *site) {
		const lease = 2 * time.Second
		s.set("dispatch", table{"lease": lease.String()})
		s.carrier.Set(simulator.Behaviour{Withhold: true})
		first, second := s.start("run"), s.start("run")
		s.await("two daemons", func() bool { return len(s.status().Daemons) == 2 })
		s.queue(1)
		s.awaitArrivals(1)
		time.Sleep(2 * lease)
		s.carrier.Set(simulator.Behaviour{})
		s.awaitCounts(counts{sms.Sent: 1})
		first.stop()
		second.stop()
		equal(s, "requests", s.carrier.Stats().Arrivals, 1)
	})
}
