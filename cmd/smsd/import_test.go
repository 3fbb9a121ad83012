package main

import (
	"io"
	"os"
	"strings"
	"syscall"
	"testing"

	"smsd/internal/sms"
)

const mixedList = `Name,Phone Number,Message
Ada,+12025550100,Hello
Bob,4.47700E+11,=Hello
Cy,+12025550102,Hello, world
`

func TestRejectsCanBeMendedAndImportedAgain(t *testing.T) {
	onEachDatabase(t, func(s *site) {
		s.write("list.csv", mixedList)
		s.smsd(exitIncomplete, "import", "list.csv", "--rejects", "bad.csv").says("Queued 1 of 3", "line 3", "spreadsheet", "line 4", "bad.csv")
		s.isPrivate("bad.csv")
		s.smsd(exitIncomplete, "import", "bad.csv", "--json").gives(`{"rows":2,"queued":0,"rejected":2}`)

		s.write("bad.csv", strings.Replace(s.read("bad.csv"), "4.47700E+11", phone(1), 1))
		s.smsd(exitIncomplete, "import", "bad.csv", "--json").gives(`{"rows":2,"queued":1,"rejected":1}`)
		s.smsd(0, "show", phone(1)).says("  =Hello")

		s.write("list.csv", strings.NewReplacer("4.47700E+11", phone(1), "Hello, world", `"Hello, world"`).Replace(mixedList))
		s.smsd(exitIncomplete, "import", "list.csv", "--send", "--json").gives(`{"rows":3,"queued":1,"repeats":2}`)
		s.smsd(0, "run", "--drain")
		s.textedOnce(3)
	})
}

func TestRejectsNeverOverwriteTheInput(t *testing.T) {
	t.Parallel()
	s := onSQLite(t)
	file, err := os.Open(s.path(s.write("list.csv", mixedList)))
	s.must(err)
	defer file.Close()
	s.smsd(exitUsage, "import", "list.csv", "--rejects", "./list.csv").complains("overwrite")
	s.prepare("import", "-", "--rejects", "list.csv").reading(file).start().exits(exitUsage).complains("overwrite")
	equal(s, "the file", s.read("list.csv"), mixedList)
}

// severalBatches is enough rows for some to be stored before the last is read.
const severalBatches = 10_000

func TestAFailedImportLeavesNothing(t *testing.T) {
	long(t)
	onEachDatabase(t, func(s *site) {
		daemon := s.start("run")
		s.write("bad-row.csv", list(severalBatches)+"12345,Hello\n")
		s.smsd(exitError, "import", "bad-row.csv", "--strict").complains("line 10002", "nothing was queued")
		s.write("broken.csv", list(severalBatches)+phone(0)+",\"Unclosed\n"+phone(1)+",Hello\n")
		s.smsd(exitError, "import", "broken.csv").inOneLine().complains("line 10002", "quote")
		s.write("latin1.csv", list(severalBatches)+phone(0)+",Caf\xe9\n")
		s.smsd(exitError, "import", "latin1.csv").inOneLine().complains("line 10002", "--encoding")

		equal(s, "rows left", s.count(s.connect(), "sms"), 0)
		equal(s, "campaigns", len(s.status().Campaigns), 0)
		s.queue(1)
		s.awaitCounts(counts{sms.Sent: 1})
		daemon.stop()
		s.textedOnce(1)
	})
}

// stalledImport has stored some rows, and waits for more on its standard input.
func (s *site) stalledImport() (importer *process, stdin io.Closer) {
	s.smsd(0, "migrate")
	r, w, err := os.Pipe()
	s.must(err)
	s.Cleanup(func() { w.Close() })
	importer = s.prepare("import", "-", "--campaign", "sale", "--json").reading(r).start()
	r.Close()
	_, err = w.WriteString(list(severalBatches))
	s.must(err)
	db := s.connect()
	s.await("stored rows", func() bool { return s.count(db, "sms") > 0 })
	return importer, w
}

func TestAnInterruptedImportLeavesNothing(t *testing.T) {
	onEachDatabase(t, func(s *site) {
		importer, _ := s.stalledImport()
		s.hasCounts(counts{})
		importer.signal(syscall.SIGINT).exits(exitError).inOneLine().complains("nothing was queued")
		equal(s, "rows left", s.count(s.connect(), "sms"), 0)
		s.queue(2, "--send")
		s.textedOnce(2)
	})
}

func TestAKilledImportIsClearedAndNeverSent(t *testing.T) {
	long(t)
	onEachDatabase(t, func(s *site) {
		importer, _ := s.stalledImport()
		importer.Kill()
		s.smsd(0, "run", "--drain")
		s.hasCounts(counts{})
		daemon, db := s.start("run"), s.connect()
		s.await("the clean-up", func() bool { return s.count(db, "sms") == 0 })
		s.queue(2)
		s.awaitCounts(counts{sms.Sent: 2})
		daemon.stop()
		s.textedOnce(2)
	})
}

func TestImportReadsStandardInput(t *testing.T) {
	onEachDatabase(t, func(s *site) {
		s.prepare("import", "-", "--text", "Closed today", "--region", "US", "--send").
			reading(strings.NewReader("202-555-0100\r\n(202) 555 0101\r\n")).start().exits(0).says("campaign stdin-20", "2 sent")
		s.textedOnce(2)
	})
}
