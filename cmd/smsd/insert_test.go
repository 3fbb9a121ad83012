package main

import (
	"encoding/csv"
	"strings"
	"testing"
	"time"

	"smsd/internal/sms"
)

const insert = `INSERT INTO sms (phone, content) VALUES (?, ?)`

func TestPlainInsertReachesARunningDaemon(t *testing.T) {
	onEachDatabase(t, func(s *site) {
		daemon := s.start("run")
		s.await("the daemon", func() bool { return len(s.status().Daemons) == 1 })
		db := s.connect()
		s.exec(db, insert, "not a number", "Hello")
		s.exec(db, insert, phone(1), " ")
		s.exec(db, insert, "(202) 555-0102", "No country code")
		s.exec(db, `INSERT INTO sms (phone, content, campaign, sender, ref) VALUES ('+1 202 555 0103', 'Hello', 'orders', 'Acme', 'A-17')`)
		s.awaitCounts(counts{sms.Failed: 2, sms.Queued: 1, sms.Sent: 1})
		s.smsd(0, "show", "4", "--json").gives(`{"phone":"+12025550103","campaign":"orders","ref":"A-17","state":"sent"}`)
		equal(s, "sender", s.carrier.Arrivals()[0].From, "Acme")
		s.smsd(0, "status").says("set region")
		daemon.stop()
		s.smsd(exitError, "run", "--drain").complains("set region")

		s.set("messages", table{"region": "US"})
		s.smsd(0, "run", "--drain")
		s.textedOnce(2)
		equal(s, "recipient", s.carrier.Arrivals()[1].To, "+12025550102")
	})
}

func TestSendAtMeansTheSameInAnyZone(t *testing.T) {
	onEachDatabase(t, func(s *site) {
		s.env = []string{"TZ=Asia/Tokyo"}
		s.smsd(0, "migrate")
		db := s.connect()
		db.SetMaxOpenConns(1)
		for i, zone := range []string{"-08:00", "+09:00"} {
			later, earlier := `datetime('now', '+1 hour')`, `datetime('now', '-1 minute')`
			if s.isMySQL() {
				s.exec(db, `SET time_zone = '`+zone+`'`)
				later, earlier = `NOW() + INTERVAL 1 HOUR`, `NOW() - INTERVAL 1 MINUTE`
			}
			s.exec(db, `INSERT INTO sms (phone, content, send_at) VALUES (?, 'Later', `+later+`), (?, 'Now', `+earlier+`)`, phone(i), phone(i))
		}
		s.smsd(0, "run", "--drain").says("2 scheduled")
		s.textedOnce(2)
		for _, id := range []string{"1", "3"} {
			if wait := time.Until(s.message(id).Due.Time()); wait > time.Hour || wait < time.Hour-patience {
				s.Errorf("message %s is due in %v, want an hour", id, wait)
			}
		}
	})
}

func TestDrainRunsBesideAnUncommittedInsert(t *testing.T) {
	t.Parallel()
	s := onMySQL(t)
	s.queue(20)
	tx, err := s.connect().BeginTx(s.ctx, nil)
	s.must(err)
	defer tx.Rollback()
	_, err = tx.ExecContext(s.ctx, insert, phone(0), "From an open transaction")
	s.must(err)
	s.exec(s.connect(), insert, phone(1), "From a later one")
	s.smsd(0, "send", phone(2), "From the command line")

	s.smsd(0, "run", "--drain")
	s.textedOnce(22)
	s.must(tx.Commit())
	s.smsd(0, "run", "--drain")
	s.textedOnce(23)
}

// The test server's databases default to utf8mb3.
func TestTextsArriveUnchangedAndExportAsText(t *testing.T) {
	onEachDatabase(t, func(s *site) {
		texts := []string{"您的订单已发货 🚚👨‍👩‍👧", "=1+1", `'); DROP TABLE sms; -- \ ? "quoted"` + "\nsecond line"}
		s.set("provider", table{"concurrency": 1})
		s.smsd(0, "import", s.write("list.csv", "手机号,短信内容\n"+phone(0)+","+texts[0]), "--campaign", "春节🧧")
		s.smsd(0, "send", phone(1), texts[1], "--campaign", "春节🧧", "--ref", "@SUM(A1)")
		s.exec(s.connect(), `INSERT INTO sms (phone, content, campaign) VALUES (?, ?, '春节🧧')`, phone(2), texts[2])
		s.smsd(0, "run", "--drain")
		s.textedOnce(3)
		arrived := map[string]string{}
		for _, arrival := range s.carrier.Arrivals() {
			arrived[arrival.To] = arrival.Text
		}
		for i, text := range texts {
			equal(s, "text", arrived[phone(i)], text)
		}

		export, marked := strings.CutPrefix(s.smsd(0, "export", "--campaign", "春节🧧").stdout, "\uFEFF")
		equal(s, "byte order mark", marked, true)
		rows, err := csv.NewReader(strings.NewReader(export)).ReadAll()
		s.must(err)
		equal(s, "header", strings.Join(rows[0][:11], " "), "id ref campaign phone content state attempts segments provider provider_id error")
		equal(s, "rows", len(rows), 4)
		equal(s, "first text", rows[1][4], texts[0])
		equal(s, "formulas", rows[2][1]+" "+rows[2][4], "'@SUM(A1) '=1+1")
	})
}
