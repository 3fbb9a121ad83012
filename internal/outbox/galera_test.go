package outbox_test

import (
	"strings"
	"sync"
	"testing"

	"smsd/internal/outbox"
	"smsd/internal/sms"
	"smsd/internal/testenv"
)

func TestRivalCommitsOnGaleraAreWholeOrNothing(t *testing.T) {
	const each = 300
	if testing.Short() {
		t.Skip("starts a cluster")
	}
	t.Parallel()
	cluster := testenv.StartGalera(t, 2)
	first, second := cluster.Nodes[0].Addr(), cluster.Nodes[1].Addr()
	urlOf := func(host string) string { return strings.Replace(cluster.URL, first+","+second, host, 1) }
	must(outbox.Migrate(t.Context(), urlOf(first), false))(t)
	caughtUp := func(host string) *box {
		must(testenv.Connect(t, urlOf(host)).ExecContext(t.Context(), `SET STATEMENT wsrep_sync_wait = 1 FOR SELECT 1 FROM sms_meta`))(t)
		return openBox(t, urlOf(host))
	}

	var writers sync.WaitGroup
	for _, b := range []*box{caughtUp(first), caughtUp(second)} {
		request := outbox.Request{Messages: b.messages(2)}
		writers.Go(func() {
			for range each {
				if _, err := b.Enqueue(t.Context(), request); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	caughtUp(first).expect(counts{sms.Queued: 2 * 2 * each})
}
