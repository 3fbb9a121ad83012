package daemon_test

import (
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"smsd/internal/daemon/daemontest"
	"smsd/internal/simulator"
	"smsd/internal/sms"
	"smsd/internal/testenv"
)

func TestReloadsLoseAndRepeatNothing(t *testing.T) {
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, url string) {
		const total = 600
		d := daemontest.Start(t, url, daemontest.With("unlimited", "1/10s"))
		d.Carrier.Set(simulator.Behaviour{Latency: 20 * time.Millisecond, Receipts: true})
		messages := make([]string, total)
		for i := range messages {
			messages[i] = fmt.Sprintf(`{"phone": %q, "content": "Number %d"}`, alice, i)
		}
		d.Expect(202, "POST /v1/messages", "["+strings.Join(messages, ",")+"]")
		for reloads := range 10 {
			d.Reload(daemontest.With("unlimited", fmt.Sprintf("%d/s", 500+reloads)))
			d.Await("more sends", func() bool { return d.Carrier.Stats().Arrivals > reloads*total/10 })
		}
		d.Await("every receipt", func() bool { return d.Status("counts.delivered") == strconv.Itoa(total) })
		daemontest.Equal(t, d.Carrier.Stats().Arrivals, total)
		equal(t, d.Status("providers.0.rate"), "509/s")
	})
}

func TestAReloadDoesNotWaitForASlowSend(t *testing.T) {
	d := daemontest.Start(t, testenv.SQLiteURL(t), daemontest.Settings)
	d.Carrier.Set(simulator.Behaviour{Withhold: true})
	slow := d.Queue(alice, "Slow")
	d.Await("the send", func() bool { return d.Carrier.Stats().Arrivals == 1 })
	other, err := simulator.Start(simulator.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer other.Close()

	d.Reload(daemontest.With("CARRIER", other.URL(), `"main"`, `"other"`))
	equal(t, d.AwaitState(d.Queue(alice, "Quick"), sms.Sent).Get("provider"), "other")
	d.Carrier.Set(simulator.Behaviour{})
	equal(t, d.AwaitState(slow, sms.Sent).Get("provider"), "main")
	daemontest.Equal(t, other.Stats().Arrivals, 1)
}

func TestAReloadSwapsTokensAndTheLogLevel(t *testing.T) {
	d := daemontest.Start(t, testenv.SQLiteURL(t), daemontest.Settings)
	d.Reload(daemontest.With(daemontest.QueueToken, "new-queue", daemontest.CallbackToken, "new-callback") + "[log]\nlevel = \"warn\"")
	const hello = `{"phone": "` + alice + `", "content": "Hello"}`
	d.Expect(401, "POST /v1/messages", hello, "Authorization", "Bearer "+daemontest.QueueToken)
	d.AwaitState(d.Expect(202, "POST /v1/messages", hello, "Authorization", "Bearer new-queue").Get("id"), sms.Sent)
	d.Expect(403, "POST "+daemontest.Callbacks, "[]")
	d.Expect(200, "POST /callbacks/main/new-callback", "[]")
	daemontest.Equal(t, d.Stop(), nil)
	daemontest.Equal(t, strings.Contains(d.Log(), "accepted"), false)
}

func TestAReloadStartsListsAndHooks(t *testing.T) {
	t.Parallel()
	port := strconv.Itoa(testenv.FreePort())
	process, err := testenv.StartProcess(exec.Command(testenv.Program(t, "redis-server"), "--bind", "127.0.0.1", "--port", port, "--save", "", "--dir", t.TempDir()))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(process.Kill)
	client := redis.NewClient(&redis.Options{Addr: "127.0.0.1:" + port})
	defer client.Close()
	block, events := hook(t)
	d := daemontest.Start(t, testenv.SQLiteURL(t), daemontest.Settings)
	d.Carrier.Set(simulator.Behaviour{Receipts: true})
	d.Await("Redis", func() bool { return client.Ping(t.Context()).Err() == nil })

	d.Reload(daemontest.Settings + block + "[[redis]]\nlist = \"orders\"\nurl = \"redis://127.0.0.1:" + port + `"`)
	daemontest.Equal(t, client.LPush(t.Context(), "orders", `{"phone": "`+alice+`", "content": "Hello", "ref": "from-redis"}`).Err(), nil)
	d.Await("the event", func() bool { return len(events) > 0 })
	contains(t, <-events, "from-redis")
}

func TestABadReloadKeepsTheOldSettings(t *testing.T) {
	d := daemontest.Start(t, testenv.SQLiteURL(t), daemontest.Settings)
	withoutProvider, _, _ := strings.Cut(daemontest.Settings, "[[provider]]")
	for complaint, settings := range map[string]string{
		"config.toml:12":                    daemontest.With("unlimited", "fast"),
		"url under [database] has changed":  daemontest.With("DATABASE", "sqlite:other.db"),
		"listen under [server] has changed": daemontest.With("127.0.0.1:0", "localhost:0"),
		"no provider is set up":             withoutProvider,
	} {
		d.Reload(strings.Replace(settings, daemontest.Token, "never-in-force", 1))
		contains(t, d.Log(), complaint)
		contains(t, d.Expect(200, "GET /metrics", "").Body, "\nsmsd_config_last_reload_successful 0")
		d.AwaitState(d.Queue(alice, complaint), sms.Sent)
	}
	d.Reload(daemontest.Settings)
	contains(t, d.Expect(200, "GET /metrics", "").Body, "\nsmsd_config_last_reload_successful 1")
}
