package daemon_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"smsd/internal/config"
	"smsd/internal/daemon"
	"smsd/internal/daemon/daemontest"
	"smsd/internal/dispatch"
	"smsd/internal/simulator"
	"smsd/internal/sms"
	"smsd/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const alice = "+12025550101"

var (
	equal    = daemontest.Equal[string]
	contains = daemontest.Contains
)

// hook returns a [[hook]] block, and the bodies that reach it.
func hook(t *testing.T) (block string, bodies <-chan string) {
	received := make(chan string, 100)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		received <- string(body)
	}))
	t.Cleanup(receiver.Close)
	return fmt.Sprintf("[[hook]]\nurl = %q\nsecret = \"whsec_%s\"\nevents = [\"message.delivered\"]\n", receiver.URL, strings.Repeat("abcd", 8)), received
}

func deliver(d *daemontest.Daemon, providerID string) {
	d.Expect(200, "POST "+daemontest.Callbacks, fmt.Sprintf(`{"id": %q, "status": "delivered"}`, providerID))
}

func TestStoppingFinishesSendsAndStillTakesReceipts(t *testing.T) {
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, url string) {
		block, events := hook(t)
		d := daemontest.Start(t, url, daemontest.Settings+block)
		first := d.AwaitState(d.Queue(alice, "First"), sms.Sent)
		d.Carrier.Set(simulator.Behaviour{Withhold: true})
		d.Queue(alice, "In flight")
		d.Await("the send", func() bool { return d.Carrier.Stats().Arrivals == 2 })

		stopped := make(chan error, 1)
		go func() { stopped <- d.Stop() }()
		d.Await("the stop to begin", func() bool { return d.Do("GET /readyz", "").Status == http.StatusServiceUnavailable })
		deliver(d, first.Get("provider_id"))
		d.Queue(alice, "Left for the next run")
		d.Carrier.Set(simulator.Behaviour{})
		daemontest.Equal(t, <-stopped, nil)

		var states string
		err := testenv.Connect(t, url).QueryRow(`SELECT GROUP_CONCAT(state ORDER BY id) FROM sms_log`).Scan(&states)
		daemontest.Equal(t, err, nil)
		equal(t, states, "delivered,sent")
		daemontest.Equal(t, len(events), 1)
		daemontest.Equal(t, d.Do("GET /healthz", "").Status, 0)
	})
}

func TestATakenPortStopsOnlyWhatWouldListen(t *testing.T) {
	d := daemontest.Start(t, testenv.SQLiteURL(t), daemontest.Settings)
	options := daemon.Options{Config: d.Config(), Dispatch: dispatch.Options{Mode: dispatch.Drain}}
	options.Config.Server.Listen = strings.TrimPrefix(d.URL, "http://")
	contains(t, fmt.Sprint(daemon.Run(t.Context(), options)), "cannot listen on "+options.Config.Server.Listen)
	options.SendOnly = true
	daemontest.Equal(t, daemon.Run(t.Context(), options), nil)
}

func TestNothingRunsWithoutAProvider(t *testing.T) {
	if err := daemon.Run(t.Context(), daemon.Options{Config: config.Default()}); !errors.Is(err, daemon.ErrNoProvider) {
		t.Errorf("got %v", err)
	}
}
