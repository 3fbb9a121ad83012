package main

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/creack/pty"

	"smsd/internal/simulator"
	"smsd/internal/sms"
)

// terminal is a process with a person in front of it. Its screen is in stderr.
type terminal struct {
	*process
	keyboard *os.File
}

func (s *site) onTerminal(args ...string) terminal {
	s.Helper()
	keyboard, tty, err := pty.Open()
	s.must(err)
	defer tty.Close()
	s.Cleanup(func() { keyboard.Close() })
	p := s.prepare(args...)
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = tty, tty, tty
	go func() { _, _ = io.Copy(&p.stderr, keyboard) }() // it ends with the terminal
	return terminal{p.start(), keyboard}
}

func (t terminal) shows(text string) terminal {
	t.site.Helper()
	t.site.await(text+" on the screen", func() bool { return strings.Contains(t.stderr.String(), text) })
	return t
}

func (t terminal) types(line string) terminal {
	t.site.Helper()
	_, err := t.keyboard.WriteString(line + "\n")
	t.site.must(err)
	return t
}

func TestImportAsksOnATerminal(t *testing.T) {
	t.Parallel()
	s := onSQLite(t)
	s.write("list.csv", list(3))
	s.onTerminal("import", "list.csv").shows("Order 0 is ready").shows("Queue 3 messages? [y/N]").types("").exits(exitError)
	s.onTerminal("import", "list.csv").shows("[y/N]").signal(os.Interrupt).exits(exitError)
	s.hasCounts(counts{})

	s.carrier.Set(simulator.Behaviour{Withhold: true})
	sending := s.onTerminal("import", "list.csv", "--send").shows("[y/N]").types("y").shows("Sending: 0 of 3")
	s.carrier.Set(simulator.Behaviour{})
	sending.shows("3 messages: 3 sent").exits(0)
	s.onTerminal("import", "list.csv", "--allow-repeats", "--yes").exits(0)
	s.hasCounts(counts{sms.Sent: 3, sms.Queued: 3})
}

func TestWhatCannotBeUndoneAsksOnATerminal(t *testing.T) {
	t.Parallel()
	s := onSQLite(t)
	s.carrier.Set(simulator.Behaviour{Drops: 1})
	s.queue(2)
	s.smsd(exitIncomplete, "run", "--once")
	for _, args := range [][]string{
		{"cancel", "sale"}, {"retry", "--state", "unknown"}, {"retry", "1"}, {"forget", phone(0)}, {"purge", "--before", "1ms"}, {"migrate", "--adopt"},
	} {
		s.onTerminal(args...).shows("[y/N]").types("n").shows("nothing was changed").exits(exitError)
	}
	s.hasCounts(counts{sms.Unknown: 1, sms.Queued: 1})
	equal(s, "text", s.message("1").Content, "Order 0 is ready")
}

func TestWatchFollowsTheQueue(t *testing.T) {
	t.Parallel()
	s := onSQLite(t)
	watch := s.onTerminal("status", "--watch").shows("No messages yet")
	s.queue(2)
	watch.shows("2 queued").signal(os.Interrupt).exits(0)
}
