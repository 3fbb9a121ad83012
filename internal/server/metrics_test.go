package server_test

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"smsd/internal/daemon/daemontest"
	"smsd/internal/simulator"
	"smsd/internal/sms"
	"smsd/internal/testenv"
)

const alerts = "../../examples/alerts.yml"

func promtool(t *testing.T, input string, args ...string) {
	t.Helper()
	cmd := exec.Command(testenv.Program(t, "promtool"), args...)
	cmd.Stdin = strings.NewReader(input)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("promtool %v: %v\n%s", args, err, output)
	}
}

func TestMetricsFollowTheOutbox(t *testing.T) {
	t.Parallel()
	d := start(t, daemontest.Settings)
	d.Carrier.Set(simulator.Behaviour{Receipts: true})
	d.AwaitState(d.Queue(alice, "Hello"), sms.Delivered)
	d.Carrier.Set(simulator.Behaviour{WrongPassword: true})
	d.Queue(alice, "Held")
	d.Await("the hold", func() bool { return d.Status("providers.0.state") == "held" })

	scrape := d.Expect(200, "GET /metrics", "").Body
	for _, line := range []string{
		`smsd_sends_total{outcome="accepted",provider="main"} 1`,
		`smsd_sends_total{outcome="account",provider="main"} 1`,
		`smsd_sends_total{outcome="unknown",provider="main"} 0`,
		`smsd_send_duration_seconds_count{provider="main"} 2`,
		`smsd_messages{state="delivered"} 1`,
		`smsd_messages{state="queued"} 1`,
		`smsd_queue_waiting_messages{reason="provider_held"} 1`,
		`smsd_provider_state{provider="main",state="held"} 1`,
		`smsd_provider_state{provider="main",state="ok"} 0`,
		`smsd_callbacks_total{provider="main",result="stored"} 1`,
		`smsd_database_up 1`,
	} {
		contains(t, scrape, "\n"+line+"\n")
	}
	if strings.Contains(scrape, "smsd_database_write_duration_seconds_count 0") {
		t.Error("no write was timed")
	}
	rules, err := os.ReadFile(alerts)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range regexp.MustCompile(`smsd_\w+`).FindAllString(string(rules), -1) {
		contains(t, scrape, "\n"+name)
	}
	promtool(t, scrape, "check", "metrics")
}

func TestAlertRules(t *testing.T) {
	t.Parallel()
	promtool(t, "", "check", "rules", alerts)
	promtool(t, "", "test", "rules", "testdata/alerts_test.yml")
}
