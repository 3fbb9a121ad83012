package main

import (
	"context"
	"database/sql"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pelletier/go-toml/v2"

	"smsd/internal/app"
	"smsd/internal/simulator"
	"smsd/internal/sms"
	"smsd/internal/testenv"
)

// patience bounds every wait. Only a failing test uses it up.
const patience = 90 * time.Second

// site is one installation: a folder with a config, a database and a carrier.
type site struct {
	*testing.T
	ctx      context.Context
	dir, url string
	env      []string
	carrier  *simulator.Carrier
	settings map[string]table
}

type table = map[string]any

// newSite leaves the folder empty if there is no database url.
func newSite(t *testing.T, url string) *site {
	t.Helper()
	carrier, err := simulator.Start(simulator.Options{SMPP: "127.0.0.1:0"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(carrier.Close)
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	s := &site{T: t, ctx: ctx, dir: t.TempDir(), url: url, carrier: carrier, settings: map[string]table{
		"dispatch": {"backoff": "20ms", "max_backoff": "200ms"},
		"provider": {"name": "main", "type": "http", "url": carrier.URL(), "rate": "unlimited", "cooldown": "100ms", "price": 0.01},
	}}
	if url == "sqlite:smsd.db" {
		s.url = "sqlite:" + s.path("smsd.db")
	}
	if url != "" {
		s.set("database", table{"url": url})
	}
	return s
}

func onSQLite(t *testing.T) *site { return newSite(t, "sqlite:smsd.db") }

func onMySQL(t *testing.T) *site { return newSite(t, testenv.MySQLURL(t)) }

func onEachDatabase(t *testing.T, test func(*site)) {
	t.Helper()
	t.Parallel()
	for name, open := range map[string]func(*testing.T) *site{"sqlite": onSQLite, "mysql": onMySQL} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(open(t))
		})
	}
}

// long leaves a test out of the quick subset.
func long(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("skipped under -short")
	}
}

func (s *site) isMySQL() bool { return strings.HasPrefix(s.url, "mysql:") }

// set changes keys of one section of the config.
func (s *site) set(section string, keys table) {
	s.Helper()
	if s.settings[section] == nil {
		s.settings[section] = table{}
	}
	maps.Copy(s.settings[section], keys)
	document := table{}
	for name, keys := range s.settings {
		if document[name] = keys; name == "provider" || name == "template" {
			document[name] = []table{keys}
		}
	}
	text, err := toml.Marshal(document)
	s.must(err)
	s.write("config.toml", string(text))
}

func (s *site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func equal[T comparable](s *site, what string, got, want T) {
	s.Helper()
	if got != want {
		s.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func (s *site) path(name string) string { return filepath.Join(s.dir, name) }

func (s *site) write(name, text string) string {
	s.Helper()
	s.must(os.WriteFile(s.path(name), []byte(text), 0o600))
	return name
}

func (s *site) read(name string) string {
	s.Helper()
	text, err := os.ReadFile(s.path(name))
	s.must(err)
	return string(text)
}

// holdsOnly checks the names in the site's folder, which is its TMPDIR too.
func (s *site) holdsOnly(names ...string) {
	s.Helper()
	found, err := fs.Glob(os.DirFS(s.dir), "*")
	s.must(err)
	equal(s, "files", fmt.Sprint(found), fmt.Sprint(names))
}

func (s *site) isPrivate(names ...string) {
	s.Helper()
	for _, name := range names {
		info, err := os.Stat(s.path(name))
		s.must(err)
		equal(s, "mode of "+name, info.Mode().Perm(), 0o600)
	}
}

// phone gives 500 different numbers from the range kept for fiction.
func phone(i int) string {
	return fmt.Sprintf("+1%d55501%02d", []int{202, 212, 312, 415, 617}[i/100%5], i%100)
}

// list is a clean file of n different messages.
func list(n int) string {
	var text strings.Builder
	text.WriteString("phone,content\n")
	for i := range n {
		fmt.Fprintf(&text, "%s,Order %d is ready\n", phone(i), i)
	}
	return text.String()
}

// queue imports list(n) as the campaign "sale".
func (s *site) queue(n int, flags ...string) result {
	s.Helper()
	return s.smsd(0, append([]string{"import", s.write("list.csv", list(n)), "--campaign", "sale"}, flags...)...)
}

func (s *site) status() *app.Status {
	s.Helper()
	return decode[*app.Status](s.smsd(0, "status", "--json"))
}

func (s *site) message(id string) app.Message {
	s.Helper()
	return decode[app.Message](s.smsd(0, "show", id, "--json"))
}

// counts leaves out the states that have no messages.
type counts = map[sms.State]int64

func (s *site) counts() counts {
	s.Helper()
	all := s.status().Counts
	maps.DeleteFunc(all, func(_ sms.State, n int64) bool { return n == 0 })
	return all
}

func (s *site) hasCounts(want counts) {
	s.Helper()
	if got := s.counts(); !maps.Equal(got, want) {
		s.Fatalf("counts are %v, want %v", got, want)
	}
}

func (s *site) awaitCounts(want counts) {
	s.Helper()
	var got counts
	for got = s.counts(); !maps.Equal(got, want); got = s.counts() {
		s.pauseFor(fmt.Sprintf("counts %v, at %v", want, got))
	}
}

// await polls what another process does, which gives this one no event.
func (s *site) await(what string, reached func() bool) {
	s.Helper()
	for !reached() {
		s.pauseFor(what)
	}
}

func (s *site) pauseFor(what string) {
	s.Helper()
	if !sleep(s.ctx, 100*time.Millisecond) {
		s.Fatalf("gave up waiting for %s", what)
	}
}

func (s *site) awaitArrivals(n int) {
	s.Helper()
	if s.carrier.Wait(s.ctx, n) != nil {
		s.Fatalf("%d requests arrived, want %d", s.carrier.Stats().Arrivals, n)
	}
}

// textedOnce checks that n messages reached a phone, and none of them twice.
func (s *site) textedOnce(n int) {
	s.Helper()
	if stats := s.carrier.Stats(); stats.Received != n || stats.Duplicates != 0 {
		s.Fatalf("%d texts reached a phone with %d duplicates, want %d with none", stats.Received, stats.Duplicates, n)
	}
}

// connect opens the database as the user's own application would.
func (s *site) connect() *sql.DB { return testenv.Connect(s.T, s.url) }

func (s *site) exec(db *sql.DB, statement string, args ...any) {
	s.Helper()
	_, err := db.ExecContext(s.ctx, statement, args...)
	s.must(err)
}

func (s *site) count(db *sql.DB, from string) (n int) {
	s.Helper()
	s.must(db.QueryRowContext(s.ctx, "SELECT COUNT(*) FROM "+from).Scan(&n))
	return n
}
