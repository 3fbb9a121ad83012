package outbox_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"smsd/internal/outbox"
	"smsd/internal/sms"
)

func TestRecentSendsAreTheSameHoweverMuchHasBeenLearned(t *testing.T) {
	eachBox(t, func(t *testing.T, b *box) {
		var recipients outbox.Recipients
		var since sms.Instant
		round := func(people int, state sms.State) {
			b.queue(people)
			b.finish(b.claim(people), state)
			b.skipShelves(1)
			b.advance(time.Minute)
		}
		expect := func(what string, want ...int) {
			t.Helper()
			got := make([]int, len(want))
			b.turn(func(tx *outbox.Tx) {
				rows := []*outbox.Row{{Phone: phone(0)}, {Phone: phone(1)}, {Phone: phone(2)}, {Phone: phone(999)}}
				clear(got)
				for _, send := range tx.RecentSends(rows, since, &recipients) {
					got[slices.IndexFunc(rows, func(r *outbox.Row) bool { return r.Phone == send.Phone })]++
				}
			})
			equal(t, what, fmt.Sprint(got), fmt.Sprint(want))
		}
		learn := func() { check(t, b.LearnRecipients(t.Context(), &recipients, since)) }

		round(3, sms.Sent)
		afterFirst := sms.InstantOf(b.Now())
		round(2, sms.Unknown)
		round(3, sms.Failed)
		expect("nothing learned", 2, 2, 1, 0)
		learn()
		expect("all learned", 2, 2, 1, 0)

		b.queue(1)
		b.finish(b.claim(1), sms.Sent)
		learn() // its shelf is still open
		round(2, sms.Sent)
		expect("one shelf behind", 4, 3, 1, 0)

		since = afterFirst - 1
		learn()
		expect("the first forgotten", 3, 2, 0, 0)
	})
}
