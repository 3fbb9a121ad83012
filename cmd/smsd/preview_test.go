package main

import (
	"strings"
	"testing"

	"smsd/internal/app"
)

const customers = "First Name,Mobile,order\nAda,+12025550100,{{order}}\n,+447400123456,A2\nCy,+12025550102,\n"

func TestTemplates(t *testing.T) {
	t.Parallel()
	s := onSQLite(t)
	const text = "Hi {{first name|there}},\norder {{order}} is ready"
	s.set("template", table{"name": "ready", "text": text})
	s.write("list.csv", customers)
	s.write("text.txt", "\uFEFF"+strings.ReplaceAll(text, "\n", "\r\n")+"\r\n")
	for flag, value := range map[string]string{"--text": text, "--text-file": "text.txt", "--template": "ready"} {
		got := decode[app.ImportResult](s.smsd(exitIncomplete, "import", "list.csv", "--dry-run", "--json", flag, value))
		equal(s, flag+" first text", got.Samples[0].Content, "Hi Ada,\norder {{order}} is ready")
		equal(s, flag+" second text", got.Samples[1].Content, "Hi there,\norder A2 is ready")
		equal(s, flag+" rejected line", got.First[0].Line, 4)
	}
	s.smsd(exitError, "import", "list.csv", "--text", "Hi {{surname}}").inOneLine().complains("surname", "First Name")
	s.smsd(exitError, "import", "list.csv", "--template", "redy").inOneLine().complains("redy")
	s.smsd(exitError, "import", "list.csv", "--text-file", "none.txt").inOneLine().complains("no file none.txt")
	s.smsd(exitError, "import", "list.csv", "--text-file", s.write("latin1.txt", "Caf\xe9")).inOneLine().complains("UTF-8")
	s.hasCounts(counts{})
}

func TestDryRunShowsTheCostAndCreatesNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	args := []string{"import", s.write("list.csv", customers+"Di,12,A4\n"), "--dry-run", "--text", "We’re open" + strings.Repeat(" late", 15)}
	s.smsd(exitIncomplete, args...).says("3 to queue", "US (2), GB (1)", "We’re open", "’ (U+2019)", "adds 3 segments", "--smart", "Rejected 1 row")
	s.smsd(exitIncomplete, append(args, "--smart", "--json")...).gives(`{"segments":3}`)
	s.holdsOnly("list.csv")
	s.smsd(exitError, append(args, "--config", "typo.toml")...).complains("typo.toml")

	s.set("provider", table{"rate": "1/10s", "price": 0.0079})
	s.smsd(exitIncomplete, args...).says("0.0474", "1m0s")
	s.holdsOnly("config.toml", "list.csv")
}

func TestDryRunLeavesMySQLEmpty(t *testing.T) {
	t.Parallel()
	s := onMySQL(t)
	s.queue(2, "--dry-run")
	s.smsd(0, "check")
	equal(s, "tables", s.count(s.connect(), "information_schema.tables WHERE table_schema = DATABASE()"), 0)
}

func TestTextsCannotSteerTheTerminal(t *testing.T) {
	t.Parallel()
	s := onSQLite(t)
	const text = "Hello \x1b[2J\u202e"
	s.queue(1, "--text", text, "--dry-run").says("Hello").hides("\x1b", "\u202e")
	s.queue(1, "--text", text)
	s.smsd(0, "show", "1").says("Hello").hides("\x1b", "\u202e")
}
