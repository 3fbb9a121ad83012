package main

import (
	"net/url"
	"strings"
	"testing"

	"smsd/internal/sms"
)

func TestProcessesSetUpAnEmptyDatabaseAtOnce(t *testing.T) {
	onEachDatabase(t, func(s *site) {
		racers := []*process{s.start("migrate")}
		for i := range 4 {
			racers = append(racers, s.start("send", phone(i), "Hello"))
		}
		for _, racer := range racers {
			racer.exits(0)
		}
		s.hasCounts(counts{sms.Queued: 4})
		s.smsd(0, "migrate").says("already")
	})
}

func TestAdopt(t *testing.T) {
	t.Parallel()
	const myISAM = `CREATE TABLE sms (id INT UNSIGNED AUTO_INCREMENT PRIMARY KEY, phone %s, content VARCHAR(160), shop VARCHAR(9)) ENGINE = MyISAM CHARSET = `
	for name, old := range map[string]struct {
		open         func(*testing.T) *site
		create, text string
	}{
		"sqlite":  {onSQLite, `CREATE TABLE sms (id INTEGER PRIMARY KEY, phone TEXT, content TEXT, shop TEXT)`, "Café 您好"},
		"latin1":  {onMySQL, strings.Replace(myISAM, "%s", "BIGINT", 1) + "latin1", "Café größer"},
		"utf8mb3": {onMySQL, strings.Replace(myISAM, "%s", "CHAR(11)", 1) + "utf8mb3", "Café 您好"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := old.open(t)
			s.set("messages", table{"region": "US"})
			db := s.connect()
			s.exec(db, old.create)
			s.exec(db, `INSERT INTO sms (id, phone, content, shop) VALUES (41, '2025550100', ?, 'north'), (42, NULL, NULL, NULL)`, old.text)
			for _, command := range []string{"run", "status", "migrate"} {
				s.smsd(exitError, command).inOneLine().complains("smsd migrate --adopt", "stop the old sender")
			}

			s.smsd(0, "migrate", "--adopt").says("Kept 2 rows", "old sender")
			s.smsd(0, "migrate", "--adopt").says("already")
			s.start("run", "--drain").wait().says("smsd resume adopted")
			s.textedOnce(0)
			s.smsd(0, "resume", "adopted")
			s.exec(db, `INSERT INTO sms (phone, content, shop) VALUES ('+12025550101', 'New 🚚', 'south')`)
			s.start("run", "--drain").wait()
			s.hasCounts(counts{sms.Sent: 2, sms.Failed: 1})
			equal(s, "old text", s.message("41").Content, old.text)
			equal(s, "new text", s.message("43").Content, "New 🚚")
			if s.isMySQL() {
				equal(s, "tables left as they were", s.count(db, `information_schema.tables
					WHERE table_schema = DATABASE() AND (engine <> 'InnoDB' OR (table_name = 'sms' AND table_collation NOT LIKE 'utf8mb4%'))`), 0)
			}
		})
	}
}

func TestReportsNeedOnlyAReadOnlyAccount(t *testing.T) {
	t.Parallel()
	s := onMySQL(t)
	s.queue(2, "--send")
	db := s.connect()
	s.exec(db, insert, phone(0), "Not yet checked")
	address, err := url.Parse(s.url)
	s.must(err)
	database := address.Path[1:]
	account := "'reader_" + database + "'@'%'"
	s.exec(db, `CREATE USER `+account+` IDENTIFIED BY 'reading'`)
	s.exec(db, `GRANT SELECT ON `+database+`.* TO `+account)
	address.User = url.UserPassword("reader_"+database, "reading")
	s.set("database", table{"url": address.String()})

	s.hasCounts(counts{sms.Sent: 2, sms.Queued: 1})
	s.smsd(0, "show", "3").says("Not yet checked")
	s.smsd(0, "show", phone(0)).says("Order 0", "Not yet checked")
	s.smsd(0, "export").says("Order 1", "Not yet checked")
	s.smsd(0, "campaign", "sale")
	s.smsd(0, "optout", "list")
	s.smsd(0, "replies")
	s.smsd(0, "import", "list.csv", "--dry-run", "--allow-repeats")
	s.smsd(exitError, "pause", "sale").inOneLine().complains("denied")
	s.smsd(exitError, "run").complains("denied")
}
