package outbox

import (
	"context"
	"errors"
	"slices"

	"smsd/internal/sms"
)

// Retried counts what Retry did.
type Retried struct {
	Queued  int `json:"queued"`
	Skipped int `json:"skipped"` // their text is erased, or they fail the check
}

// Retry queues finished messages again, under their ids and with fresh attempts.
// One that may have gone out stays with its provider, if that is among providers.
func (s *Store) Retry(ctx context.Context, f Filter, checker sms.Checker, providers []string) (done Retried, err error) {
	// The ids are fixed first, so that a message which fails again at once is not retried twice.
	var ids []int64
	err = s.read(ctx, func(q *session) {
		ids = q.loggedIDs(f, "")
	})
	for chunk := range slices.Chunk(ids, step) {
		if err != nil {
			break
		}
		var some Retried
		f.IDs = chunk
		if err = s.write(ctx, func(tx *Tx) { some = tx.retry(f, checker, providers) }); err == nil {
			done = Retried{done.Queued + some.Queued, done.Skipped + some.Skipped}
		}
	}
	return done, err
}

func (tx *Tx) retry(f Filter, checker sms.Checker, providers []string) (done Retried) {
	taken := map[int64]bool{}
	for _, id := range column[int64](tx.rows(`SELECT id FROM sms WHERE id IN (?)`, in(f.IDs))) {
		taken[id] = true
	}
	var keys []sms.Key
	where, args := f.clause("campaign")
	for _, row := range tx.withCampaigns(tx.logged(`sms_log l WHERE TRUE`+where, args...)) {
		if !row.State.Retryable() {
			continue
		}
		message, err := checker.Check(row.draft())
		if row.NoRegion = errors.Is(err, sms.ErrNoRegion); row.NoRegion {
			message = asWritten(row.draft())
		} else if err != nil {
			done.Skipped++
			continue
		}
		keys = append(keys, row.Key)
		row.Cost = 0 // what was spent stays spent
		tx.tally(row, -1)
		tx.restart(row, &message, providers)
		if taken[row.Key.ID] { // the database has since given the id to another message
			row.Key.ID = 0
			tx.added = append(tx.added, row)
		} else {
			taken[row.Key.ID] = true
			tx.Requeue(row)
		}
	}
	tx.unlog(keys)
	done.Queued = len(keys)
	return done
}

func (tx *Tx) restart(row *Row, message *sms.Message, providers []string) {
	row.take(message)
	row.Doubt = row.State == sms.Unknown || (row.State == sms.Failed && row.Parts != "")
	if row.Doubt && slices.Contains(providers, row.Provider) {
		row.Pinned = row.Provider
	} else {
		// A new key, or an idempotent provider would take this for the send that failed.
		row.Key.Nonce, row.Parts = newNonce(), ""
	}
	if row.Expires <= tx.Now {
		row.Expires = 0
	}
	row.Start = max(row.Start, tx.Now)
	row.Due, row.Attempts, row.Claim = row.Start, 0, 0
	row.Epoch = int64(tx.Campaign(row.Campaign).Cancelled)
	row.Explain("", "")
}
