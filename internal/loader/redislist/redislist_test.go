package redislist

import (
	"io"
	"slices"
	"strings"
	"testing"

	"smsd/internal/testenv"
)

func TestItemsKeepTheirOrderAcrossDaemons(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, url string) {
		s, a := startRedis(t), newApp(t, url)
		for range 3 {
			run(t, newApp(t, url), s.addr, io.Discard)
		}
		texts, items := numbered(1500)
		for some := range slices.Chunk(items, 70) {
			s.push(some...)
		}
		s.push(item("same"), item("same"), "["+item("first")+","+item("second")+"]")
		s.awaitEmpty()
		wantStored(t, a, append(texts, "same", "same", "first", "second")...)
	})
}

func TestAnIdleDaemonBlocksOnTheList(t *testing.T) {
	s, a := startRedis(t), newApp(t, testenv.SQLiteURL(t))
	run(t, a, s.addr, io.Discard)
	s.awaitBlocked()
	s.push(item("wake up"))
	s.awaitEmpty()
	wantStored(t, a, "wake up")
}

func TestBadItemsBecomeDeadLetters(t *testing.T) {
	bad := []struct{ item, reason string }{
		{"", "not JSON"},
		{`{"phone":"+12025550123"`, "not JSON"},
		{`{"phone":"+12025550123"}`, "content: it is required"},
		{`{"phone":"2025550199","content":"Hi"}`, "region"},
		{"[" + item("half") + `,{"phone":"+1","content":"Hi"}]`, "[1].phone"},
		{"{\"phone\":\"+12025550123\",\"content\":\"caf\xe9\"}", "UTF-8"},
		{item(strings.Repeat("x", maxItemBytes)), "over 1 MiB"},
	}
	s, a, log := startRedis(t), newApp(t, testenv.SQLiteURL(t)), make(lines, 10)
	texts, good := numbered(len(bad))
	for i := range bad {
		s.push(bad[i].item, good[i])
	}
	run(t, a, s.addr, log)
	s.awaitEmpty()

	wantStored(t, a, texts...)
	letters := s.deadLetters()
	if len(letters) != len(bad) {
		t.Fatalf("%d dead letters, want %d", len(letters), len(bad))
	}
	for i, l := range letters {
		if l.Bytes != nil {
			l.Item = string(l.Bytes)
		}
		if l.Item != bad[i].item || !strings.Contains(l.Reason, bad[i].reason) {
			t.Errorf("dead letter %d is %.80q for %q, want the item and %q", i, l.Item, l.Reason, bad[i].reason)
		}
	}
	if line := log.next(t); !strings.Contains(line, deadKey) || strings.Contains(line, "202555") {
		t.Errorf("the log should name the dead list and no number: %s", line)
	}
}

func TestAFullQueueLeavesItemsInRedis(t *testing.T) {
	s, a := startRedis(t), newApp(t, testenv.SQLiteURL(t))
	a.Config.Messages.MaxQueued = 5
	texts, items := numbered(10)
	array := func(items []string) string { return "[" + strings.Join(items, ",") + "]" }
	s.push(array(items[:6]), items[0], array(items[1:4]), array(items[4:7]), items[7], items[8], items[9])
	run(t, a, s.addr, io.Discard)

	for _, fitting := range []int{4, 9} {
		eventually(t, "the queue fills", func() bool { return len(stored(t, a)) >= fitting })
		wantStored(t, a, texts[:fitting]...)
		must(a.Cancel(t.Context(), "default"))
	}
	s.awaitEmpty()
	wantStored(t, a, texts...)
	if letters := s.deadLetters(); len(letters) != 1 || !strings.Contains(letters[0].Reason, "max_queued") {
		t.Errorf("want one dead letter, for the array that can never fit: %v", letters)
	}
}

func TestARedisOutOfMemoryStillDrains(t *testing.T) {
	s, a := startRedis(t), newApp(t, testenv.SQLiteURL(t))
	s.push(item("before"), "bad", item("after"))
	must(s.ConfigSet(t.Context(), "maxmemory", "1").Result())
	run(t, a, s.addr, io.Discard)
	s.awaitEmpty()
	wantStored(t, a, "before", "after")
}

func TestADeadListOfTheWrongTypeLosesNothing(t *testing.T) {
	s, a, log := startRedis(t), newApp(t, testenv.SQLiteURL(t)), make(lines, 10)
	must(s.Set(t.Context(), deadKey, "a string", 0).Result())
	s.push("bad", item("good"))
	run(t, a, s.addr, log)
	if line := log.next(t); !strings.Contains(line, "WRONGTYPE") {
		t.Fatalf("logged %s", line)
	}
	must(s.Del(t.Context(), deadKey).Result())
	s.awaitEmpty()
	wantStored(t, a, "good")
	if n := s.length(deadKey); n != 1 {
		t.Errorf("%d dead letters, want 1", n)
	}
}

func TestWarnsOfARedisThatForgets(t *testing.T) {
	s, log := startRedis(t, "--appendonly", "no"), make(lines, 10)
	run(t, newApp(t, testenv.SQLiteURL(t)), s.addr, log)
	if line := log.next(t); !strings.Contains(line, "appendonly off") {
		t.Errorf("logged %s", line)
	}
}

func TestAWrongPasswordIsLoggedButNotShown(t *testing.T) {
	s, log := startRedis(t, "--user", "smsd", "on", ">right", "~*", "+@all"), make(lines, 10)
	run(t, newApp(t, testenv.SQLiteURL(t)), "smsd:hunter2@"+s.addr, log)
	if line := log.next(t); !strings.Contains(line, "WRONGPASS") || strings.Contains(line, "hunter2") {
		t.Errorf("logged %s", line)
	}
}

func TestTheDocumentedRightsAreEnough(t *testing.T) {
	rights := "--user smsd on >secret ~order_sms* +@list +eval +evalsha +time +info +select"
	s, a := startRedis(t, strings.Fields(rights)...), newApp(t, testenv.SQLiteURL(t))
	run(t, a, "smsd:secret@"+s.addr, io.Discard)
	s.push("bad", item("good"))
	s.awaitEmpty()
	wantStored(t, a, "good")
}

func BenchmarkRun(b *testing.B) {
	s, a := startRedis(b), newApp(b, testenv.SQLiteURL(b))
	_, items := numbered(b.N)
	for some := range slices.Chunk(items, 10000) {
		s.push(some...)
	}
	b.ReportAllocs()
	b.ResetTimer()
	run(b, a, s.addr, io.Discard)
	s.awaitEmpty()
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "items/s")
}
