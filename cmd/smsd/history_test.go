package main

import (
	"strings"
	"testing"

	"smsd/internal/app"
	"smsd/internal/simulator"
	"smsd/internal/sms"
)

func TestRetrySelectsByError(t *testing.T) {
	onEachDatabase(t, func(s *site) {
		s.carrier.Set(simulator.Behaviour{Decide: answering(map[string]simulator.Answer{phone(0): simulator.Refuse})})
		s.queue(3)
		s.exec(s.connect(), `INSERT INTO sms (phone, content, campaign) VALUES ('+1202', 'Hello', 'sale')`)
		s.smsd(exitIncomplete, "run", "--drain").says("2 failed", "HTTP 400", "smsd export --state failed")
		equal(s, "exported lines", strings.Count(s.smsd(0, "export", "--state", "failed", "--json").stdout, "\n"), 2)
		s.smsd(0, "export", "--error", "http 400").says(phone(0)).hides("Hello", phone(1))

		s.carrier.Set(simulator.Behaviour{})
		s.smsd(0, "retry", "--state", "failed", "--error", "%", "--json").gives(`{"queued":0}`)
		s.smsd(0, "retry", "--state", "failed", "--error", "HTTP 400", "--campaign", "sale", "--json").gives(`{"queued":1,"skipped":0}`)
		s.smsd(0, "retry", "--state", "failed", "--json").gives(`{"queued":0,"skipped":1}`)
		s.smsd(0, "run", "--drain")
		s.hasCounts(counts{sms.Sent: 3, sms.Failed: 1})
		s.smsd(0, "show", "1", "--json").gives(`{"state":"sent","error":""}`)
	})
}

func TestPurgeKeepsTotalsOptOutsAndWaitingMessages(t *testing.T) {
	onEachDatabase(t, func(s *site) {
		s.queue(3, "--send")
		s.smsd(0, "send", phone(0), "Tomorrow", "--at", "24h")
		s.smsd(0, "optout", "add", phone(1))
		s.smsd(0, "purge", "--before", "1d", "--json").gives(`{"purged":0}`)
		s.smsd(0, "purge", "--before", "1ms", "--json").gives(`{"purged":3}`)

		s.smsd(0, "export").says("Tomorrow").hides("Order")
		s.hasCounts(counts{sms.Sent: 3, sms.Queued: 1})
		s.smsd(0, "status", "--json").gives(`{"cost":0.03}`)
		s.smsd(exitIncomplete, "import", "list.csv", "--json").gives(`{"queued":0,"repeats":2,"opted_out":1}`)
	})
}

func TestRedactedTextsAreNeverShownAndThenErased(t *testing.T) {
	const code = "code-481516"
	onEachDatabase(t, func(s *site) {
		s.smsd(0, "send", phone(0), "Earlier "+code, "--campaign", "login")
		s.smsd(0, "run", "--drain")
		s.smsd(0, "campaign", "login", "--redact")
		s.smsd(0, "send", phone(0), code, "--campaign", "login").hides(code)
		db := s.connect()
		s.exec(db, `INSERT INTO sms (phone, content, campaign) VALUES (?, ?, 'login')`, phone(1), code)
		s.smsd(0, "import", s.write("codes.csv", "phone,text\n"+phone(2)+","+code), "--campaign", "login", "--json").hides(code)
		for _, args := range [][]string{{"show", "2"}, {"show", "3", "--json"}, {"show", phone(0)}, {"export"}, {"run", "--drain"}, {"export"}} {
			s.smsd(0, args...).hides(code)
		}
		s.textedOnce(4)
		equal(s, "text that arrived", s.carrier.Arrivals()[3].Text, code)
		equal(s, "stored texts", s.count(db, `sms_log WHERE content <> ''`), 0)
	})
}

func TestForgetErasesOnePersonAndKeepsTheirOptOut(t *testing.T) {
	onEachDatabase(t, func(s *site) {
		s.queue(2, "--send")
		s.smsd(0, "send", phone(0), "Tomorrow", "--at", "24h")
		s.exec(s.connect(), insert, "+1 202 555 0100", "Not yet checked")
		s.smsd(0, "optout", "add", phone(0))
		s.smsd(0, "forget", "+1 (202) 555-0100", "--json").gives(`{"messages":3}`)

		s.smsd(0, "export").says(phone(1)).hides("0100", "Order 0", "Tomorrow", "Not yet checked")
		person := decode[app.Person](s.smsd(0, "show", phone(0), "--json"))
		equal(s, "opted out", person.OptedOut, true)
		equal(s, "messages", len(person.Messages), 0)
		equal(s, "sent in total", s.counts()[sms.Sent], 2)
	})
}
