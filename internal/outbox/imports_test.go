package outbox_test

import (
	"errors"
	"testing"
	"time"

	"smsd/internal/outbox"
	"smsd/internal/sms"
	"smsd/internal/testenv"
)

func (b *box) beginImport(n int) *outbox.Import {
	b.t.Helper()
	job := must(b.BeginImport(b.t.Context(), "c"))(b.t)
	rows := make([]outbox.Imported, n)
	for i, message := range b.messages(n) {
		rows[i] = outbox.Imported{Message: message, Fingerprint: int64(i + 1)}
	}
	check(b.t, job.Add(b.t.Context(), rows))
	return job
}

func unchanged(*sms.Campaign) {}

func TestAnImportIsUnseenUntilItIsReady(t *testing.T) {
	eachBox(t, func(t *testing.T, b *box) {
		job := b.beginImport(100)
		b.expect(counts{})
		equal(t, "claimed early", len(b.claim(100)), 0)
		if _, err := b.BeginImport(t.Context(), "d"); !errors.Is(err, outbox.ErrImportBusy) {
			t.Errorf("a second import: %v", err)
		}
		check(t, job.Commit(t.Context(), unchanged))
		equal(t, "committed", must(job.Abandon(t.Context()))(t), true)
		equal(t, "claimed", len(b.claim(100)), 100)
	})
}

func TestAStalledImportIsClearedAndCannotCommit(t *testing.T) {
	eachBox(t, func(t *testing.T, b *box) {
		job := b.beginImport(5000)
		b.advance(2 * outbox.ImportLease)
		check(t, b.ClearAbandoned(t.Context()))
		if job.Commit(t.Context(), unchanged) == nil {
			t.Error("it committed")
		}
		var left int
		check(t, testenv.Connect(t, b.url).QueryRowContext(t.Context(), `SELECT (SELECT COUNT(*) FROM sms) + (SELECT COUNT(*) FROM sms_lane) +
			(SELECT COUNT(*) FROM sms_fingerprint) + (SELECT COUNT(*) FROM sms_campaign)`).Scan(&left))
		equal(t, "rows left", left, 0)
	})
}

func TestACancelDuringAnImportStopsIt(t *testing.T) {
	eachBox(t, func(t *testing.T, b *box) {
		job := b.beginImport(3)
		check(t, b.CancelCampaign(t.Context(), "c"))
		if job.Commit(t.Context(), unchanged) == nil {
			t.Error("it committed")
		}
		b.expect(counts{})
	})
}

func TestWhichRowsCountAsRepeats(t *testing.T) {
	eachBox(t, func(t *testing.T, b *box) {
		counting := func() (n int) {
			check(t, b.DropStale(t.Context(), time.Hour))
			check(t, b.Fingerprints(t.Context(), time.Hour, func(_ int64, change int) { n += change }))
			return n
		}
		check(t, b.beginImport(10).Commit(t.Context(), unchanged))
		b.finish(b.claim(3), sms.Failed)
		b.finish(b.claim(3), sms.Unknown)
		equal(t, "less the failed", counting(), 7)
		b.advance(2 * time.Hour)
		equal(t, "old but unfinished", counting(), 7)
		b.finish(b.claim(9), sms.Sent)
		equal(t, "old and finished", counting(), 0)
	})
}
