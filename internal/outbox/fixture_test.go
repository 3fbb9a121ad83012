package outbox_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"smsd/internal/outbox"
	"smsd/internal/sms"
	"smsd/internal/testenv"
)

// The dumps in testdata are what version 1 of the schema stored. They never change.
func TestAVersionOneDatabaseOpensWhole(t *testing.T) {
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, url string) {
		ctx, db := t.Context(), testenv.Connect(t, url)
		db.SetMaxOpenConns(1)
		dialect, _, _ := strings.Cut(url, ":")
		for statement := range strings.SplitSeq(strings.TrimSpace(string(must(os.ReadFile("testdata/v1."+dialect+".sql"))(t))), ";\n") {
			must(db.ExecContext(ctx, statement))(t)
		}
		var stored sms.Instant
		check(t, db.QueryRowContext(ctx, `SELECT MAX(finished_ms) FROM sms_log`).Scan(&stored))
		must(outbox.Migrate(ctx, url, false))(t)
		b := openBox(t, url)
		b.advance(time.Until(stored.Time()) + 2*time.Minute)

		b.expect(counts{
			sms.Queued: 5, sms.Sending: 1, sms.Sent: 1, sms.Delivered: 1, sms.Undelivered: 1,
			sms.Failed: 1, sms.Unknown: 1, sms.Expired: 1, sms.Suppressed: 1, sms.Cancelled: 1,
		})
		order := must(b.ByPhone(ctx, "+12025550143"))(t)[0]
		equal(t, "message", [4]string{order.Content, order.Ref, order.Sender, order.Campaign}, [4]string{"您好 😀 it's ready", "A17", "Acme", "orders"})
		shot := must(b.Snapshot(ctx))(t)
		equal(t, "budget", shot.Campaigns["c"].Budget, 250_000_000)
		equal(t, "window", shot.Campaigns["c"].Window.String(), "Mon-Fri 09:00-20:00")
		equal(t, "hold", shot.Holds[0].Reason, "HTTP 401")
		equal(t, "opt-out", must(b.OptOuts(ctx, "", 9))(t)[0].Phone, "+12025550199")
		equal(t, "reply", must(b.Replies(ctx, "", 0, 9))(t)[0].Text, "STOP")
		equal(t, "events", len(must(b.TakeEvents(ctx, "shop", 9, time.Minute))(t)), 1)
		sameIDs(t, must(b.Enqueue(ctx, outbox.Request{Key: "order-A17", Digest: "d"}))(t), []int64{order.Key.ID})
		repeats := 0
		check(t, b.Fingerprints(ctx, time.Hour, func(_ int64, change int) { repeats += change }))
		equal(t, "repeats", repeats, 9)

		// What was under way can be finished: a lapsed claim, the queue, and both kinds of pending receipt.
		b.turn(func(tx *outbox.Tx) {
			for _, row := range tx.Lapsed() {
				tx.Finish(row, sms.Unknown)
			}
		})
		check(t, b.Intake(ctx, checker))
		b.finish(b.claim(9), sms.Sent)
		b.receive(sms.Receipt{ProviderID: "b", State: sms.Delivered})
		b.matchParked()
		b.expect(counts{
			sms.Sent: 4, sms.Delivered: 3, sms.Undelivered: 1,
			sms.Failed: 1, sms.Unknown: 2, sms.Expired: 1, sms.Suppressed: 1, sms.Cancelled: 1,
		})
	})
}
