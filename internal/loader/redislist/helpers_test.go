package redislist

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/rs/zerolog"

	"smsd/internal/app"
	"smsd/internal/config"
	"smsd/internal/outbox"
	"smsd/internal/sms"
	"smsd/internal/testenv"
)

const (
	listName = "order_sms"
	batchKey = listName + ":smsd-batch"
	deadKey  = listName + ":dead"
)

// TestMain doubles as a daemon, for tests that need one to kill.
func TestMain(m *testing.M) {
	if database := os.Getenv("TEST_DAEMON_DATABASE"); database != "" {
		a, err := openApp(database, "")
		if err != nil {
			panic(err)
		}
		Run(context.Background(), a, sourceAt(os.Getenv("TEST_DAEMON_REDIS")), zerolog.Nop())
	}
	testenv.Main(m)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func eventually(t testing.TB, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until", what)
		}
	}
}

// server is a real Redis, with a client that stands for the application.
type server struct {
	*redis.Client
	t       testing.TB
	addr    string
	args    []string
	process *testenv.Process
}

func startRedis(t testing.TB, args ...string) *server {
	silenceClient()
	port := strconv.Itoa(testenv.FreePort())
	s := &server{t: t, addr: "127.0.0.1:" + port, args: slices.Concat([]string{
		"--bind", "127.0.0.1", "--port", port, "--dir", t.TempDir(), "--save", "", "--appendonly", "yes", "--appendfsync", "always",
	}, args)}
	s.Client = redis.NewClient(&redis.Options{Addr: s.addr})
	s.start()
	t.Cleanup(func() {
		s.Close()
		s.process.Kill()
	})
	return s
}

func (s *server) start() {
	s.process = must(testenv.StartProcess(exec.Command(testenv.Program(s.t, "redis-server"), s.args...)))
	eventually(s.t, "Redis answers", func() bool { return s.LLen(s.t.Context(), listName).Err() == nil })
}

func (s *server) push(items ...string) { must(s.LPush(s.t.Context(), listName, items).Result()) }

func (s *server) length(key string) int { return int(must(s.LLen(s.t.Context(), key).Result())) }

func (s *server) awaitEmpty() {
	s.t.Helper()
	eventually(s.t, "every item is moved", func() bool { return must(s.Exists(s.t.Context(), listName, batchKey).Result()) == 0 })
}

func (s *server) awaitBlocked() {
	s.t.Helper()
	eventually(s.t, "a daemon blocks", func() bool { return strings.Contains(s.Info(s.t.Context(), "clients").Val(), "blocked_clients:1") })
}

type letter struct {
	Reason, Item string
	Bytes        []byte `json:"item_base64"`
}

// deadLetters lists them oldest first.
func (s *server) deadLetters() []letter {
	texts := must(s.LRange(s.t.Context(), deadKey, 0, -1).Result())
	letters := make([]letter, len(texts))
	for i, text := range texts {
		if err := json.Unmarshal([]byte(text), &letters[i]); err != nil {
			s.t.Fatal(err)
		}
	}
	slices.Reverse(letters)
	return letters
}

func sourceAt(addr string) config.Redis {
	return config.Redis{URL: "redis://" + addr, List: listName, DeadList: deadKey}
}

func openApp(database string, region sms.Region) (*app.App, error) {
	store, err := outbox.Open(context.Background(), database, outbox.Options{})
	cfg := config.Default()
	cfg.Dispatch.Lease, cfg.Messages.Region = time.Second, region
	return app.New(store, cfg), err
}

func newApp(t testing.TB, database string) *app.App { return newAppIn(t, database, "") }

func newAppIn(t testing.TB, database string, region sms.Region) *app.App {
	a := must(openApp(database, region))
	t.Cleanup(func() { a.Store.Close() })
	return a
}

// run starts a daemon's intake in this process.
func run(t testing.TB, a *app.App, addr string, log io.Writer) {
	ctx := t.Context()
	done := make(chan struct{})
	go func() {
		defer close(done)
		Run(ctx, a, sourceAt(addr), zerolog.New(log))
	}()
	t.Cleanup(func() { <-done })
}

// newMover is a daemon that a test takes through its steps. It never waits for another.
func newMover(t *testing.T, a *app.App, s *server) *mover {
	l := must(openList(sourceAt(s.addr), 0))
	t.Cleanup(func() { l.client.Close() })
	return &mover{app: a, list: l}
}

func item(text string) string { return fmt.Sprintf(`{"phone":"+12025550123","content":%q}`, text) }

// numbered returns n different texts, and an item for each.
func numbered(n int) (texts, items []string) {
	for i := range n {
		texts = append(texts, "Order "+strconv.Itoa(i))
		items = append(items, item(texts[i]))
	}
	return texts, items
}

// stored lists the texts in the outbox, in the order they were queued.
func stored(t testing.TB, a *app.App) (texts []string) {
	var messages []app.Message
	if err := a.EachMessage(t.Context(), outbox.Filter{}, func(m app.Message) error {
		messages = append(messages, m)
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	slices.SortFunc(messages, func(a, b app.Message) int { return cmp.Compare(a.ID, b.ID) })
	for _, m := range messages {
		texts = append(texts, m.Content)
	}
	return texts
}

func wantStored(t testing.TB, a *app.App, want ...string) {
	t.Helper()
	if got := stored(t, a); !slices.Equal(got, want) {
		t.Fatalf("the outbox has %d messages, want %d in order\n got %.200s\nwant %.200s", len(got), len(want), fmt.Sprint(got), fmt.Sprint(want))
	}
}

// lines is a log that a test can wait on.
type lines chan string

func (l lines) Write(line []byte) (int, error) {
	l <- string(line)
	return len(line), nil
}

func (l lines) next(t *testing.T) string {
	t.Helper()
	eventually(t, "a line is logged", func() bool { return len(l) > 0 })
	return <-l
}
