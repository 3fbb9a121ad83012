package outbox_test

import (
	"errors"
	"strings"
	"sync"
	"testing"

	"smsd/internal/outbox"
	"smsd/internal/sms"
	"smsd/internal/testenv"
)

func refused(t *testing.T, url, want string) {
	t.Helper()
	if _, err := outbox.Open(t.Context(), url, outbox.Options{}); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error about %q", err, want)
	}
}

func TestManyCanSetUpAtOnce(t *testing.T) {
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, url string) {
		errs := make([]error, 6)
		var openers sync.WaitGroup
		for i := range errs {
			openers.Go(func() {
				var store *outbox.Store
				if store, errs[i] = outbox.Open(t.Context(), url, outbox.Options{}); errs[i] == nil {
					errs[i] = store.Close()
				}
			})
		}
		openers.Wait()
		check(t, errors.Join(errs...))
	})
}

func TestANewerSchemaIsRefused(t *testing.T) {
	eachBox(t, func(t *testing.T, b *box) {
		b.exec(`UPDATE sms_meta SET version = 999`)
		refused(t, b.url, "upgrade smsd")
	})
}

func TestSomeoneElsesLogIsRefused(t *testing.T) {
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, url string) {
		(&box{t: t, url: url}).exec(`CREATE TABLE sms_log (id INT, note TEXT)`)
		refused(t, url, "sms_log that is not smsd's")
	})
}

func TestAdoptKeepsRowsAndOtherColumns(t *testing.T) {
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, url string) {
		old := &box{t: t, url: url}
		old.exec(`CREATE TABLE sms (id INT PRIMARY KEY, phone BIGINT, content VARCHAR(200), shop VARCHAR(9), attempts INT)`)
		old.exec(`INSERT INTO sms VALUES (7, 2025550100, 'café', 'north', 1), (9, NULL, NULL, NULL, 0)`)
		refused(t, url, "smsd migrate --adopt")
		done := must(outbox.Migrate(t.Context(), url, true))(t)
		equal(t, "migration", done, outbox.Migration{To: 1, Adopted: 2, KeptAs: "sms_before_smsd"})
		equal(t, "adopted again", must(outbox.Migrate(t.Context(), url, true))(t).Adopted, 0)

		b := openBox(t, url)
		check(t, b.Intake(t.Context(), checker))
		b.expect(counts{sms.Queued: 1, sms.Failed: 1})
		equal(t, "text", b.one(7).Content, "café")
		var shop string
		check(t, testenv.Connect(t, url).QueryRowContext(t.Context(), `SELECT shop FROM sms`).Scan(&shop))
		equal(t, "their own column", shop, "north")
		campaign, _, err := b.FindCampaign(t.Context(), outbox.AdoptedCampaign)
		check(t, err)
		equal(t, "paused", campaign.Paused, sms.PausedByOperator)
	})
}

func TestBadURLsKeepThePasswordSecret(t *testing.T) {
	for _, url := range []string{"mysql://u:s3cret@127.0.0.1:1/db", "mysql://u:s3cret/x@127.0.0.1:1/db", "mysql://u:s3cret%@127.0.0.1:1/db", "mysql://u:s3cret@127.0.0.1:1"} {
		if _, err := outbox.Open(t.Context(), url, outbox.Options{}); err == nil || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: %v", url, err)
		}
	}
}

// Versions through 3.51.2 can corrupt a database when a write races a checkpoint.
func TestSQLiteIsRecentEnough(t *testing.T) {
	var version string
	check(t, testenv.Connect(t, testenv.SQLiteURL(t)).QueryRowContext(t.Context(), `SELECT sqlite_version()`).Scan(&version))
	if version < "3.51.3" {
		t.Errorf("SQLite is %s", version)
	}
}
