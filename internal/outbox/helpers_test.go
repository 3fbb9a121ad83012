package outbox_test

import (
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"smsd/internal/outbox"
	"smsd/internal/sms"
	"smsd/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var checker = sms.Checker{Region: "US"}

// box is a store on a clock that the test moves, and one daemon's view of it.
type box struct {
	*outbox.Store
	t      *testing.T
	url    string
	skew   atomic.Int64
	view   outbox.View
	daemon outbox.DaemonID
	turns  uint32
}

func eachBox(t *testing.T, test func(*testing.T, *box)) {
	t.Helper()
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, url string) { test(t, openBox(t, url)) })
}

func openBox(t *testing.T, url string) *box {
	t.Helper()
	b := &box{t: t, url: url, daemon: outbox.NewDaemonID()}
	clock := func() time.Time { return time.Now().Add(time.Duration(b.skew.Load())) }
	b.Store = must(outbox.Open(t.Context(), url, outbox.Options{Clock: clock, Log: zerolog.New(zerolog.NewTestWriter(t))}))(t)
	t.Cleanup(func() { check(t, b.Close()) })
	return b
}

func (b *box) advance(d time.Duration) { b.skew.Add(int64(d)) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func phone(n int) sms.Phone { return sms.Phone(fmt.Sprintf("+1202555%04d", n%10000)) }

func (b *box) messages(n int) []sms.Message {
	b.t.Helper()
	messages := make([]sms.Message, n)
	for i := range messages {
		messages[i] = must(checker.Check(sms.Draft{Phone: string(phone(i)), Content: fmt.Sprint("text ", i), Campaign: "c"}))(b.t)
	}
	return messages
}

func (b *box) queue(n int) []int64 {
	b.t.Helper()
	return must(b.Enqueue(b.t.Context(), outbox.Request{Messages: b.messages(n)}))(b.t)
}

func (b *box) turn(work func(*outbox.Tx)) {
	b.t.Helper()
	check(b.t, b.Turn(b.t.Context(), &b.view, work))
}

// claim takes up to limit due rows from each lane, under a lease of a minute.
func (b *box) claim(limit int) (rows []*outbox.Row) {
	b.t.Helper()
	b.turn(func(tx *outbox.Tx) { rows = b.claimIn(tx, limit) })
	return rows
}

func (b *box) claimIn(tx *outbox.Tx, limit int) (rows []*outbox.Row) {
	tx.Renew(b.daemon, tx.Now.Add(time.Minute), outbox.Daemon{})
	for _, lane := range b.view.Lanes {
		before := len(rows)
		tx.Pull(lane, limit, func([]*outbox.Row) {}, func(row *outbox.Row) bool {
			row.Cost, rows = 1000, append(rows, row)
			return true
		})
		b.turns++
		tx.Claim(rows[before:], "main", b.daemon.Claim(b.turns))
	}
	return rows
}

// finish ends the rows that are still ours, and returns how many those were.
func (b *box) finish(rows []*outbox.Row, state sms.State) (n int) {
	b.t.Helper()
	b.turn(func(tx *outbox.Tx) {
		copies := make([]*outbox.Row, len(rows))
		for i, row := range rows {
			copies[i] = new(*row)
		}
		for row := range tx.Reclaim(copies) {
			if n, row.Claim = n+1, 0; row.ProviderID == "" {
				row.ProviderID = fmt.Sprint("p", row.Key.ID)
			}
			tx.Finish(row, state)
		}
	})
	return n
}

func (b *box) all(filter outbox.Filter) (rows []*outbox.Row) {
	b.t.Helper()
	check(b.t, b.Each(b.t.Context(), filter, func(row *outbox.Row) error {
		rows = append(rows, row)
		return nil
	}))
	return rows
}

func (b *box) one(id int64) *outbox.Row {
	b.t.Helper()
	rows := b.all(outbox.Filter{IDs: []int64{id}})
	if len(rows) != 1 {
		b.t.Fatalf("message %d is stored %d times", id, len(rows))
	}
	return rows[0]
}

type counts = map[sms.State]int64

// reported is what status would say.
func (b *box) reported() counts {
	b.t.Helper()
	shot, got := must(b.Snapshot(b.t.Context()))(b.t), counts{}
	for _, lane := range shot.Queued {
		got[sms.Queued] += lane.Due + lane.Later
	}
	for _, rows := range shot.Unchecked {
		got[sms.Queued] += rows.Messages
	}
	for _, n := range shot.Sending {
		got[sms.Sending] += int64(n)
	}
	for _, total := range shot.Totals {
		got[total.State] += total.Messages
	}
	return got
}

// expect checks both the report and the rows themselves.
func (b *box) expect(want counts) {
	b.t.Helper()
	reported, stored := b.reported(), counts{}
	for _, row := range b.all(outbox.Filter{}) {
		stored[row.State]++
	}
	for _, state := range sms.States {
		if reported[state] != want[state] || stored[state] != want[state] {
			b.t.Fatalf("%s: reported %d, stored %d, want %d", state, reported[state], stored[state], want[state])
		}
	}
}

func (b *box) exec(statement string, args ...any) {
	b.t.Helper()
	must(testenv.Connect(b.t, b.url).ExecContext(b.t.Context(), statement, args...))(b.t)
}

func idsOf(rows []*outbox.Row) (ids []int64) {
	for _, row := range rows {
		ids = append(ids, row.Key.ID)
	}
	return ids
}

func sameIDs(t *testing.T, got, want []int64) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got ids %v, want %v", got, want)
	}
}
