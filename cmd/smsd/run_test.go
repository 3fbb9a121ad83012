package main

import (
	"encoding/json"
	"strings"
	"syscall"
	"testing"
	"time"

	"smsd/internal/simulator"
	"smsd/internal/sms"
)

func TestImportRunStatus(t *testing.T) {
	onEachDatabase(t, func(s *site) {
		s.queue(30, "--json").gives(`{"campaign":"sale","rows":30,"queued":30,"rejected":0,"repeats":0,"opted_out":0,"segments":30,"cost":0.3}`)
		s.smsd(0, "status").says("30 queued", "Oldest due", "No daemon is running", "smsd run")
		s.smsd(0, "run", "--drain").says("30 messages: 30 sent", "cost 0.3")
		s.textedOnce(30)

		type named struct {
			Name, State string
			Counts      map[string]int
		}
		status := decode[struct {
			Counts               map[string]int
			Campaigns, Providers []named
		}](s.smsd(0, "status", "--json"))
		for state := range strings.FieldsSeq("queued sending sent delivered undelivered failed unknown expired suppressed cancelled") {
			if _, ok := status.Counts[state]; !ok {
				s.Errorf("counts lacks %s", state)
			}
		}
		equal(s, "campaign", status.Campaigns[0].Name, "sale")
		equal(s, "its sent messages", status.Campaigns[0].Counts["sent"], 30)
		equal(s, "provider", status.Providers[0].Name+" "+status.Providers[0].State, "main ok")
		equal(s, "rows left in sms", s.count(s.connect(), "sms"), 0)
	})
}

func TestOnceSendsTheOldest(t *testing.T) {
	onEachDatabase(t, func(s *site) {
		s.queue(3)
		s.smsd(0, "run", "--once")
		s.hasCounts(counts{sms.Sent: 1, sms.Queued: 2})
		s.textedOnce(1)
		equal(s, "text", s.carrier.Arrivals()[0].Text, "Order 0 is ready")
		s.smsd(0, "cancel", "sale")
		s.smsd(0, "run", "--once")
		s.textedOnce(1)
	})
}

func TestRunServesOnlyTheNamedCampaigns(t *testing.T) {
	onEachDatabase(t, func(s *site) {
		s.queue(3)
		s.smsd(0, "send", phone(9), "Your code is 1", "--campaign", "login")
		s.smsd(exitError, "run", "--drain", "--campaign", "logn").complains(`no campaign "logn"`)
		s.smsd(0, "run", "--drain", "--campaign", "login")
		s.hasCounts(counts{sms.Sent: 1, sms.Queued: 3})
	})
}

func TestSIGTERMFinishesTheSendsInFlight(t *testing.T) {
	onEachDatabase(t, func(s *site) {
		s.set("provider", table{"concurrency": 5})
		s.carrier.Set(simulator.Behaviour{Withhold: true})
		s.queue(200)
		daemon := s.start("run")
		s.awaitArrivals(1)
		daemon.signal(syscall.SIGTERM)
		select {
		case <-daemon.Exited():
			s.Fatal("it left with sends in flight")
		case <-time.After(time.Second):
		}
		s.carrier.Set(simulator.Behaviour{})
		daemon.exits(0)
		sent := int64(s.carrier.Stats().Received)
		s.hasCounts(counts{sms.Sent: sent, sms.Queued: 200 - sent})
		equal(s, "daemons alive", len(s.status().Daemons), 0)
	})
}

func TestDrainNamesAWrongPassword(t *testing.T) {
	onEachDatabase(t, func(s *site) {
		s.carrier.Set(simulator.Behaviour{WrongPassword: true})
		s.queue(20)
		s.smsd(exitError, "run", "--drain").says("held", "smsd check").complains("smsd: messages are left waiting", "401")
		s.hasCounts(counts{sms.Queued: 20})
		equal(s, "attempts", s.message("1").Attempts, 0)

		s.carrier.Set(simulator.Behaviour{})
		s.smsd(0, "run", "--drain")
		s.textedOnce(20)
	})
}

func TestLogsHoldNoSecretTextOrWholeNumber(t *testing.T) {
	const secret, text = "s3cr3t-key", "Biopsy result"
	t.Parallel()
	s := onSQLite(t)
	s.env = []string{"KEY=" + secret}
	s.set("log", table{"level": "trace"})
	s.set("dispatch", table{"max_attempts": 1})
	s.set("provider", table{
		"url": s.carrier.URL() + "?key=${KEY}", "method": "GET", "headers": table{"Authorization": "Bearer ${KEY}"}, "concurrency": 1,
	})
	answers := map[string]simulator.Answer{phone(1): simulator.Refuse, phone(2): simulator.Fail, phone(3): simulator.Drop}
	s.carrier.Set(simulator.Behaviour{Decide: answering(answers)})
	s.queue(5, "--text", text)
	s.exec(s.connect(), `INSERT INTO sms (phone, content) VALUES ('+1202555010099', ?)`, text)

	run := s.start("run", "--drain").wait().hides(secret, text, "Biopsy", "202555010")
	s.awaitArrivals(5)
	logged := 0
	for line := range strings.Lines(run.stderr) {
		if logged++; !json.Valid([]byte(line)) && !strings.HasPrefix(line, "smsd: ") {
			s.Errorf("a log line is not JSON: %s", line)
		}
	}
	if logged < 5 {
		s.Errorf("only %d lines were logged", logged)
	}
	s.smsd(0, "export").hides(secret)
	s.isPrivate("smsd.db", "smsd.db-wal", "smsd.db-shm")
}

func TestDemo(t *testing.T) {
	t.Parallel()
	long(t)
	s := newSite(t, "")
	s.smsd(0, "demo").says("SIMULATED", "200 messages: 198 sent, 2 failed", "198 reached a phone, 0 duplicates").complains("provider is down")
	s.write("own.csv", "Name,Mobile\nAda,202 555 0100\nBob,none\n")
	s.smsd(0, "demo", "own.csv", "--region", "US", "--text", "Hi {{name}}", "--json").gives(`{"queued":1,"rejected":1}`)
	s.holdsOnly("own.csv")
}
