package main

import (
	"testing"
	"time"

	"smsd/internal/simulator"
	"smsd/internal/sms"
)

// meter lets a test say how many requests the carrier may answer, so that a
// campaign cannot finish while a slow command is still starting.
func (s *site) meter() (allow func(n int)) {
	permits := make(chan struct{}, 10_000)
	s.carrier.Set(simulator.Behaviour{Decide: func(simulator.Message) simulator.Answer {
		select {
		case <-permits:
		case <-s.ctx.Done():
		}
		return simulator.Accept
	}})
	return func(n int) {
		for range n {
			permits <- struct{}{}
		}
	}
}

func TestPausingFiveTimesSendsEachOnce(t *testing.T) {
	long(t)
	onEachDatabase(t, func(s *site) {
		const concurrency = 4
		s.set("provider", table{"concurrency": concurrency})
		allow := s.meter()
		s.queue(500)
		daemon := s.start("run")
		for round := 1; round <= 5; round++ {
			allow(60)
			s.awaitArrivals(round * 60)
			s.smsd(0, "pause", "sale")
			before := s.carrier.Stats().Arrivals
			allow(2 * concurrency)
			s.await("the sends in flight", func() bool { return s.counts()[sms.Sending] == 0 })
			s.smsd(0, "status").says("sale is paused", "smsd resume sale")
			if more := s.carrier.Stats().Arrivals - before; more > concurrency {
				s.Fatalf("%d were sent after the pause", more)
			}
			s.smsd(0, "resume", "sale")
			s.awaitArrivals(round * (60 + 2*concurrency))
		}
		allow(500)
		s.awaitCounts(counts{sms.Sent: 500})
		daemon.stop()
		s.textedOnce(500)
	})
}

func TestCancelStopsARunningCampaign(t *testing.T) {
	onEachDatabase(t, func(s *site) {
		s.set("provider", table{"concurrency": 1})
		s.carrier.Set(simulator.Behaviour{Withhold: true})
		s.queue(50)
		daemon := s.start("run")
		s.awaitArrivals(1)
		s.smsd(exitError, "cancel", "--id", "1").complains("too late")
		s.smsd(0, "cancel", "--id", "7", "--json").gives(`{"cancelled":1}`)
		s.smsd(0, "cancel", "sale", "--json").gives(`{"cancelled":48}`)
		s.carrier.Set(simulator.Behaviour{})
		s.awaitCounts(counts{sms.Sent: 1, sms.Cancelled: 49})

		s.smsd(0, "send", phone(0), "Queued after the cancel", "--campaign", "sale")
		s.smsd(0, "retry", "7").says("Queued 1 message again")
		s.awaitCounts(counts{sms.Sent: 3, sms.Cancelled: 48})
		daemon.stop()
		s.textedOnce(3)
	})
}

func TestMistypedNamesAreErrors(t *testing.T) {
	t.Parallel()
	s := onSQLite(t)
	s.queue(1)
	for _, args := range [][]string{
		{"pause", "sael"}, {"resume", "sael"}, {"cancel", "sael"}, {"status", "--campaign", "sael"},
		{"export", "--campaign", "sael"}, {"retry", "--state", "failed", "--campaign", "sael"}, {"resume", "--provider", "sael"},
	} {
		s.smsd(exitError, args...).inOneLine().complains(`"sael"`)
	}
	s.smsd(exitError, "show", "99").complains("no message 99")
	s.smsd(exitError, "cancel", "--id", "99").complains("no message 99")
	s.smsd(exitError, "retry", "99").complains("no message 99")
	s.smsd(exitError, "retry", "1").complains("message 1 is queued")
}

func TestCampaignSettingsComeBeforeItsRows(t *testing.T) {
	onEachDatabase(t, func(s *site) {
		s.smsd(0, "campaign", "sale").says("no messages or settings yet")
		s.smsd(0, "campaign", "sale", "--priority", "-2", "--ttl", "90m", "--window", "Mon-Fri 09:00-20:00", "--budget", "2.50", "--paused")
		s.smsd(0, "campaign", "sale", "--json").
			gives(`{"name":"sale","priority":-2,"window":"Mon-Fri 09:00-20:00","ttl":"1h30m0s","budget":2.5,"paused":"operator"}`)
		s.queue(2, "--send").says("is paused", "2 paused")
		s.textedOnce(0)
		s.smsd(0, "campaign", "sale", "--window", "none", "--paused=false", "--json").gives(`{"window":"","paused":"","budget":2.5}`)
		s.smsd(0, "run", "--drain")
		s.textedOnce(2)
	})
}

func TestTimesAreEchoedWithTheirZoneOrRefused(t *testing.T) {
	onEachDatabase(t, func(s *site) {
		s.env = []string{"TZ=America/New_York"}
		s.queue(1, "--at", "2037-07-04 09:30", "--expires", "12h").says("2037-07-04 09:30:00 EDT", "2037-07-04 21:30:00 EDT")
		s.smsd(0, "show", "1", "--json").gives(`{"send_at":"2037-07-04T13:30:00.000Z","expires_at":"2037-07-05T01:30:00.000Z"}`)
		s.smsd(0, "send", phone(1), "Hello", "--at", "2037-01-04T09:30:00Z", "--expires", "2037-01-05").says("2037-01-04 04:30:00 EST", "2037-01-05 00:00:00 EST")
		s.queue(1, "--at", "2020-01-01", "--dry-run").says("has passed")

		for _, command := range [][]string{{"import", "list.csv"}, {"send", phone(2), "Hello"}} {
			s.smsd(exitUsage, append(command, "--at", "03/04/2037")...).complains("03/04/2037", "ambiguous")
			s.smsd(exitUsage, append(command, "--expires", "2020-01-01")...).complains("has passed")
			s.smsd(exitUsage, append(command, "--at", "2037-02-01", "--expires", "2037-01-01")...).complains("after --at")
		}
		s.smsd(0, "run", "--drain").says("2 scheduled")
		s.textedOnce(0)
	})
}

func TestBudgetPausesBeforeItIsPassed(t *testing.T) {
	onEachDatabase(t, func(s *site) {
		s.carrier.Set(simulator.Behaviour{Latency: 20 * time.Millisecond})
		s.queue(100, "--budget", "0.255", "--send").says("more than the budget", "reached its budget", "smsd campaign sale --budget")
		s.textedOnce(25)
		s.smsd(0, "status", "--campaign", "sale", "--json").gives(`{"cost":0.25}`)
		s.smsd(0, "resume", "sale")
		s.smsd(0, "run", "--drain")
		s.textedOnce(25)
		s.smsd(0, "campaign", "sale", "--budget", "1")
		s.smsd(0, "run", "--drain")
		s.textedOnce(100)

		s.set("provider", table{"price": 0})
		s.smsd(exitError, "import", "list.csv", "--budget", "5").complains("needs a price")
	})
}

func TestAFullQueueIsBusy(t *testing.T) {
	onEachDatabase(t, func(s *site) {
		s.set("messages", table{"max_queued": 5})
		s.smsd(exitError, "import", s.write("six.csv", list(6))).inOneLine().complains("busy", "max_queued")
		s.queue(5)
		s.smsd(exitError, "send", phone(0), "Ordinary").inOneLine().complains("busy")
		s.smsd(0, "send", phone(0), "Urgent", "--priority", "1")
		s.smsd(0, "campaign", "login", "--priority", "10")
		s.queue(2, "--text", "Your code", "--campaign", "login")
		s.smsd(0, "run", "--drain")
		s.textedOnce(8)
		s.smsd(0, "send", phone(0), "Ordinary")
	})
}
