package outbox_test

import (
	"net/url"
	"slices"
	"sync"
	"testing"
	"time"

	"smsd/internal/outbox"
	"smsd/internal/sms"
	"smsd/internal/testenv"
)

func TestRowsArePulledOldestFirstAndFinishedOnce(t *testing.T) {
	eachBox(t, func(t *testing.T, b *box) {
		ids := b.queue(2500)
		first := b.claim(3)
		sameIDs(t, idsOf(first), ids[:3])
		rest := b.claim(5000)
		sameIDs(t, idsOf(rest), ids[3:])
		b.expect(counts{sms.Sending: 2500})
		equal(t, "finished", b.finish(slices.Concat(first, rest), sms.Sent), 2500)
		equal(t, "finished again", b.finish(first, sms.Failed), 0)
		b.expect(counts{sms.Sent: 2500})
		equal(t, "lanes left", len(b.view.Lanes), 0)
	})
}

func TestARowGivenBackKeepsItsPlace(t *testing.T) {
	eachBox(t, func(t *testing.T, b *box) {
		ids := b.queue(5)
		rows := b.claim(3)
		b.turn(func(tx *outbox.Tx) {
			tx.Reclaim(rows[:2])
			rows[0].Cost, rows[0].Claim = 0, 0
			tx.Requeue(rows[0])
			rows[1].Cost, rows[1].Claim, rows[1].Due = 0, 0, tx.Now.Add(time.Hour)
			tx.Requeue(rows[1])
		})
		sameIDs(t, idsOf(b.claim(9)), []int64{ids[0], ids[3], ids[4]})
		b.advance(time.Hour)
		sameIDs(t, idsOf(b.claim(9)), ids[1:2])
	})
}

func TestARowDeletedInFlightIsNotBroughtBack(t *testing.T) {
	eachBox(t, func(_ *testing.T, b *box) {
		b.queue(2)
		rows := b.claim(2)
		b.exec(`DELETE FROM sms WHERE id = ?`, rows[0].Key.ID)
		b.turn(func(tx *outbox.Tx) {
			for row := range tx.Reclaim(rows) {
				row.Cost, row.Claim = 0, 0
				tx.Requeue(row)
			}
		})
		b.expect(counts{sms.Queued: 1})
	})
}

func TestEditingACheckedRowDoesNotStrandIt(t *testing.T) {
	eachBox(t, func(t *testing.T, b *box) {
		ids := b.queue(2)
		b.exec(`UPDATE sms SET priority = 5, campaign = 'other'`)
		b.expect(counts{sms.Queued: 2})
		sameIDs(t, idsOf(b.claim(2)), ids)
	})
}

func TestDaemonsNeverClaimTheSameRow(t *testing.T) {
	eachBox(t, func(t *testing.T, b *box) {
		ids := b.queue(600)
		claimed := make([][]int64, 6)
		var daemons sync.WaitGroup
		for i := range claimed {
			other := openBox(t, b.url)
			daemons.Go(func() {
				for more := true; more; {
					err := other.Turn(t.Context(), &other.view, func(tx *outbox.Tx) {
						rows := other.claimIn(tx, 7)
						claimed[i], more = append(claimed[i], idsOf(rows)...), len(rows) > 0
					})
					if err != nil {
						t.Error(err)
						return
					}
				}
			})
		}
		daemons.Wait()
		sameIDs(t, slices.Sorted(slices.Values(slices.Concat(claimed...))), ids)
	})
}

func TestALateAnswerUndoesALapsedLease(t *testing.T) {
	eachBox(t, func(t *testing.T, b *box) {
		b.queue(4)
		rows := b.claim(4)
		sweep := func() (n int) {
			b.turn(func(tx *outbox.Tx) {
				for _, row := range tx.Lapsed() {
					n++
					tx.Finish(row, sms.Unknown)
				}
			})
			return n
		}
		equal(t, "lapsed within the lease", sweep(), 0)
		b.advance(2 * time.Minute)
		equal(t, "lapsed after it", sweep(), 4)
		equal(t, "settled", b.finish(rows[:3], sms.Sent), 3)
		b.expect(counts{sms.Sent: 3, sms.Unknown: 1})
		var cost sms.Money
		for _, total := range must(b.Totals(t.Context()))(t) {
			cost += total.Cost
		}
		equal(t, "cost", cost, 4000)
	})
}

func TestAnOpenInsertBlocksNothingAndIsSeenWhenItCommits(t *testing.T) {
	t.Parallel()
	b := openBox(t, testenv.MySQLURL(t))
	caller := must(testenv.Connect(t, b.url).BeginTx(t.Context(), nil))(t)
	b.queue(2)
	must(caller.ExecContext(t.Context(), `INSERT INTO sms (phone, content) VALUES ('+12025550100', 'late')`))(t)
	b.exec(`INSERT INTO sms (phone, content) VALUES ('+12025550101', 'prompt'), ('bad', 'prompt')`)
	check(t, b.Intake(t.Context(), checker))
	equal(t, "sent beside it", b.finish(b.claim(9), sms.Sent), 3)
	check(t, caller.Commit())
	check(t, b.Intake(t.Context(), checker))
	equal(t, "text", b.claim(9)[0].Content, "late")
}

func TestACommitWhoseAnswerIsLostIsSettledByItsToken(t *testing.T) {
	t.Parallel()
	for name, cut := range map[string]func(*testenv.Proxy) <-chan struct{}{
		"before": (*testenv.Proxy).CutBeforeCommit, "after": (*testenv.Proxy).CutAfterCommit,
	} {
		t.Run(name, func(t *testing.T) {
			address := must(url.Parse(testenv.MySQLURL(t)))(t)
			proxy := testenv.NewProxy(address.Host)
			t.Cleanup(proxy.Close)
			address.Host = proxy.Addr()
			b := openBox(t, address.String())
			b.queue(3)
			cut(proxy)
			var rows []*outbox.Row
			if b.Turn(t.Context(), &b.view, func(tx *outbox.Tx) { rows = b.claimIn(tx, 3) }) == nil {
				t.Fatal("the commit reported success")
			}
			equal(t, "rows that were claimed", b.finish(rows, sms.Sent), map[string]int{"before": 0, "after": 3}[name])
		})
	}
}

func TestAnIDThatIsHandedOutTwiceLosesNothing(t *testing.T) {
	eachBox(t, func(t *testing.T, b *box) {
		id := b.queue(1)[0]
		b.finish(b.claim(1), sms.Failed)
		b.exec(`INSERT INTO sms (id, phone, content) VALUES (?, '+12025550199', 'second')`, id)
		check(t, b.Intake(t.Context(), checker))
		b.finish(b.claim(1), sms.Sent)
		b.exec(`INSERT INTO sms (id, phone, content) VALUES (?, '+12025550199', 'third')`, id)
		equal(t, "retried", must(b.Retry(t.Context(), outbox.Filter{State: sms.Failed}, checker, nil))(t).Queued, 1)
		b.expect(counts{sms.Sent: 1, sms.Queued: 2})
	})
}
