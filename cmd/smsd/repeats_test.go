package main

import (
	"strings"
	"testing"
	"time"

	"smsd/internal/simulator"
	"smsd/internal/sms"
)

func TestRepeatsAreSkipped(t *testing.T) {
	onEachDatabase(t, func(s *site) {
		s.write("monday.csv", list(3)+"+1 (202) 555-0100,Order 0 is ready\n"+phone(0)+",Another text\n")
		s.smsd(exitIncomplete, "import", "monday.csv").says("Queued 4 of 5", "campaign monday-20", "1 repeat", "--allow-repeats")
		s.smsd(exitIncomplete, "import", "monday.csv", "--json").gives(`{"rows":5,"queued":0,"repeats":5}`)
		s.smsd(0, "run", "--drain")

		s.write("renamed.csv", list(4))
		s.smsd(exitIncomplete, "import", "renamed.csv", "--dry-run", "--json").gives(`{"queued":1,"repeats":3}`)
		s.smsd(exitIncomplete, "import", "renamed.csv", "--send", "--json").gives(`{"queued":1,"repeats":3}`)
		s.textedOnce(5)

		s.smsd(0, "import", "renamed.csv", "--at", "2h", "--json").gives(`{"queued":4}`)
		s.smsd(exitIncomplete, "import", "renamed.csv", "--at", "2h", "--json").gives(`{"repeats":4}`)
		s.smsd(0, "import", "monday.csv", "--allow-repeats", "--json").gives(`{"queued":5,"repeats":0}`)
	})
}

func TestCancelledExpiredAndFailedRowsAreNoRepeats(t *testing.T) {
	long(t)
	onEachDatabase(t, func(s *site) {
		s.queue(3)
		s.smsd(0, "cancel", "sale")
		s.queue(3, "--expires", "1s")
		time.Sleep(time.Second)
		s.smsd(0, "run", "--drain")
		s.hasCounts(counts{sms.Cancelled: 3, sms.Expired: 3})

		s.carrier.Set(simulator.Behaviour{Decide: answering(map[string]simulator.Answer{phone(0): simulator.Refuse, phone(1): simulator.Drop})})
		s.smsd(exitIncomplete, "import", "list.csv", "--send").says("1 sent, 1 failed, 1 unknown")
		s.smsd(exitIncomplete, "import", "list.csv", "--json").gives(`{"queued":1,"repeats":2}`)
	})
}

func answering(byPhone map[string]simulator.Answer) func(simulator.Message) simulator.Answer {
	return func(m simulator.Message) simulator.Answer { return byPhone[m.To] }
}

func TestRepeatWindowEndsOnlyForFinishedImports(t *testing.T) {
	long(t)
	onEachDatabase(t, func(s *site) {
		s.set("messages", table{"repeat_window": "1s"})
		s.queue(2)
		time.Sleep(time.Second)
		s.smsd(exitIncomplete, "import", "list.csv", "--json").gives(`{"repeats":2}`)
		s.smsd(0, "run", "--drain")
		s.smsd(0, "import", "list.csv", "--json").gives(`{"queued":2}`)
	})
}

func TestTwoImportsAtOnceQueueEachRowOnce(t *testing.T) {
	long(t)
	onEachDatabase(t, func(s *site) {
		first, stdin := s.stalledImport()
		second := s.start("import", s.write("copy.csv", list(severalBatches+1)), "--json")
		s.await("the second to wait", func() bool { return strings.Contains(second.stderr.String(), "Waiting for another import") })
		s.must(stdin.Close())
		first.exits(0).gives(`{"queued":10000}`)
		second.exits(exitIncomplete).gives(`{"queued":1,"repeats":10000}`)
		s.hasCounts(counts{sms.Queued: severalBatches + 1})
	})
}
